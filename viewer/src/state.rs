//! All that the viewer knows.

use figure::{Theme, TreeStyle};
use trace::{StepId, Vocabulary};

use crate::export::Exports;
use crate::follow::Follow;
use crate::litmus::LitmusEditor;
use crate::notices::{Confirmation, Notice};
use crate::outbox::Outbox;
use crate::questions::Questions;
use crate::run::Runs;
use crate::task::Task;
use crate::tools::Tool;
use crate::wrappers::WrapperChoices;
use crate::{Debugger, Document, Limits, Panel, update};

#[derive(Debug, Default)]
pub struct State {
    pub document: Option<Document>,
    pub settings: Settings,
    pub arrangement: Arrangement,
    pub wrappers: WrapperChoices,
    pub task: Option<Task>,
    /// Shown under the toolbar until they are dismissed.
    pub notices: Vec<Notice>,
    pub debugger: Debugger,
    /// The tab that is on show, or was when the tools were closed.
    pub tool: Option<Tool>,
    pub litmus: LitmusEditor,
    pub run: Runs,
    pub follow: Option<Follow>,
    pub questions: Questions,
    pub export: Exports,
    pub confirmation: Option<Confirmation>,
    pub is_quitting: bool,
    pub(crate) outbox: Outbox,
}

/// What the window is arranged around. Each has its own layout of the panes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrangement {
    #[default]
    Tree,
    /// The selected step's execution, with neither the tree nor the tools.
    Execution,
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
        update::poll(self);
    }

    /// Whether work is pending that will end by itself. Following another's run may never end.
    pub fn is_busy(&self) -> bool {
        self.task.is_some()
            || self.document.as_ref().is_some_and(Document::is_loading)
            || self.debugger.findings.is_busy()
            || self.wrappers.is_busy()
            || self.litmus.is_exploring()
            || self.run.is_running()
            || self.follow.as_ref().is_some_and(Follow::is_ending)
            || self.questions.is_busy()
            || self.export.writing().is_some()
    }

    /// Whether a large run is being gone through, for its findings, an answer or an export.
    pub fn is_scanning(&self) -> bool {
        self.debugger.findings.search.scanned().is_some()
            || self.questions.scanned().is_some()
            || self.export.scanned().is_some()
    }

    pub fn selected_step(&self) -> Option<StepId> {
        self.document.as_ref()?.selected
    }

    /// The words for the trace on show.
    pub fn vocabulary(&self) -> &'static Vocabulary {
        (self.document.as_ref()).map_or(&Vocabulary::SHARED_MEMORY, |it| it.trace.run.vocabulary())
    }

    pub fn tool_on_show(&self) -> Option<Tool> {
        let has_room = self.arrangement == Arrangement::Tree;
        (self.tool).filter(|_| has_room && self.settings.shows(Panel::Tools))
    }

    pub(crate) fn show_tool(&mut self, tool: Tool) {
        (self.tool, self.arrangement) = (Some(tool), Arrangement::Tree);
        self.settings.show(Panel::Tools, true);
    }

    pub(crate) fn fail(&mut self, reason: &str) {
        self.notices.push(Notice::error(reason));
    }

    pub(crate) fn clear_hints(&mut self) {
        self.notices
            .retain(|notice| !matches!(notice, Notice::Hint(_)));
    }

    /// Keeps only the warnings about the trace that is on show.
    pub(crate) fn clear_errors_and_hints(&mut self) {
        self.notices
            .retain(|notice| matches!(notice, Notice::Warning(_)));
    }
}

/// What outlasts a document.
#[derive(Clone, Debug)]
pub struct Settings {
    pub theme: Theme,
    pub style: TreeStyle,
    pub limits: Limits,
    shown: Vec<Panel>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            theme: Theme::default(),
            style: TreeStyle::default(),
            limits: Limits::default(),
            shown: Panel::OPEN_AT_FIRST.into(),
        }
    }
}

impl Settings {
    pub fn shows(&self, panel: Panel) -> bool {
        self.shown.contains(&panel)
    }

    pub(crate) fn reopen_panels(&mut self) {
        for panel in Panel::OPEN_AT_FIRST {
            self.show(panel, true);
        }
    }

    pub fn show(&mut self, panel: Panel, shown: bool) {
        self.shown.retain(|&other| other != panel);
        self.shown.extend(shown.then_some(panel));
    }
}
