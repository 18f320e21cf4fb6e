//! Questions about the whole run. The one on show is answered in the background, and again
//! whenever it or the trace changes.

mod answers;
pub(crate) mod diff_panel;
pub(crate) mod panel;
mod table;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trace::{StepId, Trace};

pub use self::table::{Row, Table};
use crate::follow::growth;
use crate::job::Worker;
use crate::task::Task;
use crate::tools::Tool;
use crate::{Message, Notice, State, TreeMessage, files, open};

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Profile {
        by_variable: bool,
    },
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

impl Question {
    fn tool(&self) -> Tool {
        match self {
            Question::Profile { .. } => Tool::Profile,
            Question::Outcomes { .. } => Tool::Outcomes,
            Question::Find { .. } => Tool::Find,
            Question::Diff { .. } => Tool::Diff,
        }
    }

    /// What a tool asks until it is told otherwise.
    fn first(tool: Tool) -> Option<Question> {
        let (variables, query) = Default::default();
        let (by_variable, reads, final_values) = (false, true, true);
        Some(match tool {
            Tool::Profile => Question::Profile { by_variable },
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
pub struct Named {
    pub name: String,
    pub trace: Arc<Trace>,
}

/// A step of the run that was questioned, or of the one that it is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    Own(StepId),
    Other(StepId),
}

#[derive(Clone, Debug)]
pub enum QuestionMessage {
    Ask(Question),
    /// Goes to a step of the answer on show.
    Follow(Lead),
    /// Loads the run to compare with.
    CompareWithFile(PathBuf),
    CompareWith(Named),
    /// Keeps the run on show to compare later ones with.
    KeepAsOther,
    /// Shows the other run, and compares it with this one.
    Swap,
}

#[derive(Debug, Default)]
pub struct Answer {
    pub summary: String,
    /// A sentence about one step, such as where a run went round a loop.
    pub remark: Option<(String, StepId)>,
    pub notes: Vec<String>,
    pub table: Table,
}

#[derive(Debug)]
pub struct Mistake {
    pub message: String,
    /// The bytes of a query that are at fault.
    pub span: Option<Range<usize>>,
}

/// All that an answer depends on.
#[derive(Clone, Debug)]
pub struct Inquiry {
    pub question: Question,
    pub trace: Arc<Trace>,
    pub other: Option<Arc<Trace>>,
    document: u64,
}

impl PartialEq for Inquiry {
    fn eq(&self, that: &Inquiry) -> bool {
        self.question == that.question
            && Arc::ptr_eq(&self.trace, &that.trace)
            && self.other.as_ref().map(Arc::as_ptr) == that.other.as_ref().map(Arc::as_ptr)
    }
}

#[derive(Debug)]
pub struct Answered {
    pub inquiry: Inquiry,
    pub result: Result<Answer, Mistake>,
    /// The row that was clicked.
    pub chosen: Option<Lead>,
}

#[derive(Debug, Default)]
pub struct Questions {
    /// The run that diff compares with.
    pub other: Option<Named>,
    asked: FxHashMap<Tool, Question>,
    answered: FxHashMap<Tool, Answered>,
    /// An analysis cannot be stopped, so the next one waits for it.
    pending: Option<(Inquiry, Worker<Result<Answer, Mistake>>)>,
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
}

pub(crate) fn update(state: &mut State, message: QuestionMessage) {
    let on_show = state.document.as_ref().map(|document| Named {
        name: document.name.clone(),
        trace: document.trace.clone(),
    });
    let questions = &mut state.tools.questions;
    match message {
        QuestionMessage::Ask(question) => {
            let tool = question.tool();
            questions.asked.insert(tool, question);
            state.show_tool(tool);
        }
        QuestionMessage::Follow(lead) => follow(state, lead),
        QuestionMessage::CompareWithFile(path) => {
            state.clear_answers();
            let name = files::name(&path);
            state.task = Some(Task::start(format!("Loading {name}"), move |progress| {
                let loaded = open::load(&path, progress).map(Arc::new);
                let compare = |trace| QuestionMessage::CompareWith(Named { name, trace }).into();
                Some(loaded.map_or_else(Message::Fail, compare))
            }));
        }
        QuestionMessage::CompareWith(other) => {
            questions.other = Some(other);
            state.show_tool(Tool::Diff);
        }
        QuestionMessage::KeepAsOther => questions.other = on_show,
        QuestionMessage::Swap => {
            let chosen = questions.answered(Tool::Diff).and_then(|diff| diff.chosen);
            let step = match chosen {
                Some(Lead::Other(step)) => Some(step.0.into()),
                _ => None,
            };
            if let Some(other) = std::mem::replace(&mut questions.other, on_show) {
                open::make_way(state);
                open::show(state, other.name, other.trace, step);
            }
        }
    }
}

fn follow(state: &mut State, lead: Lead) {
    let answers = &mut state.tools.questions.answered;
    let answered = state.tools.tool.and_then(|tool| answers.get_mut(&tool));
    let Some((answered, document)) = answered.zip(state.document.as_ref()) else {
        return;
    };
    answered.chosen = Some(lead);
    let (Lead::Own(step), asked_of) = (lead, &answered.inquiry.trace) else {
        return;
    };
    let now = if Arc::ptr_eq(asked_of, &document.trace) {
        Some(step)
    } else {
        growth::same_step(&asked_of.tree, &document.trace.tree, step)
    };
    match now {
        Some(step) => crate::update(state, TreeMessage::Select(step).into()),
        None => (state.notices).push(Notice::Hint("that step has moved; try again".into())),
    }
}

fn wanted(state: &State) -> Option<Inquiry> {
    let (questions, document) = (&state.tools.questions, state.document.as_ref()?);
    let question = questions.question(state.tool_on_show()?)?;
    let other = match question {
        Question::Diff { .. } => Some(questions.other.as_ref()?.trace.clone()),
        _ => None,
    };
    Some(Inquiry {
        question,
        trace: document.trace.clone(),
        other,
        document: document.id,
    })
}

pub(crate) fn poll(state: &mut State) {
    let wanted = wanted(state);
    let questions = &mut state.tools.questions;
    if let Some(result) = (questions.pending.as_ref()).and_then(|(_, worker)| worker.poll().1)
        && let Some((inquiry, _)) = questions.pending.take()
    {
        let result = result.unwrap_or_else(|message| {
            Err(Mistake {
                message,
                span: None,
            })
        });
        let (tool, chosen) = (inquiry.question.tool(), None);
        (questions.answered).insert(
            tool,
            Answered {
                inquiry,
                result,
                chosen,
            },
        );
    }
    let document = state.document.as_ref().map(|document| document.id);
    (questions.answered).retain(|_, answered| Some(answered.inquiry.document) == document);
    let is_answered = |inquiry: &Inquiry| {
        (questions.answered(inquiry.question.tool())).is_some_and(|old| old.inquiry == *inquiry)
    };
    if let Some(inquiry) = wanted.filter(|wanted| !questions.is_busy() && !is_answered(wanted)) {
        let asked = inquiry.clone();
        let worker = Worker::start(&state.waker, move |_| Ok(answers::answer(&asked)));
        questions.pending = Some((inquiry, worker));
    }
}
