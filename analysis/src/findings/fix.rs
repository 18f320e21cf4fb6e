//! Changes to a program's memory orders, as plain data.

use super::CallStack;
use crate::Line;
use trace::relations::Edge;
use trace::{Ordering, Pos};

/// Changes that together rule an execution out. No part of them does, and no weaker order.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    pub changes: Vec<OrderChange>,
    /// Why it works, unless it has a cycle: the po and rf edges that it turns into happens-before.
    pub chain: Vec<Edge>,
    /// Why it works, unless it has a chain: the cycle that the model then forbids.
    pub cycle: Vec<CycleEdge>,
    /// It only puts a fence elsewhere on a better fix's chain or cycle, so a short list leaves it out.
    pub is_variation: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// Of an access or a fence. For a compare-exchange, it is the order for success.
    Order,
    FailureOrder,
    FenceBefore,
    FenceAfter,
}

/// One edit at one site. It applies to all events of the site.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct OrderChange {
    pub kind: ChangeKind,
    /// `None` for a fence that is absent.
    pub from: Option<Ordering>,
    pub to: Ordering,
    /// The line of the site.
    pub line: Option<Line>,
    /// The stack of the first of `events`. Its [site](CallStack::site_frame) has the column.
    pub stack: CallStack,
    /// The events of the site on which the fix's chain or cycle relies.
    pub events: Vec<Pos>,
    /// The edit in words.
    pub advice: String,
}

impl OrderChange {
    /// As C spells it after `memory_order_`.
    pub fn order_name(ordering: Ordering) -> &'static str {
        super::words::ordering(ordering)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CycleRelation {
    Po,
    Rf,
    Co,
    /// From a read to a write that overwrites what it read.
    Fr,
    Hb,
}

impl CycleRelation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Po => "po",
            Self::Rf => "rf",
            Self::Co => "co",
            Self::Fr => "fr",
            Self::Hb => "hb",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct CycleEdge {
    pub relation: CycleRelation,
    pub from: Pos,
    pub to: Pos,
}
