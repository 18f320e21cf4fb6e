//! Reads a trace file into a tree, or as a stream of steps.

use super::decode::{Node, Parent, Sink, WorkerDecoder};
use super::encode::Base;
use crate::limits::{MAX_EVENTS_OF_ALL_WORKERS, MAX_WORKERS};
use crate::{
    Change, Delta, DeltaId, End, Error, Input, Leaf, Pos, Replay, Report, Run, StackId, StepId,
    StepKind, Summary, Tables, Trace, TreeBuilder, Visit, Warning, Wrappers,
};
use proto::{FrameError, FrameReader, Piece, latest};
use rustc_hash::FxHashMap;

pub(crate) struct FileReader<'a> {
    frames: FrameReader<Input<'a>>,
    /// Read ahead, since the header decides how the rest is read.
    first: Piece<latest::Trace>,
}

/// What is left over when all steps have gone to the sink.
#[derive(Default)]
struct Rest {
    run: Run,
    warnings: Vec<Warning>,
    workers: FxHashMap<u32, WorkerDecoder>,
}

impl<'a> FileReader<'a> {
    pub fn new(input: Input<'a>) -> Result<Self, Error> {
        let mut frames = FrameReader::new(input)?;
        Ok(Self {
            first: frames.next_piece_as()?,
            frames,
        })
    }

    pub fn is_in_preorder(&self) -> bool {
        matches!(&self.first, Piece::Frame { content, .. }
            if content.header.as_ref().is_some_and(|header| header.workers == 1))
    }

    pub fn stream(
        self,
        wrappers: &Wrappers,
        visit: impl FnMut(Visit) -> Result<(), Error>,
    ) -> Result<Summary, Error> {
        let summary = Summary {
            steps: 1,
            ..Summary::default()
        };
        let mut sink = Streamer {
            tables: Tables::default(),
            summary,
            visit,
            visitor_error: None,
        };
        sink.tables.set_wrappers(wrappers);
        let rest = self.read(&mut sink);
        let Rest { run, warnings, .. } = sink.visitor_error.map_or(rest, Err)?;
        Ok(Summary {
            run,
            warnings,
            ..sink.summary
        })
    }

    pub fn into_trace(self) -> Result<Trace, Error> {
        let mut sink = Collector::default();
        let Rest {
            run,
            warnings,
            workers,
        } = self.read(&mut sink)?;
        let Collector {
            mut builder,
            mut stated_hashes,
            tasks,
        } = sink;
        let mut stand_ins = FxHashMap::default();
        for (first_step, base) in tasks {
            let node = workers
                .get(&base.worker)
                .and_then(|worker| worker.node(base.step));
            let key = (base.worker, base.step);
            let parent = match node
                .map(|node| StepId(node as u32))
                .or(stand_ins.get(&key).copied())
            {
                Some(parent) => parent,
                // The other worker's chunk is lost or not yet written, but the task brought its graph.
                None => {
                    let changes = base.events.into_iter().map(Change::Put).collect();
                    let whole = Delta {
                        changes,
                        ..Delta::new(StepKind::Whole, Pos::new(0, 0))
                    };
                    let whole = builder.tables.intern_delta(&whole);
                    *stand_ins
                        .entry(key)
                        .or_insert(builder.push(StepId::ROOT, whole)?)
                }
            };
            builder.set_parent(first_step, parent);
        }
        let tree = builder.finish_renumbering(stated_hashes.iter_mut().map(|(step, _)| step))?;
        Ok(Trace {
            tree,
            run,
            warnings,
            stated_hashes,
        })
    }

    fn read(mut self, sink: &mut impl Sink) -> Result<Rest, Error> {
        let mut rest = Rest::default();
        let worker_limit = if self.is_in_preorder() {
            1
        } else {
            MAX_WORKERS
        };
        let mut piece = self.first;
        loop {
            match piece {
                Piece::Frame { offset, content } => {
                    rest.take_frame(*content, offset, worker_limit, sink)
                        .map_err(|error| match error {
                            Error::Content(reason) => {
                                FrameError::Malformed { offset, reason }.into()
                            }
                            error => error,
                        })?;
                }
                Piece::Damage(range) => rest.warnings.push(Warning::Damage(range)),
                Piece::End { offset, leftover } => {
                    let ends_in_damage = matches!(rest.warnings.last(), Some(Warning::Damage(range)) if range.end == offset);
                    if rest.run.end.is_none() && !ends_in_damage {
                        rest.warnings.push(Warning::Cut { offset });
                    } else if leftover > 0 {
                        rest.warnings
                            .push(Warning::Damage(offset..offset + leftover as u64));
                    }
                    return Ok(rest);
                }
            }
            piece = self.frames.next_piece_as()?;
        }
    }
}

