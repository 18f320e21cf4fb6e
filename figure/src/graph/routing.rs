//! Routes for arrows on a grid of labels.
//!
//! An arrow runs up and down only in the gutters between columns, and crosses a column only in
//! the gap between two rows or where it has no label. So it never meets a label. A *wire* is an
//! arrow to be routed, and a *lane* is one of the parallel tracks in a gutter.

use crate::geometry::{Point, Rect, point};
use crate::scene::rounded;

/// The height of a label of one line.
pub const ROW_HEIGHT: f64 = 21.0;
pub const ROW_SPACING: f64 = 16.0;
const LANE_PITCH: f64 = 5.0;
/// Further arrows share lanes.
const MAX_LANES: usize = 14;
/// From a column to the nearest lane: room for a bend and a head.
const CLEARANCE: f64 = 16.0;
/// A wire to the next column goes straight if it climbs or falls at most this many rows.
const STRAIGHT_ROWS: usize = 2;
const STRAIGHT_GUTTER: f64 = 38.0;

/// A place on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub column: usize,
    pub row: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Wire {
    pub from: Slot,
    pub to: Slot,
    /// In labels of several lines, how far below the first line the two that it joins are.
    pub lines: (f64, f64),
    /// How far below the middle of those lines the wire leaves and arrives. Wires that leave a
    /// label at the same height share their lane.
    pub ports: (f64, f64),
    /// How far a slanting wire is lowered.
    pub shift: f64,
    /// It shares its lane with the wires that arrive where it does, instead.
    pub gathers: bool,
}

/// The sizes of a grid's columns and rows, and which of its slots hold a label.
pub struct GridPlan<'a> {
    pub widths: &'a [f64],
    pub heights: &'a [f64],
    pub row_spacing: f64,
    /// The least width of a gutter with straight wires.
    pub straight_gutter: f64,
    /// The number of labels in a column.
    pub label_count: &'a dyn Fn(usize) -> usize,
    pub has_label: &'a dyn Fn(Slot) -> bool,
}

/// A vertical stretch of a wire. Gutter `n` is to the left of column `n`.
#[derive(Clone, Copy, Debug)]
struct Run {
    gutter: usize,
    lane: usize,
    from: f64,
    to: f64,
}

#[derive(Clone, Debug)]
pub struct Grid {
    /// The left and right side of each column.
    columns: Vec<(f64, f64)>,
    /// The top of each row, and of the one that would follow the last.
    tops: Vec<f64>,
    row_spacing: f64,
    /// Where the first lane of each gutter lies, and the distance to the next.
    lanes: Vec<(f64, f64)>,
    /// At most two runs for each wire; a straight one has none.
    routes: Vec<(Wire, [Option<Run>; 2])>,
    pub size: Point,
}

impl Grid {
    /// For labels of one line that fill each column from the top. `columns` gives the width and
    /// the number of rows of each.
    pub fn new(columns: &[(f64, usize)], wires: impl Iterator<Item = Wire>) -> Grid {
        let rows = columns.iter().map(|&(_, rows)| rows).max().unwrap_or(0);
        let plan = GridPlan {
            widths: &Vec::from_iter(columns.iter().map(|&(width, _)| width)),
            heights: &vec![ROW_HEIGHT; rows],
            row_spacing: ROW_SPACING,
            straight_gutter: STRAIGHT_GUTTER,
            label_count: &|column| columns[column].1,
            has_label: &|slot| slot.row < columns[slot.column].1,
        };
        Grid::from_plan(&plan, wires)
    }

