//! Keeps the findings, the source and stepping in agreement with the selected step and event.
//!
//! All analysis happens when a message changes something. A frame only paints what that left.

use std::sync::{Arc, Weak};

use analysis::findings::{CallStack, Explanation, FindingKind, Line};
use trace::{Pos, StepId, Trace, Wrappers};

use crate::findings::Findings;
use crate::outbox::Outbox;
use crate::source::{ExternalEditor, Source};
use crate::stack::{Stack, StackMessage};
use crate::stepping::{Execution, Order};
use crate::{Document, Message, Notice, Reading, TreeMessage};

#[derive(Debug, Default)]
pub struct Debugger {
    pub findings: Findings,
    pub source: Source,
    pub stack: Stack,
    /// That of the selected step.
    pub execution: Option<Execution>,
    pub order: Order,
    pub editor: ExternalEditor,
    /// The document, the reading and the loaded steps that all this is about.
    subject: (Option<u64>, Weak<Reading>, Weak<Trace>),
    program: String,
    /// Those by which the site in `stack` was chosen.
    wrappers: Wrappers,
    /// What is drawn over the graph and beside the source is out of date.
    pub(crate) is_stale: bool,
}

impl Debugger {
    /// The selected event, or the one that stepping has reached.
    pub fn event(&self) -> Option<Pos> {
        self.execution.as_ref()?.event
    }

    /// The open finding, unless another step than its own is selected.
    pub fn marked_finding(&self) -> Option<&Explanation> {
        let step = self.execution.as_ref().map(|execution| execution.number);
        let finding = self.findings.opened()?;
        step.is_none_or(|step| step == finding.step)
            .then_some(finding)
    }

    pub(crate) fn select_step(
        &mut self,
        document: &mut Document,
        step: StepId,
    ) -> Result<(), Notice> {
        document
            .apply(TreeMessage::Select(step))
            .map_err(Notice::hint)?;
        self.follow(document);
        Ok(())
    }

    pub(crate) fn select_event(&mut self, document: &Document, event: Option<Pos>) {
        if let Some(execution) = &mut self.execution {
            execution.select(&document.trace.tree, event);
        }
        self.source.is_wanted |= event.is_some();
        self.show_line(document);
    }

    /// Catches up with the document's trace and selection.
    pub(crate) fn follow(&mut self, document: &Document) {
        let is_new_document = self.subject.0 != Some(document.id);
        let is_new_reading =
            is_new_document || self.subject.1.as_ptr() != Arc::as_ptr(&document.reading);
        let is_new_trace =
            is_new_reading || self.subject.2.as_ptr() != Arc::as_ptr(&document.trace);
        if is_new_document {
            // The panes must not flicker while a program is edited and run again.
            let program = &document.trace.run.header.program;
            let is_rerun = std::mem::replace(&mut self.program, program.clone()) == *program
                && !program.is_empty();
            self.findings = if is_rerun {
                self.findings.renewed()
            } else {
                Findings::default()
            };
            self.source.is_wanted &= is_rerun;
            (self.execution, self.stack) = Default::default();
        }
        if is_new_reading {
            self.findings.search.outdate();
            self.source.load(&document.trace, is_new_document);
        } else if is_new_trace {
            self.source.add_events(document.trace.tree.tables());
        }
        if let Some(events) = document.reading.events.get() {
            self.source.set_run_events(events);
        }
        if is_new_trace {
            let (reading, trace) = (&document.reading, &document.trace);
            self.subject = (
                Some(document.id),
                Arc::downgrade(reading),
                Arc::downgrade(trace),
            );
        }
        let step = self.execution.as_ref().map(|execution| execution.step);
        if !is_new_trace && step == document.selected {
            return;
        }
        self.is_stale = true;
        let before = self.execution.take();
        let Some(step) = document.selected else {
            return;
        };
        let mut execution = Execution::new(&document.trace, step, self.order);
        // The same execution has another id once more is loaded, or the trace has grown.
        if is_new_trace && before.is_some_and(|before| execution.resume(&before)) {
            self.execution = Some(execution);
            if document.trace.tree.tables().wrappers() != &self.wrappers {
                self.show_line(document);
            }
            return;
        }
        self.findings.is_picked = false;
        self.findings.open_at(execution.number);
        self.execution = Some(execution);
        self.show_line(document);
    }

