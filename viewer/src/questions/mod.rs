//! Questions about the whole run. The one on show is answered in the background, and again
//! whenever it or the trace changes.

mod answers;
pub(crate) mod diff_panel;
mod flame;
pub(crate) mod panel;
mod table;

use std::ops::Range;
use std::sync::Arc;

use analysis::questions::{CallTree, Table};
use rustc_hash::FxHashMap;
use trace::{StepId, Trace};

use crate::job::{Job, Waker};
use crate::outbox::Outbox;
use crate::tools::Tool;
use crate::{Document, Message};

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Profile(ProfileForm),
    /// `variables` is a list as it was typed.
    Outcomes {
        variables: String,
        reads: bool,
        final_values: bool,
    },
    Find {
        query: String,
    },
    Diff {
        variables: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProfileForm {
    Flame,
    Calls,
    Lines,
    Variables,
}

impl Question {
    fn tool(&self) -> Tool {
        match self {
            Question::Profile(_) => Tool::Profile,
            Question::Outcomes { .. } => Tool::Outcomes,
            Question::Find { .. } => Tool::Find,
            Question::Diff { .. } => Tool::Diff,
        }
    }

    /// What a tool asks until it is told otherwise.
    fn first(tool: Tool) -> Option<Question> {
        let (variables, query) = Default::default();
        let (reads, final_values) = (true, true);
        Some(match tool {
            Tool::Profile => Question::Profile(ProfileForm::Flame),
            Tool::Outcomes => Question::Outcomes {
                variables,
                reads,
                final_values,
            },
            Tool::Find => Question::Find { query },
            Tool::Diff => Question::Diff { variables },
            Tool::Litmus | Tool::Run => return None,
        })
    }
}

/// A trace that stays as it was read, with the name that it is shown by.
#[derive(Clone, Debug)]
pub struct NamedTrace {
    pub name: String,
    pub trace: Arc<Trace>,
}

/// A step of the run that was questioned, or of the one that it is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOf {
    ThisRun(StepId),
    OtherRun(StepId),
}

#[derive(Clone, Debug)]
pub enum QuestionMessage {
    Ask(Question),
    /// Goes to a step of a tool's answer.
    Choose(Tool, StepOf),
    /// Gives a node of the call tree the whole width of the flame graph.
    ZoomFlame(Option<usize>),
    CompareWith(NamedTrace),
    /// Keeps the run on show to compare later ones with.
    KeepAsOther,
    /// Shows the other run, and compares it with this one.
    Swap,
}

#[derive(Debug, Default)]
pub struct Answer {
    pub summary: String,
    /// A sentence about one step, such as where a run went round a loop.
    pub remark: Option<(String, u64)>,
    pub notes: Vec<String>,
    pub table: Option<Table>,
    /// To draw as a flame graph.
    pub calls: Option<CallTree>,
    /// The rows from this one on are about the other run.
    other_run_from: Option<usize>,
}

#[derive(Debug)]
pub struct Mistake {
    pub message: String,
    /// The bytes of a query that are at fault.
    pub span: Option<Range<usize>>,
}

/// All that an answer depends on.
#[derive(Clone, Debug)]
pub struct QuestionInput {
    pub question: Question,
    pub trace: Arc<Trace>,
    pub other: Option<Arc<Trace>>,
    document: u64,
}

impl PartialEq for QuestionInput {
    fn eq(&self, that: &QuestionInput) -> bool {
        self.question == that.question
            && Arc::ptr_eq(&self.trace, &that.trace)
            && self.other.as_ref().map(Arc::as_ptr) == that.other.as_ref().map(Arc::as_ptr)
    }
}

#[derive(Debug)]
pub struct Answered {
    pub input: QuestionInput,
    pub result: Result<Answer, Mistake>,
    /// The row that was clicked.
    pub chosen: Option<StepOf>,
    /// The bar of the flame graph that was clicked.
    pub zoomed: Option<usize>,
}

impl Answered {
    pub fn table(&self) -> Option<&Table> {
        self.result.as_ref().ok()?.table.as_ref()
    }

