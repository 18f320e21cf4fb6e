//! An answer's table. Only the rows in sight are made, since there may be millions.

use eframe::egui::{
    Align, CursorIcon, Label, Layout, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo,
};
use egui_extras::{Column, TableBuilder};
use figure::text::one_line;
use trace::printable;

use super::{Answered, StepOf};

const ROW_HEIGHT: f32 = 19.0;
const PADDING: f32 = 8.0;
const CELL_CHARACTERS: usize = 80;

/// Returns the step of the row that was clicked.
pub fn show(ui: &mut Ui, answered: &Answered, chosen: Option<StepOf>) -> Option<StepOf> {
    let table = answered.table().filter(|table| table.row_count > 0)?;
    let cell = |ui: &mut Ui, column: usize, text: &str, is_heading: bool| {
        let text = one_line(&printable(text), CELL_CHARACTERS);
        let text = RichText::new(text).monospace();
        let label = Label::new(if is_heading { text.weak() } else { text });
        let layout = match column < table.numeric_columns {
            true => Layout::right_to_left(Align::Center),
            false => Layout::left_to_right(Align::Center),
        };
        let padded = |ui: &mut Ui| {
            ui.add_space(PADDING);
            let label = ui.add(label.selectable(false).extend());
            ui.add_space(PADDING);
            label
        };
        ui.with_layout(layout, padded).inner
    };
    let mut clicked = None;
    ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        // A click between two cells would be lost, so the cells hold their own padding.
        ui.spacing_mut().item_spacing = [0.0, 0.0].into();
        TableBuilder::new(ui)
            .id_salt((&table.headings, table.row_count.ilog10()))
            .sense(Sense::CLICK)
            .min_scrolled_height(0.0)
            .columns(
                Column::auto_with_initial_suggestion(0.0),
                table.headings.len(),
            )
            .header(ROW_HEIGHT, |mut row| {
                for (column, heading) in table.headings.iter().enumerate() {
                    row.col(|ui| drop(cell(ui, column, heading, true)));
                }
            })
            .body(|body| {
                body.rows(ROW_HEIGHT, table.row_count, |mut row| {
                    let Some((step, cells)) = answered.row(row.index()) else {
                        return;
                    };
                    row.set_selected(chosen == Some(step));
                    for (column, text) in cells.iter().enumerate() {
                        row.col(|ui| {
                            let label = cell(ui, column, text, false);
                            // A screen reader takes the first cell for the whole row.
                            if column == 0 {
                                label.widget_info(|| {
                                    WidgetInfo::labeled(Role::Button, true, cells.join("   "))
                                });
                            }
                        });
                    }
                    let response = row.response().on_hover_cursor(CursorIcon::PointingHand);
                    if response.clicked() {
                        clicked = Some(step);
                    }
                });
            });
    });
    clicked
}
