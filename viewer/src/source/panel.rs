//! The source pane. Only the lines in sight are laid out.

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{
    Align2, ComboBox, CursorIcon, FontId, Frame, Margin as Margins, Panel, Rect, Role, ScrollArea,
    Sense, TextWrapMode, Ui, WidgetInfo, pos2, vec2,
};
use figure::text::{ADVANCE, counted};
use figure::{Ink, short_heading};
use trace::printable;

use super::highlight::SourceLine;
use super::partner::{own_heading, partner_heading};
use super::{Listing, Margin, SourceMessage};
use crate::Document;
use crate::inspector::annotation::inks;
use crate::widgets::{View, file_name, right_half};

const TEXT: f32 = 11.5;
const COLUMN: f32 = TEXT * ADVANCE as f32;
const NAME_CHARACTERS: usize = 24;
const ROW: f32 = 16.0;
/// The room for a tag, such as `T1,2`, before a line's number.
const TAG_COLUMNS: usize = 5;

/// In a pane as wide as this, the two sides of a match stand side by side.
const ROOM_FOR_TWO: f32 = 1000.0;

#[derive(Default)]
pub struct SourcePane {
    own: FileView,
    partner: FileView,
}

/// A file and its current line.
#[derive(Clone, Copy)]
struct Shown<'a> {
    listing: &'a Listing,
    line: Option<u32>,
    /// It is the other side of a match, which has no margin and takes no clicks.
    is_partner: bool,
}

#[derive(Default)]
struct FileView {
    /// The `Source::jumps` that the pane has scrolled for, and its height then.
    followed: (u64, f32),
    offset: f32,
    /// The file's lines, wrapped, since a memory order comes last on its line.
    rows: Vec<Row>,
    /// The document, the file and the width that `rows` are for.
    rows_of: (u64, String, usize),
}

struct Row {
    number: u32,
    is_first: bool,
    is_last: bool,
    text: SourceLine,
}

impl SourcePane {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, document: &Document) {
        let source = &view.state.debugger.source;
        let Some(listing) = source.listing() else {
            ui.weak("This trace names no source file.");
            return;
        };
        let own = Shown {
            listing,
            line: source.line,
            is_partner: false,
        };
        let execution = view.state.debugger.execution.as_ref();
        let Some(((sides, listing), execution)) = (source.sides.as_ref())
            .zip(source.partner_listing())
            .zip(execution)
        else {
            return self.own.show(ui, view, document, own);
        };
        let partner = Shown {
            listing,
            line: Some(sides.line.line),
            is_partner: true,
        };
        let graph = execution.graph(&document.trace.tree);
        ui.spacing_mut().interact_size.y = ROW;
        let half = match ui.available_width() >= ROOM_FOR_TWO {
            true => right_half(ui, "partner beside"),
            false => Panel::bottom("partner below")
                .frame(Frame::new().inner_margin(Margins {
                    top: 4,
                    ..Margins::ZERO
                }))
                .resizable(false)
                .exact_size(ui.available_height() / 2.0),
        };
        half.show(ui, |ui| {
            partner_heading(ui, view, graph, sides);
            self.partner.show(ui, view, document, partner);
        });
        own_heading(ui, view, graph, sides);
        self.own.show(ui, view, document, own);
    }
}

