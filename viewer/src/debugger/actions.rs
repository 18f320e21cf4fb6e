//! What each of the debugger's messages does.

use analysis::findings::Line;
use figure::Diagram;
use trace::{Event, Pos, StepId, Tree};

use super::{Message, State};
use crate::{Direction, Document, Notice, Panel, TreeMessage, navigation};

pub(crate) fn update(state: &mut crate::State, message: Message) {
    let crate::State {
        debugger,
        document,
        notices,
        settings,
        ..
    } = state;
    let Some(document) = document else { return };
    notices.retain(|notice| !matches!(notice, Notice::Hint(_)));
    if matches!(
        message,
        Message::PickFinding(_)
            | Message::NextFinding(_)
            | Message::PickMark(_)
            | Message::PickLine(_)
            | Message::Step(_)
    ) {
        settings.show(Panel::Inspector, true);
    }
    debugger.is_stale = true;
    notices.extend(debugger.apply(document, message).err());
}

fn hint(text: impl Into<String>) -> Notice {
    Notice::Hint(text.into())
}

impl State {
    fn apply(&mut self, document: &mut Document, message: Message) -> Result<(), Notice> {
        match message {
            Message::ToggleFindings => self.findings.is_shown ^= true,
            Message::PickFinding(index) => self.pick_finding(document, index)?,
            Message::NextFinding(direction) => {
                let index = self
                    .findings
                    .next(document.selected, direction)
                    .map_err(hint)?;
                self.findings.is_shown = true;
                self.pick_finding(document, index)?;
            }
            Message::PickMark(index) => self.pick_mark(document, index)?,
            Message::ToggleSource => self.source.toggle(),
            Message::ShowFile(path) => self.source.open(&document.trace, &path),
            Message::PickLine(line) => self.pick_line(document, line)?,
            Message::Edit => {
                let path = self
                    .source
                    .path_on_disk(&document.trace.run)
                    .map_err(Notice::Error)?;
                self.editor
                    .open(&path, self.source.line.unwrap_or(1))
                    .map_err(Notice::Error)?;
            }
            Message::SelectEvent(event) => self.select_event(document, event),
            Message::Step(direction) => self.step(document, direction, false)?,
            Message::StepToEnd(direction) => self.step(document, direction, true)?,
            Message::SetOrder(order) => {
                self.order = order;
                if let Some(execution) = &mut self.execution {
                    execution.sort(&document.trace.tree, order);
                }
            }
            Message::Lock(thread) => {
                if let Some(execution) = &mut self.execution {
                    execution.lock = thread;
                }
            }
            Message::ToggleOverlay(relation) => match self.overlays.contains(&relation) {
                true => self.overlays.retain(|&other| other != relation),
                false => self.overlays.push(relation),
            },
            Message::Choose { read, step } => {
                self.select_step(document, step)?;
                self.select_event(document, Some(read));
            }
            Message::GoToWitness(direction) => {
                let step = witness(document, direction)?;
                self.select_step(document, step)?;
            }
        }
        Ok(())
    }

    fn select_step(&mut self, document: &mut Document, step: StepId) -> Result<(), Notice> {
        document.apply(TreeMessage::Select(step)).map_err(hint)?;
        self.follow(document);
        Ok(())
    }

    fn select_event(&mut self, document: &Document, event: Option<Pos>) {
        if let Some(execution) = &mut self.execution {
            execution.select(&document.trace.tree, event);
        }
        self.source.is_wanted |= event.is_some();
        self.show_line(document);
    }

    fn pick_finding(&mut self, document: &mut Document, index: usize) -> Result<(), Notice> {
        let step = self.findings.open(index).map_err(hint)?;
        self.select_step(document, step)?;
        self.source.is_wanted = true;
        self.select_event(document, None);
        Ok(())
    }

    fn pick_mark(&mut self, document: &mut Document, index: usize) -> Result<(), Notice> {
        let Some(finding) = self.findings.open else {
            return Ok(());
        };
        self.pick_finding(document, finding)?;
        if let Some(mark) = self.findings.list[finding].marks.get(index).cloned() {
            self.select_event(document, mark.event);
            self.source.show(&document.trace, mark.line.as_ref());
        }
        Ok(())
    }

    fn step(
        &mut self,
        document: &Document,
        direction: Direction,
        to_end: bool,
    ) -> Result<(), Notice> {
        let (Some(execution), Some(diagram)) = (&mut self.execution, &document.inspector.diagram)
        else {
            return Err(hint("select a step first, to step through its execution"));
        };
        let shown = Diagram::events(diagram).map(|(pos, _)| pos);
        execution.step(&document.trace.tree, shown, direction, to_end);
        self.source.is_wanted = true;
        self.show_line(document);
        Ok(())
    }

    /// Goes round the line's events in this execution. If it has none, goes to a step that has.
    fn pick_line(&mut self, document: &mut Document, line: u32) -> Result<(), Notice> {
        let trace = document.trace.clone();
        let (tree, Some(listing)) = (&trace.tree, self.source.listing()) else {
            return Ok(());
        };
        let place = Line {
            file: listing.path.clone(),
            line,
        };
        let file = tree.tables().find_name(&place.file);
        let is_here = |event: &Event| (Some(event.source.file), event.source.line) == (file, line);
        let next = |state: &State| state.execution.as_ref()?.next_where(tree, is_here);
        if next(self).is_none()
            && let Some(step) = first_step_with(tree, is_here)
        {
            self.select_step(document, step)?;
        }
        self.select_event(document, next(self));
        self.source.show(&trace, Some(&place));
        Ok(())
    }
}

fn first_step_with(tree: &Tree, is_wanted: impl Fn(&Event) -> bool) -> Option<StepId> {
    let tables = tree.tables();
    let adds: Vec<bool> = tables
        .deltas()
        .map(|(_, delta)| delta.puts().any(|id| is_wanted(tables.event(id))))
        .collect();
    adds.contains(&true)
        .then(|| tree.steps().find(|&step| adds[tree.delta_id(step).index()]))?
}

fn witness(document: &Document, direction: Direction) -> Result<StepId, Notice> {
    let (tree, header) = (&document.trace.tree, &document.trace.run.header);
    if header.condition.is_empty() {
        return Err(hint("only a litmus test has a condition"));
    }
    let is_witness = |step| tree.leaf(step).is_some_and(|leaf| leaf.witness);
    navigation::search(tree, document.selected, direction, is_witness)
        .ok_or_else(|| hint("no execution satisfies the condition"))
}
