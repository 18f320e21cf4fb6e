//! The picture of one execution: its focus, gaps, filters, folded calls and list form.

use std::collections::BTreeSet;
use std::path::Path;

use analysis::findings::{self, Explanation};
use genmc_trace_figure::*;
use trace::{Cursor, Graph, Ordering, Pos, Trace};

/// What the window leaves for a picture at 1280×800.
const ROOM: Point = point(1240.0, 680.0);

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A trace with one of its findings.
struct Case {
    name: String,
    trace: Trace,
    finding: Explanation,
    cursor: Cursor,
}

impl Case {
    fn all_of(path: &Path) -> Vec<Case> {
        let load = || trace::load(path, &Default::default()).unwrap();
        let case = |finding: Explanation| {
            let (trace, mut cursor) = (load(), Cursor::default());
            cursor.seek(&trace.tree, trace.tree.step(finding.step).unwrap());
            Case {
                name: path.display().to_string(),
                trace,
                finding,
                cursor,
            }
        };
        findings::explain(&load()).into_iter().map(case).collect()
    }

    fn first_of(name: &str) -> Case {
        Case::all_of(&repository().join(format!("{name}.gtrace"))).swap_remove(0)
    }

    fn graph(&self) -> Graph<'_> {
        self.cursor.graph(&self.trace.tree)
    }

    fn focus(&self) -> Focus {
        Focus::of(&self.trace, &self.finding)
    }

    fn focused(&self, view: &ExecutionView) -> Picture {
        Picture::new(&self.trace, self.graph(), &self.focus(), view)
    }

    fn whole(&self, view: &ExecutionView) -> Picture {
        Picture::new(&self.trace, self.graph(), &Focus::default(), view)
    }
}

fn cases() -> Vec<Case> {
    let folder = |name| std::fs::read_dir(repository().join("tests/fixtures").join(name)).unwrap();
    let files = folder("findings").chain(folder("stacks"));
    let files = files.map(|file| file.unwrap().path());
    let traces = files.filter(|path| path.extension().is_some_and(|end| end == "gtrace"));
    let mut cases: Vec<_> = traces.flat_map(|path| Case::all_of(&path)).collect();
    for name in ["stack-bug", "stale-read", "deadlock", "leak"] {
        cases.push(Case::first_of(&format!("examples/traces/{name}")));
    }
    assert!(cases.len() > 20);
    cases
}

fn view(change: impl FnOnce(&mut ExecutionView)) -> ExecutionView {
    let mut view = ExecutionView::default();
    change(&mut view);
    view
}

fn both_forms() -> [ExecutionView; 2] {
    [Form::Graph, Form::List].map(|form| view(|view| view.form = form))
}

fn shown(picture: &Picture) -> BTreeSet<Pos> {
    picture.events().map(|(event, _)| event).collect()
}

fn texts(picture: &Picture) -> Vec<String> {
    picture.drawing().scene.texts().map(String::from).collect()
}

#[test]
fn a_finding_is_whole_and_fits_a_small_window() {
    for case in cases() {
        let (name, picture) = (&case.name, case.focused(&ExecutionView::default()));
        let marks = case.finding.marks.iter().filter_map(|mark| mark.event);
        let chain = case
            .finding
            .chain
            .iter()
            .flat_map(|edge| [edge.from, edge.to]);
        assert!(
            shown(&picture).is_superset(&marks.chain(chain).collect()),
            "{name}"
        );
        let size = picture.size();
        assert!(size.x <= ROOM.x && size.y <= ROOM.y, "{name}: {size:?}");
        for mark in &case.finding.marks {
            let line = mark.line.as_ref().unwrap();
            let site = format!("{}:{}", line.file.rsplit('/').next().unwrap(), line.line);
            let words = texts(&picture).join(" ");
            assert!(words.split(' ').any(|word| word == site), "{name}: {site}");
        }
    }
}

#[test]
fn no_row_covers_another_and_pointing_finds_each() {
    for (case, view) in cases()
        .iter()
        .flat_map(|case| both_forms().map(|view| (case, view)))
    {
        for picture in [case.focused(&view), case.whole(&view)] {
            let items: Vec<_> = picture.items().collect();
            let page = Rect::new(Point::default(), picture.size()).expand(0.01);
            for (rank, &(item, rect)) in items.iter().enumerate() {
                assert!(page.encloses(rect), "{}", case.name);
                assert_eq!(picture.item_at(rect.center()), Some(item));
                let covers = |&(_, other): &(_, Rect)| other.overlaps(rect.expand(-0.01));
                assert!(!items[..rank].iter().any(covers), "{}", case.name);
            }
        }
    }
}

