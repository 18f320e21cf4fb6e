//! Sets the threads side by side, so that no cause lies below its effect.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arrow_kind::{ArrowKind, po_stroke};
use super::arrows::{self, Arrow, Places};
use super::contents::Contents;
use super::detail::Detail;
use super::levels::{Levels, levels};
use super::picture::Picture;
use super::rows::RowText;
use super::tile::{PADDING, TextBlock, draw_numbers};
use super::tile_kind::TileKind;
use crate::geometry::{Point, Rect, point};
use crate::graph::columns::heading;
use crate::graph::routing::{Grid, GridPlan, ROW_HEIGHT, ROW_SPACING, Slot};
use crate::graph::ties::{GROUP, UNORDERED};
use crate::scene::{Scene, Stroke};
use crate::text::{self, CAPTION};
use crate::theme::Ink;

/// Between two columns, with room for an arrow's tag.
const GUTTER: f64 = 74.0;
/// The arrows of operations have no tags.
const PLAIN_GUTTER: f64 = 44.0;
/// For the arrows that run outside the first and the last column.
const OUTER_LANES: f64 = 40.0;
/// Text is never wrapped more narrowly than the first, nor more widely than the second.
const NARROWEST: f64 = 200.0;
const WIDEST: f64 = 450.0;
const TIGHT_ROW_SPACING: f64 = 11.0;
const SITE_SPACING: f64 = 14.0;
/// From the members of a collective to the frame around them.
const GROUP_MARGIN: f64 = 3.5;

