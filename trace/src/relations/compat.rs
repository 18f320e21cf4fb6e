//! What callers of release 0.1 use in place of [`MemoryModel`] and [`Relations::of`].

use super::Relations;
use crate::{Graph, MemoryModel};

/// What makes a read synchronise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Model {
    /// SC and TSO: every rf edge synchronises.
    EveryRead,
    /// RA, RC11 and IMM: a release, or a fence before it, with an acquire, or a fence after it.
    #[default]
    ReleaseAcquire,
}

impl Model {
    /// For a header's model. An unknown one is taken for GenMC's default, RC11.
    pub fn named(name: &str) -> Self {
        match MemoryModel::from_name(name).is_some_and(MemoryModel::synchronises_every_read) {
            true => Self::EveryRead,
            false => Self::ReleaseAcquire,
        }
    }
}

impl Relations {
    pub fn new(graph: Graph, model: Model) -> Self {
        match model {
            Model::EveryRead => Self::of(graph, MemoryModel::Sc),
            Model::ReleaseAcquire => Self::of(graph, MemoryModel::Rc11),
        }
    }
}
