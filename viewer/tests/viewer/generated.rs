//! Trees of any size that look like explorations, for tests and for the benchmark.

use trace::{Change, Delta, DeltaId, End, Event, Kind, Link, Ordering, Origin, Pos, Report, Run};
use trace::{StepId, StepKind, Tables, Trace, TreeBuilder, Value};

const THREADS: usize = 4;
const LOCATIONS: [&str; 3] = ["x", "y", "queue.head"];
/// Threads take turns to add this many events.
const TURN: usize = 5;
/// A smaller subtree is one chain.
const SMALLEST_FORK: usize = 24;

/// Exactly `steps` steps, of which the first `trunk` do not branch. One leaf in five is blocked,
/// and the very last step fails.
pub fn generated(steps: usize, trunk: usize) -> Trace {
    let mut builder = TreeBuilder::default();
    let mut deltas: Vec<[DeltaId; 3]> = Vec::new();
    let mut random = 1_u64;
    // A parent, the depth of its child, which way the child's read goes, and the child's size.
    let mut pending = vec![(StepId::ROOT, 0, 0, steps - 1)];
    while let Some((parent, depth, choice, size)) = pending.pop() {
        if depth == deltas.len() {
            deltas.push([0, 1, 2].map(|choice| delta(&mut builder.tables, depth, choice)));
        }
        let step = builder.push(parent, deltas[depth][choice]).unwrap();
        random = random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        let (dice, below) = ((random >> 33) as usize, size - 1);
        if below == 0 {
            builder.set_leaf(
                step,
                if dice % 5 == 0 {
                    End::Blocked
                } else {
                    End::Complete
                },
            );
        } else if depth >= trunk.max(12) && depth % 4 == 0 && below >= SMALLEST_FORK {
            let first = below * (25 + dice % 40) / 100;
            let third = if dice % 3 == 0 {
                (below - first) / 3
            } else {
                0
            };
            let shares = [first, below - first - third, third]
                .into_iter()
                .enumerate();
            pending.extend(
                shares
                    .rev()
                    .filter(|&(_, size)| size > 0)
                    .map(|(choice, size)| (step, depth + 1, choice, size)),
            );
        } else {
            pending.push((step, depth + 1, 0, below));
        }
    }
    let report = Report {
        is_error: true,
        kind: "Safety violation".into(),
        ..Report::default()
    };
    builder.report(StepId(steps as u32 - 1), report);
    Trace::new(
        builder.finish().unwrap(),
        Run::from_origin(Origin::Recorded),
    )
}

fn position(depth: usize) -> Pos {
    let (turn, offset) = (depth / TURN, depth % TURN);
    Pos::new(
        (1 + turn % THREADS) as u32,
        (1 + turn / THREADS * TURN + offset) as u32,
    )
}

/// Writes and reads alternate. A read takes the latest write to its location, or with a higher
/// `choice`, an older one.
fn delta(tables: &mut Tables, depth: usize, choice: usize) -> DeltaId {
    let is_write = depth.is_multiple_of(2);
    let round = 2 * LOCATIONS.len();
    let source = depth.checked_sub(if is_write { round } else { 1 + choice * round });
    let written_at = if is_write { Some(depth) } else { source };
    let event = Event {
        ordering: if is_write {
            Ordering::Release
        } else {
            Ordering::Acquire
        },
        location: tables.intern_name(LOCATIONS[depth / 2 % LOCATIONS.len()]),
        value: Value::Unsigned(written_at.map_or(0, |depth| 1 + depth / round) as u64),
        link: source.map_or(Link::Init, |depth| Link::Event(position(depth))),
        ..Event::new(
            position(depth),
            if is_write { Kind::Write } else { Kind::Read },
        )
    };
    let mut delta = Delta::new(StepKind::Extension, event.pos);
    if choice > 0 {
        (delta.kind, delta.cause) = (StepKind::ForwardRead, event.link);
    }
    delta.changes.push(Change::Put(tables.intern_event(event)));
    tables.intern_delta(&delta)
}
