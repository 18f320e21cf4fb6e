//! Questions about the whole run. The one on show is answered in the background, and again
//! whenever it or the trace changes.

mod answered;
mod answers;
pub(crate) mod diff_panel;
mod example;
mod flame;
pub(crate) mod panel;
mod table;

use rustc_hash::FxHashMap;

pub use self::answered::{Answer, Answered, Mistake, QuestionInput};
use self::example::Example;
use crate::job::{Job, Waker};
use crate::outbox::Outbox;
use crate::tools::Tool;
use crate::{Document, Loaded, Message};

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
    pub loaded: Loaded,
}

/// The number of a step of the run that was questioned, or of the one that it is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOf {
    ThisRun(u64),
    OtherRun(u64),
}

impl StepOf {
    pub fn number(self) -> u64 {
        let (StepOf::ThisRun(number) | StepOf::OtherRun(number)) = self;
        number
    }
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
    /// Gives up the answer that is being worked out.
    Stop,
    /// Answers a tool's question anew.
    Repeat(Tool),
}

#[derive(Debug, Default)]
pub struct Questions {
    /// The run that diff compares with.
    pub other: Option<NamedTrace>,
    asked: FxHashMap<Tool, Question>,
    answered: FxHashMap<Tool, Answered>,
    /// One runs at a time, since it takes every core.
    pending: Option<(QuestionInput, Job<Result<Answer, Mistake>>)>,
}

impl Questions {
    pub fn is_busy(&self) -> bool {
        let example = self
            .answered(Tool::Diff)
            .and_then(|diff| diff.example.as_ref());
        self.pending.is_some() || example.is_some_and(Example::is_loading)
    }

    /// The share of a large run that has been gone through for the pending answer.
    pub fn scanned(&self) -> Option<f32> {
        let (_, job) = self
            .pending
            .as_ref()
            .filter(|(input, _)| input.is_large())?;
        Some(job.fraction().unwrap_or(0.0))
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
            loaded: document.loaded(),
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
                        out.send(Message::GoToStepOf(answered.input.reading.clone(), step));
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
            QuestionMessage::Stop => {
                if let Some((input, _)) = self.pending.take() {
                    let (tool, answer) = (input.question.tool(), Ok(Answer::default()));
                    let stopped = Answered {
                        is_stopped: true,
                        ..Answered::new(input, answer)
                    };
                    self.answered.insert(tool, stopped);
                }
            }
            QuestionMessage::Repeat(tool) => drop(self.answered.remove(&tool)),
            QuestionMessage::KeepAsOther => self.other = on_show,
            QuestionMessage::Swap => {
                let step = match self.answered(Tool::Diff).and_then(|diff| diff.chosen) {
                    Some(StepOf::OtherRun(step)) => Some(step),
                    _ => None,
                };
                if let Some(NamedTrace { name, loaded }) =
                    std::mem::replace(&mut self.other, on_show)
                {
                    out.send(Message::MakeWayFor(Tool::Diff));
                    out.send(Message::Show { name, loaded, step });
                }
            }
        }
    }

    /// Takes in an answer that has come, and starts on the question of the tool on show.
    pub(crate) fn poll(
        &mut self,
        document: Option<&Document>,
        tool: Option<Tool>,
        is_growing: bool,
        waker: &Waker,
    ) {
        if let Some(result) = (self.pending.as_ref()).and_then(|(_, job)| job.poll().1)
            && let Some((input, _)) = self.pending.take()
        {
            let span = None;
            let result = result.unwrap_or_else(|message| Err(Mistake { message, span }));
            (self.answered).insert(input.question.tool(), Answered::new(input, result));
        }
        let id = document.map(|document| document.id);
        (self.answered).retain(|_, answered| Some(answered.input.document) == id);
        if let Some(diff) = self.answered.get_mut(&Tool::Diff) {
            diff.load_example(waker);
        }
        let asked = document.zip(tool);
        let asked = asked.and_then(|(document, tool)| self.input(document, tool));
        // A small run is not interrupted, so that typing starts no more than one job at a time.
        self.pending.take_if(|(pending, _)| {
            let is_other = asked.as_ref().is_some_and(|it| !it.asks_the_same(pending));
            pending.is_large() && (is_other || Some(pending.document) != id)
        });
        let Some(input) = asked.filter(|_| self.pending.is_none()) else {
            return;
        };
        let still_holds = |old: &Answered| {
            // To scan a large run anew each time that it grows would never end.
            let may_be_old = old.is_stopped || (is_growing && input.is_large());
            old.input == input || (may_be_old && old.input.asks_the_same(&input))
        };
        if !self
            .answered(input.question.tool())
            .is_some_and(still_holds)
        {
            let asked = input.clone();
            let job = Job::start(waker, move |context| {
                asked.reading.give_way();
                Ok(answers::answer(&asked, &context.progress))
            });
            self.pending = Some((input, job));
        }
    }

    fn input(&self, document: &Document, tool: Tool) -> Option<QuestionInput> {
        let other = match tool {
            Tool::Diff => Some(self.other.as_ref()?.loaded.reading.clone()),
            _ => None,
        };
        Some(QuestionInput {
            question: self.question(tool)?,
            reading: document.reading.clone(),
            other,
            document: document.id,
        })
    }
}
