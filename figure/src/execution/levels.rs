//! How far down each row of the graph form stands.

use rustc_hash::FxHashMap;

use super::contents::Contents;
use super::rows::RowText;
use super::tile_kind::TileKind;

/// For each row of each column, its row in the grid. That is below its thread's previous row, no
/// higher than the rows that its arrows come from, and below the row before it in the focus's order.
pub fn levels(contents: &Contents, columns: &[Vec<RowText>]) -> Vec<Vec<usize>> {
    let mut row_of = FxHashMap::default();
    for (column, rows) in columns.iter().enumerate() {
        for (rank, row) in rows.iter().enumerate() {
            row_of.extend(row.events().map(|(event, _)| (event, (column, rank))));
        }
    }
    let causal = contents
        .arrows
        .iter()
        .filter(|arrow| arrow.kind.is_causal());
    let turns = contents
        .focus
        .order
        .windows(2)
        .map(|pair| (pair[0], pair[1], 1));
    // For a row, the rows that it must not be above, and by how much it must be below each.
    let mut earlier = FxHashMap::<_, Vec<_>>::default();
    for (from, to, distance) in causal.map(|arrow| (arrow.from, arrow.to, 0)).chain(turns) {
        if let Some((&from, &to)) = row_of.get(&from).zip(row_of.get(&to)) {
            earlier.entry(to).or_default().push((from, distance));
        }
    }
    // Two folded calls can each read from the other. The one that starts first then stays above.
    let in_order = contents
        .order
        .iter()
        .filter_map(|event| row_of.get(event).copied());
    let ends = (columns.iter().enumerate()).map(|(column, rows)| (column, rows.len() - 1));
    let mut levels = vec![Vec::<usize>::new(); columns.len()];
    for (column, last) in in_order.chain(ends) {
        for rank in levels[column].len()..=last {
            let earlier = earlier.get(&(column, rank)).into_iter().flatten();
            let least = earlier.filter_map(|&((column, rank), distance)| {
                Some(levels[column].get(rank)? + distance)
            });
            let below_previous = levels[column].last().map_or(0, |level| level + 1);
            let level = least.fold(below_previous, usize::max);
            levels[column].push(level);
        }
    }
    // A gap or a fence to add reads best just above the row that it leads to.
    for (rows, levels) in columns.iter().zip(&mut levels) {
        for rank in (1..rows.len()).rev() {
            if matches!(rows[rank - 1].kind, TileKind::Gap | TileKind::Fix) {
                levels[rank - 1] = levels[rank] - 1;
            }
        }
    }
    levels
}
