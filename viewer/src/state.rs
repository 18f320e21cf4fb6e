//! All that the viewer knows.

use std::path::Path;

use figure::{Theme, TreeStyle};
use trace::printable;

use crate::job::Waker;
use crate::notices::{Confirmation, Notice};
use crate::task::Task;
use crate::tools::{self, Tool, Tools};
use crate::{Debugger, Document, Message, Panel, debugger, update};

#[derive(Debug, Default)]
pub struct State {
    pub document: Option<Document>,
    pub settings: Settings,
    pub task: Option<Task>,
    /// Shown under the toolbar until they are dismissed.
    pub notices: Vec<Notice>,
    pub debugger: Debugger,
    pub tools: Tools,
    pub confirmation: Option<Confirmation>,
    pub is_quitting: bool,
    pub(crate) waker: Waker,
}

impl State {
    /// Waits for the work in the background, and applies what comes of it.
    pub fn finish_tasks(&mut self) {
        self.poll();
        while self.is_busy() {
            std::thread::sleep(std::time::Duration::from_millis(1));
            self.poll();
        }
    }

    /// Applies what has come of the work in the background, without waiting.
    pub fn poll(&mut self) {
        if let Some(message) = self
            .task
            .take_if(|task| task.is_finished())
            .and_then(Task::join)
        {
            update(self, message);
        }
        tools::poll(self);
        debugger::after_update(self);
    }

    /// Whether work in the background is pending.
    pub fn is_busy(&self) -> bool {
        self.needs_polling() || self.tools.is_busy()
    }

    /// Whether some of that work does not wake the window by itself.
    pub(crate) fn needs_polling(&self) -> bool {
        self.task.is_some() || self.debugger.is_busy()
    }

    pub fn tool_on_show(&self) -> Option<Tool> {
        self.tools
            .tool
            .filter(|_| self.settings.shows(Panel::Tools))
    }

    pub(crate) fn show_tool(&mut self, tool: Tool) {
        self.tools.tool = Some(tool);
        self.settings.show(Panel::Tools, true);
    }

    pub(crate) fn fail(&mut self, reason: &str) {
        self.notices.push(Notice::error(reason));
    }

    pub(crate) fn tell_saved(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or(path.into());
        self.clear_hints();
        let hint = format!("wrote {}", printable(&path.to_string_lossy()));
        self.notices.push(Notice::Hint(hint));
    }

    pub(crate) fn clear_hints(&mut self) {
        self.notices
            .retain(|notice| !matches!(notice, Notice::Hint(_)));
    }

    /// Keeps only the warnings about the trace that is on show.
    pub(crate) fn clear_answers(&mut self) {
        self.notices
            .retain(|notice| matches!(notice, Notice::Warning(_)));
    }

    pub(crate) fn ask(&mut self, question: String, verb: &'static str, then: Message) {
        self.confirmation = Some(Confirmation {
            question,
            verb,
            then,
        });
    }

    pub(crate) fn ask_to_overwrite(&mut self, path: &Path, then: Message) {
        let question = format!("{} exists already.", printable(&path.to_string_lossy()));
        self.ask(question, "Overwrite", then);
    }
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
