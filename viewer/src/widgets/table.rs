//! Shows the rows of a table that are in sight, under a heading that stays.

use eframe::egui::{
    Align2, Button, CursorIcon, RichText, ScrollArea, Sense, TextStyle, TextWrapMode, Ui, vec2,
};

use crate::questions::{StepOf, Table};

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 6.0;

/// Returns the target of the row that was clicked.
pub fn show(ui: &mut Ui, table: &Table, chosen: Option<StepOf>) -> Option<StepOf> {
    if table.len == 0 {
        return None;
    }
    let spacing = ui.spacing_mut();
    (spacing.item_spacing.y, spacing.interact_size.y) = (0.0, ROW_HEIGHT);
    spacing.button_padding = vec2(INDENT, 0.0);
    let size = vec2(ui.available_width(), ROW_HEIGHT);
    let (heading, _) = ui.allocate_exact_size(size, Sense::hover());
    let mut clicked = None;
    let area = ScrollArea::both().auto_shrink(false);
    let scrolled = area.show_rows(ui, ROW_HEIGHT, table.len, |ui, rows| {
        for row in rows.filter_map(|index| table.row(index)) {
            let text = RichText::new(table.line(&row.cells)).monospace();
            let button = Button::selectable(chosen == Some(row.target), text);
            let button = ui.add(button.wrap_mode(TextWrapMode::Extend));
            if button.on_hover_cursor(CursorIcon::PointingHand).clicked() {
                clicked = Some(row.target);
            }
        }
    });
    let painter = ui.painter_at(heading);
    painter.rect_filled(heading, 4.0, ui.visuals().extreme_bg_color);
    painter.text(
        heading.left_center() + vec2(INDENT - scrolled.state.clamped_offset().x, 0.0),
        Align2::LEFT_CENTER,
        table.heading(),
        TextStyle::Monospace.resolve(ui.style()),
        ui.visuals().weak_text_color(),
    );
    clicked
}
