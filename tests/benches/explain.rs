//! How long `explain` and the relations take. docs/internals/explain.md has the method.
//!
//! Each argument is one more trace to measure, by its absolute path.

use anyhow::Result;
use genmc_trace_tests::{cli_command, load, relay, repository, run};
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;
use trace::relations::Relations;
use trace::{
    Change, Cursor, Delta, Event, Kind, Link, MemoryModel, Ordering, Pos, StepId, StepKind, Trace,
    TreeBuilder,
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

fn cpu_seconds_of_children() -> f64 {
    // SAFETY: all zeroes is a valid rusage, and the pointer is to a live local.
    let used = unsafe {
        let mut used = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut used);
        used
    };
    let parts = [used.ru_utime, used.ru_stime].into_iter();
    parts
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}

fn measure(name: &str, trace: Trace) -> Result<()> {
    let trace = repeated(trace)?;
    let file = tempfile::NamedTempFile::new()?;
    trace::file::save(&trace, std::io::BufWriter::new(file.as_file()))?;
    let mut command = cli_command();
    let before = cpu_seconds_of_children();
    run(command.arg("explain").arg(file.path())).succeeded();
    let seconds = cpu_seconds_of_children() - before;
    let (steps, blocked) = (trace.tree.step_count(), trace.tree.total().blocked);
    println!("{name}: {steps} steps, {blocked} blocked executions, {seconds:.2} s");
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
    for name in ["stack", "deadlock", "leak"] {
        let path = repository().join(format!("examples/traces/{name}.gtrace"));
        measure(name, load(&path))?;
    }
    for path in std::env::args().skip(1).filter(|word| word != "--bench") {
        measure(&path, load(Path::new(&path)))?;
    }
    Ok(())
}
