//! The kinds of arrow in a picture, and how each looks.

use trace::Pos;

use crate::graph::arrows::Relation;
use crate::graph::diagram::PO;
use crate::graph::ties::Tie;
use crate::scene::Stroke;
use crate::theme::Ink;
use crate::tree::edges::edge_stroke;

pub const CONFLICT: Stroke = Stroke::dashed(Ink::Error, 1.6);
pub const WAITS_FOR: Stroke = Stroke::solid(Ink::Error, 1.6);
/// The width of the arrows of a focus.
const STRESSED: f64 = 2.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrowKind {
    Po,
    Rf,
    WeakRf,
    Co,
    Fr,
    Hb,
    Create,
    Join,
    /// Between the two events of a report.
    Conflict,
    /// An edge that is no part of the focus.
    Plain(Relation),
    Tie(Tie),
    /// From a send to a wildcard that matches it in another execution.
    OtherMatch,
    /// In a deadlock, to where a thread stands that is needed.
    WaitsFor,
}

impl ArrowKind {
    pub fn relation(self) -> Option<Relation> {
        Some(match self {
            ArrowKind::Po
            | ArrowKind::Conflict
            | ArrowKind::Tie(_)
            | ArrowKind::OtherMatch
            | ArrowKind::WaitsFor => return None,
            ArrowKind::Rf => Relation::Rf,
            ArrowKind::WeakRf => Relation::WeakRf,
            ArrowKind::Co => Relation::Co,
            ArrowKind::Fr => Relation::Fr,
            ArrowKind::Hb | ArrowKind::Create | ArrowKind::Join => Relation::Hb,
            ArrowKind::Plain(relation) => relation,
        })
    }

    /// Whether an edge of this kind from one event to another is also po.
    pub fn is_po(self, from: Pos, to: Pos) -> bool {
        self == ArrowKind::Po || (self.is_causal() && from.thread == to.thread)
    }

    /// Whether its first event has to run before its second.
    pub fn is_causal(self) -> bool {
        !matches!(self.relation(), None | Some(Relation::Co | Relation::Fr))
    }

    pub fn is_rf(self) -> bool {
        matches!(self.relation(), Some(Relation::Rf | Relation::WeakRf))
    }

    pub fn stroke(self) -> Stroke {
        let stroke = self.relation().map_or(CONFLICT, Relation::stroke);
        match self {
            ArrowKind::Tie(tie) => tie.stroke(),
            ArrowKind::OtherMatch => Stroke::dashed(edge_stroke(true).ink, 1.3),
            ArrowKind::WaitsFor => WAITS_FOR,
            ArrowKind::Plain(_) | ArrowKind::Conflict | ArrowKind::WeakRf => stroke,
            _ => stroke.scaled(STRESSED / stroke.width),
        }
    }

    pub fn tag(self) -> Option<&'static str> {
        Some(match self {
            ArrowKind::Po
            | ArrowKind::Conflict
            | ArrowKind::Plain(_)
            | ArrowKind::Tie(_)
            | ArrowKind::OtherMatch
            | ArrowKind::WaitsFor => return None,
            ArrowKind::Rf => "rf",
            ArrowKind::WeakRf => "weak rf",
            ArrowKind::Co => "co",
            ArrowKind::Fr => "fr",
            ArrowKind::Hb => "hb",
            ArrowKind::Create => "create",
            ArrowKind::Join => "join",
        })
    }
}

pub fn po_stroke(is_stressed: bool) -> Stroke {
    match is_stressed {
        true => PO.scaled(STRESSED / PO.width),
        false => PO,
    }
}
