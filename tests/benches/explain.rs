//! How long `explain` and the relations take. docs/internals/questions-speed.md and explain.md have the method.
//!
//! Each argument is one more trace to measure, by its absolute path.

use anyhow::{Context, Result};
use genmc_trace_tests::{Targets, cli_command, info, load, measure, relay, repository};
use std::hint::black_box;
use std::io::BufWriter;
use std::path::Path;
use std::time::Instant;
use trace::relations::Relations;
use trace::{
    Change, Cursor, Delta, Event, Exploration, Input, Kind, Link, MemoryModel, Ordering, Pos,
    Progress, StepId, StepKind, Store, Trace, TreeBuilder,
};

const STEPS: usize = 10_000_000;
const EVENTS: u32 = 1600;
const THREADS: u32 = 8;

/// The trace's tree below one root, as often as it takes to reach [`STEPS`].
fn repeated(trace: Trace) -> Result<Trace> {
    let (tree, mut builder) = (&trace.tree, TreeBuilder::default());
    builder.tables = tree.tables().clone();
    let size = tree.step_count() - 1;
    for copy in 0..STEPS.div_ceil(size) {
        for step in tree.steps().skip(1) {
            let parent = tree.parent(step).filter(|&parent| parent != StepId::ROOT);
            let parent = parent.map_or(0, |parent| parent.0 + (copy * size) as u32);
            let new = builder.push(StepId(parent), tree.delta_id(step))?;
            if let Some(leaf) = tree.leaf(step) {
                builder.set_leaf(new, leaf);
            }
        }
    }
    Ok(Trace::new(builder.finish()?, trace.run))
}

/// For one step, or for the first error.
const QUICK: (f64, f64) = (1.0, 300.0);

fn measure_commands(name: &str, path: &Path, targets: &mut Targets) -> Result<()> {
    let facts = info(path);
    let steps = facts["steps"].as_u64().context("a count of steps")?;
    let whole = measure(cli_command().arg("explain").arg(path))?;
    targets.scan(name, steps as f64, whole);
    print!("| {name} | {steps} | {} | {whole} |", facts["blocked"]);

    let summary = Store::open(
        Input::open(path, &Progress::default())?,
        &Default::default(),
    )?
    .summary();
    if summary.tally.failing > 0 {
        print!(" {:.2} s", whole.seconds_to_output);
        let used = (whole.seconds_to_output, whole.megabytes);
        targets.at_most(&format!("the error of {name}"), used, QUICK);
    }
    // Any number will do; these are spread over the run, and are at no round place in it.
    let one_step = |seventh: u64| {
        let number = ((steps - 1) / 7 * seventh).to_string();
        measure(
            cli_command()
                .arg("explain")
                .arg(path)
                .args(["--step", &number]),
        )
    };
    let all = (1..=7).map(one_step).collect::<Result<Vec<_>>>()?;
    let slowest = all
        .into_iter()
        .max_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let slowest = slowest.context("seven steps")?;
    println!(" | {slowest} |");
    targets.at_most(
        &format!("a step of {name}"),
        (slowest.seconds, slowest.megabytes),
        QUICK,
    );
    Ok(())
}

/// Threads take turns at an acq_rel increment, so that every read changes its thread's clock.
fn measure_relations() -> Result<()> {
    let mut builder = TreeBuilder::default();
    let (mut delta, mut link) = (Delta::new(StepKind::Whole, Pos::new(0, 0)), Link::Init);
    for turn in 0..EVENTS / 2 {
        let at = |half| Pos::new(turn % THREADS, turn / THREADS * 2 + half);
        for (pos, kind) in [(at(0), Kind::RmwRead), (at(1), Kind::RmwWrite)] {
            let event = Event {
                ordering: Ordering::AcqRel,
                link,
                ..Event::new(pos, kind)
            };
            let id = builder.tables.intern_event(event);
            delta.changes.push(Change::Put(id));
        }
        link = Link::Event(at(1));
    }
    let delta = builder.tables.intern_delta(&delta);
    let step = builder.push(StepId::ROOT, delta)?;
    let (tree, mut cursor) = (builder.finish()?, Cursor::default());
    let (graph, middle) = (cursor.seek(&tree, step), Pos::new(0, EVENTS / THREADS / 2));
    let once = |_| {
        let start = Instant::now();
        let relations = Relations::of(graph, MemoryModel::Rc11);
        black_box((relations.before(middle), relations.after(middle)));
        black_box((
            relations.sw_edges(),
            relations.fr_edges(),
            relations.causal_order(),
        ));
        start.elapsed()
    };
    let least = (0..20).map(once).min().unwrap_or_default();
    println!("all relations of {EVENTS} events in {THREADS} threads: {least:.2?}");
    Ok(())
}

fn measure_search() {
    for (threads, own_lines, weak_hops) in
        [(8, false, 1), (8, true, 1), (8, true, 7), (100, true, 99)]
    {
        let trace = relay(2000, threads, own_lines, weak_hops);
        let start = Instant::now();
        let error = analysis::findings::explain(&trace).remove(0);
        let (time, changes) = (
            start.elapsed(),
            error.fixes.first().map(|fix| fix.changes.len()),
        );
        let has_hit_limit = error.notes.iter().any(|note| note.contains("limit"));
        println!(
            "a race in 2000 events, {threads} threads, a line for each event: {own_lines}, {weak_hops} weak hops: {time:.0?}, {} fixes, changes: {changes:?}, at the limit: {has_hit_limit}",
            error.fixes.len()
        );
    }
}

fn main() -> Result<()> {
    measure_relations()?;
    measure_search();
    println!("| Trace | Steps | Blocked | `explain` | Its error shows after | `explain --step` |");
    println!("|---|---|---|---|---|---|");
    let mut targets = Targets::default();
    for name in ["stack", "deadlock", "leak"] {
        let path = repository().join(format!("examples/traces/{name}.gtrace"));
        let file = tempfile::NamedTempFile::new()?;
        trace::file::save(&repeated(load(&path))?, BufWriter::new(file.as_file()))?;
        measure_commands(&format!("{name}, repeated"), file.path(), &mut targets)?;
    }
    for path in std::env::args().skip(1).filter(|word| word != "--bench") {
        let path = Path::new(&path);
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        measure_commands(&name, path, &mut targets)?;
    }
    targets.check()
}