#[test]
fn gaps_count_what_they_hold_and_open_to_the_whole_execution() {
    for (case, mut view) in cases()
        .iter()
        .flat_map(|case| both_forms().map(|view| (case, view)))
    {
        let picture = case.focused(&view);
        for (item, _) in picture.items() {
            if let Item::Gap { events, .. } = item {
                let count = text::counted(events.len() as u64, "event");
                assert!(texts(&picture).iter().any(|text| text.contains(&count)));
                view.open(item);
            }
        }
        let (opened, mut whole) = (case.focused(&view), shown(&case.whole(&view)));
        whole.extend(case.focus().events());
        assert_eq!(shown(&opened), whole, "{}", case.name);
        assert_eq!(opened.items().count(), whole.len());
        view.close_all();
        assert_eq!(case.focused(&view).drawing(), picture.drawing());
    }
}

#[test]
fn no_read_lies_above_its_write() {
    for (case, view) in cases()
        .iter()
        .flat_map(|case| both_forms().map(|view| (case, view)))
    {
        let picture = case.whole(&view);
        let rect = |event| picture.rect_of(event).unwrap();
        for read in case.graph().events() {
            // The write of a read-modify-write is the second line of its row.
            let is_in_order = |write| rect(write).min.y < rect(read.pos).max.y + 1.0;
            assert!(read.rf().is_none_or(is_in_order), "{}", case.name);
        }
    }
}

#[test]
fn a_list_has_each_line_of_source_and_admits_to_being_no_interleaving() {
    let [_, list] = both_forms();
    let weak = texts(&Case::first_of("tests/fixtures/findings/dekker").whole(&list)).join(" ");
    assert!(
        weak.contains("dekker.c:10 atomic_store_explicit(&wants[me], 1,"),
        "{weak}"
    );
    assert!(weak.contains("No interleaving"));
    let plain = texts(&Case::first_of("examples/traces/deadlock").whole(&list)).join(" ");
    assert!(!plain.contains("No interleaving"));
}

#[test]
fn filters_narrow_the_execution_but_keep_the_finding() {
    let case = Case::first_of("examples/traces/stack-bug");
    let (graph, tables) = (case.graph(), case.trace.tree.tables());
    let kept = |change: fn(&mut Filter)| {
        let view = view(|view| change(&mut view.filter));
        assert!(shown(&case.focused(&view)).is_superset(&case.focus().events().collect()));
        let events = shown(&case.whole(&view)).into_iter();
        Vec::from_iter(events.map(|event| graph.get(event).unwrap()))
    };
    let locations = |change| {
        let names = kept(change).into_iter().map(|at| tables.name(at.location));
        Vec::from_iter(BTreeSet::from_iter(names))
    };
    assert_eq!(
        locations(|filter| filter.variable = Some("top".into())),
        ["top"]
    );
    assert_eq!(
        locations(|filter| filter.variable = Some("node.next".into())),
        ["node#1.next", "node#2.next"]
    );
    assert_eq!(
        locations(|filter| filter.shared_only = true),
        ["node#2", "node#2.next", "top"]
    );
    let atomics = kept(|filter| filter.atomics_and_locks = true);
    assert_eq!(atomics.len(), 10);
    assert!(
        atomics
            .iter()
            .all(|event| event.ordering != Ordering::NotAtomic)
    );

    // (2, 3) reads what (1, 6) wrote.
    let causes = kept(|filter| filter.causes_of = Some(Pos::new(2, 3)));
    let last_of = |thread| causes.iter().rfind(|event| event.pos.thread == thread);
    assert_eq!(
        [1, 2].map(|thread| last_of(thread).unwrap().pos.index),
        [6, 3]
    );
}

#[test]
fn a_filter_that_leaves_nothing_says_so() {
    let case = Case::first_of("examples/traces/stack-bug");
    for mut view in both_forms() {
        view.filter.variable = Some("nothing".into());
        assert_eq!(texts(&case.whole(&view)), ["The filter hides 16 events."]);
    }
}

#[test]
fn the_key_lists_only_what_is_drawn() {
    let words = |scene: &Scene| {
        let entries = legend_entries(&trace::Vocabulary::SHARED_MEMORY, &scene.shapes);
        Vec::from_iter(
            entries
                .iter()
                .map(|entry| entry.texts().last().unwrap().to_string()),
        )
    };
    let case = Case::first_of("examples/traces/stack-bug");
    let without_co = view(|view| view.style.co = false);
    assert_eq!(
        words(&case.whole(&without_co).drawing().scene),
        ["po", "rf"]
    );
    let focused = words(&case.focused(&without_co).drawing().scene);
    for expected in ["rf that does not synchronise", "too weak", "left out"] {
        assert!(focused.contains(&expected.into()), "{focused:?}");
    }
    let failing = step_scene(&case.trace.tree, case.cursor.step(), &without_co.style);
    assert_eq!(words(&failing), ["po", "rf", "reported", "failing"]);
}

