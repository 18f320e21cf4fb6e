//! The litmus editor, with the verdict beside it.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob, TextFormat};
use eframe::egui::{
    Align, Button, Frame, Galley, Id, Key, Margin, Modifiers, RichText, ScrollArea, Stroke,
    TextBuffer, TextEdit, TextStyle, Ui,
};
use figure::{Ink, Theme};
use runner::{EXAMPLES, Model, SyntaxError};

use super::{LitmusEditor, LitmusMessage};
use crate::paint::color;
use crate::widgets::{View, field, is_entered, progress, right_half, tinted};

/// A button for each of the bundled tests.
pub fn examples(ui: &mut Ui, view: &mut View) {
    for example in EXAMPLES {
        let message = LitmusMessage::Offer(example.into());
        view.button(ui, example.name, example.file, message);
    }
}

pub fn show(ui: &mut Ui, view: &mut View) {
    let editor = &view.state.litmus;
    let wants_mistake = right_half(ui, "verdict").show(ui, |ui| {
        ui.horizontal_wrapped(|ui| controls(ui, view, editor));
        let area = ScrollArea::vertical().auto_shrink(false);
        area.show(ui, |ui| result(ui, view, editor)).inner
    });
    let area = ScrollArea::both().auto_shrink(false);
    area.show(ui, |ui| {
        ui.horizontal_top(|ui| text(ui, view, editor, wants_mistake.inner))
    });
}

fn controls(ui: &mut Ui, view: &mut View, editor: &LitmusEditor) {
    ui.menu_button("Examples", |ui| examples(ui, view));
    ui.separator();
    for model in Model::ALL {
        let (name, tip) = (model.name(), "Explore under this memory model");
        view.switch(
            ui,
            model == editor.model,
            name,
            tip,
            LitmusMessage::SetModel(model),
        );
    }
    ui.separator();
    let mut path = editor.save_path.clone();
    let path_field = field(ui, &mut path, "Save as", "test.litmus", 170.0);
    if path_field.changed() {
        view.send(LitmusMessage::SetSavePath(path));
    }
    if ui
        .button("Save")
        .on_hover_text("Write the test to this path (Ctrl+S)")
        .clicked()
        || is_entered(ui, &path_field)
        || ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S))
    {
        view.send(LitmusMessage::Save);
    }
    if editor.is_edited() {
        ui.label(tinted(view, "Not saved", Ink::Blocked));
    }
    ui.separator();
    if editor.is_exploring() {
        view.button(
            ui,
            "Stop",
            "Show what has been explored so far",
            LitmusMessage::Stop,
        );
        ui.weak(format!("Exploring: {}", progress(editor.counts)));
    } else if ui
        .add_enabled(!editor.text.is_empty(), Button::new("Explore"))
        .clicked()
    {
        view.send(LitmusMessage::Explore);
    }
}

/// Returns whether the user asked to be taken to the mistake.
fn result(ui: &mut Ui, view: &View, editor: &LitmusEditor) -> bool {
    if let Some(SyntaxError {
        line,
        column,
        message,
    }) = &editor.error
    {
        let text = format!("Line {line}, column {column}: {message}");
        return ui.link(tinted(view, &text, Ink::Error)).clicked();
    }
    for note in &editor.notes {
        ui.label(tinted(view, note, Ink::Blocked));
    }
    let Some(verdict) = &editor.verdict else {
        return false;
    };
    // The answer comes last, after what may be thousands of states.
    if let Some(observation) = verdict
        .lines()
        .rfind(|line| line.starts_with("Observation"))
    {
        ui.label(
            RichText::new(observation)
                .size(16.0)
                .color(view.color(Ink::Extension)),
        );
    }
    ui.monospace(abridged(verdict));
    false
}

fn abridged(verdict: &str) -> String {
    const KEPT: usize = 200;
    let lines: Vec<_> = verdict.lines().collect();
    match lines.len().saturating_sub(2 * KEPT) {
        0 => lines.join("\n"),
        rest => {
            let (first, last) = (lines[..KEPT].join("\n"), lines[KEPT + rest..].join("\n"));
            format!("{first}\n… {rest} more states, which `genmc-trace run` prints\n{last}")
        }
    }
}

fn text(ui: &mut Ui, view: &mut View, editor: &LitmusEditor, goes_to_mistake: bool) {
    let (id, theme) = (Id::unique("litmus test"), view.theme);
    let mistake = editor.error.as_ref().map(|error| error.span(&editor.text));
    let numbers: Vec<_> = (1..=editor.text.split('\n').count())
        .map(|n| format!("{n:>3}"))
        .collect();
    let numbers = RichText::new(numbers.join("\n")).monospace().weak();
    Frame::new()
        .inner_margin(Margin::symmetric(0, 2))
        .show(ui, |ui| ui.label(numbers));

    let mut text = editor.text.clone();
    let mut layouter =
        |ui: &Ui, text: &dyn TextBuffer, _| marked(ui, theme, text.as_str(), mistake.clone());
    let mut output = TextEdit::multiline(&mut text)
        .id(id)
        .code_editor()
        .hint_text("Pick an example, or type a test in herd's C format")
        .desired_width(ui.available_width() - 8.0)
        .desired_rows(14)
        .layouter(&mut layouter)
        .show(ui);
    let response = output.response.response.accessible_name("Litmus test");
    if let Some(span) = mistake.filter(|_| goes_to_mistake) {
        let cursor = CCursor::new(editor.text[..span.start].chars().count());
        output
            .state
            .cursor
            .set_char_range(Some(CCursorRange::one(cursor)));
        output.state.store(ui.ctx(), id);
        response.request_focus();
        let place = output.galley.pos_from_cursor(cursor);
        ui.scroll_to_rect(
            place.translate(output.galley_pos.to_vec2()),
            Some(Align::Center),
        );
    }
    if text != editor.text {
        view.send(LitmusMessage::Edit(text));
    }
}

/// Lays out monospace text without wrapping, with the bytes of `mistake` marked.
fn marked(ui: &Ui, theme: Theme, text: &str, mistake: Option<Range<usize>>) -> Arc<Galley> {
    let plain = TextFormat::simple(
        TextStyle::Monospace.resolve(ui.style()),
        color(theme, Ink::Text),
    );
    let wrong = TextFormat {
        background: color(theme, Ink::ErrorTint),
        underline: Stroke::new(2.0, color(theme, Ink::Error)),
        ..plain.clone()
    };
    // The text may have been edited since the mistake was found.
    let mistake = mistake.filter(|span| text.get(span.clone()).is_some());
    let Range { start, end } = mistake.unwrap_or(text.len()..text.len());
    let mut job = LayoutJob::default();
    job.append(&text[..start], 0.0, plain.clone());
    if start < end {
        job.append(&text[start..end], 0.0, wrong);
        job.append(&text[end..], 0.0, plain);
    } else if end < text.len() {
        job.append(&text[end..], 0.0, plain);
    }
    ui.fonts_mut(|fonts| fonts.layout_job(job))
}
