//! Sets the rows one below the other: each in its thread's column, with its source to the right.

use std::collections::{BTreeMap, BTreeSet};

use super::arrow_kind::po_stroke;
use super::arrows::{self, Places};
use super::contents::Contents;
use super::picture::Picture;
use super::rows::RowText;
use super::tile::{PADDING, TextBlock, draw_numbers};
use super::tile_kind::TileKind;
use crate::geometry::{Rect, Transform, point};
use crate::graph::columns::{heading, short_heading};
use crate::graph::routing::{Grid, GridPlan, ROW_HEIGHT, Slot};
use crate::scene::Stroke;
use crate::text::{self, CAPTION};
use crate::theme::Ink;

const ROW_SPACING: f64 = 6.0;
/// A row has only one label, so where there are many threads that may reach into the next columns.
const NARROWEST_COLUMN: f64 = 56.0;
const WIDEST_LABEL: f64 = 380.0;
/// The part of the width that the sites and the source take at most, and their least width.
const SOURCE_SHARE: f64 = 0.48;
const NARROWEST_SOURCE: f64 = 320.0;
/// For the arrows on the left.
const MARGIN: f64 = 60.0;
/// From a column's left side to its thread's line.
const LINE_INSET: f64 = 18.0;
/// For the numbers of marks, before the sites.
const NUMBERS_WIDTH: f64 = 24.0;
const LONGEST_SITE: usize = 28;

pub fn arrange(contents: &Contents, rows: Vec<RowText>) -> Picture {
    let labels = Vec::from_iter(rows.iter().map(|row| TextBlock::labels(row, WIDEST_LABEL)));
    let sources = source_texts(&rows, contents.view.width);
    let widest = |blocks: &[TextBlock]| blocks.iter().map(|at| at.size.x).fold(0.0, f64::max);
    let (label_width, source_width) = (widest(&labels) + 2.0 * PADDING, widest(&sources));

    // A gap has events of several threads, and stands in the first column.
    let own_rows = rows.iter().filter(|row| row.kind != TileKind::Gap);
    let threads: BTreeSet<_> = own_rows.map(|row| row.thread).collect();
    let steps = threads.len().saturating_sub(1) as f64;
    let room = contents.view.width - MARGIN - NUMBERS_WIDTH - source_width - label_width;
    let pitch = (room / steps.max(1.0))
        .min(label_width + PADDING)
        .max(NARROWEST_COLUMN);
    let offsets: BTreeMap<_, _> = (threads.into_iter().zip(0..))
        .map(|(thread, rank)| (thread, f64::from(rank) * pitch))
        .collect();
    let offset = |row: &RowText| match row.kind {
        TileKind::Gap => 0.0,
        _ => offsets[&row.thread],
    };

    let mut places = Places::default();
    for (rank, row) in rows.iter().enumerate() {
        let slot = Slot {
            column: 0,
            row: rank,
        };
        places.extend(row.events().map(|(event, line)| (event, (slot, line))));
    }
    let heights = (labels.iter().zip(&sources)).map(|(a, b)| a.size.y.max(b.size.y));
    let plan = GridPlan {
        widths: &[steps * pitch + label_width + NUMBERS_WIDTH, source_width],
        heights: &Vec::from_iter(heights),
        row_spacing: ROW_SPACING,
        straight_gutter: 0.0,
        label_count: &|_| rows.len(),
        has_label: &|_| true,
    };
    let grid = Grid::from_plan(&plan, contents.arrows.iter().map(|at| at.wire(&places)));
    let slot = |column, row| grid.rect(Slot { column, row });

    let mut picture = Picture::default();
    for (&thread, offset) in &offsets {
        let left = slot(0, 0).min.x + offset;
        let name = heading(contents.graph, thread);
        let name = match text::width(&name, CAPTION) <= pitch - PADDING {
            true => name,
            false => short_heading(contents.graph.tables().vocabulary(), thread),
        };
        let middle = left + text::width(&name, CAPTION) / 2.0;
        picture.add_heading(name, middle);
        let line = [-ROW_SPACING, grid.size.y].map(|y| point(left + LINE_INSET, y));
        (picture.drawing.scene).line(line.into(), Stroke::solid(Ink::Border, 1.0));
    }
    let rect =
        |rank: usize, size| Rect::new(slot(0, rank).min + point(offset(&rows[rank]), 0.0), size);
    for (from, to) in contents.po_edges() {
        if let Some((from, to)) = places.get(&from).zip(places.get(&to)) {
            let ends = [from.0.row, to.0.row]
                .map(|rank| rect(rank, point(0.0, 0.0)).min + point(LINE_INSET, 0.0));
            picture.drawing.scene.line(ends.into(), po_stroke(true));
        }
    }
    let mut tiles = Vec::new();
    for (rank, (label, source)) in labels.into_iter().zip(sources).enumerate() {
        let tile = rect(rank, label.size + point(2.0 * PADDING, 0.0));
        let (row, beside) = (&rows[rank], slot(1, rank).min);
        // The source belongs to the tile's node, so that pointing at either means the event.
        let mut text = label.scene;
        let origin = tile.min + point(PADDING, 0.0);
        if row.site.is_some() {
            let leader =
                [tile.max.x + 3.0, beside.x - 5.0].map(|x| point(x - origin.x, ROW_HEIGHT / 2.0));
            text.line(leader.into(), Stroke::solid(Ink::Subtree, 1.0));
        }
        draw_numbers(
            row,
            point(
                beside.x - origin.x - NUMBERS_WIDTH / 2.0 - 3.0,
                ROW_HEIGHT / 2.0,
            ),
            &mut text,
        );
        text.append(source.scene, Transform::shift(beside - origin));
        let line = slot(0, rank).union(slot(1, rank));
        tiles.push((picture.add_row(row, tile, line, text), tile));
    }
    let routed = (contents.arrows.iter().zip(grid.lines())).map(|(arrow, mut line)| {
        let [from, to] = [arrow.from, arrow.to].map(|event| tiles[places[&event].0.row]);
        let last = line.len() - 1;
        (line[0].x, line[last].x) = (from.1.min.x, to.1.min.x);
        (arrow.kind, [from.0, to.0], line)
    });
    arrows::draw(routed.collect(), &mut picture.drawing);
    picture
}

/// Each row's site and source on one line, and below that what the focus says about it.
fn source_texts(rows: &[RowText], picture_width: f64) -> Vec<TextBlock> {
    let width = (picture_width * SOURCE_SHARE).max(NARROWEST_SOURCE);
    let site = |row: &RowText| Some(text::one_line(row.site.as_ref()?, LONGEST_SITE));
    let site_widths = rows
        .iter()
        .filter_map(site)
        .map(|site| text::width(&site, CAPTION));
    let indent = site_widths.fold(0.0, f64::max) + 2.0 * PADDING;
    let block = |row: &RowText| {
        let mut block = TextBlock::default();
        if let Some(site) = site(row) {
            block.add(point(0.0, ROW_HEIGHT / 2.0), site, CAPTION, Ink::Muted);
        }
        if let Some(source) = &row.source {
            let source = text::one_line(source, text::fitting(width - indent, CAPTION));
            block.add(point(indent, ROW_HEIGHT / 2.0), source, CAPTION, Ink::Text);
        }
        block.size.y = if row.site.is_some() { ROW_HEIGHT } else { 6.0 };
        if let Some(callers) = &row.callers {
            block.add_lines(callers, Ink::Muted, width, 1);
        }
        block.add_remarks(row, width);
        block
    };
    rows.iter().map(block).collect()
}
