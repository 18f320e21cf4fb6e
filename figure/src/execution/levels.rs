//! How far down each row of the graph form stands.

use rustc_hash::{FxHashMap, FxHashSet};
use trace::Pos;

use super::contents::Contents;
use super::rows::RowText;
use super::tile_kind::TileKind;

/// A column, and a rank among its rows.
pub type Place = (usize, usize);

pub struct Levels {
    /// For each row of each column, its row in the grid.
    pub of_rows: Vec<Vec<usize>>,
    /// The rows of each collective, from left to right. They have one level, which no other row
    /// between them has.
    pub groups: Vec<Vec<Place>>,
}

/// A row is below its thread's previous row, no higher than the rows that its arrows come from,
/// and below the row before it in the focus's order.
pub fn levels(contents: &Contents, columns: &[Vec<RowText>]) -> Levels {
    let wishes = Wishes::new(contents, columns);
    let mut levels = Levels {
        of_rows: vec![Vec::new(); columns.len()],
        groups: Vec::new(),
    };
    let mut first_free = vec![0; columns.len()];
    while let Some(rows) = wishes.next_rows(&levels.of_rows, columns) {
        let earlier = rows.iter().flat_map(|row| wishes.earlier(row));
        let least = earlier.filter_map(|&((column, rank), distance)| {
            Some(levels.of_rows[column].get(rank)? + distance)
        });
        let spanned = &mut first_free[rows[0].0..=rows[rows.len() - 1].0];
        let level = least.chain(spanned.iter().copied()).max().unwrap_or(0);
        spanned.fill(level + 1);
        (rows.iter()).for_each(|&(column, _)| levels.of_rows[column].push(level));
        levels.groups.extend((rows.len() > 1).then_some(rows));
    }
    // A gap or a fence to add reads best just above the row that it leads to.
    let framed: FxHashSet<_> = (levels.groups.iter())
        .map(|rows| levels.of_rows[rows[0].0][rows[0].1])
        .collect();
    for (rows, levels) in columns.iter().zip(&mut levels.of_rows) {
        for rank in (1..rows.len()).rev() {
            if matches!(rows[rank - 1].kind, TileKind::Gap | TileKind::Fix)
                && !framed.contains(&(levels[rank] - 1))
            {
                levels[rank - 1] = levels[rank] - 1;
            }
        }
    }
    levels
}

/// They cannot always all be met: two folded calls can each read from the other.
#[derive(Default)]
struct Wishes {
    /// For a row, the rows that it should not be above, and by how much it should be below each.
    earlier: FxHashMap<Place, Vec<(Place, usize)>>,
    groups: Vec<Vec<Place>>,
    group_of: FxHashMap<Place, usize>,
    /// When each row's first event runs.
    times: FxHashMap<Place, usize>,
}

impl Wishes {
    fn new(contents: &Contents, columns: &[Vec<RowText>]) -> Wishes {
        let (graph, mut wishes) = (contents.graph, Wishes::default());
        let (mut row_of, mut own_rows) = (FxHashMap::default(), FxHashMap::default());
        for (column, rows) in columns.iter().enumerate() {
            for (rank, row) in rows.iter().enumerate() {
                let places = || row.events().map(|(event, _)| (event, (column, rank)));
                row_of.extend(places());
                own_rows.extend(places().filter(|_| row.kind != TileKind::Gap));
            }
        }
        let requests = graph.requests();
        let causal = contents.arrows.iter().filter(|it| it.kind.is_causal());
        // A request is made before its message comes. It is its wait that stands below the send.
        let is_request: FxHashSet<_> = requests.iter().map(|&(request, _)| request).collect();
        let causal = causal.filter(|arrow| !is_request.contains(&arrow.to));
        let causal = causal.map(|arrow| (arrow.from, arrow.to, 0));
        let sends = (requests.iter())
            .filter_map(|&(request, wait)| Some((graph.get(request)?.link.pos()?, wait, 0)));
        let turns = (contents.focus.order.windows(2)).map(|pair| (pair[0], pair[1], 1));
        for (from, to, distance) in causal.chain(sends).chain(turns) {
            if let Some((&from, &to)) = row_of.get(&from).zip(row_of.get(&to))
                && from.0 != to.0
            {
                wishes.earlier.entry(to).or_default().push((from, distance));
            }
        }
        let own_row = |event: &Pos| own_rows.get(event).copied();
        for members in graph.groups() {
            let mut rows: Vec<_> = members.iter().filter_map(own_row).collect();
            rows.sort_unstable();
            rows.dedup_by_key(|&mut (column, _)| column);
            let index = wishes.groups.len();
            wishes.group_of.extend(rows.iter().map(|&row| (row, index)));
            wishes.groups.push(rows);
        }
        for (time, event) in contents.order.iter().enumerate().rev() {
            (wishes.times).extend(row_of.get(event).map(|&row| (row, time)));
        }
        wishes
    }

    fn earlier(&self, row: &Place) -> &[(Place, usize)] {
        self.earlier.get(row).map_or(&[], Vec::as_slice)
    }

    /// The row to place next, or the rows of a collective. If each thread's next row waits for
    /// another, the row that starts first gives up its wishes.
    fn next_rows(&self, placed: &[Vec<usize>], columns: &[Vec<RowText>]) -> Option<Vec<Place>> {
        let is_next = |&(column, rank): &Place| placed[column].len() == rank;
        let heads = (0..columns.len()).map(|column| (column, placed[column].len()));
        let heads = heads.filter(|&(column, rank)| rank < columns[column].len());
        let group = |row: &Place| self.group_of.get(row).map(|&index| &self.groups[index]);
        let is_whole = |row: &Place| group(row).is_none_or(|rows| rows.iter().all(is_next));
        let is_ready = |row: &Place| {
            let mut earlier = self.earlier(row).iter();
            is_whole(row) && earlier.all(|&((column, rank), _)| rank < placed[column].len())
        };
        let time = |row: &Place| self.times.get(row).copied();
        let ready = heads.clone().filter(is_ready).min_by_key(time);
        let reluctance = |row: &Place| (!is_whole(row), time(row));
        let row = ready.or_else(|| heads.min_by_key(reluctance))?;
        let whole_group = group(&row).filter(|_| is_whole(&row));
        Some(whole_group.cloned().unwrap_or_else(|| vec![row]))
    }
}
