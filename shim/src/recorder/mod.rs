//! The hooks: one worker's view of the tree.

mod handover;
mod sink;
mod write;

pub(crate) use handover::Task;

use crate::Session;
use crate::interner::Interner;
use sink::WorkerSink;
use std::collections::VecDeque;
use trace::file::{Base, Encoder};
use trace::{
    Delta, DeltaId, End, Error, EventRecord, Leaf, Link, Mark, Pos, Replay, Report, StepKind,
};

/// An optional revisit takes back a blocked leaf found since it was queued, and they seldom nest.
const BLOCKED_LEAVES_KEPT: usize = 4096;

/// A finished step on the path from the base to the current step.
#[derive(Clone, Copy)]
struct Ancestor {
    step: u64,
    delta: DeltaId,
    hash: u64,
    /// Edits after this belong to its child.
    mark: Mark,
}

struct Queued {
    token: u64,
    /// The parent's place in the path, and its number.
    depth: usize,
    step: u64,
}

/// Records one worker's depth-first exploration.
///
/// [`extend`](Self::extend) and [`take_revisit`](Self::take_revisit) open a step, which stays open
/// until the next one, an end or an error. The edits describe how the *host's* graph changes. On a
/// revisit that is how it gets from the last leaf to the new graph; the recorder works out the
/// difference from the parent.
pub struct Recorder {
    session: Session,
    worker: u32,
    interner: Interner,
    graph: Replay,
    encoder: Encoder<WorkerSink>,
    base: Base,
    /// Starts with the base, so it is never empty.
    path: Vec<Ancestor>,
    /// The length of the path when the latest step was written.
    written_depth: usize,
    latest_step: u64,
    is_open: bool,
    /// The open step, but for its changes.
    delta: Delta,
    /// Warnings that wait for the open step.
    reports: Vec<Report>,
    queue: Vec<Queued>,
    blocked_leaves: VecDeque<u64>,
    /// GenMC takes one off its count even if no leaf has blocked yet; a later one makes up for it.
    blocked_leaves_owed: u64,
    needs_anchor: bool,
    /// Before this step no anchor, report, restart, limit or reading of the clock is due.
    plain_until: u64,
    restart: write::RestartPlan,
}

