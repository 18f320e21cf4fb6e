//! Lines, cut to the screen first, so that a very long dashed one costs no more than a short one.

use eframe::egui::epaint::PathStroke;
use figure::{Ink, Point, Rect, Stroke, Transform};

use super::{Brush, color, to_pos};

impl Brush<'_> {
    /// The cheapest line.
    pub fn hairline(&mut self, from: Point, to: Point, ink: Ink) {
        if let Some((enter, leave)) = self
            .clip
            .clip(from, to)
            .filter(|_| (to - from).length() > 0.5)
        {
            let ends = [enter, leave].map(|t| to_pos(from.towards(to, t)));
            self.tessellator.tessellate_line_segment(
                ends,
                (0.6, color(self.theme, ink)),
                &mut self.shapes,
            );
        }
    }

    /// `stroke` is already in screen units.
    pub fn line(&mut self, points: &[Point], to_screen: Transform, stroke: Stroke) {
        let bounds = to_screen.rect(Rect::holding(points));
        if !bounds.expand(1.0).overlaps(self.clip) {
            return;
        }
        let pen = PathStroke::from(self.pen(stroke));
        let dash = stroke.dash.filter(|_| shows_dashes(&stroke));
        let mut travelled = 0.0;
        let mut from = to_screen.point(points[0]);
        for (index, &next) in points.iter().enumerate().skip(1) {
            let to = to_screen.point(next);
            let length = (to - from).length();
            if length < 1.5 && index + 1 < points.len() {
                continue;
            }
            match (self.clip.clip(from, to), dash) {
                (None, _) => self.end_run(&pen),
                (Some((enter, leave)), None) => {
                    self.extend_run(from.towards(to, enter), from.towards(to, leave), &pen)
                }
                (Some((enter, leave)), Some((on, off))) => {
                    let (enter, leave) = (travelled + enter * length, travelled + leave * length);
                    let at = |distance: f64| from.towards(to, (distance - travelled) / length);
                    let mut start = (enter / (on + off)).floor() * (on + off);
                    while start < leave {
                        if start + on > enter {
                            self.extend_run(
                                at(start.max(enter)),
                                at((start + on).min(leave)),
                                &pen,
                            );
                        }
                        start += on + off;
                    }
                }
            }
            travelled += length;
            from = to;
        }
        self.end_run(&pen);
    }

    /// Adds a segment to the run of joined segments, or starts a new run with it.
    fn extend_run(&mut self, from: Point, to: Point, pen: &PathStroke) {
        let (from, to) = (to_pos(from), to_pos(to));
        if self
            .points
            .last()
            .is_none_or(|last| last.distance_sq(from) > 0.01)
        {
            self.end_run(pen);
            self.points.push(from);
        }
        if from.distance_sq(to) > 0.001 {
            self.points.push(to);
        }
    }

    fn end_run(&mut self, pen: &PathStroke) {
        if self.points.len() >= 2 {
            self.path.clear();
            self.path.add_open_points(&self.points);
            self.path
                .stroke_open(1.0 / self.pixels_per_point, pen, &mut self.shapes);
        }
        self.points.clear();
    }
}

pub fn shows_dashes(stroke: &Stroke) -> bool {
    stroke.dash.is_some_and(|(_, gap)| gap >= 0.9)
}