pub fn arrange(contents: &Contents, threads: Vec<Vec<RowText>>) -> Picture {
    let is_idle = |rows: &Vec<RowText>| rows.iter().all(|row| row.kind == TileKind::Gap);
    let (idle, mut columns): (Vec<_>, Vec<_>) = threads.into_iter().partition(is_idle);
    // The threads that the focus's edges link stand together, where the first of them would.
    let linked = contents.focus.thread_order();
    let rank = |rows: &Vec<RowText>| linked.iter().position(|&thread| thread == rows[0].thread);
    let first_linked = linked.iter().min();
    columns.sort_by_key(|rows| {
        (
            rank(rows)
                .and(first_linked)
                .copied()
                .unwrap_or(rows[0].thread),
            rank(rows),
        )
    });
    let text_width = text_width(contents, &columns);
    let texts: Vec<Vec<_>> = (columns.iter())
        .map(|rows| {
            rows.iter()
                .map(|row| Text::new(row, text_width, contents.detail))
                .collect()
        })
        .collect();
    let headings: Vec<_> = (columns.iter())
        .map(|rows| heading(contents.graph, rows[0].thread))
        .collect();
    let widths: Vec<_> = (texts.iter().zip(&headings))
        .map(|(texts, heading)| {
            let widths = texts.iter().map(|text| text.width + 2.0 * PADDING);
            widths.fold(text::width(heading, CAPTION), f64::max)
        })
        .collect();

    let Levels {
        of_rows: levels,
        groups,
    } = levels(contents, &columns);
    let (mut heights, mut places, mut taken) =
        (Vec::new(), Places::default(), FxHashSet::default());
    for (column, rows) in columns.iter().enumerate() {
        for ((row, text), &level) in rows.iter().zip(&texts[column]).zip(&levels[column]) {
            let slot = Slot { column, row: level };
            heights.resize(heights.len().max(level + 1), 0.0);
            heights[level] = text.block.size.y.max(heights[level]);
            places.extend(row.events().map(|(event, line)| (event, (slot, line))));
            taken.insert(slot);
        }
    }
    let slot_of = |&(column, rank): &(usize, usize)| Slot {
        column,
        row: levels[column][rank],
    };
    let groups =
        Vec::from_iter((groups.iter()).map(|rows| [&rows[0], &rows[rows.len() - 1]].map(slot_of)));
    // No wire may run along inside a collective's frame.
    for [first, last] in &groups {
        taken.extend((first.column..last.column).map(|column| Slot { column, ..*first }));
    }
    let (near_ties, arrows) = split_off_near_ties(contents, &columns);
    let plan = GridPlan {
        widths: &widths,
        heights: &heights,
        row_spacing: if contents.detail.is_tight() {
            TIGHT_ROW_SPACING
        } else {
            ROW_SPACING
        },
        straight_gutter: gutter(contents),
        label_count: &|column| columns[column].len(),
        has_label: &|slot| taken.contains(&slot),
    };
    let wires = arrows.iter().map(|arrow| arrow.wire(&places));
    let grid = Grid::from_plan(&plan, wires);

    let (mut picture, mut nodes) = (Picture::default(), FxHashMap::default());
    for [first, last] in groups {
        let frame = grid.rect(first).union(grid.rect(last)).expand(GROUP_MARGIN);
        picture.drawing.scene.rect(frame, 8.0, None, Some(GROUP));
    }
    let has_po = contents.graph.tables().vocabulary().has_program_order;
    for (column, (texts, heading)) in texts.into_iter().zip(headings).enumerate() {
        let top = grid.rect(Slot { column, row: 0 });
        let x = top.center().x;
        let mut above = (picture.add_heading(heading, x), -ROW_SPACING / 2.0 - 4.0);
        let stressed = contents.stressed_po(&columns[column]);
        for (rank, (row, text)) in columns[column].iter().zip(texts).enumerate() {
            let slot = Slot {
                column,
                row: levels[column][rank],
            };
            let (rect, mut text) = text.place(row, grid.rect(slot));
            draw_numbers(row, point(PADDING, -3.0), &mut text);
            let node = picture.add_row(row, rect, rect, text);
            if contents.view.style.po && (rank > 0 || slot.row > 0) {
                let line = vec![point(x, above.1 + 1.0), point(x, rect.min.y - 1.0)];
                let po = has_po.then(|| po_stroke(stressed[rank]));
                let is_call = |row: &RowText| row.kind != TileKind::Gap && row.events().count() > 0;
                let joins_calls = rank > 0 && columns[column][rank - 1..=rank].iter().all(is_call);
                match po.or(near_ties.get(&(column, rank)).copied()) {
                    Some(stroke) => picture.drawing.edge([above.0, node], line, stroke),
                    None if joins_calls => picture.drawing.scene.line(line, UNORDERED),
                    None => (picture.drawing.scene).line(line, Stroke::solid(Ink::Border, 1.0)),
                }
            }
            nodes.insert(slot, node);
            above = (node, rect.max.y);
        }
    }
    let routed = (arrows.iter().zip(grid.lines())).map(|(arrow, line)| {
        let ends = [arrow.from, arrow.to].map(|event| nodes[&places[&event].0]);
        (arrow.kind, ends, line)
    });
    arrows::draw(routed.collect(), &mut picture.drawing);
    add_idle_threads(contents, idle.concat(), grid.size, &mut picture);
    picture
}

/// A tie between neighbours in a column runs straight down, as po would. Returns the strokes of
/// those by the column and rank of the lower row, and the arrows that need a wire.
fn split_off_near_ties(
    contents: &Contents,
    columns: &[Vec<RowText>],
) -> (FxHashMap<(usize, usize), Stroke>, Vec<Arrow>) {
    let mut neighbours = FxHashMap::default();
    for (column, rows) in columns.iter().enumerate() {
        for (pair, rank) in rows.windows(2).zip(1..) {
            let ends = pair[0].events().last().zip(pair[1].events().next());
            neighbours.extend(ends.map(|((from, _), (to, _))| ((from, to), (column, rank))));
        }
    }
    let (mut near, mut wired) = (FxHashMap::default(), Vec::new());
    for &arrow in &contents.arrows {
        match (arrow.kind, neighbours.get(&(arrow.from, arrow.to))) {
            (ArrowKind::Tie(tie), Some(&row)) => drop(near.insert(row, tie.stroke())),
            _ => wired.push(arrow),
        }
    }
    (near, wired)
}

