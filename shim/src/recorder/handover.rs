//! Passes an open step from one worker to another.

use super::{Ancestor, Recorder};
use trace::file::Base;
use trace::{Delta, DeltaId, Event, EventId, Replay, Report, Tables};

/// The taker writes the step, since it may still change before the next event is added.
pub struct Task {
    parent_worker: u32,
    parent_step: u64,
    parent_graph: Vec<Event>,
    graph: Vec<Event>,
    delta: Delta,
    reports: Vec<Report>,
}

impl Recorder {
    /// Gives up the open step, for another worker to [`take_over`](Self::take_over) by this token.
    /// The revisits that it queued stay here.
    pub fn hand_over(&mut self, token: u64) {
        if !std::mem::take(&mut self.is_open) || !self.session.is_recording() {
            return;
        }
        let tables = &self.interner.tables;
        let events = |graph: &Replay| graph.graph(tables).events().copied().collect();
        let parent = self.path[self.path.len() - 1];
        let graph = events(&self.graph);
        self.graph.net_changes(parent.mark, &mut self.delta.changes);
        self.graph.rewind(tables, parent.mark);
        let task = Task {
            parent_worker: if self.path.len() > 1 {
                self.worker
            } else {
                self.base.worker
            },
            parent_step: parent.step,
            parent_graph: events(&self.graph),
            graph,
            delta: Delta {
                changes: Vec::new(),
                ..self.delta
            },
            reports: std::mem::take(&mut self.reports),
        };
        self.graph.apply(tables, &self.delta);
        self.session.tasks().insert(token, task);
    }

    /// Makes a step that was handed over the open one, with its graph.
    /// Does nothing if no step has this token, as for the first task of a run.
    pub fn take_over(&mut self, token: u64) {
        let Some(task) = self.session.tasks().remove(&token) else {
            return;
        };
        self.close_step();
        self.attempt(|this| {
            this.interner.catch_up(&this.session);
            let tables = &mut this.interner.tables;
            let (parent_graph, graph) = (
                intern(tables, task.parent_graph),
                intern(tables, task.graph),
            );
            this.graph = Replay::default();
            this.graph.replace_all(tables, &parent_graph);
            let (hash, mark) = (this.graph.graph(tables).hash(), this.graph.mark());
            this.path = vec![Ancestor {
                step: task.parent_step,
                delta: DeltaId::default(),
                hash,
                mark,
            }];
            this.base = Base {
                worker: task.parent_worker,
                step: task.parent_step,
                events: parent_graph,
            };
            this.graph.replace_all(tables, &graph);
            this.queue.clear();
            (this.delta, this.reports) = (task.delta, task.reports);
            (this.is_open, this.needs_anchor, this.plain_until) = (true, true, 0);
            Ok(())
        });
    }
}

fn intern(tables: &mut Tables, events: Vec<Event>) -> Vec<EventId> {
    events
        .into_iter()
        .map(|event| tables.intern_event(event))
        .collect()
}
