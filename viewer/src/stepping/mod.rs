//! Selecting an event of the execution on show, and stepping from it.

mod execution;
mod facts;
mod links;
pub(crate) mod panel;

pub use execution::{Execution, Order};
use trace::{Pos, StepId};

use crate::inspector::Form;
use crate::{Debugger, Direction, Document, Notice};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SteppingMessage {
    SelectEvent(Option<Pos>),
    Step(Direction),
    /// Steps as far as it goes.
    StepToEnd(Direction),
    SetOrder(Order),
    Lock(Option<u32>),
    /// Goes to the step in which a read makes another choice.
    Choose {
        read: Pos,
        step: StepId,
    },
}

impl Debugger {
    pub(crate) fn update_stepping(
        &mut self,
        document: &mut Document,
        message: SteppingMessage,
    ) -> Result<(), Notice> {
        match message {
            SteppingMessage::SelectEvent(event) => self.select_event(document, event),
            SteppingMessage::Step(direction) => self.step(document, direction, false)?,
            SteppingMessage::StepToEnd(direction) => self.step(document, direction, true)?,
            SteppingMessage::SetOrder(order) => {
                self.order = order;
                if let Some(execution) = &mut self.execution {
                    execution.sort(&document.trace.tree, order);
                }
            }
            SteppingMessage::Lock(thread) => {
                if let Some(execution) = &mut self.execution {
                    execution.lock = thread;
                }
            }
            SteppingMessage::Choose { read, step } => {
                self.select_step(document, step)?;
                self.select_event(document, Some(read));
            }
        }
        Ok(())
    }

    fn step(
        &mut self,
        document: &Document,
        direction: Direction,
        to_end: bool,
    ) -> Result<(), Notice> {
        let (Some(execution), Some(arranged)) = (&mut self.execution, &document.inspector.arranged)
        else {
            return Err(Notice::hint(
                "select a step first, to step through its execution",
            ));
        };
        if self.order == Order::Program {
            // A finding's list has an interleaving of its own.
            match document.inspector.form() {
                Form::List => {
                    execution.sort_as_listed(arranged.rows().into_iter().flat_map(|row| row.0));
                }
                _ => execution.sort(&document.trace.tree, Order::Program),
            }
        }
        let shown = arranged.stops().into_iter();
        execution.step(&document.trace.tree, shown, direction, to_end);
        self.source.is_wanted = true;
        self.show_line(document);
        Ok(())
    }
}
