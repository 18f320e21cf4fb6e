//! The fixes that `explain` gives, applied to the test's text and explored again.

use crate::explore;
use crate::program::{draw, guarded_data, sample, sc_axiom_shapes};
use analysis::findings::{self, ChangeKind, Explanation, MarkRole, OrderChange};
use runner::Model;
use std::collections::{BTreeMap, BTreeSet};
use trace::relations::Relations;
use trace::{Cursor, Graph, Kind, Link, Ordering, Pos, Trace};

/// An access by its thread and its number among that thread's accesses, which fences do not change.
type Access = (u32, usize);

/// What each access is, and for a read its write. Then the pairs of writes in coherence order.
type Shape = (
    BTreeMap<Access, (Kind, u32, Option<Access>)>,
    BTreeSet<(Access, Access)>,
);

fn accesses(graph: Graph) -> BTreeMap<Pos, Access> {
    let numbered = |thread| {
        let accesses = graph.thread(thread).filter(|event| event.kind.is_access());
        (accesses.enumerate()).map(move |(number, event)| (event.pos, (thread, number)))
    };
    graph.threads().flat_map(numbered).collect()
}

fn shape(graph: Graph, is_wanted: impl Fn(Access) -> bool) -> Shape {
    let mut accesses = accesses(graph);
    let all = accesses.clone();
    accesses.retain(|_, access| is_wanted(*access));
    let describe = |(&pos, &access): (&Pos, &Access)| {
        let event = graph.get(pos).unwrap();
        assert_ne!(event.link, Link::None);
        (
            access,
            (
                event.kind,
                event.source.line,
                event.rf().map(|write| all[&write]),
            ),
        )
    };
    let mut coherence = BTreeSet::new();
    for (_, writes) in graph.coherence() {
        let writes: Vec<_> = writes
            .iter()
            .filter_map(|write| accesses.get(write))
            .collect();
        coherence.extend(writes.windows(2).map(|pair| (*pair[0], *pair[1])));
    }
    (accesses.iter().map(describe).collect(), coherence)
}

/// A whole execution, or a race with all that leads to it.
struct Failure {
    shape: Shape,
    race: Option<[Access; 2]>,
}

impl Failure {
    fn of(trace: &Trace, finding: &Explanation) -> Self {
        let mut cursor = Cursor::default();
        let graph = cursor.seek(&trace.tree, trace.tree.step(finding.step).unwrap());
        let marked = |role| finding.marks.iter().find(|mark| mark.role == role)?.event;
        let Some(race) = marked(MarkRole::Reported).zip(marked(MarkRole::Conflicting)) else {
            return Self {
                shape: shape(graph, |_| true),
                race: None,
            };
        };
        let (race, accesses) = ([race.0, race.1], accesses(graph));
        let before = race.map(|pos| Pos::new(pos.thread, pos.index - 1));
        let causes = Relations::of(graph, trace.run.model()).causes(before);
        let causes: Vec<_> = causes.iter().filter_map(|pos| accesses.get(pos)).collect();
        Self {
            shape: shape(graph, |access| causes.contains(&&access)),
            race: Some(race.map(|pos| accesses[&pos])),
        }
    }

    fn occurs_in(&self, text: &str, model: Model) -> bool {
        let (tree, mut occurs) = (explore(text, model).trace.tree, false);
        tree.for_each_graph(
            |step| tree.ran_to_completion(step),
            |_, graph| {
                let is_wanted = |access| self.race.is_none() || self.shape.0.contains_key(&access);
                occurs |= shape(graph, is_wanted) == self.shape
                    && self
                        .race
                        .is_none_or(|race| are_unordered(graph, race, model));
            },
        );
        occurs
    }
}

fn are_unordered(graph: Graph, race: [Access; 2], model: Model) -> bool {
    let (relations, accesses) = (Relations::of(graph, model.into()), accesses(graph));
    let [a, b] = race.map(|wanted| {
        *accesses
            .iter()
            .find(|(_, access)| **access == wanted)
            .unwrap()
            .0
    });
    !relations.happens_before(a, b) && !relations.happens_before(b, a)
}

/// Edits the text as a person would. Every statement stays on its line.
fn apply(text: &str, changes: &[OrderChange]) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let mut statements = BTreeMap::<_, Vec<&OrderChange>>::new();
    for change in changes {
        let site = change.stack.site_frame().unwrap();
        let (line, column) = (site.line as usize - 1, site.column as usize - 1);
        let openers = ["  ", "{ ", "else "]
            .map(|opener| Some(lines[line][..column].rfind(opener)? + opener.len()));
        let start = openers.into_iter().flatten().max().unwrap();
        statements.entry((line, start)).or_default().push(change);
    }
    for ((line, start), changes) in statements.into_iter().rev() {
        let span = start..=start + lines[line][start..].find(';').unwrap();
        let (mut statement, mut before, mut after) = (
            lines[line][span.clone()].to_string(),
            String::new(),
            String::new(),
        );
        for change in changes {
            let order = |ordering| format!("memory_order_{}", OrderChange::order_name(ordering));
            let fence = format!("atomic_thread_fence({});", order(change.to));
            let at = match change.kind {
                ChangeKind::Order => statement.find("memory_order_"),
                ChangeKind::FailureOrder => {
                    assert!(!change.to.releases() || change.to == Ordering::SeqCst);
                    statement.rfind("memory_order_")
                }
                ChangeKind::FenceBefore => (before = fence, None).1,
                _ => (after = fence, None).1,
            };
            assert_eq!(at.is_some(), change.from.is_some(), "{change:?}");
            if let (Some(at), Some(from)) = (at, change.from.map(order)) {
                assert!(statement[at..].starts_with(&from), "{change:?} in {text}");
                statement.replace_range(at..at + from.len(), &order(change.to));
            }
        }
        lines[line].replace_range(span, &format!("{{ {before} {statement} {after} }}"));
    }
    lines.join("\n")
}

