//! Chooses and draws the arrows between the rows of a picture.

use rustc_hash::{FxHashMap, FxHashSet};
use trace::{Graph, Pos};

use super::arrow_kind::ArrowKind;
use super::focus::Focus;
use super::tile::{LABEL_PITCH, badge, badge_rect};
use super::view::{ExecutionView, Form, Item};
use crate::drawing::Drawing;
use crate::geometry::{Point, Rect};
use crate::graph::arrows::{CROWDED_EVENTS, Relation};
use crate::graph::routing::{Slot, Wire};
use crate::graph::ties::{Tie, source_of, ties};
use crate::theme::Ink;

/// How far along its arrow a tag may be. It takes the first place that no other tag covers.
const TAG_PLACES: [f64; 5] = [0.48, 0.36, 0.62, 0.22, 0.76];

#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    pub kind: ArrowKind,
    pub from: Pos,
    pub to: Pos,
}

/// Where an event is: its row's slot, and which of that row's labels stands for it.
pub type Places = FxHashMap<Pos, (Slot, usize)>;

impl Arrow {
    pub fn wire(&self, places: &Places) -> Wire {
        let ((from, from_line), (to, to_line)) = (places[&self.from], places[&self.to]);
        // A conflict often joins the same events as an rf edge, so it runs beside it as hb does.
        let relation = match self.kind {
            ArrowKind::OtherMatch => Relation::Sw,
            kind => kind.relation().unwrap_or(Relation::Hb),
        };
        Wire {
            from,
            to,
            lines: (from_line as f64 * LABEL_PITCH, to_line as f64 * LABEL_PITCH),
            ports: match self.kind {
                ArrowKind::Tie(tie) => tie.ports(),
                ArrowKind::OtherMatch => (-7.0, -8.0),
                // Two threads can wait for each other, and then both arrows must show.
                ArrowKind::WaitsFor if from.column > to.column => (15.0, 15.0),
                _ => relation.ports(),
            },
            shift: relation.shift(),
            gathers: matches!(
                self.kind,
                ArrowKind::Tie(Tie::Request) | ArrowKind::WaitsFor
            ),
        }
    }
}

/// The arrows besides po. Gaps have none, and two folded calls have one of each relation.
pub fn choose(
    graph: Graph,
    items: &[&Item],
    focus: &Focus,
    view: &ExecutionView,
    has_gaps: bool,
) -> Vec<Arrow> {
    let mut item_of = FxHashMap::default();
    for (index, item) in items.iter().enumerate() {
        if !matches!(item, Item::Gap { .. }) {
            item_of.extend(item.events().iter().map(|&event| (event, index)));
        }
    }
    let mut edges = focus.edges.clone();
    let overlay = view.overlay.arrows.iter();
    edges.extend(overlay.map(|&(relation, from, to)| (ArrowKind::Plain(relation), from, to)));
    let (style, has_po) = (&view.style, graph.tables().vocabulary().has_program_order);
    let tables = graph.tables();
    // A message has one receiver, who stands level with it, so its arrows never form a bundle.
    let is_crowded = items.len() > CROWDED_EVENTS && tables.vocabulary().has_memory;
    if view.form == Form::Graph && (style.far_arrows || !is_crowded) {
        for (id, event) in graph.ids().map(|id| (id, tables.event(id))) {
            let rf = source_of(tables, id).filter(|_| style.rf);
            let co = event.co_predecessor().filter(|_| style.co && !has_gaps);
            for (relation, from) in [(Relation::Rf, rf), (Relation::Co, co)] {
                // Within a thread, po says as much.
                let from = from.filter(|from| from.thread != event.pos.thread || !has_po);
                edges.extend(from.map(|from| (ArrowKind::Plain(relation), from, event.pos)));
            }
        }
    }
    let mut drawn = FxHashSet::default();
    edges.retain(|&(kind, from, to)| {
        let ends = item_of.get(&from).zip(item_of.get(&to));
        let relation = if kind.is_rf() {
            Some(Relation::Rf)
        } else {
            kind.relation()
        };
        kind != ArrowKind::Po
            && ends.is_some_and(|(a, b)| a != b && drawn.insert((relation.map(|r| r as u8), a, b)))
    });
    if view.form == Form::Graph {
        let is_shown = |event| item_of.contains_key(&event);
        let others = view.other_matches.iter().filter(|_| style.rf);
        let others = others.filter(|&&(from, to)| from != to && is_shown(from) && is_shown(to));
        edges.extend(others.map(|&(from, to)| (ArrowKind::OtherMatch, from, to)));
        let ties = ties(graph, style, is_shown).into_iter();
        edges.extend(ties.map(|((from, to), tie)| (ArrowKind::Tie(tie), from, to)));
    }
    let arrow = |(kind, from, to)| Arrow { kind, from, to };
    edges.into_iter().map(arrow).collect()
}

/// The reads whose write an arrow shows.
pub fn reads_with_arrows(arrows: &[Arrow]) -> FxHashSet<Pos> {
    let rf = arrows.iter().filter(|arrow| arrow.kind.is_rf());
    rf.map(|arrow| arrow.to).collect()
}

/// Draws each arrow along its line between its nodes, with those of the focus on top.
pub fn draw(arrows: Vec<(ArrowKind, [usize; 2], Vec<Point>)>, drawing: &mut Drawing) {
    let mut tags: Vec<(Rect, &str, Ink)> = Vec::new();
    for (kind, _, line) in &arrows {
        let Some(tag) = kind.tag() else { continue };
        let places = TAG_PLACES.map(|share| badge_rect(along(line, share), tag));
        let is_free = |place: &&Rect| !tags.iter().any(|(other, ..)| other.overlaps(**place));
        // The arrows of a cycle cross in their middles.
        let preferred = &places[usize::from(!kind.is_causal())..];
        let place = *preferred.iter().find(is_free).unwrap_or(&preferred[0]);
        tags.push((place, tag, kind.stroke().ink));
    }
    for (kind, nodes, line) in arrows.into_iter().rev() {
        drawing.edge(nodes, line, kind.stroke());
    }
    for (place, tag, ink) in tags {
        badge(place.center(), tag, ink, &mut drawing.scene);
    }
}

/// The point at this share of a line's length.
fn along(line: &[Point], share: f64) -> Point {
    let length = |piece: &[Point]| (piece[1] - piece[0]).length();
    let mut rest = share * line.windows(2).map(length).sum::<f64>();
    for piece in line.windows(2) {
        if rest < length(piece) {
            return piece[0].towards(piece[1], rest / length(piece));
        }
        rest -= length(piece);
    }
    line[0]
}
