//! Replays one worker's chunks.

use super::definitions::{Definitions, undefined};
use super::encode::Base;
use super::wire::unpack_pos;
use crate::limits::MAX_DEPTH;
use crate::{Checkpoint, DeltaId, Error, Leaf, Replay, Report, StackId, Tables};
use proto::latest::Chunk;

/// A step's number among all that the reader has met, in the file's order. The root is 0.
pub type Node = u64;

pub enum Parent<'a> {
    Node(Node),
    /// A step that another worker's chunks hold, or will.
    Base(&'a Base),
}

/// Receives what a file says, and numbers the steps.
pub trait Sink {
    fn tables(&mut self) -> &mut Tables;
    /// Says that this worker will use none of its earlier ids again, so the tables may be emptied.
    fn restart(&mut self) {}
    fn step(
        &mut self,
        parent: Parent,
        depth: usize,
        delta: DeltaId,
        graph: &Replay,
    ) -> Result<Node, Error>;
    fn end(&mut self, node: Node, leaf: Leaf);
    fn supersede(&mut self, node: Node);
    fn report(&mut self, node: Node, report: Report, stack: StackId);
    fn stated_hash(&mut self, _node: Node, _hash: u64) {}
}

/// A run of one worker's steps whose nodes have consecutive numbers, so that one entry maps them all.
struct Stretch {
    first_step: u64,
    first_node: Node,
    length: u64,
}

#[derive(Default)]
pub struct WorkerDecoder {
    definitions: Definitions,
    replay: Replay,
    base: Base,
    /// The steps below the base, each with the log's state before it.
    path: Vec<(Node, Checkpoint)>,
    stretches: Vec<Stretch>,
    latest_step: u64,
    last_ended: u64,
    next_chunk: u64,
    /// A chunk was lost, so nothing can be decoded until a restart.
    lost: bool,
    awaits_anchor: bool,
}

impl WorkerDecoder {
    pub fn node(&self, step: u64) -> Option<Node> {
        if step == 0 {
            return Some(0);
        }
        let after = self
            .stretches
            .partition_point(|stretch| stretch.first_step <= step);
        let stretch = self.stretches[..after].last()?;
        let offset = step - stretch.first_step;
        (offset < stretch.length).then(|| stretch.first_node + offset)
    }

    /// Whether chunks are missing just before this one.
    pub fn finds_gap(&self, chunk: &Chunk) -> bool {
        chunk.index != self.next_chunk
    }

    pub fn decode(&mut self, chunk: Chunk, sink: &mut impl Sink) -> Result<(), Error> {
        if chunk.index < self.next_chunk {
            return Err(Error::Content(format!(
                "chunk {} is out of order",
                chunk.index
            )));
        }
        self.lost = !chunk.restart && (self.lost || self.finds_gap(&chunk));
        self.next_chunk = chunk.index.saturating_add(1);
        if self.lost {
            return Ok(());
        }
        if chunk.restart {
            (self.definitions, self.replay, self.last_ended) = Default::default();
            self.awaits_anchor = true;
            sink.restart();
        }
        self.definitions.extend(sink.tables(), &chunk)?;
        self.decode_steps(&chunk, sink)?;
        self.decode_notes(chunk, sink)
    }

    fn decode_steps(&mut self, chunk: &Chunk, sink: &mut impl Sink) -> Result<(), Error> {
        let mut anchors = chunk.anchors.iter().peekable();
        let mut checks = chunk.checks.iter().peekable();
        let mut backtracks = chunk.backtracks.iter();
        for &entry in &chunk.steps {
            let mut step = self.latest_step + 1;
            if let Some(anchor) =
                anchors.next_if(|anchor| self.awaits_anchor || anchor.next_step == step)
            {
                self.anchor(anchor, sink)?;
                step = anchor.next_step;
            } else if self.awaits_anchor {
                return Err(Error::Content("a restart lacks its anchor".into()));
            }
            if entry & 1 == 1 {
                let depth = backtracks
                    .next()
                    .and_then(|&count| (self.path.len() as u64).checked_sub(count));
                let depth = depth
                    .ok_or_else(|| Error::Content(format!("step {step} has no parent")))?
                    as usize;
                if let Some(&(_, mark)) = self.path.get(depth) {
                    self.replay.rewind(sink.tables(), mark);
                    self.path.truncate(depth);
                }
            }
            let node = self.descend(step, self.definitions.delta(entry >> 1)?, None, sink)?;
            if let Some(check) = checks.next_if(|check| check.step == step) {
                if check.hash != self.replay.graph(sink.tables()).hash() {
                    return Err(Error::Content(format!(
                        "step {step} does not have the stated hash"
                    )));
                }
                sink.stated_hash(node, check.hash);
            }
        }
        if anchors.next().is_some() || checks.next().is_some() || backtracks.next().is_some() {
            return Err(Error::Content(
                "it has records for steps that it lacks".into(),
            ));
        }
        Ok(())
    }

