//! What release 0.1.0 of `figure` offers.

use figure::text::{ADVANCE, BASELINE, CAPTION, LABEL, counted, grouped, one_line, width};
use figure::{
    Card, Column, Diagram, Drafter, Folding, GraphStyle, HEADER_HEIGHT, Ink, Layout, Mark, Node,
    Outcome, Overlay, Point, Rect, Relation, Row, Scene, Shape, Span, Stroke, Theme, TidyNode,
    Transform, TreeStyle, edge_stroke, heading, legend, point, revisit_caption, rounded,
    step_scene, tidy, tree_scene,
};
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;

structs! {
    Overlay {
        events: std::collections::BTreeSet<trace::Pos>, arrows: Vec<(Relation, trace::Pos, trace::Pos)>,
    }
    GraphStyle {
        po: bool, rf: bool, co: bool, bookkeeping: bool, far_arrows: bool,
        hidden_threads: std::collections::BTreeSet<u32>, excerpt: bool,
    }
    Span { first: trace::StepId, last: trace::StepId }
    Point { x: f64, y: f64 }
    Rect { min: Point, max: Point }
    Transform { scale: f64, offset: Point }
    Layout { nodes: Vec<Node>, scale: f64 }
    TreeStyle { margin: f64, text_size: f64, graph: GraphStyle }
    Scene { shapes: Vec<Shape> }
    Stroke { ink: Ink, width: f64, dash: Option<(f64, f64)> }
    TidyNode { parent: usize, size: Point }
}

some_fields! {
    Card { diagram: Option<Diagram>, size: Point }
    Column { thread: u32, heading: String, rows: Vec<Row> }
    Diagram { columns: Vec<Column>, arrows: Vec<(Relation, trace::Pos, trace::Pos)>, is_crowded: bool }
    Folding { compact: bool, bookkeeping: bool }
    Node {
        span: Span, parent: Option<usize>, subtree_end: usize, is_stub: bool, is_hidden: bool,
        is_revisit: bool, outcome: Option<Outcome>, summarised: Range<u32>, rect: Rect, extent: Rect,
        reach: Rect,
    }
}

enums! {
    Relation { Rf, NewRf, WeakRf, Co, Fr, Sw, Hb }
    Mark { Added, Repointed, Deleted }
    Outcome { Ended(trace::End), Witness, Warning, Error }
    Row {
        Event { id: trace::EventId, pos: trace::Pos, mark: Option<Mark>, reported: Option<Outcome>, names_rf: bool },
        Gap { events: usize, ghosts: usize },
    }
    Shape {
        Rect { rect: Rect, radius: f64, fill: Option<Ink>, stroke: Option<Stroke> },
        Line { points: Vec<Point>, stroke: Stroke }, Triangle { corners: [Point; 3], fill: Ink },
        Text { at: Point, text: String, size: f64, ink: Ink },
    }
    Ink {
        Canvas, Paper, Border, Text, Muted, Event, Subtree, Po, Rf, Co, Fr, Sw, Hb, Extension,
        ExtensionTint, Revisit, RevisitTint, Complete, CompleteTint, Blocked, BlockedTint, Error,
        ErrorTint, Selection, SelectionTint,
    }
    Theme { Light, Dark }
}

