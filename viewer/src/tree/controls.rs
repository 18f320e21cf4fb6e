//! The connectors and buttons on each box.

use eframe::egui::{Role, Sense, Ui, WidgetInfo};
use figure::{HEADER_HEIGHT, Ink, Node, Point, Rect, Stroke, Transform, point};
use trace::StepId;

use super::{Control, Document, TreeMessage};
use crate::paint::{Brush, to_rect};

/// Below this scale the controls would be too small to hit.
const CONTROL_SCALE: f64 = 0.33;
const RADIUS: f64 = 7.0;

/// Returns what a click on one of them asks for.
pub fn show(
    ui: &Ui,
    document: &Document,
    nodes: &[&Node],
    to_screen: Transform,
    brush: &mut Brush,
) -> Option<TreeMessage> {
    let (tree, scale) = (
        &document.trace.tree,
        to_screen.scale * document.layout.scale,
    );
    let mut used = None;
    for node in nodes
        .iter()
        .filter(|node| scale >= CONTROL_SCALE && !node.is_stub)
    {
        let (rect, step) = (to_screen.rect(node.rect), node.span.first);
        let corner = |inset: f64| {
            point(
                rect.max.x - inset * scale,
                rect.min.y + HEADER_HEIGHT / 2.0 * scale,
            )
        };
        let controls = [
            (
                Control::ChildConnector,
                rect.right_center(),
                node.is_collapsed(),
                !tree.is_leaf(node.span.last),
            ),
            (
                Control::ParentConnector,
                rect.left_center() + point(2.5 * scale, 0.0),
                node.parent.is_none(),
                step != StepId::ROOT,
            ),
            (Control::HideGraph, corner(37.0), node.is_hidden, true),
            (
                Control::HideSubtreeGraphs,
                corner(19.0),
                document.folding.is_hidden(tree.subtree(step)),
                true,
            ),
        ];
        for (control, center, is_on, _) in controls.into_iter().filter(|&(.., applies)| applies) {
            let target = to_rect(Rect::around(center, point(18.0, 18.0) * scale));
            if !ui.clip_rect().intersects(target) {
                continue;
            }
            let number = tree.number(step);
            let response = ui.interact(target, ui.scope_id().with((control, number)), Sense::CLICK);
            let words = description(control, is_on);
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{words} (step {number})"))
            });
            Icon {
                brush,
                center,
                scale,
                is_on,
                is_hovered: response.hovered(),
            }
            .draw(control);
            if response.on_hover_text(words).clicked() {
                let is_deep =
                    control == Control::ChildConnector && ui.input(|input| input.modifiers.shift);
                used = Some(TreeMessage::Use(
                    if is_deep {
                        Control::ExpandBelow
                    } else {
                        control
                    },
                    step,
                ));
            }
        }
    }
    used
}

fn description(control: Control, is_on: bool) -> &'static str {
    match (control, is_on) {
        (Control::ChildConnector, false) => "Collapse the descendants",
        (Control::ChildConnector | Control::ExpandBelow, _) => "Expand the descendants",
        (Control::ParentConnector, false) => "Show only this subtree",
        (Control::ParentConnector, true) => "Show the rest of the tree",
        (Control::HideGraph, false) => "Hide this graph",
        (Control::HideGraph, true) => "Show this graph",
        (Control::HideSubtreeGraphs, false) => "Hide the graphs of this subtree",
        (Control::HideSubtreeGraphs, true) => "Show the graphs of this subtree",
    }
}

struct Icon<'a, 'b> {
    brush: &'a mut Brush<'b>,
    center: Point,
    scale: f64,
    /// The control is hiding something.
    is_on: bool,
    is_hovered: bool,
}

impl Icon<'_, '_> {
    fn draw(mut self, control: Control) {
        let ink = match (self.is_hovered, self.is_on) {
            (true, _) => Ink::Selection,
            (_, true) => Ink::Muted,
            _ => Ink::Border,
        };
        let fill = if self.is_on { ink } else { Ink::Paper };
        match control {
            Control::HideGraph => self.shape(point(0.0, 0.0), point(10.0, 9.0), 0.0, fill, ink),
            Control::HideSubtreeGraphs => {
                self.shape(point(1.5, -1.5), point(8.0, 7.0), 0.0, fill, ink);
                self.shape(point(-1.5, 1.5), point(8.0, 7.0), 0.0, fill, ink);
            }
            Control::ParentConnector if !self.is_on && !self.is_hovered => {
                self.shape(point(0.0, 0.0), point(6.0, 12.0), 3.0, fill, ink)
            }
            _ => {
                self.shape(point(0.0, 0.0), point(2.0, 2.0) * RADIUS, RADIUS, fill, ink);
                let sign = if self.is_on { Ink::Paper } else { Ink::Muted };
                self.shape(point(0.0, 0.0), point(7.0, 1.4), 0.0, sign, sign);
                if self.is_on {
                    self.shape(point(0.0, 0.0), point(1.4, 7.0), 0.0, sign, sign);
                }
            }
        }
    }

    fn shape(&mut self, offset: Point, size: Point, radius: f64, fill: Ink, outline: Ink) {
        let rect = Rect::around(self.center + offset * self.scale, size * self.scale);
        let stroke = (fill != outline).then(|| Stroke::solid(outline, 1.1 * self.scale));
        self.brush
            .smooth_rect(rect, radius * self.scale, Some(fill), stroke);
    }
}
