//! A window on a recorded exploration.
//!
//! Each frame, the [`panels`] read the [`State`] and send [`Message`]s, which [`update`] then
//! applies. Only they and the results of background work change the state, so it can be driven
//! and tested without a window.

mod app;
pub mod camera;
pub mod debugger;
mod document;
pub mod files;
mod growth;
mod inspector;
mod keys;
mod message;
mod navigation;
mod opening;
pub mod paint;
pub mod panels;
pub mod screenshot;
mod state;
mod task;
mod update;
pub mod workbench;
mod worker;

pub use app::App;
pub use document::Document;
pub use inspector::Inspector;
pub use message::{
    Control, Direction, InspectorMessage, Message, Move, Panel, Purpose, Sought, TreeMessage,
};
pub use state::{Confirmation, Notice, Settings, State};
pub use update::update;