    /// The step that a row of the table is about, and its texts.
    pub fn row(&self, index: usize) -> Option<(StepOf, Vec<String>)> {
        let table = self.table().filter(|table| index < table.row_count)?;
        let row = table.row(index);
        let step = match self.result.as_ref().ok()?.other_run_from {
            Some(first) if index >= first => StepOf::OtherRun(StepId(row.step as u32)),
            _ => StepOf::ThisRun(StepId(row.step as u32)),
        };
        Some((step, row.cells))
    }
}

#[derive(Debug, Default)]
pub struct Questions {
    /// The run that diff compares with.
    pub other: Option<NamedTrace>,
    asked: FxHashMap<Tool, Question>,
    answered: FxHashMap<Tool, Answered>,
    /// An analysis cannot be stopped, so the next one waits for it.
    pending: Option<(QuestionInput, Job<Result<Answer, Mistake>>)>,
}

impl Questions {
    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    pub fn question(&self, tool: Tool) -> Option<Question> {
        (self.asked.get(&tool).cloned()).or_else(|| Question::first(tool))
    }

    /// The latest answer about the document. It may be to an earlier question or reading.
    pub fn answered(&self, tool: Tool) -> Option<&Answered> {
        self.answered.get(&tool)
    }

    pub(crate) fn update(
        &mut self,
        message: QuestionMessage,
        document: Option<&Document>,
        out: &mut Outbox,
    ) {
        let on_show = document.map(|document| NamedTrace {
            name: document.name.clone(),
            trace: document.trace.clone(),
        });
        match message {
            QuestionMessage::Ask(question) => {
                out.send(Message::ShowTool(question.tool()));
                self.asked.insert(question.tool(), question);
            }
            QuestionMessage::Choose(tool, target) => {
                let id = document.map(|document| document.id);
                let answered = self.answered.get_mut(&tool);
                if let Some(answered) = answered.filter(|it| Some(it.input.document) == id) {
                    answered.chosen = Some(target);
                    if let StepOf::ThisRun(step) = target {
                        out.send(Message::GoToStepOf(answered.input.trace.clone(), step));
                    }
                }
            }
            QuestionMessage::ZoomFlame(node) => {
                if let Some(answered) = self.answered.get_mut(&Tool::Profile) {
                    answered.zoomed = node;
                }
            }
            QuestionMessage::CompareWith(other) => {
                self.other = Some(other);
                out.send(Message::ShowTool(Tool::Diff));
            }
            QuestionMessage::KeepAsOther => self.other = on_show,
            QuestionMessage::Swap => {
                let step = match self.answered(Tool::Diff).and_then(|diff| diff.chosen) {
                    Some(StepOf::OtherRun(step)) => Some(step.0.into()),
                    _ => None,
                };
                if let Some(NamedTrace { name, trace }) =
                    std::mem::replace(&mut self.other, on_show)
                {
                    out.send(Message::MakeWayFor(Tool::Diff));
                    out.send(Message::Show { name, trace, step });
                }
            }
        }
    }

    /// Takes in an answer that has come, and starts on the question of the tool on show.
    pub(crate) fn poll(&mut self, document: Option<&Document>, tool: Option<Tool>, waker: &Waker) {
        if let Some(result) = (self.pending.as_ref()).and_then(|(_, job)| job.poll().1)
            && let Some((input, _)) = self.pending.take()
        {
            let result = result.unwrap_or_else(|message| {
                Err(Mistake {
                    message,
                    span: None,
                })
            });
            let (tool, chosen) = (input.question.tool(), None);
            (self.answered).insert(
                tool,
                Answered {
                    input,
                    result,
                    chosen,
                    zoomed: None,
                },
            );
        }
        let id = document.map(|document| document.id);
        (self.answered).retain(|_, answered| Some(answered.input.document) == id);
        if let Some((document, tool)) = document.zip(tool).filter(|_| !self.is_busy())
            && let Some(input) = self.input(document, tool)
            && self.answered(tool).is_none_or(|old| old.input != input)
        {
            let asked = input.clone();
            let job = Job::start(waker, move |_| {
                Ok(answers::answer(&asked, &Default::default()))
            });
            self.pending = Some((input, job));
        }
    }

    fn input(&self, document: &Document, tool: Tool) -> Option<QuestionInput> {
        let other = match tool {
            Tool::Diff => Some(self.other.as_ref()?.trace.clone()),
            _ => None,
        };
        Some(QuestionInput {
            question: self.question(tool)?,
            trace: document.trace.clone(),
            other,
            document: document.id,
        })
    }
}