    pub fn from_plan(plan: &GridPlan, wires: impl Iterator<Item = Wire>) -> Grid {
        let columns = plan.widths;
        let mut tops = vec![0.0];
        for (row, height) in plan.heights.iter().enumerate() {
            tops.push(tops[row] + height + plan.row_spacing);
        }
        let height = (tops[plan.heights.len()] - plan.row_spacing).max(0.0);
        let mut crossings = vec![0; tops.len()];
        let mut routes: Vec<_> = wires
            .map(|wire| (wire, route(wire, plan, &tops, &mut crossings)))
            .collect();
        let lanes = assign_lanes(&mut routes, columns.len() + 1);

        let mut least = vec![0.0; lanes.len()];
        for (wire, _) in routes.iter().filter(|(_, runs)| runs[0].is_none()) {
            least[wire.from.column.max(wire.to.column)] = plan.straight_gutter;
        }

        let mut grid = Grid {
            columns: Vec::new(),
            tops,
            row_spacing: plan.row_spacing,
            lanes: Vec::new(),
            routes,
            size: Point::default(),
        };
        let mut x = 0.0;
        for (gutter, &lanes) in lanes.iter().enumerate() {
            let room = |beside_column: bool| if beside_column { CLEARANCE } else { 1.0 };
            let (left, right) = (room(gutter > 0), room(gutter < columns.len()));
            // Runs that start higher get earlier lanes, which must lie further out for arcs to nest.
            let spread = lanes.saturating_sub(1) as f64 * LANE_PITCH;
            let is_last = gutter == columns.len();
            grid.lanes.push(if is_last {
                (x + left + spread, -LANE_PITCH)
            } else {
                (x + left, LANE_PITCH)
            });
            x += match lanes {
                0 => left.min(right),
                _ => left + spread + right,
            }
            .max(least[gutter]);
            if let Some(&width) = columns.get(gutter) {
                grid.columns.push((x, x + width));
                x += width;
            }
        }
        grid.size = point(x, height);
        grid
    }

    pub fn rect(&self, slot: Slot) -> Rect {
        let (left, right) = self.columns[slot.column];
        Rect {
            min: point(left, self.tops[slot.row]),
            max: point(right, self.tops[slot.row + 1] - self.row_spacing),
        }
    }

    /// The line of each wire, in the order in which they were given.
    pub fn lines(&self) -> impl Iterator<Item = Vec<Point>> {
        self.routes.iter().map(|(wire, runs)| {
            let runs = runs.iter().flatten();
            let side = |slot: Slot, gutter: usize| {
                let (left, right) = self.columns[slot.column];
                if gutter <= slot.column { left } else { right }
            };
            let Some((first, last)) = runs.clone().next().zip(runs.clone().last()) else {
                let gutter = wire.from.column.max(wire.to.column);
                let lean = 4.0 * f64::from(wire.to.row.cmp(&wire.from.row) as i8);
                let (start, end) = if lean == 0.0 {
                    (wire.ports.0, wire.ports.0)
                } else {
                    (wire.shift + lean, wire.shift - lean)
                };
                let end_at = |slot: Slot, below: f64| {
                    point(
                        side(slot, gutter),
                        self.tops[slot.row] + ROW_HEIGHT / 2.0 + below,
                    )
                };
                return vec![
                    end_at(wire.from, wire.lines.0 + start),
                    end_at(wire.to, wire.lines.1 + end),
                ];
            };
            let mut corners = vec![point(side(wire.from, first.gutter), first.from)];
            for run in runs {
                let (first, pitch) = self.lanes[run.gutter];
                let x = first + run.lane as f64 * pitch;
                corners.extend([point(x, run.from), point(x, run.to)]);
            }
            corners.push(point(side(wire.to, last.gutter), last.to));
            rounded(&corners, 8.0)
        })
    }
}