    fn decode_notes(&mut self, chunk: Chunk, sink: &mut impl Sink) -> Result<(), Error> {
        for entry in chunk.ends {
            self.last_ended = self.last_ended.saturating_add(entry >> 8);
            let node = self
                .node(self.last_ended)
                .ok_or_else(|| undefined("step", self.last_ended))?;
            sink.end(
                node,
                Leaf::unpack(entry as u8).ok_or_else(|| undefined("end", entry & 7))?,
            );
        }
        // A superseded leaf may be in a lost chunk.
        chunk
            .superseded
            .iter()
            .filter_map(|&step| self.node(step))
            .for_each(|node| sink.supersede(node));
        for message in chunk.reports {
            let node = self
                .node(message.step)
                .ok_or_else(|| undefined("step", message.step))?;
            let report = Report {
                is_error: message.error,
                kind: message.kind,
                message: message.message,
                event: message.event.map(unpack_pos),
                conflicting: message.conflicting.map(unpack_pos),
                line: (message.line > 0).then_some((message.file, message.line)),
            };
            sink.report(node, report, self.definitions.stack(message.stack)?);
        }
        Ok(())
    }

    fn anchor(&mut self, anchor: &proto::Anchor, sink: &mut impl Sink) -> Result<(), Error> {
        let disorder = || {
            Error::Content(format!(
                "the anchor of step {} is inconsistent",
                anchor.next_step
            ))
        };
        if anchor.path_gaps.len() != anchor.path_deltas.len()
            || (anchor.base_step == 0 && !anchor.base_events.is_empty())
            || !(self.latest_step + 1..u64::MAX / 2).contains(&anchor.next_step)
        {
            return Err(disorder());
        }
        let events = anchor
            .base_events
            .iter()
            .map(|&event| self.definitions.event(event.into()));
        let events = events.collect::<Result<_, _>>()?;
        self.base = Base {
            worker: anchor.base_worker,
            step: anchor.base_step,
            events,
        };
        self.replay = Replay::default();
        self.replay.replace_all(sink.tables(), &self.base.events);
        self.awaits_anchor = false;
        // The steps that were decoded before must be the start of the path as it was.
        let mut old_path = std::mem::take(&mut self.path)
            .into_iter()
            .map(|(node, _)| node);
        let mut step = 0_u64;
        for (&gap, &delta) in anchor.path_gaps.iter().zip(&anchor.path_deltas) {
            step = step.saturating_add(gap);
            let known = self.node(step);
            let fits = if step > self.latest_step {
                step < anchor.next_step
            } else {
                known.is_some() && known == old_path.next()
            };
            if !fits {
                return Err(disorder());
            }
            self.descend(step, self.definitions.delta(delta.into())?, known, sink)?;
        }
        Ok(())
    }

    /// Adds a step to the path, and gives it to the sink unless it is `known`.
    #[inline(always)]
    fn descend(
        &mut self,
        step: u64,
        delta: DeltaId,
        known: Option<Node>,
        sink: &mut impl Sink,
    ) -> Result<Node, Error> {
        if self.path.len() >= MAX_DEPTH {
            return Err(Error::Content(format!(
                "the tree is past the limit of depth {MAX_DEPTH}"
            )));
        }
        let (mark, tables) = (self.replay.mark(), &*sink.tables());
        self.replay.apply(tables, tables.delta(delta));
        let node = match known {
            Some(node) => node,
            None => {
                let parent = match self.path.last() {
                    Some(&(node, _)) => Parent::Node(node),
                    None if self.base.step == 0 => Parent::Node(0),
                    None => Parent::Base(&self.base),
                };
                let node = sink.step(parent, self.path.len() + 1, delta, &self.replay)?;
                self.remember(step, node);
                node
            }
        };
        self.path.push((node, mark));
        Ok(node)
    }

    #[inline]
    fn remember(&mut self, step: u64, node: Node) {
        self.latest_step = step;
        match self.stretches.last_mut() {
            Some(last)
                if (last.first_step + last.length, last.first_node + last.length)
                    == (step, node) =>
            {
                last.length += 1;
            }
            _ => self.stretches.push(Stretch {
                first_step: step,
                first_node: node,
                length: 1,
            }),
        }
    }
}