impl FileView {
    fn show(&mut self, ui: &mut Ui, view: &mut View, document: &Document, shown: Shown) {
        let (source, listing) = (&view.state.debugger.source, shown.listing);
        let Some(lines) = &listing.lines else {
            ui.weak("The trace does not embed this file.");
            return;
        };
        let digits = lines.len().to_string().len();
        let columns =
            ((ui.available_width() / COLUMN) as usize).saturating_sub(TAG_COLUMNS + digits + 4);
        let rows_of = (document.id, listing.path.clone(), columns.max(16));
        if self.rows_of != rows_of {
            (self.rows, self.rows_of) = (wrap(lines, rows_of.2), rows_of);
        }
        let height = ui.available_height();
        let mut area = ScrollArea::vertical()
            .id_salt(&listing.path)
            .auto_shrink(false);
        if std::mem::replace(&mut self.followed, (source.jumps, height)) != self.followed
            && let Some(line) = shown.line
        {
            let top = self.rows.partition_point(|row| row.number < line) as f32 * ROW;
            if top < self.offset || top + 2.0 * ROW > self.offset + height {
                let lowest = self.rows.len() as f32 * ROW - height;
                self.offset = (top - height * 0.35).min(lowest).max(0.0);
            }
            area = area.vertical_scroll_offset(self.offset);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        // egui judges a jump by the last frame's height, and would fling the pane back.
        ui.spacing_mut().scroll.kinetic.rubber_band = false;
        let output = area.show_rows(ui, ROW, self.rows.len(), |ui, in_sight| {
            for row in &self.rows[in_sight] {
                show_row(ui, view, shown, row, digits);
            }
        });
        self.offset = output.state.clamped_offset().y;
    }
}

fn wrap(lines: &[SourceLine], width: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    for (line, number) in lines.iter().zip(1..) {
        let parts = line.wrapped(width);
        let last = parts.len() - 1;
        rows.extend(parts.into_iter().enumerate().map(|(rank, text)| Row {
            number,
            is_first: rank == 0,
            is_last: rank == last,
            text,
        }));
    }
    rows
}

/// The file's name and a button, from right to left in the tab bar.
pub fn bar(ui: &mut Ui, view: &mut View, document: &Document) {
    let Some(listing) = view.state.debugger.source.listing() else {
        return;
    };
    let tip = "Open the current line in $VISUAL or $EDITOR, or else the file with the desktop";
    view.button(ui, "Open in editor", tip, SourceMessage::Edit);
    let (files, name) = (&document.trace.run.files, file_name(&listing.path));
    let name = figure::text::one_line(&name, NAME_CHARACTERS);
    if files.len() < 2 {
        ui.monospace(name).on_hover_text(printable(&listing.path));
        return;
    }
    let menu = ComboBox::from_id_salt("file").selected_text(name);
    let menu = menu.show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        for file in files {
            let choice = ui.selectable_label(file.path == listing.path, printable(&file.path));
            if choice.clicked() {
                view.send(SourceMessage::ShowFile(file.path.clone()));
            }
        }
    });
    menu.response.accessible_name("File");
}

