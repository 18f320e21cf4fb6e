//! The switches that every picture of a graph has.

use std::collections::BTreeSet;

/// What a diagram shows.
#[derive(Clone, Debug, PartialEq)]
pub struct GraphStyle {
    pub po: bool,
    pub rf: bool,
    pub co: bool,
    pub bookkeeping: bool,
    /// Without these, a crowded graph has arrows only between nearby events and at marked ones.
    pub far_arrows: bool,
    pub hidden_threads: BTreeSet<u32>,
    /// Of a large graph, show only the part that changed or was reported.
    pub excerpt: bool,
}

impl Default for GraphStyle {
    fn default() -> GraphStyle {
        GraphStyle {
            po: true,
            rf: true,
            co: true,
            bookkeeping: false,
            far_arrows: true,
            hidden_threads: BTreeSet::new(),
            excerpt: false,
        }
    }
}
