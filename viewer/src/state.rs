//! All that the viewer knows.

use figure::{Theme, TreeStyle};

use crate::export::Exports;
use crate::follow::Follow;
use crate::job::{Job, JobContext};
use crate::litmus::Editor;
use crate::notices::{Confirmation, Notice};
use crate::outbox::Outbox;
use crate::questions::Questions;
use crate::run::Runs;
use crate::tools::Tool;
use crate::{Debugger, Document, Message, Panel, update};

#[derive(Debug, Default)]
pub struct State {
    pub document: Option<Document>,
    pub settings: Settings,
    pub task: Option<Task>,
    /// Shown under the toolbar until they are dismissed.
    pub notices: Vec<Notice>,
    pub debugger: Debugger,
    /// The tab that is on show, or was when the tools were closed.
    pub tool: Option<Tool>,
    pub litmus: Editor,
    pub run: Runs,
    pub follow: Option<Follow>,
    pub questions: Questions,
    pub export: Exports,
    pub confirmation: Option<Confirmation>,
    pub is_quitting: bool,
    pub(crate) outbox: Outbox,
}

/// The job that the user is waiting for. It has a progress bar, and ends in a message.
#[derive(Debug)]
pub struct Task {
    /// Such as `Loading run.gtrace`.
    pub description: String,
    pub(crate) job: Job<Option<Message>>,
    /// The document that it asks about. Its result is dropped if another is on show by then.
    pub(crate) document: Option<u64>,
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
            || self.debugger.findings.is_pending()
            || self.litmus.is_exploring()
            || self.run.is_running()
            || self.follow.as_ref().is_some_and(Follow::is_ending)
            || self.questions.is_busy()
            || self.export.writing().is_some()
    }

    pub(crate) fn start_task(
        &mut self,
        description: String,
        work: impl FnOnce(&JobContext<()>) -> Result<Option<Message>, String> + Send + 'static,
    ) -> &mut Task {
        let (job, document) = (Job::start(&self.outbox.waker, work), None);
        self.task.insert(Task {
            description,
            job,
            document,
        })
    }

    pub fn tool_on_show(&self) -> Option<Tool> {
        self.tool.filter(|_| self.settings.shows(Panel::Tools))
    }

    pub(crate) fn show_tool(&mut self, tool: Tool) {
        self.tool = Some(tool);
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
    pub(crate) fn clear_answers(&mut self) {
        self.notices
            .retain(|notice| matches!(notice, Notice::Warning(_)));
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
