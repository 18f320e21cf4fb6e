//! Passes an open step from one worker to another.

use super::{Ancestor, Base, Recorder};
use crate::interner::Heading;
use crate::mirror::{Checkpoint, Mirror};
use crate::{PackedEvent, Session};
use rustc_hash::FxHashMap;
use trace::{DeltaId, Error, Report};

/// A step on its way to another worker. That worker writes it, since the step may still change
/// before the next event is added.
struct Task {
    parent: Base,
    graph: Vec<PackedEvent>,
    heading: Heading,
    reports: Vec<(Report, u32)>,
}

#[derive(Default)]
pub struct Tasks {
    /// By their tokens.
    waiting: FxHashMap<u64, Task>,
    /// The base of the task that each worker took last.
    taken: FxHashMap<u32, (u32, u64)>,
}

impl Tasks {
    /// The worker and the step of each parent that may yet get a child from a task.
    pub fn bases(&self) -> Vec<(u32, u64)> {
        let waiting = self
            .waiting
            .values()
            .map(|task| (task.parent.worker, task.parent.step));
        waiting.chain(self.taken.values().copied()).collect()
    }

    fn take(&mut self, token: u64, worker: u32) -> Option<Task> {
        let task = self.waiting.remove(&token)?;
        self.taken
            .insert(worker, (task.parent.worker, task.parent.step));
        Some(task)
    }
}

impl Recorder {
    /// Gives up the open step, for another worker to [`take_over`](Self::take_over) by this token.
    /// The revisits that it queued stay here.
    pub fn hand_over(&mut self, token: u64) {
        if !std::mem::take(&mut self.is_open) || !self.session.is_recording() {
            return;
        }
        self.publish();
        let parent = self.path[self.path.len() - 1];
        let task = Task {
            parent: Base {
                worker: if self.path.len() > 1 {
                    self.worker
                } else {
                    self.base.worker
                },
                step: parent.step,
                graph: self.graph.events_at(parent.checkpoint),
            },
            graph: self.graph.events(),
            heading: self.heading,
            reports: std::mem::take(&mut self.reports),
        };
        self.session.tasks().waiting.insert(token, task);
    }

    /// Makes a step that was handed over the open one, with its graph.
    /// Does nothing if no step has this token, as for the first task of a run.
    pub fn take_over(&mut self, token: u64) {
        if !self.session.tasks().waiting.contains_key(&token) {
            return;
        }
        // The last task's base is listed until its steps are written.
        self.close_step();
        let Some(task) = self.session.tasks().take(token, self.worker) else {
            return;
        };
        self.attempt(|this| {
            this.graph.rewind(Checkpoint::default());
            replace_all(&mut this.graph, &this.session, &task.parent.graph)?;
            this.path = vec![Ancestor {
                step: task.parent.step,
                delta: DeltaId::default(),
                checkpoint: this.graph.checkpoint(),
            }];
            replace_all(&mut this.graph, &this.session, &task.graph)?;
            this.queue.clear();
            (this.base, this.heading, this.reports) = (task.parent, task.heading, task.reports);
            (this.is_open, this.needs_anchor, this.plain_until) = (true, true, 0);
            Ok(())
        });
    }
}

fn replace_all(graph: &mut Mirror, session: &Session, packed: &[PackedEvent]) -> Result<(), Error> {
    (0..graph.thread_count()).for_each(|thread| graph.cut(trace::Pos::new(thread, 0)));
    // A write may link to one that comes later, so all shapes are learnt first.
    if let Some(&newest) = packed.iter().max_by_key(|packed| packed.shape()) {
        graph.locate(session, newest)?;
    }
    for &packed in packed {
        let pos = graph.locate(session, packed)?;
        graph.restore(pos, packed);
    }
    Ok(())
}
