//! The released calls, which take and give bare scenes.

use crate::{Error, Format, MAX_SHAPES, Options, Subtree};
use figure::{Drawing, Layout, Point, Rect, Scene, Shape, Subject, TreeLayouter};
use rustc_hash::FxHashMap;
use trace::Tree;

/// An arrow may stop this far short of its node.
const REACH: f64 = 4.0;
/// The side of the squares by which nodes are looked up.
const SQUARE: f64 = 128.0;

pub fn subtree(tree: &Tree, part: &Subtree) -> Result<Scene, Error> {
    Ok(crate::subtree_drawing(tree, part)?.scene)
}

pub fn visible_tree(
    tree: &Tree,
    layouter: &mut TreeLayouter,
    layout: &Layout,
) -> Result<Scene, Error> {
    Ok(crate::layout_drawing(tree, layouter, layout)?.scene)
}

/// A scene does not say what its arrows join, so for DOT that is judged by where they end.
/// [`render_drawing`](crate::render_drawing) knows it.
pub fn render(scene: Scene, format: Format, options: &Options) -> Result<Vec<u8>, Error> {
    let drawing = match format {
        Format::Dot if scene.shapes.len() <= MAX_SHAPES => guess_graph(scene),
        _ => scene.into(),
    };
    crate::render_drawing(drawing, format, options)
}

fn guess_graph(scene: Scene) -> Drawing {
    let square = |at: Point| ((at.x / SQUARE) as i64, (at.y / SQUARE) as i64);
    let (mut drawing, mut arrows) = (Drawing::default(), Vec::new());
    let mut squares = FxHashMap::<_, Vec<(usize, Rect)>>::default();
    let mut shapes = scene.shapes.into_iter().peekable();
    while let Some(shape) = shapes.next() {
        if matches!(shape, Shape::Line { .. }) {
            arrows.push((
                shape,
                shapes.next_if(|next| matches!(next, Shape::Triangle { .. })),
            ));
            continue;
        }
        let bounds = shape.bounds();
        let is_label =
            |next: &Shape| matches!(next, Shape::Text { at, .. } if bounds.contains(*at));
        let node = drawing.node(Subject::Other, |scene| {
            scene.shapes.push(shape);
            scene
                .shapes
                .extend(std::iter::from_fn(|| shapes.next_if(is_label)));
        });
        let Rect { min, max } = bounds.expand(REACH);
        let ((left, top), (right, bottom)) = (square(min), square(max));
        for key in (left..=right).flat_map(|x| (top..=bottom).map(move |y| (x, y))) {
            squares.entry(key).or_default().push((node, bounds));
        }
    }
    // Of nested nodes, the innermost was drawn last.
    let node_at = |at: &Point| {
        let mut near = squares.get(&square(*at))?.iter();
        Some(
            near.rfind(|(_, bounds)| bounds.expand(REACH).contains(*at))?
                .0,
        )
    };
    for (line, head) in arrows {
        if let (Shape::Line { points, stroke }, Some(Shape::Triangle { corners, .. })) =
            (&line, &head)
            && let Some((from, to)) = points.first().and_then(node_at).zip(node_at(&corners[0]))
        {
            let route = [&points[..points.len() - 1], &corners[..1]].concat();
            drawing.edge([from, to], route, *stroke);
        } else {
            drawing.scene.shapes.extend([line].into_iter().chain(head));
        }
    }
    drawing
}
