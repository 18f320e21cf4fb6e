//! Dresses egui's widgets in the colours of the figure.

use eframe::egui::{self, Stroke, TextStyle, Ui, vec2};
use figure::{Ink, Theme};

use crate::paint::color;

pub fn apply(ui: &mut Ui, theme: Theme) {
    let ink = |ink| color(theme, ink);
    ui.ctx().set_theme(if theme == Theme::Dark {
        egui::Theme::Dark
    } else {
        egui::Theme::Light
    });
    ui.ctx().global_style_mut(|style| {
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        for text_style in [TextStyle::Body, TextStyle::Button] {
            style
                .text_styles
                .insert(text_style, egui::FontId::proportional(13.5));
        }
        style
            .text_styles
            .insert(TextStyle::Monospace, egui::FontId::monospace(12.0));
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (ink(Ink::Paper), ink(Ink::Paper));
        visuals.extreme_bg_color = ink(Ink::Canvas);
        visuals.weak_text_color = Some(ink(Ink::Muted));
        visuals.hyperlink_color = ink(Ink::Extension);
        visuals.selection.bg_fill = ink(Ink::ExtensionTint);
        visuals.selection.stroke.color = ink(Ink::Extension);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, ink(Ink::Subtree));
        (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) =
            (ink(Ink::Event), ink(Ink::Border).gamma_multiply(0.6));
        for widget in [
            &mut widgets.noninteractive,
            &mut widgets.inactive,
            &mut widgets.hovered,
            &mut widgets.active,
            &mut widgets.open,
        ] {
            widget.fg_stroke.color = ink(Ink::Text);
            widget.corner_radius = 5.into();
        }
    });
    ui.set_style(ui.ctx().global_style());
}
