//! Builds a tree from the whole graphs of a text log, each of which names its parent.

use crate::{
    Checkpoint, Delta, Error, Event, EventId, Graph, Pos, Replay, StepId, StepKind, TreeBuilder,
};

#[derive(Default)]
pub struct LogTree {
    pub builder: TreeBuilder,
    /// The graph of the latest step, and the steps below the root that lead to it.
    replay: Replay,
    path: Vec<(StepId, Checkpoint)>,
}

impl LogTree {
    pub fn latest(&self) -> (StepId, Graph<'_>) {
        let step = self.path.last().map_or(StepId::ROOT, |&(step, _)| step);
        (step, self.replay.graph(&self.builder.tables))
    }

    pub fn add_step(
        &mut self,
        parent: StepId,
        events: &[EventId],
        is_revisit: bool,
    ) -> Result<StepId, Error> {
        self.seek(parent);
        let (mark, mut changes) = (self.replay.mark(), Vec::new());
        self.builder.tables.check_limits()?;
        self.replay.replace_all(&self.builder.tables, events);
        self.replay.net_changes(mark, &mut changes);
        let delta = Delta {
            changes,
            ..self.infer_step(mark, is_revisit)
        };
        let delta = self.builder.tables.intern_delta(&delta);
        let step = self.builder.push(parent, delta)?;
        self.path.push((step, mark));
        Ok(step)
    }

    /// A log says only whether a step is a revisit; the difference from the parent tells the rest.
    fn infer_step(&self, mark: Checkpoint, is_revisit: bool) -> Delta {
        let tables = &self.builder.tables;
        let graph = self.replay.graph(tables);
        let changed = |was_there: bool| {
            let edits = self.replay.edits_since(mark).iter();
            edits
                .filter(move |(_, old)| old.is_some() == was_there)
                .filter_map(move |&(pos, _)| graph.get(pos))
        };
        let added = changed(false).min_by_key(|event| event.kind.is_bookkeeping());
        let reads_added = |read: &&Event| {
            read.rf()
                .is_some_and(|write| changed(false).any(|new| new.pos == write))
        };
        let (kind, event) = match (is_revisit, changed(true).find(reads_added), added) {
            (false, _, added) => (StepKind::Extension, added),
            (true, Some(read), _) => (StepKind::Backward, Some(read)),
            (true, None, Some(read)) if read.kind.is_read() => (StepKind::ForwardRead, added),
            (true, None, Some(write)) if write.kind.is_write() => (StepKind::ForwardWrite, added),
            (true, None, added) => (StepKind::OtherRevisit, added),
        };
        let cause = event
            .filter(|_| is_revisit)
            .map(|event| event.link)
            .unwrap_or_default();
        Delta {
            cause,
            ..Delta::new(kind, event.map_or(Pos::new(0, 0), |event| event.pos))
        }
    }

    /// Goes up to the ancestor that the latest step shares with `target`, then down to `target`.
    /// A parent has a lower id than its children, so the higher of the two ids is not that ancestor.
    fn seek(&mut self, target: StepId) {
        let (mut ancestor, mut descent) = (target, Vec::new());
        loop {
            let (tip, _) = self.latest();
            if tip == ancestor {
                break;
            } else if let Some((_, mark)) = self.path.pop_if(|_| tip > ancestor) {
                self.replay.rewind(&self.builder.tables, mark);
            } else {
                let (parent, delta) = self.builder.parent_and_delta(ancestor);
                descent.push((std::mem::replace(&mut ancestor, parent), delta));
            }
        }
        for (step, delta) in descent.into_iter().rev() {
            self.path.push((step, self.replay.mark()));
            self.replay
                .apply(&self.builder.tables, self.builder.tables.delta(delta));
        }
    }
}