impl Recorder {
    pub(crate) fn new(session: Session, worker: u32, is_sample: bool) -> Self {
        let (interner, graph) = (Interner::default(), Replay::default());
        let hash = graph.graph(&interner.tables).hash();
        let mut encoder = Encoder::new(WorkerSink::new(session.clone(), worker, is_sample));
        if is_sample {
            encoder.mark_as_sample();
        }
        Self {
            path: vec![Ancestor {
                step: 0,
                delta: DeltaId::default(),
                hash,
                mark: graph.mark(),
            }],
            restart: write::RestartPlan::after(0, &session, &interner.tables),
            session,
            worker,
            interner,
            graph,
            encoder,
            base: Base::default(),
            written_depth: 1,
            latest_step: 0,
            is_open: false,
            delta: Delta::new(StepKind::Extension, Pos::new(0, 0)),
            reports: Vec::new(),
            queue: Vec::new(),
            blocked_leaves: VecDeque::new(),
            blocked_leaves_owed: 0,
            needs_anchor: false,
            plain_until: 0,
        }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Opens a child of the current step, which will add the event at `event`.
    #[inline]
    pub fn extend(&mut self, event: Pos) {
        self.close_step_inline();
        self.open(StepKind::Extension, event, Link::None);
    }

    /// Adds an event, or replaces the one at its position.
    #[inline]
    pub fn put(&mut self, record: &EventRecord) {
        self.attempt(|this| {
            let id = this.interner.event(&this.session, record)?;
            this.graph.put(&this.interner.tables, id);
            Ok(())
        });
    }

    /// Leaves a hole in a thread.
    pub fn remove(&mut self, pos: Pos) {
        if self.graph.graph(&self.interner.tables).id_at(pos).is_some() {
            self.graph.remove(&self.interner.tables, pos);
        }
    }

    /// Removes the event at `from`, and the rest of its thread.
    #[inline]
    pub fn cut(&mut self, from: Pos) {
        self.graph.cut(&self.interner.tables, from);
    }

    /// Notes another way of adding the open step's event: it will be a sibling of that step.
    #[inline]
    pub fn queue_revisit(&mut self, token: u64) {
        let depth = self.path.len() - 1;
        self.queue.push(Queued {
            token,
            depth,
            step: self.path[depth].step,
        });
    }

    /// Opens the step of a queued revisit, whose parent must be an ancestor of the current step.
    /// `cause` is the read's new rf, or the write's new co predecessor.
    pub fn take_revisit(&mut self, token: u64, kind: StepKind, event: Pos, cause: Link) {
        self.close_step();
        self.attempt(|this| {
            let index = this.queue.iter().rposition(|queued| queued.token == token);
            let queued = index.map(|index| this.queue.remove(index));
            let on_path = |queued: &Queued| {
                this.path
                    .get(queued.depth)
                    .is_some_and(|parent| parent.step == queued.step)
            };
            let Some(queued) = queued.filter(on_path) else {
                return Err(Error::Content(
                    "the host took a revisit that is not queued below an ancestor".into(),
                ));
            };
            this.path.truncate(queued.depth + 1);
            if kind == StepKind::Optional {
                match this.blocked_leaves.pop_back() {
                    Some(leaf) => this.encoder.supersede(leaf),
                    None => this.blocked_leaves_owed += 1,
                }
            }
            this.open(kind, event, cause);
            Ok(())
        });
    }

    /// Names the open step, a [`StepKind::OtherRevisit`], by an id of the session.
    pub fn name_revisit(&mut self, name: u32) {
        self.attempt(|this| {
            this.interner
                .name(&this.session, name.into())
                .map(|name| this.delta.kind_name = name)
        });
    }

    /// Says that the current step is a leaf, and how it ended.
    pub fn end(&mut self, leaf: impl Into<Leaf>) {
        let mut leaf = leaf.into();
        if leaf.end == End::Blocked && self.blocked_leaves_owed > 0 {
            self.blocked_leaves_owed -= 1;
            leaf.end = End::Superseded;
        }
        self.close_step();
        self.attempt(|this| {
            if leaf.end == End::Blocked {
                if this.blocked_leaves.len() == BLOCKED_LEAVES_KEPT {
                    this.blocked_leaves.pop_front();
                }
                this.blocked_leaves.push_back(this.latest_step);
            }
            this.encoder.end(this.latest_step, leaf);
            Ok(this.encoder.commit()?)
        });
    }

    /// Attaches a report to the current step. An error closes the step; a warning leaves it open.
    pub fn report(&mut self, report: Report) {
        let is_error = report.is_error;
        self.reports.push(report);
        self.plain_until = 0;
        if is_error {
            self.encoder.sink.keep();
            self.close_step();
        }
        if !self.is_open {
            self.attempt(Self::write_reports);
        }
    }

    /// Makes the open step final, if there is one.
    pub fn close_step(&mut self) {
        self.close_step_inline();
    }

    #[inline(always)]
    fn close_step_inline(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.attempt(|this| {
                if this.write_plain_step()? {
                    Ok(())
                } else {
                    this.write_step()
                }
            });
        }
    }

    /// The hash of the current step's graph.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.graph.graph(&self.interner.tables).hash()
    }

    /// The hash of its parent's graph; 0 at the root.
    pub fn parent_hash(&self) -> u64 {
        self.path
            .iter()
            .rev()
            .nth(usize::from(!self.is_open))
            .map_or(0, |parent| parent.hash)
    }

    #[inline]
    fn open(&mut self, kind: StepKind, event: Pos, cause: Link) {
        self.is_open = true;
        (self.delta.kind, self.delta.event, self.delta.cause) = (kind, event, cause);
        self.delta.kind_name = trace::Name::EMPTY;
    }

    #[inline(always)]
    fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.session.is_recording()
            && let Err(error) = action(self)
        {
            self.session.fail(error);
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.close_step();
        self.attempt(|this| Ok(this.encoder.sink.finish()?));
    }
}
