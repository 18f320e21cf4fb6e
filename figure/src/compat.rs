//! Names that released programs use.

pub use crate::graph::changes::EventChange as Mark;
pub use crate::tree::layouter::TreeLayouter as Drafter;
