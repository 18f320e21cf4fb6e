//! A window on a recorded exploration.
//!
//! Each frame, the panels read the [`State`] and send [`Message`]s, which [`update`] then applies.
//! Only they and the results of background jobs change the state, so it can be driven and tested
//! without a window. Each feature has a folder with its state, its messages and its panel.

mod app;
pub mod camera;
mod debugger;
pub mod export;
pub mod files;
pub mod findings;
mod follow;
pub mod inspector;
mod job;
pub mod litmus;
mod message;
mod notices;
mod open;
mod outbox;
pub mod paint;
pub mod questions;
pub mod run;
pub mod screenshot;
pub mod source;
pub mod stack;
mod state;
pub mod stepping;
mod task;
pub mod tools;
mod tree;
mod update;
mod widgets;
mod window;
pub mod wrappers;

pub use app::App;
pub use debugger::Debugger;
pub use inspector::InspectorMessage;
pub use message::{Message, Panel, Purpose};
pub use notices::{Confirmation, Notice};
pub use open::reading::{Limits, Loaded, Reading};
pub use state::{Arrangement, Settings, State};
pub use tree::{Control, Direction, Document, Move, Sought, TreeMessage};
pub use update::update;
pub use window::{Pane, Remembered};