methods! {
    Relation { stroke(Relation) -> Stroke }
    Card {
        new(&trace::Tree, &mut trace::Cursor, Span, &GraphStyle) -> Card,
        without_graph(&trace::Tree, Span) -> Card, diagram_placement(&Card) -> Transform,
        scene(&Card, &trace::Tree) -> Scene,
    }
    Diagram {
        new(&trace::Tree, &mut trace::Cursor, Span, &GraphStyle) -> Diagram,
        with_overlay(&trace::Tree, &mut trace::Cursor, Span, &GraphStyle, &Overlay) -> Diagram,
        size(&Diagram) -> Point, rows(&Diagram) -> _, events(&Diagram) -> _,
        rect_of(&Diagram, trace::Pos) -> Option<Rect>, headings(&Diagram) -> _,
        scene(&Diagram, &trace::Tree) -> Scene,
        scene_so_far(&Diagram, &trace::Tree, fn(trace::Pos) -> bool) -> Scene,
    }
    Drafter {
        layout(&mut Drafter, &trace::Tree, &Folding, &TreeStyle) -> Layout,
        style(&Drafter) -> &GraphStyle, card(&mut Drafter, &trace::Tree, &Node) -> Card,
        scene(&mut Drafter, &trace::Tree, &Node) -> Scene,
    }
    Folding {
        all_below(&trace::Tree, trace::StepId) -> Folding, readable(&trace::Tree) -> Folding,
        root(&Folding) -> trace::StepId, span(&Folding, &trace::Tree, trace::StepId) -> Span,
        is_collapsed(&Folding, &trace::Tree, Span) -> bool,
        toggle_children(&mut Folding, &trace::Tree, Span) -> (),
        expand_below(&mut Folding, &trace::Tree, Span, usize) -> (),
        toggle_focus(&mut Folding, Span) -> (), is_hidden(&Folding, Range<u32>) -> bool,
        toggle_hidden(&mut Folding, Range<u32>) -> (),
        reveal(&mut Folding, &trace::Tree, trace::StepId) -> (),
    }
    Span {
        up_to(&trace::Tree, trace::StepId, bool) -> Span, steps(Span) -> _, range(Span) -> Range<u32>,
        main_step(Span, &trace::Tree) -> trace::StepId,
    }
    Point { length(Point) -> f64, towards(Point, Point, f64) -> Point }
    Rect {
        new(Point, Point) -> Rect, around(Point, Point) -> Rect, holding(&[Point]) -> Rect,
        size(Rect) -> Point, width(Rect) -> f64, height(Rect) -> f64, center(Rect) -> Point,
        left_center(Rect) -> Point, right_center(Rect) -> Point, expand(Rect, f64) -> Rect,
        union(Rect, Rect) -> Rect, contains(Rect, Point) -> bool, encloses(Rect, Rect) -> bool,
        overlaps(Rect, Rect) -> bool, clip(Rect, Point, Point) -> Option<(f64, f64)>,
    }
    Transform {
        shift(Point) -> Transform, point(Transform, Point) -> Point, rect(Transform, Rect) -> Rect,
        inverse(Transform) -> Transform, then(Transform, Transform) -> Transform,
    }
    Layout {
        bounds(&Layout) -> Rect, box_of(&Layout, trace::StepId) -> Option<&Node>,
        node_of(&Layout, trace::StepId) -> Option<&Node>, node_at(&Layout, Point) -> Option<&Node>,
        placement(&Layout, &Node) -> Transform, edge_line(&Layout, &Node) -> Option<Vec<Point>>,
        edge(&Layout, &Node) -> Scene,
    }
    Node { is_collapsed(&Node) -> bool }
    Outcome {
        of_report(&trace::Report) -> Outcome, of_span(&trace::Tree, Span) -> Option<Outcome>,
        counts(trace::Tally) -> _, sign(Outcome) -> char, word(Outcome) -> &'static str,
        counted(Outcome, u64) -> String, ink(Outcome) -> Ink, inks(Outcome) -> (Ink, Ink),
    }
    Row { is_ghost(&Row) -> bool }
    Scene {
        bounds(&Scene) -> Rect, append(&mut Scene, Scene, Transform) -> (), texts(&Scene) -> _,
        rect(&mut Scene, Rect, f64, Option<Ink>, Option<Stroke>) -> (),
        line(&mut Scene, Vec<Point>, Stroke) -> (), text(&mut Scene, Point, String, f64, Ink) -> (),
        centered_text(&mut Scene, Point, String, f64, Ink) -> (),
        arrow(&mut Scene, Vec<Point>, Stroke) -> (),
    }
    Shape { bounds(&Shape) -> Rect, transformed(Shape, Transform) -> Shape }
    Stroke { solid(Ink, f64) -> Stroke, dashed(Ink, f64) -> Stroke, scaled(Stroke, f64) -> Stroke }
    Theme { color(Theme, Ink) -> [u8; 3] }
}

functions! {
    width(&str, f64) -> f64,
    one_line(&str, usize) -> String,
    grouped(u64) -> String,
    counted(u64, &str) -> String,
    heading(trace::Graph, u32) -> String,
    point(f64, f64) -> Point,
    legend(f64) -> Scene,
    edge_stroke(bool) -> Stroke,
    revisit_caption(&trace::Tree, trace::StepId) -> Option<[String; 2]>,
    rounded(&[Point], f64) -> Vec<Point>,
    tidy(&[TidyNode]) -> Vec<Rect>,
    step_scene(&trace::Tree, trace::StepId, &GraphStyle) -> Scene,
    tree_scene(&trace::Tree, &Folding, &TreeStyle) -> Scene,
}

constants! {
    ADVANCE: f64,
    BASELINE: f64,
    LABEL: f64,
    CAPTION: f64,
    HEADER_HEIGHT: f64,
    Transform::IDENTITY: Transform,
}

traits! {
    Overlay: Send, Sync, Clone, Debug, Default, PartialEq;
    Relation: Send, Sync, Clone, Copy, Debug, PartialEq, Eq;
    Card: Send, Sync, Clone, Debug;
    Mark: Send, Sync, Clone, Copy, Debug, PartialEq, Eq;
    Column: Send, Sync, Clone, Debug;
    Diagram: Send, Sync, Clone, Debug;
    GraphStyle: Send, Sync, Clone, Debug, PartialEq, Default;
    Drafter: Send, Sync, Clone, Debug, Default;
    Folding: Send, Sync, Clone, Debug, Default, PartialEq;
    Span: Send, Sync, Clone, Copy, Debug, PartialEq, Eq, Hash;
    Point: Send, Sync, Clone, Copy, Debug, Default, PartialEq, std::ops::Add, std::ops::Sub,
        std::ops::Mul<f64>;
    Rect: Send, Sync, Clone, Copy, Debug, Default, PartialEq;
    Transform: Send, Sync, Clone, Copy, Debug, PartialEq;
    Layout: Send, Sync, Clone, Debug, PartialEq;
    Node: Send, Sync, Clone, Debug, PartialEq;
    TreeStyle: Send, Sync, Clone, Debug, PartialEq, Default;
    Outcome: Send, Sync, Clone, Copy, Debug, PartialEq, Eq;
    Row: Send, Sync, Clone, Copy, Debug, PartialEq;
    Scene: Send, Sync, Clone, Debug, Default, PartialEq;
    Shape: Send, Sync, Clone, Debug, PartialEq;
    Stroke: Send, Sync, Clone, Copy, Debug, PartialEq;
    Ink: Send, Sync, Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord;
    Theme: Send, Sync, Clone, Copy, Debug, Default, PartialEq, Eq;
    TidyNode: Send, Sync, Clone, Copy, Debug;
}
