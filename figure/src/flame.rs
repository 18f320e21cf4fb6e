//! A profile's call tree as a flame graph, with the threads' functions on top.

use analysis::questions::{CallKind, CallTree};

use crate::drawing::{Drawing, Subject};
use crate::geometry::{Point, Rect, point};
use crate::scene::Stroke;
use crate::text::{self, CAPTION};
use crate::theme::Ink;

const BAR_HEIGHT: f64 = 22.0;
const PADDING: f64 = 5.0;
/// Narrower bars are left out, and so are shorter captions.
const LEAST_WIDTH: f64 = 1.0;
const LEAST_CHARACTERS: usize = 4;

/// Each bar is as wide as its node's weight. Its top left corner is the origin.
#[derive(Clone, Debug, Default)]
pub struct Flame {
    drawing: Drawing,
    bars: Vec<(usize, Rect)>,
}

impl Flame {
    /// With a `root`, that node and those above it take the whole width.
    pub fn new(calls: &CallTree, root: Option<usize>, width: f64) -> Flame {
        let path = Vec::from_iter(root.into_iter().flat_map(|root| calls.path(root)));
        let weight = |node: usize| calls.nodes[node].weight;
        let total: f64 = root.map_or_else(|| calls.roots().map(weight).sum(), weight);
        let tops = root.map_or_else(|| calls.roots().collect(), |root| vec![root]);
        let mut flame = Flame::default();
        for &above in path.iter().skip(1).rev() {
            flame.add_bar(calls, above, 0.0, width);
        }
        let mut pending = vec![(&tops[..], 0.0)];
        while let Some((siblings, mut left)) = pending.pop() {
            for &node in siblings {
                let bar_width = width * weight(node) / total;
                if bar_width >= LEAST_WIDTH {
                    flame.add_bar(calls, node, left, bar_width);
                    pending.push((&calls.nodes[node].children, left));
                }
                left += bar_width;
            }
        }
        flame
    }

    fn add_bar(&mut self, calls: &CallTree, index: usize, left: f64, width: f64) {
        let node = &calls.nodes[index];
        let top = node.depth as f64 * BAR_HEIGHT;
        let rect = Rect::new(point(left, top), point(width, BAR_HEIGHT));
        let fill = match node.kind {
            CallKind::Thread => Ink::Subtree,
            CallKind::Call => Ink::ExtensionTint,
            _ => Ink::BlockedTint,
        };
        let room = text::fitting(width - 2.0 * PADDING, CAPTION);
        let factor = node.cost.factor_text(calls.executions, text::grouped);
        let short_name = match (node.kind, &node.line) {
            (CallKind::Site, Some(line)) => line.to_string(),
            (CallKind::Call, _) => format!("{}()", node.function),
            _ => node.name.clone(),
        };
        let mut captions = [&node.name, &short_name]
            .map(|name| format!("{name} {factor}"))
            .into_iter();
        let caption = captions.find(|caption| caption.chars().count() <= room);
        let caption = text::one_line(&caption.unwrap_or(short_name), room);
        self.drawing.node(Subject::Call(index), |scene| {
            scene.rect(rect, 3.0, Some(fill), Some(Stroke::solid(Ink::Border, 0.6)));
            if room >= LEAST_CHARACTERS {
                let at = rect.left_center() + point(PADDING, 0.0);
                scene.text(at, caption, CAPTION, Ink::Text);
            }
        });
        self.bars.push((index, rect));
    }

    pub fn size(&self) -> Point {
        let rects = self.nodes().map(|(_, rect)| rect);
        rects.reduce(Rect::union).unwrap_or_default().max
    }

    pub fn drawing(&self) -> Drawing {
        self.drawing.clone()
    }

    /// The nodes that have a bar, as indices into the call tree, with their places.
    pub fn nodes(&self) -> impl Iterator<Item = (usize, Rect)> + '_ {
        self.bars.iter().copied()
    }

    pub fn node_at(&self, at: Point) -> Option<usize> {
        let mut bars = self.nodes();
        bars.find_map(|(node, rect)| rect.contains(at).then_some(node))
    }
}
