//! Events, graphs and exploration trees, and their file formats.
//!
//! [`load`] reads any supported input into a [`Trace`]. Its [`Tree`] stores each step as a
//! [`Delta`] from its parent, and a [`Cursor`] replays those to give each step's [`Graph`].
//! A [`Store`] opens a trace of any size, and loads the parts of its tree that are asked for. An
//! analysis of a whole run takes either as an [`Exploration`], and goes through it slice by slice.

// The modules that the recorder keeps have helpers that only the readers call.
#![cfg_attr(not(feature = "readers"), allow(dead_code))]

#[cfg(feature = "readers")]
mod builder;
#[cfg(feature = "readers")]
mod check;
mod compat;
#[cfg(feature = "readers")]
mod cursor;
mod delta;
mod error;
mod event;
#[cfg(feature = "readers")]
mod exploration;
pub mod file;
mod graph;
#[cfg(feature = "readers")]
mod input;
mod isp;
mod kind;
mod leaf;
pub mod limits;
#[cfg(feature = "readers")]
mod load;
mod memory_model;
#[cfg(feature = "readers")]
mod omissions;
mod operation;

#[cfg(feature = "readers")]
mod progress;
mod provenance;
#[rustfmt::skip]
mod record;
#[cfg(feature = "readers")]
pub mod relations;
mod replay;
mod run;
mod sampling;
#[cfg(feature = "readers")]
mod sources;
mod stacks;
#[cfg(feature = "readers")]
mod store;
mod tables;
pub mod text;
#[cfg(feature = "readers")]
mod tree;
mod vocabulary;

pub use compat::Mark;
pub use delta::{Change, Delta};
pub use error::{Error, Warning};
pub use event::{Event, Link, Source, Value};
pub use graph::Graph;
pub use kind::Role;
pub use leaf::{Leaf, Tally};
pub use memory_model::MemoryModel;
pub use operation::{Operation, OperationRole, Tie, TieKind};
pub use proto::{Header, Origin, RunEnd, SourceFile, StopReason};
pub use provenance::{Provenance, SpinLoop};
pub use record::{End, EventRecord, Kind, LinkKind, Ordering, Pos, StepKind, ValueKind};
pub use replay::{Checkpoint, Replay};
pub use run::{Report, Run};
pub use sampling::{Sampling, flag_value};
pub use stacks::{BadGlob, Facts, Frame, Wrappers};
pub use tables::{DeltaId, EventId, Name, StackId, Tables};
pub use text::printable;
pub use vocabulary::{Topic, Vocabulary};

#[cfg(feature = "readers")]
pub use {
    builder::TreeBuilder,
    check::{Fault, check, check_graph, check_run},
    cursor::Cursor,
    exploration::{Exploration, Slice},
    input::Input,
    load::{Summary, Trace, Visit, load, stream},
    omissions::Omissions,
    progress::Progress,
    store::{Growth, Store, StoreOptions, Wanted},
    tree::{StepId, Tree, Unloaded},
};
