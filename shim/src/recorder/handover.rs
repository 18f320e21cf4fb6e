//! Passes an open step from one worker to another.

use super::{Ancestor, Base, Recorder};
use crate::interner::Heading;
use crate::mirror::{Checkpoint, Mirror};
use crate::{PackedEvent, Session};
use trace::{DeltaId, Error, Report};

/// A step on its way to another worker. That worker writes it, since the step may still change
/// before the next event is added.
pub struct Task {
    parent: Base,
    graph: Vec<PackedEvent>,
    heading: Heading,
    reports: Vec<(Report, u32)>,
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
            graph: self.graph.events().collect(),
            heading: self.heading,
            reports: std::mem::take(&mut self.reports),
        };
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
    // A write may link to one that comes later.
    let positions = packed.iter().map(|&packed| graph.locate(session, packed));
    for (pos, &packed) in positions
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .zip(packed)
    {
        graph.restore(pos, packed);
    }
    Ok(())
}
