//! The hooks: one worker's view of the tree.

mod edits;
mod handover;
mod sink;
mod write;

pub(crate) use handover::Tasks;

use crate::interner::{Heading, Interner};
use crate::mirror::{Checkpoint, Mirror};
use crate::{PackedEvent, Session};
use rustc_hash::FxHashMap;
use sink::WorkerSink;
use std::collections::VecDeque;
use trace::file::Encoder;
use trace::{DeltaId, End, Error, EventRecord, Graph, Leaf, Link, Pos, Report, StepKind};

/// Each optional revisit takes back the latest blocked leaf. They seldom nest, so older leaves can
/// be forgotten.
const BLOCKED_LEAVES_KEPT: usize = 4096;

/// A finished step on the path from the base to the current step.
#[derive(Clone, Copy)]
struct Ancestor {
    step: u64,
    delta: DeltaId,
    /// Edits after this belong to its child.
    checkpoint: Checkpoint,
}

/// Where the path begins: the root, or the parent of a step that was handed over.
#[derive(Default)]
struct Base {
    worker: u32,
    step: u64,
    graph: Vec<PackedEvent>,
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
/// revisit that is how it gets from the last leaf to the new graph, or from the parent's graph after
/// [`take_revisit_from_parent`](Self::take_revisit_from_parent).
pub struct Recorder {
    session: Session,
    worker: u32,
    interner: Interner,
    graph: Mirror,
    /// The shape of each record that was given to [`put`](Self::put).
    shapes: FxHashMap<EventRecord, u32>,
    encoder: Encoder<WorkerSink>,
    base: Base,
    /// Starts with the base, so it is never empty.
    path: Vec<Ancestor>,
    /// The length of the path when the latest step was written.
    written_depth: usize,
    latest_step: u64,
    is_open: bool,
    heading: Heading,
    /// Warnings that wait for the open step, each with the id of its source.
    reports: Vec<(Report, u32)>,
    queue: Vec<Queued>,
    blocked_leaves: VecDeque<u64>,
    /// At an optional revisit GenMC lowers its count of blocked executions, even if that is 0.
    /// To agree with it, this many of the next blocked leaves are recorded as superseded.
    blocked_leaves_owed: u64,
    needs_anchor: bool,
    /// Steps before this one can be written the quick way, with no check for a commit, an anchor,
    /// a report, a restart, the step limit or the clock.
    plain_until: u64,
    restart: write::RestartPlan,
}

impl Recorder {
    pub(crate) fn new(session: Session, worker: u32, is_sample: bool) -> Self {
        let interner = Interner::default();
        let mut encoder = Encoder::new(WorkerSink::new(session.clone(), worker, is_sample));
        if is_sample {
            encoder.mark_as_sample();
        }
        Self {
            path: vec![Ancestor {
                step: 0,
                delta: DeltaId::default(),
                checkpoint: Checkpoint::default(),
            }],
            restart: write::RestartPlan::after(0, &session, &interner),
            session,
            worker,
            interner,
            graph: Mirror::default(),
            shapes: FxHashMap::default(),
            encoder,
            base: Base::default(),
            written_depth: 1,
            latest_step: 0,
            is_open: false,
            heading: Heading::new(StepKind::Extension, Pos::new(0, 0), Link::None),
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

    /// Says that the steps are random executions, and no whole exploration. All are kept.
    pub fn mark_as_sampled(&mut self) {
        self.encoder.mark_as_sample();
    }

    /// Opens a child of the current step, which will add the event at `event`.
    pub fn extend(&mut self, event: Pos) {
        self.close_step();
        self.open(StepKind::Extension, event, Link::None);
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
        self.open_revisit(token, kind, event, cause);
        self.graph
            .merge_since(self.path[self.path.len() - 1].checkpoint);
    }

    /// Like [`take_revisit`](Self::take_revisit), but the graph goes back to the parent's.
    #[inline]
    pub fn take_revisit_from_parent(
        &mut self,
        token: u64,
        kind: StepKind,
        event: Pos,
        cause: Link,
    ) {
        self.open_revisit(token, kind, event, cause);
        self.graph.rewind(self.path[self.path.len() - 1].checkpoint);
    }

    #[inline]
    fn open_revisit(&mut self, token: u64, kind: StepKind, event: Pos, cause: Link) {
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
        self.heading.kind_name = name;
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
            // Another worker may reach the step limit, and then saves only what was committed.
            if this.plain_until == 0 {
                this.encoder.commit()?;
            }
            Ok(())
        });
    }

    /// Attaches a report to the current step. An error closes the step; a warning leaves it open.
    pub fn report(&mut self, report: Report) {
        self.report_at(report, 0);
    }

    /// Like [`report`](Self::report), for an error that has no event of its own and arose at a
    /// [source](Session::frame) of the session.
    pub fn report_at(&mut self, report: Report, source: u32) {
        let is_error = report.is_error;
        self.reports.push((report, source));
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
    #[inline(never)]
    pub fn close_step(&mut self) {
        self.close_step_inline();
    }

    #[inline(always)]
    fn close_step_inline(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.attempt(
                #[inline(always)]
                |this| this.write_step(),
            );
        }
    }

    /// Forgets the open step if its access has no rf or co yet, or if it is a revisit that the host
    /// has not finished. For a host that dies at an unknown moment.
    #[cfg(feature = "bridge")]
    pub(crate) fn drop_unfinished_step(&mut self, is_revisiting: bool) {
        let packed = self.graph.get(self.heading.event);
        let is_access = |record: &EventRecord| record.kind.is_read() || record.kind.is_write();
        let awaits_link = packed.link() == PackedEvent::UNLINKED
            && self
                .session
                .vocabulary()
                .record(packed.shape())
                .is_ok_and(is_access);
        self.is_open &= !is_revisiting && !awaits_link;
    }

    /// Commits the finished steps, so that they are saved whichever thread ends the recording.
    pub(crate) fn publish(&mut self) {
        self.attempt(|this| Ok(this.encoder.commit()?));
    }

    /// Writes a chunk if the last one is old.
    #[cfg(feature = "bridge")]
    pub(crate) fn flush_if_stale(&mut self) {
        self.plain_until = 0;
        self.attempt(|this| Ok(this.encoder.sink.flush_if_stale()?));
    }

    /// The hash of the current step's graph; 0 if recording has failed. It takes a pass over the graph.
    pub fn hash(&mut self) -> u64 {
        self.hash_of(&self.graph.events()).unwrap_or(0)
    }

    /// The hash of its parent's graph; 0 at the root.
    pub fn parent_hash(&mut self) -> u64 {
        let parent = self.path.iter().rev().nth(usize::from(!self.is_open));
        let packed = parent.map(|parent| self.graph.events_at(parent.checkpoint));
        packed.map_or(0, |packed| self.hash_of(&packed).unwrap_or(0))
    }

    fn hash_of(&mut self, packed: &[PackedEvent]) -> Result<u64, Error> {
        let events = self.interner.events(&self.session, packed)?;
        Ok(Graph::hash_of_events(&self.interner.tables, &events))
    }

    #[inline]
    fn open(&mut self, kind: StepKind, event: Pos, cause: Link) {
        self.is_open = true;
        self.heading = Heading::new(kind, event, cause);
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
        self.publish();
        self.attempt(|this| Ok(this.encoder.sink.finish()?));
    }
}
