//! An answer, with what it was worked out from and what the user has chosen in it.

use std::ops::Range;
use std::sync::Arc;

use analysis::questions::{CallTree, Table};

use super::example::Example;
use super::{Question, StepOf};
use crate::Reading;
use crate::job::Waker;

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
    pub(super) other_run_from: Option<usize>,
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
    pub reading: Arc<Reading>,
    pub other: Option<Arc<Reading>>,
    pub(super) document: u64,
}

impl QuestionInput {
    pub(super) fn is_large(&self) -> bool {
        self.reading.is_large() || self.other.as_ref().is_some_and(|other| other.is_large())
    }

    /// Whether the two differ in no more than how far the run had come.
    pub(super) fn asks_the_same(&self, that: &QuestionInput) -> bool {
        (&self.question, self.document) == (&that.question, that.document)
            && self.other.as_ref().map(Arc::as_ptr) == that.other.as_ref().map(Arc::as_ptr)
    }
}

impl PartialEq for QuestionInput {
    fn eq(&self, that: &QuestionInput) -> bool {
        self.asks_the_same(that) && Arc::ptr_eq(&self.reading, &that.reading)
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
    /// The user gave up waiting, and `result` is empty.
    pub is_stopped: bool,
    /// For Diff, the row that was clicked, or else the first.
    pub example: Option<Example>,
}

impl Answered {
    pub(super) fn new(input: QuestionInput, result: Result<Answer, Mistake>) -> Answered {
        Answered {
            input,
            result,
            chosen: None,
            zoomed: None,
            is_stopped: false,
            example: None,
        }
    }

    pub(super) fn load_example(&mut self, waker: &Waker) {
        let target = self.chosen.or_else(|| Some(self.row(0)?.0));
        self.example
            .take_if(|example| Some(example.target) != target);
        if let Some(target) = target {
            let start = || Example::start(target, &self.input, waker);
            self.example.get_or_insert_with(start).poll();
        }
    }

    pub fn table(&self) -> Option<&Table> {
        self.result.as_ref().ok()?.table.as_ref()
    }

    /// The step that a row of the table is about, and its texts.
    pub fn row(&self, index: usize) -> Option<(StepOf, Vec<String>)> {
        let table = self.table().filter(|table| index < table.row_count)?;
        let row = table.row(index);
        let step = match self.result.as_ref().ok()?.other_run_from {
            Some(first) if index >= first => StepOf::OtherRun(row.step),
            _ => StepOf::ThisRun(row.step),
        };
        Some((step, row.cells))
    }
}
