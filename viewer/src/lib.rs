//! A window on a recorded exploration.
//!
//! Each frame, the [`panels`] read the [`State`] and send [`Message`]s, which [`update`] then
//! applies. Nothing else changes the state, so it can be driven and tested without a window.

mod app;
pub mod camera;
pub mod debugger;
mod document;
mod inspector;
mod keys;
mod message;
mod navigation;
pub mod paint;
pub mod panels;
pub mod screenshot;
mod state;
mod task;
mod update;

pub use app::App;
pub use document::Document;
pub use inspector::Inspector;
pub use message::{
    Control, Direction, InspectorMessage, Message, Move, Panel, Sought, TreeMessage,
};
pub use state::{Notice, Settings, State};
pub use update::update;
