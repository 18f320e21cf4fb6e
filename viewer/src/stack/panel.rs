//! The call stack's pane.

use analysis::findings::StackFrame;
use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{Button, Checkbox, FontId, Label, RichText, ScrollArea, Sides, Ui};
use figure::Ink;
use trace::printable;

use super::{Stack, StackMessage};
use crate::widgets::{View, file_name};
use crate::wrappers::WrappersMessage;

pub fn show(ui: &mut Ui, view: &mut View) {
    let stack = &view.state.debugger.stack;
    // Wrappers may be nested deeper than the pane is high.
    let (id, jumps) = (
        ui.scope_id().with("jumps"),
        view.state.debugger.source.jumps,
    );
    let has_jumped = ui
        .data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<u64>(id), jumps))
        != jumps;
    ScrollArea::vertical()
        .auto_shrink(false)
        .animated(false)
        .show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.spacing_mut().button_padding = [4.0, 1.0].into();
            if stack.calls.frames.is_empty() {
                ui.weak("Select an event to see the calls that led to it.");
            }
            for index in 0..stack.calls.frames.len() {
                let row = ui.scope(|ui| row(ui, view, stack, index)).response;
                if has_jumped && index == stack.current {
                    row.scroll_to_me(None);
                }
            }
            rules(ui, view);
        });
}

fn row(ui: &mut Ui, view: &mut View, stack: &Stack, index: usize) {
    let frame = &stack.calls.frames[index];
    let mut is_wrapper = index < stack.calls.site;
    let text = frame_text(view, frame, if is_wrapper { Ink::Muted } else { Ink::Text });
    let name = |ui: &mut Ui| {
        let button = Button::selectable(index == stack.current, text).truncate();
        let tip = format!(
            "{}\nU goes to the caller, Shift+U back",
            printable(&frame.file)
        );
        ui.add(button).on_hover_text(tip).clicked()
    };
    // The thread's own function has no caller that could be the site instead.
    let has_choice = index + 1 < stack.calls.frames.len() && !frame.function.is_empty();
    let mark = |ui: &mut Ui| {
        has_choice && {
            let label = RichText::new("wrapper").size(11.5).weak();
            let function = printable(&frame.function);
            ui.add(Checkbox::new(&mut is_wrapper, label))
                .accessible_name(format!("{function} is a wrapper"))
                .on_hover_text("A wrapper's events go by the line that calls it")
                .changed()
        }
    };
    let (is_picked, is_marked) = Sides::new().shrink_left().truncate().show(ui, name, mark);
    if is_picked {
        view.send(StackMessage::Select(index));
    }
    if is_marked {
        // A function counts as a wrapper only if all that it calls on the way do.
        let frames = &stack.calls.frames[stack.calls.site.min(index)..=index];
        let functions = frames.iter().map(|frame| frame.function.clone()).collect();
        view.send(WrappersMessage::Set {
            functions,
            is_wrapper,
        });
    }
}

fn frame_text(view: &View, frame: &StackFrame, ink: Ink) -> LayoutJob {
    let format = |ink| TextFormat::simple(FontId::monospace(11.5), view.color(ink));
    let mut job = LayoutJob::default();
    // The place comes first, since a long name is what gets cut.
    let place = format!("{}:{} ", file_name(&frame.file), frame.line);
    job.append(&place, 0.0, format(Ink::Extension));
    job.append(&printable(&frame.function), 0.0, format(ink));
    job
}

/// The user's choices, as the flags that make the same ones.
fn rules(ui: &mut Ui, view: &mut View) {
    let flags = view.state.wrappers.flags();
    if flags.is_empty() {
        return;
    }
    ui.add_space(4.0);
    ui.horizontal_wrapped(|ui| {
        let tip = "Choose every site automatically again";
        view.button(ui, "Forget", tip, WrappersMessage::Forget);
        ui.add(Label::new(RichText::new(printable(&flags)).monospace().weak()).wrap());
    });
}