/// The fix without one of its changes, or with one of them a step weaker.
fn parts(changes: &[OrderChange], model: Model) -> Vec<Vec<OrderChange>> {
    use Ordering::*;
    let mut parts = Vec::new();
    for (at, change) in changes.iter().enumerate() {
        parts.push([&changes[..at], &changes[at + 1..]].concat());
        let is_illegal = |to: Ordering| match (change.kind, change.advice.split(' ').nth(1)) {
            (ChangeKind::FailureOrder, _) | (_, Some("read")) => to != Acquire,
            (_, Some("write")) => to != Release,
            _ => false,
        };
        // Under TSO, only seq_cst is sure to become a fence.
        for to in [Acquire, Release, AcqRel]
            .into_iter()
            .filter(|_| model != Model::Tso)
        {
            let is_gain = change.from.is_none_or(|from| to != from && to.covers(from));
            if to != change.to && change.to.covers(to) && is_gain && !is_illegal(to) {
                let mut weaker = changes.to_vec();
                weaker[at].to = to;
                parts.push(weaker);
            }
        }
    }
    parts
}

fn all_seq_cst(text: &str) -> String {
    (["relaxed", "acquire", "release", "acq_rel"].into_iter())
        .fold(text.into(), |text: String, order| {
            text.replace(order, "seq_cst")
        })
}

/// A test's races, its first execution, and the first few that no interleaving gives.
fn failures(trace: &Trace) -> Vec<Explanation> {
    let (tree, mut steps) = (&trace.tree, Vec::new());
    tree.for_each_graph(
        |step| tree.ran_to_completion(step),
        |step, graph| {
            let is_weak = || !Relations::of(graph, trace.run.model()).is_interleaving();
            steps.extend((steps.is_empty() || (steps.len() < 3 && is_weak())).then_some(step));
        },
    );
    let outcomes = steps
        .into_iter()
        .map(|step| findings::explain_outcome(trace, step));
    findings::explain(trace)
        .into_iter()
        .chain(outcomes)
        .collect()
}

#[derive(Debug, Default)]
struct Tally {
    fixes: usize,
    with_fences: usize,
    of_races: usize,
    hopeless: usize,
}

/// `FIX_TESTS` sets how many programs are drawn.
fn check(model: Model) -> Tally {
    let count = std::env::var("FIX_TESTS").map_or(60, |count| count.parse().unwrap());
    let mut programs = sample(false, count);
    programs.extend(draw(guarded_data(), count / 2));
    programs.extend(sc_axiom_shapes());
    let mut texts: Vec<_> = programs.iter().map(|program| program.litmus()).collect();
    // Most of those are strong enough already.
    let weakened = texts
        .iter()
        .map(|text| text.replace("seq_cst);", "relaxed);"));
    texts.extend(weakened.collect::<Vec<_>>());
    let mut tally = Tally::default();
    for text in texts
        .iter()
        .filter(|text| !text.contains("fence(memory_order_relaxed"))
    {
        let trace = explore(text, model).trace;
        for finding in failures(&trace) {
            let failure = Failure::of(&trace, &finding);
            let context = format!("{finding:#?}\nunder {model} in\n{text}");
            assert!(
                !finding.notes.iter().any(|note| note.contains("limit")),
                "{context}"
            );
            if finding.fixes.is_empty() {
                assert!(failure.occurs_in(&all_seq_cst(text), model), "{context}");
                tally.hopeless += 1;
            }
            for fix in &finding.fixes {
                let fixed = apply(text, &fix.changes);
                assert!(
                    !failure.occurs_in(&fixed, model),
                    "{context}\nsurvives in\n{fixed}"
                );
                for part in parts(&fix.changes, model) {
                    let partly = apply(text, &part);
                    assert!(
                        failure.occurs_in(&partly, model),
                        "{context}\nis gone in\n{partly}\nand not only in\n{fixed}"
                    );
                }
                assert!(fix.chain.is_empty() != fix.cycle.is_empty(), "{context}");
                tally.fixes += 1;
                tally.with_fences +=
                    usize::from(fix.changes.iter().any(|change| change.from.is_none()));
                tally.of_races += usize::from(failure.race.is_some());
            }
        }
    }
    println!("{model}: {tally:?}");
    tally
}

#[test]
fn under_rc11() {
    let tally = check(Model::Rc11);
    assert!(tally.with_fences > 20 && tally.of_races > 20 && tally.hopeless > 50);
}

#[test]
fn under_ra() {
    let tally = check(Model::Ra);
    assert!(tally.fixes > 20 && tally.hopeless > 50);
}

#[test]
fn under_tso() {
    let tally = check(Model::Tso);
    assert!(tally.fixes > 5 && tally.hopeless > 50);
}

#[test]
fn under_sc_no_ordering_helps() {
    let tally = check(Model::Sc);
    assert!(tally.fixes == 0 && tally.hopeless > 50);
}