    /// Turns the source to the selected event, else to the finding, else to what the step added.
    pub(crate) fn show_line(&mut self, document: &Document) {
        let tree = &document.trace.tree;
        let graph = document.inspector.cursor.graph(tree);
        let calls_of = |pos| Some(CallStack::of_event(graph, graph.get(pos)?));
        let calls = match (self.event(), self.marked_finding()) {
            (Some(event), _) => calls_of(event),
            (None, Some(_)) => self.findings.culprit().map(|(_, calls)| calls.clone()),
            (None, None) => (document.selected).and_then(|step| calls_of(tree.delta(step).event)),
        };
        self.source.show_sides(&document.trace, graph, self.event());
        self.show_calls(document, calls.unwrap_or_default());
    }

    /// Puts a stack on show, and turns the source to its site.
    pub(crate) fn show_calls(&mut self, document: &Document, calls: CallStack) {
        (self.wrappers).clone_from(document.trace.tree.tables().wrappers());
        self.stack = Stack::at_site(calls);
        self.show_frame(document);
    }

    fn show_frame(&mut self, document: &Document) {
        let frame = self.stack.current_frame();
        let line = frame.map(|frame| Line {
            file: frame.file.clone(),
            line: frame.line,
        });
        let column = frame.map_or(0, |frame| frame.column);
        self.source.show(&document.trace, line.as_ref(), column);
    }

    pub(crate) fn update_stack(
        &mut self,
        document: &mut Document,
        message: StackMessage,
    ) -> Result<(), Notice> {
        if self.stack.calls.frames.is_empty() {
            return Err(Notice::hint("select an event first, to see its calls"));
        }
        self.stack.update(message);
        self.source.is_wanted = true;
        self.show_frame(document);
        Ok(())
    }

    fn redraw(&mut self, document: &mut Document) {
        let (trace, inspector) = (&document.trace, &mut document.inspector);
        let finding = self.marked_finding();
        if let Some(execution) = &self.execution {
            // While the list is made anew, the picture stays as it is.
            if !self.findings.is_pending() {
                // One who browses the tree and comes upon a leak still wants the whole graph.
                let is_subject = |finding: &&Explanation| {
                    self.findings.is_picked || finding.kind <= FindingKind::Deadlock
                };
                let subject = finding.filter(is_subject);
                let subject = subject.map(|finding| self.findings.with_chosen_fix(finding));
                inspector.set_finding(trace, subject.as_deref());
            }
            let culprit = finding.and_then(|_| self.findings.culprit()?.0);
            inspector.redraw(trace, execution, finding, execution.event.or(culprit));
        }
        let margins = (self.source).margins_for(&trace.tree, self.execution.as_ref(), finding);
        self.source.margins = margins;
    }

    /// Runs after every message and before every frame.
    pub(crate) fn catch_up(&mut self, document: &mut Document, is_growing: bool, out: &mut Outbox) {
        if let Some(reason) = self.editor.take_failure() {
            out.fail(&reason);
        }
        self.follow(document);
        if self.findings.poll(document, is_growing, out) {
            if let Some(step) = document.selected_number() {
                self.findings.open_at(step);
            }
            self.source.is_wanted |= self.findings.is_shown;
            if self.marked_finding().is_some() {
                self.show_line(document);
            }
            self.is_stale = true;
            // A litmus test has no file, and its editor must stay while it is typed in.
            if self.findings.has_failure() && document.path.is_some() && document.is_untouched() {
                out.send(Message::ShowFailure);
            } else if document.is_untouched() && has_one_interleaving(&document.trace) {
                out.send(Message::ShowOnlyExecution);
            }
        }
        let is_outdated = self.execution.is_some() && document.inspector.is_outdated();
        if std::mem::take(&mut self.is_stale) || is_outdated {
            self.redraw(document);
        }
    }
}

/// Most MPI programs have no wildcard, and then their tree says nothing.
fn has_one_interleaving(trace: &Trace) -> bool {
    let total = trace.tree.total();
    trace.run.vocabulary().has_operations && (total.complete, total.blocked) == (1, 0)
}
