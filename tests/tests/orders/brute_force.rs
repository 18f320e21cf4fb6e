//! Random tests, for which the result and every weakening of it are written as text and explored.

use analysis::findings::{ChangeKind, OrderChange};
use orders::{Goal, Report, Settings};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use runner::{Build, Job, Model, Stop};
use trace::Ordering::{self, *};

const ANY: &[Ordering] = &[Relaxed, Acquire, Release, AcqRel, SeqCst];
const READING: &[Ordering] = &[Relaxed, Acquire, SeqCst];
const WRITING: &[Ordering] = &[Relaxed, Release, SeqCst];

/// A test with `@` for each order. No line has more than one call.
struct Template {
    text: String,
    /// The legal orders for each `@`.
    choices: Vec<&'static [Ordering]>,
    model: Model,
}

impl Template {
    /// Threads in a ring, each of which touches its own location and then the next thread's.
    fn random(random: &mut TestRng) -> Self {
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let (threads, mut text, mut choices) =
            (2 + below(4) / 3, "C random\n{}\n".to_owned(), Vec::new());
        let mut condition = Vec::new();
        for thread in 0..threads {
            text += &format!("P{thread}(atomic_int *x0, atomic_int *x1, atomic_int *x2) {{\n");
            for step in 0..2 {
                let (at, value, r) = (
                    format!("x{}", (thread + step) % threads),
                    2 - step,
                    format!("r{step}"),
                );
                let (call, legal): (_, &[_]) = match below(9) {
                    0..=3 => (
                        format!("atomic_store_explicit({at}, {value}, @)"),
                        &[WRITING],
                    ),
                    4..=6 => (format!("{r} = atomic_load_explicit({at}, @)"), &[READING]),
                    7 => (
                        format!("{r} = atomic_exchange_explicit({at}, {value}, @)"),
                        &[ANY],
                    ),
                    _ => (
                        format!(
                            "atomic_compare_exchange_strong_explicit({at}, &{r}, {value}, @, @)"
                        ),
                        &[ANY, READING],
                    ),
                };
                text += &format!("  int {r} = 0;\n  {call};\n");
                choices.extend(legal);
                condition.push(format!("{thread}:{r}"));
                if step == 0 && below(4) == 0 {
                    text += "  atomic_thread_fence(@);\n";
                    choices.push(ANY);
                }
            }
            text += "}\n";
        }
        let model = [Model::Rc11, Model::Rc11, Model::Rc11, Model::Tso, Model::Ra][below(5)];
        let observed = format!("locations [{}; x0; x1]\n", condition.join("; "));
        Self {
            text: text + &observed,
            choices,
            model,
        }
    }

    fn with(&self, orders: &[Ordering]) -> String {
        let name = |&order| format!("memory_order_{}", OrderChange::order_name(order));
        orders
            .iter()
            .map(name)
            .fold(self.text.clone(), |text, name| text.replacen('@', &name, 1))
    }

    fn all(&self, order: Ordering) -> Vec<Ordering> {
        vec![order; self.choices.len()]
    }

    fn states(&self, order: Ordering) -> Vec<String> {
        let verdict = verdict(&self.with(&self.all(order)), self.model);
        verdict
            .lines()
            .filter(|line| line.ends_with(';'))
            .map(String::from)
            .collect()
    }

    fn forbid(&mut self, state: &str) {
        let terms: Vec<_> = state.split_terminator(';').map(str::trim).collect();
        self.text += &format!("exists ({})\n", terms.join(" /\\ "));
    }

    fn passes(&self, orders: &[Ordering]) -> bool {
        passes(&self.with(orders), self.model)
    }

    /// The line of each `@`, and whether it is the order for failure.
    fn slots(&self) -> Vec<(u32, bool)> {
        let lines = (1..).zip(self.text.lines());
        lines
            .flat_map(|(number, line)| {
                (0..line.matches('@').count()).map(move |nth| (number, nth == 1))
            })
            .collect()
    }

    /// `orders` with each single order made weaker, as far as C11 allows.
    fn weakenings(&self, orders: &[Ordering]) -> Vec<Vec<Ordering>> {
        let (slots, mut all) = (self.slots(), Vec::new());
        for (slot, choices) in self.choices.iter().enumerate() {
            let failure = orders
                .get(slot + 1)
                .filter(|_| slots[slot + 1].1)
                .unwrap_or(&Relaxed);
            for &order in choices.iter().filter(|&&order| {
                order != orders[slot] && orders[slot].covers(order) && order.covers(*failure)
            }) {
                all.push([&orders[..slot], &[order], &orders[slot + 1..]].concat());
            }
        }
        all
    }
}

fn verdict(text: &str, model: Model) -> String {
    let run = runner::explore_litmus("a.litmus", text, model, &Stop::default(), &mut |_| {});
    run.unwrap_or_else(|error| panic!("{error} in\n{text}"))
        .verdict
        .unwrap()
}

fn passes(text: &str, model: Model) -> bool {
    verdict(text, model).contains(" Never ")
}

