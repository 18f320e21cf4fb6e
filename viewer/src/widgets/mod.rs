//! What the panels are built from.

pub mod gestures;
pub mod style;

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{
    self, Align, FontId, Frame, Key, Margin, PopupCloseBehavior, Response, RichText, TextEdit,
    TextStyle, Ui,
};
use figure::text::{counted, grouped};
use figure::{Ink, Theme};
use trace::printable;

use crate::paint::{Brush, Glyphs, color};
use crate::window::legend::LegendEntries;
use crate::{Message, State};

/// What every panel gets.
pub struct View<'a> {
    pub state: &'a State,
    pub theme: Theme,
    /// Takes what a pane has in sight, in the frames that renew the legend.
    pub(crate) legend: Option<LegendEntries>,
    pub(crate) glyphs: &'a mut Glyphs,
    pub(crate) out: &'a mut Vec<Message>,
}

impl View<'_> {
    pub fn send(&mut self, message: impl Into<Message>) {
        self.out.push(message.into());
    }

    /// A sentence of ours in the words of the trace on show. Tips get that by themselves.
    pub fn say(&self, sentence: &str) -> String {
        figure::text::reworded(self.state.vocabulary(), sentence)
    }

    pub fn color(&self, ink: Ink) -> egui::Color32 {
        color(self.theme, ink)
    }

    pub fn brush(&mut self, ui: &Ui, area: egui::Rect) -> Brush<'_> {
        Brush::new(ui, area, self.theme, self.glyphs)
    }

    /// A button that is either on or off.
    pub fn switch(
        &mut self,
        ui: &mut Ui,
        is_on: bool,
        label: &str,
        tip: &str,
        message: impl Into<Message>,
    ) {
        let switch = ui.selectable_label(is_on, label);
        if switch.on_hover_text(self.say(tip)).clicked() {
            self.send(message);
        }
    }

    pub fn button(&mut self, ui: &mut Ui, label: &str, tip: &str, message: impl Into<Message>) {
        if ui.button(label).on_hover_text(self.say(tip)).clicked() {
            self.send(message);
        }
    }

    pub fn checkbox(
        &mut self,
        ui: &mut Ui,
        mut is_on: bool,
        label: &str,
        message: impl Into<Message>,
    ) {
        if ui.checkbox(&mut is_on, label).changed() {
            self.send(message);
        }
    }
}

/// A menu that stays open while its options are changed.
pub fn options_menu(ui: &mut Ui, label: &str, options: impl FnOnce(&mut Ui)) {
    let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new(label).config(stays_open).ui(ui, options);
}

/// Takes up `size` for a picture that is painted by hand.
pub fn picture(ui: &mut Ui, size: egui::Vec2, sense: egui::Sense, name: &str) -> egui::Response {
    let response = ui.allocate_response(size, sense);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
    response
}

/// The right half of a tab. It keeps its share when the inspector opens.
pub fn right_half(ui: &Ui, name: &str) -> egui::Panel {
    let frame = Frame::new().inner_margin(Margin {
        left: 10,
        ..Margin::ZERO
    });
    egui::Panel::right(name)
        .frame(frame)
        .resizable(false)
        .exact_size(ui.available_width() / 2.0)
}

/// A line to type in. Its name is for screen readers and tests.
pub fn field(ui: &mut Ui, text: &mut String, name: &str, hint: &str, width: f32) -> Response {
    let edit = TextEdit::singleline(text)
        .id_salt(name)
        .hint_text(hint)
        .font(TextStyle::Monospace)
        .margin(Margin::symmetric(6, 4))
        .desired_width(width);
    ui.add(edit).accessible_name(name)
}

pub fn is_entered(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}

pub fn tinted(view: &View, text: &str, ink: Ink) -> RichText {
    RichText::new(trace::printable(text)).color(view.color(ink))
}

pub fn progress(counts: runner::Counts) -> String {
    let (complete, blocked) = (grouped(counts.complete), grouped(counts.blocked));
    format!(
        "{}, {complete} complete, {blocked} blocked",
        counted(counts.steps, "step")
    )
}

/// A sentence of the analysis, whose `names` are set in the typeface of code.
pub fn prose(view: &View, text: &str, ink: Ink) -> LayoutJob {
    let mut job = LayoutJob::default();
    let is_paired = text.matches('`').count().is_multiple_of(2);
    for (index, part) in text
        .splitn(if is_paired { usize::MAX } else { 1 }, '`')
        .enumerate()
    {
        let font = [FontId::proportional(13.5), FontId::monospace(12.0)][index % 2].clone();
        let format = TextFormat {
            valign: Align::Center,
            ..TextFormat::simple(font, view.color(ink))
        };
        job.append(part, 0.0, format);
    }
    job
}

/// egui's own colour for links is too pale to read.
pub fn link(ui: &mut Ui, view: &View, text: String) -> Response {
    ui.link(RichText::new(text).color(view.color(Ink::Extension)))
}

/// A file's name without its folders.
pub fn file_name(path: &str) -> String {
    printable(path.rsplit(['/', '\\']).next().unwrap_or(path)).into_owned()
}