#[test]
fn what_has_not_run_is_faint() {
    let picture = Case::first_of("examples/traces/stack-bug").whole(&ExecutionView::default());
    let scene = picture.drawing_so_far(|event| event.thread < 2).scene;
    let ink_of = |label: &str| {
        scene.shapes.iter().find_map(|shape| match shape {
            Shape::Text { text, ink, .. } if text == label => Some(*ink),
            _ => None,
        })
    };
    assert_eq!(ink_of("MALLOC node#1"), Some(Ink::Text));
    assert_eq!(ink_of("MALLOC node#2"), Some(Ink::Border));
}

#[test]
fn the_fix_stands_at_its_event() {
    let fix_of = |name: &str| {
        let case = Case::first_of(&format!("tests/fixtures/stacks/{name}"));
        let picture = case.focused(&ExecutionView::default());
        let event = case.finding.fixes[0].changes[0].events[0];
        let shapes = picture.drawing().scene.shapes.into_iter();
        let mut fixes = shapes.filter_map(|shape| match shape {
            Shape::Text { at, text, .. } if text.starts_with("fix: ") => Some((text, at)),
            _ => None,
        });
        let (words, at) = fixes.next().unwrap();
        assert!(picture.rect_of(event).unwrap().expand(30.0).contains(at));
        assert!(
            picture
                .arrows()
                .iter()
                .any(|arrow| arrow.0 == Relation::WeakRf)
        );
        words
    };
    assert_eq!(fix_of("wrapper"), "fix: relaxed → release");
    assert_eq!(fix_of("ticket-acquire"), "fix: relaxed → acquire");
}

#[test]
fn a_cycle_has_all_its_edges() {
    let case = Case::first_of("tests/fixtures/findings/dekker");
    let picture = case.focused(&ExecutionView::default());
    let fr = picture
        .arrows()
        .iter()
        .filter(|arrow| arrow.0 == Relation::Fr);
    assert_eq!(
        Vec::from_iter(fr.map(|arrow| arrow.1.thread + arrow.2.thread)),
        [3, 3]
    );
}

#[test]
fn a_low_window_loses_words_but_no_marked_event_and_opening_a_gap_loses_none() {
    let case = Case::first_of("tests/fixtures/stacks/mcs-handover");
    let mut roomy = ExecutionView::default();
    let (full, short) = (
        case.focused(&roomy),
        case.focused(&view(|view| view.height = 1.0)),
    );
    assert!(short.size().y < full.size().y);
    assert_eq!(shown(&short), shown(&full));
    let has = |picture: &Picture, words: &str| texts(picture).join(" ").contains(words);
    assert!(has(&short, "word_write_rlx(") && !has(&short, "word_await_acq("));

    roomy.height = full.size().y;
    full.items().for_each(|(item, _)| roomy.open(item));
    assert!(has(&case.focused(&roomy), "word_await_acq("));
}

fn calls(picture: &Picture) -> Vec<String> {
    let call = |(item, _): (&Item, _)| match item {
        Item::Call {
            function, events, ..
        } => Some(format!("T{} {function}", events[0].thread)),
        _ => None,
    };
    picture.items().filter_map(call).collect()
}

#[test]
fn a_call_folds_into_one_row_unless_the_finding_is_in_it() {
    let case = Case::first_of("tests/fixtures/stacks/mcs-handover");
    let mut all = view(|view| (view.fold_calls, view.only_focus) = (true, false));
    let folded = case.whole(&all);
    assert_eq!(
        calls(&folded),
        ["T1 mcs_lock", "T1 mcs_unlock", "T2 mcs_lock"]
    );
    assert!(texts(&folded).contains(&"mcs_client.c:17".into()));
    assert_eq!(calls(&case.focused(&all)), ["T1 mcs_lock"]);

    let chosen = view(|view| view.folded_functions = ["mcs_unlock".into()].into());
    assert_eq!(calls(&case.whole(&chosen)), ["T1 mcs_unlock"]);

    folded.items().for_each(|(item, _)| all.open(item));
    assert_eq!(
        shown(&case.whole(&all)),
        shown(&case.whole(&ExecutionView::default()))
    );
}

#[test]
fn a_hang_shows_the_write_that_was_overwritten() {
    let case = Case::first_of("tests/fixtures/stacks/mcs-link-hang");
    let chain = &case.finding.chain;
    let lost = (Relation::Co, chain[chain.len() - 1].to, chain[0].from);
    assert!(
        case.focused(&ExecutionView::default())
            .arrows()
            .contains(&lost)
    );
}
