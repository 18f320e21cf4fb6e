//! Reads a text log: blocks that hashes link into a tree.

use super::block::{Block, unexpected};
use super::lines::Lines;
use crate::text::BLOCK_START;
use crate::{
    Delta, Error, Event, EventId, Mark, Origin, Pos, Replay, Run, StepId, StepKind, Trace,
    TreeBuilder, Warning,
};
use rustc_hash::FxHashMap;

/// How GenMC's closing lines begin, which end a log that was saved from its output.
const CLOSING_WORDS: [&str; 6] = [
    "*** ",
    "No errors were",
    "Number of ",
    "Total wall-clock",
    "Error: ",
    "Warning: ",
];

/// What a block says beside its graph.
#[derive(Default)]
struct Fields {
    first_line: u64,
    in_coherence: bool,
    hash: Option<u64>,
    /// With the number of its line.
    parent_hash: Option<(u64, u64)>,
    is_revisit: bool,
}

#[derive(Default)]
struct Log {
    builder: TreeBuilder,
    block: Block,
    latest_with_hash: FxHashMap<u64, StepId>,
    /// The graph of the latest block, and the steps below the root that lead to it.
    replay: Replay,
    path: Vec<(StepId, Mark)>,
}

/// `lines` stands just after the first [`BLOCK_START`].
pub fn read(mut lines: Lines) -> Result<Trace, Error> {
    let mut log = Log::default();
    let mut fields = Fields {
        first_line: lines.number(),
        ..Fields::default()
    };
    let mut in_closing_words = false;
    while let Some(line) = lines.next_line()? {
        if line == BLOCK_START {
            log.add_block(&fields)?;
            fields = Fields {
                first_line: lines.number(),
                ..Fields::default()
            };
            in_closing_words = false;
            continue;
        }
        in_closing_words |= fields.parent_hash.is_some()
            && CLOSING_WORDS.iter().any(|words| line.starts_with(words));
        if !in_closing_words {
            log.add_line(&mut fields, line)
                .map_err(|reason| lines.error(reason))?;
            if let Some((_, line @ 0)) = &mut fields.parent_hash {
                *line = lines.number();
            }
        }
    }
    let is_cut = fields.parent_hash.is_none() && !log.latest_with_hash.is_empty();
    if !is_cut {
        log.add_block(&fields)?;
    }
    let mut trace = Trace::new(log.builder.finish()?, Run::from_origin(Origin::TextLog));
    trace.warnings.extend(is_cut.then_some(Warning::CutBlock {
        line: fields.first_line,
    }));
    Ok(trace)
}

impl Log {
    fn add_line(&mut self, fields: &mut Fields, line: &str) -> Result<(), String> {
        let number = |digits: &str| {
            digits
                .trim()
                .parse()
                .map_err(|_| unexpected("a 64-bit number", digits.trim()))
        };
        let is_coherence_order = fields.in_coherence && line.ends_with(']');
        if is_coherence_order && fields.hash.is_none() {
            self.block.add_coherence_line(line)?;
        } else if let (Some(digits), None) = (line.strip_prefix("Hash:"), fields.hash) {
            fields.hash = Some(number(digits)?);
        } else if let (Some(digits), None) = (line.strip_prefix("ParentHash:"), fields.parent_hash)
        {
            fields.parent_hash = Some((number(digits)?, 0));
        } else if line == "Revisit" {
            fields.is_revisit = true;
        } else if fields.parent_hash.is_some() {
            return Err(unexpected(&format!("`Revisit` or `{BLOCK_START}`"), line));
        } else if fields.hash.is_some() {
            return Err(unexpected("`ParentHash:`", line));
        } else if line == "Coherence:" {
            fields.in_coherence = true;
        } else if fields.in_coherence {
            return Err(unexpected("a coherence order or `Hash:`", line));
        } else {
            self.block.add_event_line(&mut self.builder.tables, line)?;
        }
        Ok(())
    }

    fn add_block(&mut self, fields: &Fields) -> Result<(), Error> {
        let at_block = |reason| Error::Line {
            line: fields.first_line,
            reason,
        };
        let (Some(hash), Some((parent_hash, line))) = (fields.hash, fields.parent_hash) else {
            return Err(at_block("this block lacks `Hash:` or `ParentHash:`".into()));
        };
        let events = self.block.take(&mut self.builder.tables);
        let parent = match (parent_hash, self.latest_with_hash.get(&parent_hash)) {
            (0, _) if events.is_empty() && !self.latest_with_hash.is_empty() => {
                return Err(at_block(
                    "this is a second root, and a log holds one run".into(),
                ));
            }
            (0, _) if events.is_empty() => {
                self.latest_with_hash.insert(hash, StepId::ROOT);
                return Ok(());
            }
            // A log that leaves out the empty graph.
            (0, _) => StepId::ROOT,
            (_, Some(&parent)) => parent,
            (_, None) => {
                let reason =
                    format!("the parent is missing: no earlier block has the hash {parent_hash}");
                return Err(Error::Line { line, reason });
            }
        };
        let step = self
            .add_step(parent, &events, fields.is_revisit)
            .map_err(|error| at_block(error.to_string()))?;
        self.latest_with_hash.insert(hash, step);
        Ok(())
    }

    fn add_step(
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
    fn infer_step(&self, mark: Mark, is_revisit: bool) -> Delta {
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

    /// Parents precede their children, so the path is sorted and shares a start with the target's.
    fn seek(&mut self, target: StepId) {
        let (mut ancestor, mut descent) = (target, Vec::new());
        loop {
            let tip = self.path.last().map_or(StepId::ROOT, |&(step, _)| step);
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
