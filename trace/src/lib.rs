//! Events, graphs and exploration trees, and their file formats.
//!
//! [`load`] reads any supported input into a [`Trace`]. Its [`Tree`] stores each step as a
//! [`Delta`] from its parent, and a [`Cursor`] replays those to give each step's [`Graph`].
//! [`stream`] visits the steps without keeping them.

mod builder;
mod check;
mod cursor;
mod delta;
mod error;
mod event;
pub mod file;
mod graph;
mod input;
mod kind;
mod leaf;
pub mod limits;
mod load;
mod memory_model;
mod omissions;
mod provenance;
#[rustfmt::skip]
mod record;
pub mod relations;
mod replay;
mod run;
mod stacks;
mod tables;
pub mod text;
mod tree;

pub use builder::TreeBuilder;
pub use check::{Fault, check, check_graph};
pub use cursor::Cursor;
pub use delta::{Change, Delta};
pub use error::{Error, Warning};
pub use event::{Event, Link, Source, Value};
pub use graph::Graph;
pub use input::{Input, Progress};
pub use kind::Role;
pub use leaf::{Leaf, Tally};
pub use load::{Summary, Trace, Visit, load, stream, stream_with_wrappers};
pub use memory_model::MemoryModel;
pub use omissions::Omissions;
pub use proto::{Header, Origin, RunEnd, SourceFile, StopReason};
pub use provenance::{Provenance, SpinLoop};
pub use record::{End, EventRecord, Kind, LinkKind, Ordering, Pos, StepKind, ValueKind};
pub use replay::{Mark, Replay};
pub use run::{Report, Run};
pub use stacks::{BadGlob, Facts, Frame, Wrappers};
pub use tables::{DeltaId, EventId, Name, StackId, Tables};
pub use text::printable;
pub use tree::{StepId, Tree};