fn show_row(ui: &mut Ui, view: &mut View, shown: Shown, row: &Row, digits: usize) {
    let Shown {
        listing,
        line,
        is_partner,
    } = shown;
    let (debugger, number) = (&view.state.debugger, row.number);
    let sense = if is_partner {
        Sense::hover()
    } else {
        Sense::CLICK
    };
    let (rect, mut response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), sense);
    response.widget_info(|| {
        let name = if is_partner { "Partner's line" } else { "Line" };
        let rest = if row.is_first { "" } else { ", continued" };
        WidgetInfo::labeled(
            Role::Button,
            true,
            format!("{name} {number}{rest}: {}", row.text.text().trim()),
        )
    });
    let blank = Margin::default();
    let margin = debugger
        .source
        .margins
        .get(&number)
        .filter(|_| !is_partner)
        .unwrap_or(&blank);
    let finding = debugger
        .marked_finding()
        .filter(|_| !margin.marks.is_empty());
    let finding_inks = finding.map(|finding| inks(finding.kind));
    let (painter, font) = (ui.painter(), FontId::monospace(TEXT));
    let at = |column: usize| pos2(rect.min.x + column as f32 * COLUMN, rect.center().y);

    let is_current = line == Some(number);
    let (current, current_tint) = match is_partner {
        true => (Ink::Rf, Ink::CompleteTint),
        false => (Ink::Selection, Ink::SelectionTint),
    };
    let fill = finding_inks
        .map(|(_, tint)| tint)
        .or((response.hovered() && !is_partner).then_some(Ink::Event));
    if let Some(fill) = is_current.then_some(current_tint).or(fill) {
        painter.rect_filled(rect, 0.0, view.color(fill));
    }
    for (is_edge, y) in [
        (row.is_first, rect.min.y + 0.5),
        (row.is_last, rect.max.y - 0.5),
    ] {
        if is_current && is_edge {
            painter.hline(rect.x_range(), y, (1.0, view.color(current)));
        }
    }
    let tag = match finding_inks {
        _ if !margin.threads.is_empty() => Some((
            tag(
                &short_heading(view.state.vocabulary(), 0)[..1],
                margin.threads.iter().map(|&thread| thread as usize),
            ),
            Ink::Selection,
        )),
        Some((ink, _)) => Some((tag("", margin.marks.iter().map(|mark| mark + 1)), ink)),
        None => None,
    };
    if let Some((tag, ink)) = tag.filter(|_| row.is_first) {
        let width = tag.chars().count() as f32 * COLUMN + 6.0;
        let pill = Rect::from_min_size(rect.min + vec2(0.0, 1.0), vec2(width, ROW - 2.0));
        painter.rect_filled(pill, 4.0, view.color(ink));
        painter.text(
            pill.center(),
            Align2::CENTER_CENTER,
            tag,
            font.clone(),
            view.color(Ink::Paper),
        );
    }
    let column = debugger
        .source
        .column
        .checked_sub(1)
        .filter(|_| is_current && !is_partner);
    if let Some(word) = column.and_then(|offset| row.text.word_at(offset)) {
        let [from, to] = [word.start, word.end].map(|end| at(TAG_COLUMNS + digits + 3 + end).x);
        let stroke = (1.5, view.color(Ink::Selection));
        painter.hline(from..=to, rect.max.y - 2.0, stroke);
    }
    let has_events = listing.frames.contains(&number) && !is_partner;
    let dot = match margin.events {
        _ if is_partner => ' ',
        0 if listing.sites.contains(&number) => '○',
        0 if has_events => '·',
        0 => ' ',
        _ => '●',
    };
    let mut job = LayoutJob::default();
    let gutter = match row.is_first {
        true => (Ink::Muted, format!("{number:>digits$} {dot} ")),
        false => (Ink::Muted, " ".repeat(digits + 3)),
    };
    for (ink, text) in std::iter::once(&gutter).chain(&row.text.pieces) {
        job.append(
            text,
            0.0,
            TextFormat::simple(font.clone(), view.color(*ink)),
        );
    }
    let galley = painter.layout_job(job);
    painter.galley(
        at(TAG_COLUMNS) - vec2(0.0, galley.size().y / 2.0),
        galley,
        view.color(Ink::Text),
    );

    if has_events || finding.is_some() {
        response = response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_ui_at_pointer(|ui| {
                let marks = margin
                    .marks
                    .iter()
                    .filter_map(|&mark| finding?.marks.get(mark));
                marks.for_each(|mark| drop(ui.label(&mark.label)));
                if has_events {
                    ui.weak(view.say(&match margin.events {
                        0 if dot == '·' => "Click for an event that passes through here".into(),
                        0 => "Click for a step that adds an event of this line".into(),
                        count => format!(
                            "{} in this execution; click for the next",
                            counted(count as u64, "event")
                        ),
                    }));
                }
            });
    }
    if response.clicked() {
        view.send(SourceMessage::PickLine(number));
    }
}

fn tag(prefix: &str, numbers: impl Iterator<Item = usize>) -> String {
    let numbers: Vec<String> = numbers.map(|number| number.to_string()).collect();
    figure::text::one_line(&format!("{prefix}{}", numbers.join(",")), TAG_COLUMNS - 1)
}
