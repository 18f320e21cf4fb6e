//! Draws each pane where `egui_tiles` puts it.

use eframe::egui::{Color32, Frame, Stroke, Style, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, EditAction, ResizeState, SimplificationOptions, TabState, Tabs, Tile, TileId, Tiles,
    UiResponse,
};
use figure::Ink;
use figure::text::grouped;

use super::panes::{Pane, PaneLayout};
use crate::widgets::View;
use crate::{
    Arrangement, Message, TreeMessage, findings, inspector, open, source, stack, stepping, tools,
    tree,
};

/// What the panes keep between frames.
#[derive(Default)]
pub struct PaneContents {
    pub canvas: tree::panel::Canvas,
    pub open: open::panel::OpenForm,
    source: source::panel::SourcePane,
    tools: tools::panel::Tabs,
}

/// Returns whether the user changed the layout.
pub fn show(
    ui: &mut Ui,
    view: &mut View,
    layout: &mut PaneLayout,
    contents: &mut PaneContents,
) -> bool {
    let tree = layout.of(view.state.arrangement);
    for pane in Pane::ALL.into_iter().rev() {
        let Some(tile) = tree.tiles.find_pane(&pane) else {
            continue;
        };
        let is_visible = pane.is_visible(view.state);
        let has_appeared = is_visible && !tree.is_visible(tile);
        tree.set_visible(tile, is_visible);
        if has_appeared {
            tree.make_active(|other, _| other == tile);
        }
    }
    if !Pane::ALL.iter().any(|pane| pane.is_visible(view.state)) {
        ui.centered_and_justified(|ui| ui.weak("Every pane is closed. The View menu opens them."));
    }
    // A canvas that is not drawn has no boxes to wait for.
    contents.canvas.is_complete = true;
    let mut painter = PanePainter {
        view,
        contents,
        is_edited: false,
    };
    tree.ui(&mut painter, ui);
    painter.is_edited
}

struct PanePainter<'a, 'b> {
    view: &'a mut View<'b>,
    contents: &'a mut PaneContents,
    is_edited: bool,
}

impl PanePainter<'_, '_> {
    fn content(&mut self, ui: &mut Ui, pane: Pane) {
        let (view, contents) = (&mut *self.view, &mut *self.contents);
        match (pane, &view.state.document) {
            (Pane::Tools, _) => contents.tools.show(ui, view),
            (_, None) => contents.open.show_welcome(ui, view),
            (Pane::Tree, Some(document)) => contents.canvas.show(ui, view, document),
            (Pane::Findings, _) => findings::panel::show(ui, view),
            (Pane::Source, Some(document)) => contents.source.show(ui, view, document),
            (Pane::Inspector, Some(document)) => inspector::panel::show(ui, view, document),
            (Pane::Details, Some(document)) => stepping::panel::show(ui, view, document),
            (Pane::Stack, _) => stack::panel::show(ui, view),
        }
    }
}

fn active_pane(tiles: &Tiles<Pane>, tabs: &Tabs) -> Option<Pane> {
    tiles.get_pane(&tabs.active?).copied()
}

impl Behavior<Pane> for PanePainter<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        let (fill, margin) = match pane {
            Pane::Tree => (Ink::Canvas, 0),
            _ => (Ink::Paper, 6),
        };
        ui.set_clip_rect(ui.max_rect());
        ui.painter()
            .rect_filled(ui.max_rect(), 0.0, self.view.color(fill));
        let frame = Frame::new().inner_margin(margin);
        frame.show(ui, |ui| self.content(ui, *pane));
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        let document = self.view.state.document.as_ref();
        match (pane, document.and_then(|it| it.selected_number())) {
            (Pane::Inspector, Some(step)) => format!("Inspector: step {}", grouped(step)).into(),
            _ => pane.name().into(),
        }
    }

    fn is_tab_bar_visible(&self, _: TileId, _: &Tabs) -> bool {
        self.view.state.document.is_some() || self.view.state.tool_on_show().is_some()
    }

    fn is_tab_closable(&self, tiles: &Tiles<Pane>, tile: TileId) -> bool {
        let is_welcome = |&pane| pane == Pane::Tree && self.view.state.document.is_none();
        tiles.get_pane(&tile).is_some_and(|pane| !is_welcome(pane))
    }

    /// The tile stays, so that the pane opens again where it was.
    fn on_tab_close(&mut self, tiles: &mut Tiles<Pane>, tile: TileId) -> bool {
        if let Some(Tile::Pane(pane)) = tiles.get(tile) {
            self.view.send(match (pane, self.view.state.arrangement) {
                (Pane::Inspector, Arrangement::Execution) => Message::Arrange(Arrangement::Tree),
                (Pane::Inspector, Arrangement::Tree) => TreeMessage::Deselect.into(),
                _ => pane.toggle(),
            });
        }
        false
    }

    fn tab_bar_trailing_ui(&mut self, tiles: &Tiles<Pane>, ui: &mut Ui, _: TileId, tabs: &Tabs) {
        if active_pane(tiles, tabs) == Some(Pane::Tools) {
            ui.add_space(8.0);
            tools::panel::choices(ui, self.view);
        }
    }

    fn top_bar_right_ui(
        &mut self,
        tiles: &Tiles<Pane>,
        ui: &mut Ui,
        _: TileId,
        tabs: &Tabs,
        _: &mut f32,
    ) {
        let view = &mut *self.view;
        let Some((pane, document)) = active_pane(tiles, tabs).zip(view.state.document.as_ref())
        else {
            return;
        };
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.add_space(4.0);
        match pane {
            Pane::Tree => tree::bar::show(ui, view, document),
            Pane::Inspector => inspector::bar::in_tab_bar(ui, view, document),
            Pane::Source => source::panel::bar(ui, view, document),
            _ => {}
        }
    }

    fn on_edit(&mut self, _: EditAction) {
        self.is_edited = true;
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions {
            all_panes_must_have_tabs: true,
            ..SimplificationOptions::default()
        }
    }

    fn min_size(&self) -> f32 {
        80.0
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        26.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.view.color(Ink::Event)
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn resize_stroke(&self, _: &Style, state: ResizeState) -> Stroke {
        match state {
            ResizeState::Idle => Stroke::new(1.0, self.view.color(Ink::Border)),
            _ => Stroke::new(2.0, self.view.color(Ink::Selection)),
        }
    }
}