/// `crossings` counts the wires in the gap above each row, to set them a little apart.
fn route(wire: Wire, plan: &GridPlan, tops: &[f64], crossings: &mut [usize]) -> [Option<Run>; 2] {
    let Wire {
        from,
        to,
        lines,
        ports,
        ..
    } = wire;
    let middle = |slot: Slot| tops[slot.row] + ROW_HEIGHT / 2.0;
    let (start, end) = (
        middle(from) + lines.0 + ports.0,
        middle(to) + lines.1 + ports.1,
    );
    let run = |gutter, from, to| {
        Some(Run {
            gutter,
            lane: 0,
            from,
            to,
        })
    };
    if from.column == to.column {
        // The emptier side: the outside, or that of the shorter neighbour.
        let rows_at = |column: Option<usize>| {
            column
                .filter(|&column| column < plan.widths.len())
                .map(plan.label_count)
        };
        let is_left = rows_at(from.column.checked_sub(1)) < rows_at(Some(from.column + 1));
        return [run(from.column + usize::from(!is_left), start, end), None];
    }
    let (near, far) = if from.column < to.column {
        (from.column + 1, to.column)
    } else {
        (from.column, to.column + 1)
    };
    let between = near.min(far)..near.max(far);
    let is_clear = |row| {
        !between
            .clone()
            .any(|column| (plan.has_label)(Slot { column, row }))
    };
    if between.is_empty() && from.row.abs_diff(to.row) <= STRAIGHT_ROWS {
        return [None; 2];
    }
    if is_clear(to.row) {
        return [run(near, start, end).filter(|_| from.row != to.row), None];
    }
    if is_clear(from.row) {
        return [run(far, start, end), None];
    }
    let gap = if from.row < to.row {
        to.row
    } else {
        to.row + 1
    };
    let y = tops[gap] - plan.row_spacing / 2.0 + [-2.0, 2.0, -5.5][crossings[gap] % 3];
    crossings[gap] += 1;
    [run(near, start, y), run(far, y, end)]
}

/// Gives runs that overlap different lanes. Returns the number of lanes in each gutter.
fn assign_lanes(routes: &mut [(Wire, [Option<Run>; 2])], gutters: usize) -> Vec<usize> {
    let mut runs: Vec<_> = routes
        .iter_mut()
        .flat_map(|(wire, runs)| {
            let source = match wire.gathers {
                true => (wire.to, wire.lines.1 + wire.ports.1),
                false => (wire.from, wire.lines.0 + wire.ports.0),
            };
            runs.iter_mut().flatten().map(move |run| (source, run))
        })
        .collect();
    runs.sort_by(|(_, a), (_, b)| a.from.min(a.to).total_cmp(&b.from.min(b.to)));
    // For each lane: the source of its latest run, and how far down it is taken.
    let mut taken: Vec<Vec<((Slot, f64), f64)>> = vec![Vec::new(); gutters];
    for (source, run) in runs {
        let lanes = &mut taken[run.gutter];
        let (top, bottom) = (run.from.min(run.to), run.from.max(run.to));
        let shared = lanes.iter().position(|&(owner, _)| owner == source);
        run.lane = shared
            .or_else(|| lanes.iter().position(|&(_, until)| until + 4.0 < top))
            .unwrap_or_else(|| {
                if lanes.len() < MAX_LANES {
                    lanes.push((source, 0.0));
                }
                (0..lanes.len())
                    .min_by(|&a, &b| lanes[a].1.total_cmp(&lanes[b].1))
                    .unwrap_or(0)
            });
        lanes[run.lane] = (source, lanes[run.lane].1.max(bottom));
    }
    taken.iter().map(Vec::len).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn wires_join_their_labels_and_cross_none(
            columns in prop::collection::vec((40.0..200.0, 1..9_usize), 1..6),
            ends in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 0..60),
        ) {
            let slots: Vec<Slot> = (0..columns.len())
                .flat_map(|column| (0..columns[column].1).map(move |row| Slot { column, row }))
                .collect();
            let wires: Vec<Wire> = ends
                .iter()
                .map(|[from, to]| Wire { from: *from.get(&slots), to: *to.get(&slots), lines: (0.0, 0.0), ports: (6.0, -5.0), shift: 5.5, gathers: to.index(2) == 0 })
                .filter(|wire| wire.from != wire.to)
                .collect();
            let grid = Grid::new(&columns, wires.iter().copied());
            for (wire, line) in wires.iter().zip(grid.lines()) {
                prop_assert!(grid.rect(wire.from).expand(0.01).contains(line[0]));
                prop_assert!(grid.rect(wire.to).expand(0.01).contains(line[line.len() - 1]));
                for (segment, &slot) in line.windows(2).flat_map(|segment| slots.iter().map(move |slot| (segment, slot))) {
                    prop_assert!(grid.rect(slot).expand(-0.01).clip(segment[0], segment[1]).is_none(), "{wire:?} crosses {slot:?}");
                }
            }
        }
    }
}
