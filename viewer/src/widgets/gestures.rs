//! Turns dragging, scrolling and pinching into camera motions.

use eframe::egui::{CursorIcon, MouseWheelSource, Response, Ui, Vec2};

use crate::camera::{Camera, Motion};
use crate::paint::{from_rect, from_vec};

/// What a mouse wheel does. A trackpad always pans, and Ctrl or a pinch always zooms.
#[derive(Clone, Copy, PartialEq)]
pub enum Wheel {
    Zooms,
    Pans,
}

/// Also returns the camera as it will be, so that this frame need not lag behind the hand.
pub fn motions(
    ui: &Ui,
    response: &Response,
    camera: &Camera,
    wheel: Wheel,
) -> (Vec<Motion>, Camera) {
    let mut motions = Vec::new();
    let area = from_rect(response.rect);
    if area != camera.area {
        motions.push(Motion::Resize(area));
    }
    let mut pan = response.drag_delta();
    if response.dragged() {
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
    }
    if let Some(pointer) = ui
        .ctx()
        .pointer_hover_pos()
        .filter(|_| response.contains_pointer())
    {
        let (mut scroll, mut zoom, source) = ui.input(|input| {
            (
                input.smooth_scroll_delta(),
                input.zoom_delta(),
                input.scroll_source(),
            )
        });
        if wheel == Wheel::Zooms
            && matches!(
                source,
                None | Some(MouseWheelSource::Wheel | MouseWheelSource::Unknown)
            )
        {
            zoom *= (std::mem::take(&mut scroll.y) / 320.0).exp();
        }
        pan += scroll;
        if zoom != 1.0 {
            motions.push(Motion::ZoomAbout(from_vec(pointer.to_vec2()), zoom.into()));
        }
    }
    if pan != Vec2::ZERO {
        motions.push(Motion::Pan(from_vec(pan)));
    }
    let mut moved = *camera;
    motions.iter().for_each(|&motion| moved.apply(motion, area));
    (motions, moved)
}
