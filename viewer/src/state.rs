//! All that the viewer knows.

use figure::{Theme, TreeStyle};

use crate::debugger;
use crate::document::Document;
use crate::message::Panel;
use crate::task::Task;
use crate::update::update;

#[derive(Debug, Default)]
pub struct State {
    pub document: Option<Document>,
    pub settings: Settings,
    pub task: Option<Task>,
    /// Shown under the toolbar until they are dismissed.
    pub notices: Vec<Notice>,
    pub debugger: debugger::State,
}

impl State {
    /// Waits for the work in the background, and applies what comes of it.
    pub fn finish_tasks(&mut self) {
        while self.is_busy() {
            self.finish_task();
            debugger::after_update(self);
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }

    /// Whether work in the background is pending.
    pub fn is_busy(&self) -> bool {
        self.task.is_some() || self.debugger.is_busy()
    }

    pub(crate) fn finish_task(&mut self) {
        if let Some(message) = self.task.take().and_then(Task::join) {
            update(self, message);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Error(String),
    /// About the trace, such as that it is cut short.
    Warning(String),
    /// An answer to the last action, which the next one clears.
    Hint(String),
}

/// What outlasts a document.
#[derive(Clone, Debug)]
pub struct Settings {
    pub theme: Theme,
    pub style: TreeStyle,
    shown: Vec<Panel>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            theme: Theme::default(),
            style: TreeStyle::default(),
            shown: vec![Panel::Overview, Panel::Legend, Panel::Inspector],
        }
    }
}

impl Settings {
    pub fn shows(&self, panel: Panel) -> bool {
        self.shown.contains(&panel)
    }

    pub fn show(&mut self, panel: Panel, shown: bool) {
        self.shown.retain(|&other| other != panel);
        self.shown.extend(shown.then_some(panel));
    }
}