/// The report, and the file after `--write`.
fn search(goal: Goal, text: &str, model: Model, jobs: usize) -> (Report, String) {
    let file = tempfile::NamedTempFile::with_suffix(".litmus").unwrap();
    std::fs::write(&file, text).unwrap();
    let job = Job {
        program: file.path().into(),
        model: Some(model.name().to_lowercase()),
        ..Job::default()
    };
    let mut settings = Settings::default();
    (settings.jobs, settings.write) = (jobs, true);
    let report = orders::search(
        goal,
        &job,
        &Build::default(),
        &settings,
        &Stop::default(),
        &mut drop,
    );
    (report.unwrap(), std::fs::read_to_string(&file).unwrap())
}

fn random() -> TestRng {
    TestRng::deterministic_rng(RngAlgorithm::ChaCha)
}

/// Tests whose condition is an outcome that relaxed orders allow and seq_cst forbids.
fn weak_outcomes(count: usize) -> impl Iterator<Item = Template> {
    let mut random = random();
    let templates = std::iter::repeat_with(move || Template::random(&mut random));
    let with_condition = |mut template: Template| {
        let strong = template.states(SeqCst);
        let weak = template
            .states(Relaxed)
            .into_iter()
            .find(|state| !strong.contains(state))?;
        template.forbid(&weak);
        Some(template)
    };
    templates.filter_map(with_condition).take(count)
}

#[test]
fn relax_ends_at_orders_that_pass_and_below_which_none_do() {
    let (mut runs, mut single_weakenings) = (0, 0);
    for (number, template) in weak_outcomes(60).enumerate() {
        let (start, slots) = (template.all(SeqCst), template.slots());
        let text = template.with(&start);
        let (report, written) = search(Goal::Relax, &text, template.model, 1 + number % 3);
        assert!(
            report.verified && report.problem.is_none(),
            "{report:?}\n{text}"
        );
        let mut found = start.clone();
        for change in report.changes() {
            let slot = (change.site.line, change.kind == ChangeKind::FailureOrder);
            found[slots.iter().position(|&other| other == slot).unwrap()] =
                change.to.unwrap_or(Relaxed);
        }
        assert!(template.passes(&found), "{found:?}\n{text}");
        for weaker in template.weakenings(&found) {
            assert!(
                !template.passes(&weaker),
                "{weaker:?} is below {found:?}\n{text}"
            );
        }
        let dropped_fence = "  atomic_thread_fence(memory_order_relaxed);\n";
        assert_eq!(written, template.with(&found).replace(dropped_fence, ""));
        for site in report
            .sites
            .iter()
            .filter(|site| site.operation != orders::OperationKind::CompareExchange)
        {
            assert_eq!(
                site.reasons.is_empty(),
                site.to.is_none_or(|to| to == Relaxed),
                "{site:?}"
            );
            assert!(
                site.reasons
                    .iter()
                    .all(|reason| reason.evidence.as_ref().unwrap().trace.exists())
            );
        }
        runs += report.runs;
        single_weakenings += template.weakenings(&start).len();
    }
    assert!(
        2 * runs < single_weakenings,
        "{runs} runs, {single_weakenings} weakenings"
    );
}

#[test]
fn fix_gives_a_source_that_passes_and_has_no_change_to_spare() {
    for template in weak_outcomes(60) {
        let (text, model) = (template.with(&template.all(Relaxed)), template.model);
        let (report, written) = search(Goal::Fix, &text, model, 1);
        assert!(report.verified && report.written, "{report:?}\n{text}");
        assert!(passes(&written, model), "{written}");
        for undone in with_one_change_weaker(&text, &written) {
            assert!(
                !passes(&undone, model),
                "this passes too:\n{undone}\nbut fix gave\n{written}"
            );
        }
    }
}

/// Each text with one order of `fixed` made weaker. `original` has only relaxed orders.
fn with_one_change_weaker(original: &str, fixed: &str) -> Vec<String> {
    assert!(!original.contains("seq_cst"));
    let (mut orders, mut text) = (Vec::new(), String::new());
    let mut pieces = fixed.split("memory_order_");
    text.extend(pieces.next());
    for piece in pieces {
        let order = *ANY
            .iter()
            .find(|&&order| piece.starts_with(OrderChange::order_name(order)))
            .unwrap();
        text.extend(["@", &piece[OrderChange::order_name(order).len()..]]);
        orders.push(order);
    }
    let legal = |line: &str| match () {
        _ if line.contains("compare") => vec![ANY, READING],
        _ if line.contains("load") => vec![READING],
        _ if line.contains("store") => vec![WRITING],
        _ => vec![ANY],
    };
    let choices = text
        .lines()
        .filter(|line| line.contains('@'))
        .flat_map(legal)
        .collect();
    let template = Template {
        text,
        choices,
        model: Model::Rc11,
    };
    template
        .weakenings(&orders)
        .iter()
        .map(|weaker| template.with(weaker))
        .collect()
}

#[test]
fn fix_blames_the_logic_after_one_run_for_an_outcome_that_seq_cst_allows() {
    let mut random = random();
    for _ in 0..30 {
        let mut template = Template::random(&mut random);
        let states = template.states(SeqCst);
        template.forbid(&states[random.next_u32() as usize % states.len()]);
        let text = template.with(&template.all(Relaxed));
        let (report, written) = search(Goal::Fix, &text, template.model, 1);
        assert_eq!((report.verified, report.runs, &written), (false, 1, &text));
        assert!(
            report
                .problem
                .unwrap()
                .message
                .starts_with("no memory order")
        );
    }
}