fn gutter(contents: &Contents) -> f64 {
    match contents.graph.tables().vocabulary().has_memory {
        true => GUTTER,
        false => PLAIN_GUTTER,
    }
}

/// The greatest width of a row's text. Columns that need less leave the rest to the others.
fn text_width(contents: &Contents, columns: &[Vec<RowText>]) -> f64 {
    let needed = |rows: &Vec<RowText>| {
        let widths = rows
            .iter()
            .map(|row| Text::new(row, WIDEST, contents.detail).width);
        widths.fold(0.0, f64::max)
    };
    let mut needs: Vec<_> = columns.iter().map(needed).collect();
    needs.sort_by(f64::total_cmp);
    let gutter = gutter(contents);
    let mut room =
        contents.view.width - OUTER_LANES + gutter - needs.len() as f64 * (gutter + 2.0 * PADDING);
    for (rank, need) in needs.iter().enumerate() {
        let share = room / (needs.len() - rank) as f64;
        if *need > share {
            return share.max(NARROWEST);
        }
        room -= need;
    }
    WIDEST
}

/// A row's text, with its site at the right end of the first line if there is room.
struct Text {
    block: TextBlock,
    site_at_end: Option<String>,
    width: f64,
}

impl Text {
    fn new(row: &RowText, limit: f64, detail: Detail) -> Text {
        let mut block = TextBlock::labels(row, limit);
        let with_site = |site: &String| block.size.x + SITE_SPACING + text::width(site, CAPTION);
        let site_at_end = row.site.clone().filter(|site| with_site(site) <= limit);
        let first_line = site_at_end.as_ref().map_or(0.0, with_site);
        let site = row.site.iter().filter(|_| site_at_end.is_none());
        let place: Vec<_> = site.chain(&row.callers).map(String::as_str).collect();
        if !place.is_empty() {
            let lines = if detail == Detail::Full { 2 } else { 1 };
            block.add_lines(&place.join(" "), Ink::Muted, limit, lines);
        }
        if detail.shows_context(row.kind) {
            block.add_source(row, limit);
        }
        block.add_remarks(row, limit);
        Text {
            width: block.size.x.max(first_line),
            block,
            site_at_end,
        }
    }

    /// The row's box within its slot, and the text for that.
    fn place(mut self, row: &RowText, slot: Rect) -> (Rect, Scene) {
        // No arrow meets a gap, so it need not reach the sides of its column.
        let width = match row.kind {
            TileKind::Gap => self.width + 2.0 * PADDING,
            _ => slot.width(),
        };
        if let Some(site) = self.site_at_end {
            let left = width - 2.0 * PADDING - text::width(&site, CAPTION);
            (self.block).add(point(left, ROW_HEIGHT / 2.0), site, CAPTION, Ink::Muted);
        }
        let corner = point(slot.center().x - width / 2.0, slot.min.y);
        (
            Rect::new(corner, point(width, self.block.size.y)),
            self.block.scene,
        )
    }
}

/// The threads that are all one gap get no column, but a line below the others.
fn add_idle_threads(contents: &Contents, gaps: Vec<RowText>, above: Point, picture: &mut Picture) {
    let (limit, mut at) = (above.x.max(WIDEST), point(0.0, above.y + ROW_SPACING));
    for mut gap in gaps {
        let words = &mut gap.labels[0].1;
        *words = format!("{}, {words}", heading(contents.graph, gap.thread));
        let block = TextBlock::labels(&gap, WIDEST - 2.0 * PADDING);
        let size = block.size + point(2.0 * PADDING, 0.0);
        if at.x + size.x > limit {
            at = point(0.0, at.y + size.y + PADDING);
        }
        let rect = Rect::new(at, size);
        picture.add_row(&gap, rect, rect, block.scene);
        at.x += size.x + PADDING;
    }
}