impl Rest {
    fn take_frame(
        &mut self,
        frame: latest::Trace,
        offset: u64,
        worker_limit: u32,
        sink: &mut impl Sink,
    ) -> Result<(), Error> {
        if let Some(header) = frame.header {
            self.run.header = header;
        }
        self.run.files.extend(frame.files);
        for chunk in frame.chunks {
            if chunk.worker >= worker_limit {
                return Err(Error::Content(format!(
                    "worker {} is past the limit of {worker_limit} workers",
                    chunk.worker
                )));
            }
            self.run.sample |= chunk.sample;
            let worker = self.workers.entry(chunk.worker).or_default();
            if worker.finds_gap(&chunk) && self.warnings.is_empty() {
                self.warnings.push(Warning::MissingChunk { offset });
            }
            worker.decode(chunk, sink)?;
            if self.workers.len() * sink.tables().check_limits()? > MAX_EVENTS_OF_ALL_WORKERS {
                return Err(Error::Content(format!(
                    "the workers' graphs are past the limit of {MAX_EVENTS_OF_ALL_WORKERS} events"
                )));
            }
        }
        self.run.end = frame.end.or(self.run.end);
        Ok(())
    }
}

#[derive(Default)]
struct Collector {
    builder: TreeBuilder,
    stated_hashes: Vec<(StepId, u64)>,
    /// The steps whose parent is another worker's.
    tasks: Vec<(StepId, Base)>,
}

impl Sink for Collector {
    #[inline]
    fn tables(&mut self) -> &mut Tables {
        &mut self.builder.tables
    }

    #[inline]
    fn step(
        &mut self,
        parent: Parent,
        _: usize,
        delta: DeltaId,
        _: &Replay,
    ) -> Result<Node, Error> {
        let step = match parent {
            Parent::Node(node) => self.builder.push(StepId(node as u32), delta)?,
            Parent::Base(base) => {
                let step = self.builder.push(StepId::ROOT, delta)?;
                self.tasks.push((step, base.clone()));
                step
            }
        };
        Ok(step.0.into())
    }

    fn end(&mut self, node: Node, leaf: Leaf) {
        self.builder.set_leaf(StepId(node as u32), leaf);
    }

    fn supersede(&mut self, node: Node) {
        self.end(node, End::Superseded.into());
    }

    fn report(&mut self, node: Node, report: Report, stack: StackId) {
        self.builder.report_at(StepId(node as u32), report, stack);
    }

    fn stated_hash(&mut self, node: Node, hash: u64) {
        self.stated_hashes.push((StepId(node as u32), hash));
    }
}

struct Streamer<F> {
    tables: Tables,
    summary: Summary,
    visit: F,
    /// The visitor's own error, which must not be reported as damage to the file.
    visitor_error: Option<Error>,
}

impl<F: FnMut(Visit) -> Result<(), Error>> Sink for Streamer<F> {
    #[inline]
    fn tables(&mut self) -> &mut Tables {
        &mut self.tables
    }

    fn restart(&mut self) {
        let old = std::mem::take(&mut self.tables);
        self.tables.set_wrappers(old.wrappers());
    }

    #[inline]
    fn step(
        &mut self,
        parent: Parent,
        depth: usize,
        delta: DeltaId,
        graph: &Replay,
    ) -> Result<Node, Error> {
        if let Parent::Base(_) = parent {
            return Err(Error::Content(
                "the only worker has a task from another".into(),
            ));
        }
        let visit = Visit {
            depth,
            delta: self.tables.delta(delta),
            graph: graph.graph(&self.tables),
        };
        if let Err(error) = (self.visit)(visit) {
            self.visitor_error = Some(error);
            return Err(Error::Content("the visitor failed".into()));
        }
        self.summary.steps += 1;
        Ok(self.summary.steps - 1)
    }

    fn end(&mut self, _: Node, leaf: Leaf) {
        self.summary.tally.count(leaf);
    }

    fn supersede(&mut self, _: Node) {
        let tally = &mut self.summary.tally;
        tally.blocked = tally.blocked.saturating_sub(1);
        tally.superseded += 1;
    }

    fn report(&mut self, node: Node, mut report: Report, stack: StackId) {
        report.point_at_site(&self.tables, stack);
        self.summary.tally.failing += u64::from(report.is_error);
        self.summary.reports.push((node, report));
    }
}
