//! Keeps the findings, the source and stepping in agreement with the selected step and event.
//!
//! All analysis happens when a message changes something. A frame only paints what that left.

use std::sync::{Arc, Weak};

use analysis::findings::{Finding, Line};
use figure::{Relation, Scene};
use trace::{Pos, StepId, Trace, Wrappers};

use crate::findings::{self, Findings};
use crate::inspector::{annotation, overlay};
use crate::outbox::Outbox;
use crate::source::{ExternalEditor, Source};
use crate::stack::{CallStack, StackMessage};
use crate::stepping::{Execution, Order};
use crate::{Document, Message, Notice, TreeMessage};

#[derive(Debug, Default)]
pub struct Debugger {
    pub findings: Findings,
    pub source: Source,
    pub stack: CallStack,
    /// That of the selected step.
    pub execution: Option<Execution>,
    pub order: Order,
    /// Those of [`OVERLAYS`](crate::inspector::OVERLAYS) that are on.
    pub overlays: Vec<Relation>,
    pub editor: ExternalEditor,
    /// Explains what is drawn over the inspector's graph.
    pub key: Vec<Scene>,
    /// The document and the trace that all this is about.
    subject: (Option<u64>, Weak<Trace>),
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
    pub fn marked_finding(&self) -> Option<&Finding> {
        let step = self.execution.as_ref().map(|execution| execution.step);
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
    fn follow(&mut self, document: &Document) {
        let is_new_document = self.subject.0 != Some(document.id);
        let is_new_trace =
            is_new_document || self.subject.1.as_ptr() != Arc::as_ptr(&document.trace);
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
        if is_new_trace {
            self.subject = (Some(document.id), Arc::downgrade(&document.trace));
            self.findings.outdate();
            self.source.load(&document.trace, is_new_document);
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
        // In a trace that grows, the same execution may come back under another number.
        if is_new_trace && before.is_some_and(|before| execution.resume(&before)) {
            self.execution = Some(execution);
            if document.trace.tree.tables().wrappers() != &self.wrappers {
                self.show_line(document);
            }
            return;
        }
        self.execution = Some(execution);
        self.findings.open_at(step);
        self.show_line(document);
    }

    /// Turns the source to the selected event, else to the finding, else to what the step added.
    pub(crate) fn show_line(&mut self, document: &Document) {
        let tree = &document.trace.tree;
        let graph = document.inspector.cursor.graph(tree);
        let tables = tree.tables();
        let (event, mut line) = match (self.event(), self.marked_finding()) {
            (Some(event), _) => (Some(event), None),
            (None, Some(finding)) => findings::culprit(finding)
                .map(|mark| (mark.event, mark.line.clone()))
                .unwrap_or_default(),
            (None, None) => (document.selected.map(|step| tree.delta(step).event), None),
        };
        let id = (event.filter(|_| document.selected.is_some())).and_then(|pos| graph.id_at(pos));
        line = line.or_else(|| Line::of(graph, tables.event(id?)));
        self.wrappers.clone_from(tables.wrappers());
        self.stack = id.map_or_else(CallStack::default, |id| {
            CallStack::new(tables, tables.stack(id), tables.site(id))
        });
        let site = self.stack.current_frame();
        let column = site
            .filter(|site| Some(&site.line) == line.as_ref())
            .map_or(0, |site| site.column);
        self.source.show(&document.trace, line.as_ref(), column);
    }

    pub(crate) fn update_stack(
        &mut self,
        document: &mut Document,
        message: StackMessage,
    ) -> Result<(), Notice> {
        self.stack.update(message);
        let frame = self.stack.current_frame();
        let frame = frame.ok_or(Notice::hint("select an event first, to see its calls"))?;
        self.source.is_wanted = true;
        (self.source).show(&document.trace, Some(&frame.line), frame.column);
        Ok(())
    }

    fn annotate(&mut self, document: &mut Document) {
        let Document {
            trace, inspector, ..
        } = document;
        let (tree, finding) = (&trace.tree, self.marked_finding());
        let mut key = Vec::new();
        if let Some(execution) = &self.execution {
            let graph = execution.graph(tree);
            let overlay =
                overlay::overlay(graph, execution, finding, &self.overlays, &inspector.style);
            let focus = execution
                .event
                .or_else(|| findings::culprit(finding?)?.event);
            inspector.annotate(tree, overlay, focus, |diagram| {
                let drawing;
                (drawing, key) = annotation::annotated(tree, diagram, execution, finding);
                drawing
            });
        }
        let margins = self
            .source
            .margins_for(tree, self.execution.as_ref(), finding);
        (self.key, self.source.margins) = (key, margins);
    }

    /// Runs after every message and before every frame. A trace that grows keeps its
    /// `Document::id`, but is a new `Arc` in which steps may have other numbers.
    pub(crate) fn catch_up(&mut self, document: &mut Document, is_growing: bool, out: &mut Outbox) {
        if let Some(reason) = self.editor.take_failure() {
            out.fail(&reason);
        }
        self.follow(document);
        match self.findings.poll(&document.trace, is_growing, &out.waker) {
            Ok(false) => {}
            Ok(true) => {
                if let Some(step) = document.selected {
                    self.findings.open_at(step);
                }
                self.source.is_wanted |= self.findings.is_shown;
                if self.marked_finding().is_some() {
                    self.show_line(document);
                }
                self.is_stale = true;
                // A litmus test has no file, and its editor must stay while it is typed in.
                if self.findings.has_failure() && document.path.is_some() && document.is_untouched()
                {
                    out.send(Message::ShowFailure);
                }
            }
            Err(reason) => out.fail(&reason),
        }
        let needs_annotation = self.execution.is_some() && document.inspector.needs_annotation();
        if std::mem::take(&mut self.is_stale) || needs_annotation {
            self.annotate(document);
        }
    }
}
