//! Reads a text log: blocks that hashes link into a tree.

use super::block::{Block, unexpected};
use super::lines::{Line, Lines};
use super::log_tree::LogTree;
use super::{PrintedReader, parse};
use crate::text::BLOCK_START;
use crate::{Error, Origin, Run, StepId, Trace, Warning};
use rustc_hash::FxHashMap;

const REVISIT: &str = "Revisit";

/// How GenMC's closing lines begin, which end a log that was saved from its output.
const CLOSING_WORDS: [&str; 7] = [
    "*** ",
    "No errors were",
    "Number of ",
    "Total wall-clock",
    "Error: ",
    "Error detected: ",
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
    tree: LogTree,
    block: Block,
    fields: Fields,
    latest_with_hash: FxHashMap<u64, StepId>,
    /// Some block has a parent other than the root.
    has_grandchildren: bool,
}

/// `lines` stands just after the first [`BLOCK_START`], on `first_line`. `around` takes what
/// GenMC printed around the blocks, which may hold its error.
pub fn read(lines: &mut Lines, first_line: u64, mut around: PrintedReader) -> Result<Trace, Error> {
    let mut log = Log::default();
    log.fields.first_line = first_line;
    // A bad line is an error only if the log goes on. Otherwise it is a cut, or a shell's prompt.
    let mut bad_line = None;
    // A whole bad line in the first block leaves nothing that is worth keeping.
    let mut is_first_block_bad = false;
    let mut in_closing_words = false;
    while let Some(line) = lines.next_line()? {
        let text = line.text;
        let is_cut_start = !line.has_break && BLOCK_START.starts_with(text);
        let goes_on = text == BLOCK_START || text.starts_with("ParentHash:");
        if let Some(error) = bad_line.take_if(|_| goes_on) {
            return Err(error);
        }
        if text == BLOCK_START || is_cut_start && log.fields.parent_hash.is_some() {
            log.end_block()?;
            log.fields.first_line = line.number;
            in_closing_words = false;
        } else if in_closing_words
            || bad_line.is_some()
            || CLOSING_WORDS.iter().any(|words| text.starts_with(words))
                && !log.is_coherence_order(text)
        {
            in_closing_words = true;
            around.line(line.number, text)?;
        } else if !line.has_break && log.may_be_cut(text) {
            log.fields.parent_hash = None;
        } else if !parse::is_fence(text)
            && let Err(reason) = log.add_line(line)
        {
            is_first_block_bad = line.has_break
                && log.latest_with_hash.is_empty()
                && log.fields.parent_hash.is_none();
            bad_line = Some(Error::Line {
                line: line.number,
                reason,
            });
            around.line(line.number, text)?;
        }
    }
    if let Some(error) = bad_line.filter(|_| is_first_block_bad) {
        return Err(error);
    }
    // An editor adds a line break to a cut line.
    let is_unknown = |hash| log.parent(hash).is_none() && log.begins_a_hash(&hash.to_string());
    let is_cut = log
        .fields
        .parent_hash
        .is_none_or(|(hash, _)| is_unknown(hash));
    let cut = is_cut.then_some(Warning::CutBlock {
        line: log.fields.first_line,
    });
    let mut run = Run::from_origin(Origin::TextLog);
    match cut {
        Some(_) => run.end = None,
        None => log.end_block()?,
    }
    // An error ends the exploration, so it belongs to the last block.
    if let Some(mut error) = around.into_error(lines.breaks())? {
        let (step, graph) = log.tree.latest();
        for named in [&mut error.event, &mut error.conflicting] {
            named.take_if(|pos| graph.get(*pos).is_none());
        }
        log.tree.builder.report(step, error);
    }
    let mut trace = Trace::new(log.tree.builder.finish()?, run);
    trace.warnings.extend(cut);
    Ok(trace)
}

impl Log {
    fn is_coherence_order(&self, line: &str) -> bool {
        self.fields.in_coherence && self.fields.hash.is_none() && line.ends_with(']')
    }

    /// For a last line without a line break: whether a longer one could have begun like this.
    fn may_be_cut(&self, line: &str) -> bool {
        let Some(digits) = line.strip_prefix("ParentHash:").map(str::trim) else {
            return line != REVISIT && REVISIT.starts_with(line);
        };
        let parent = digits.parse().ok().and_then(|hash| self.parent(hash));
        // A list of executions stays a list, though many hashes begin with the root's, which is 1.
        let is_list = !self.has_grandchildren && self.latest_with_hash.len() > 2;
        !(is_list && parent == Some(StepId::ROOT)) && self.begins_a_hash(digits)
    }

    fn begins_a_hash(&self, digits: &str) -> bool {
        let mut hashes = self.latest_with_hash.keys().map(u64::to_string);
        hashes.any(|hash| hash.len() > digits.len() && hash.starts_with(digits))
    }

    /// A log may leave out the empty graph, and give its children the parent 0.
    fn parent(&self, hash: u64) -> Option<StepId> {
        match hash {
            0 => Some(StepId::ROOT),
            _ => self.latest_with_hash.get(&hash).copied(),
        }
    }

    fn add_line(&mut self, Line { number, text, .. }: Line) -> Result<(), String> {
        let hash = |digits: &str| {
            let digits = digits.trim();
            (digits.parse()).map_err(|_| unexpected("a 64-bit number", digits))
        };
        if self.is_coherence_order(text) {
            return self.block.add_coherence_line(text).map(drop);
        }
        let fields = &mut self.fields;
        if let (Some(digits), None) = (text.strip_prefix("Hash:"), fields.hash) {
            fields.hash = Some(hash(digits)?);
        } else if let (Some(digits), None) = (text.strip_prefix("ParentHash:"), fields.parent_hash)
        {
            fields.parent_hash = Some((hash(digits)?, number));
        } else if text == REVISIT {
            fields.is_revisit = true;
        } else if fields.parent_hash.is_some() {
            return Err(unexpected(&format!("`{REVISIT}` or `{BLOCK_START}`"), text));
        } else if fields.hash.is_some() {
            return Err(unexpected("`ParentHash:`", text));
        } else if text == "Coherence:" {
            fields.in_coherence = true;
        } else if fields.in_coherence {
            return Err(unexpected("a coherence order or `Hash:`", text));
        } else {
            (self.block).add_event_line(&mut self.tree.builder.tables, text)?;
        }
        Ok(())
    }

    fn end_block(&mut self) -> Result<(), Error> {
        let fields = std::mem::take(&mut self.fields);
        let at_block = |reason| Error::Line {
            line: fields.first_line,
            reason,
        };
        let (Some(hash), Some((parent_hash, line))) = (fields.hash, fields.parent_hash) else {
            return Err(at_block("this block lacks `Hash:` or `ParentHash:`".into()));
        };
        let events = self.block.take(&mut self.tree.builder.tables);
        let is_root = parent_hash == 0 && events.is_empty();
        if is_root && !self.latest_with_hash.is_empty() {
            let reason = "this is a second root, and a log holds one run";
            return Err(at_block(reason.into()));
        }
        let Some(parent) = self.parent(parent_hash) else {
            let reason =
                format!("the parent is missing: no earlier block has the hash {parent_hash}");
            return Err(Error::Line { line, reason });
        };
        self.has_grandchildren |= parent != StepId::ROOT;
        let step = match is_root {
            true => StepId::ROOT,
            false => (self.tree.add_step(parent, &events, fields.is_revisit))
                .map_err(|error| at_block(error.to_string()))?,
        };
        self.latest_with_hash.insert(hash, step);
        Ok(())
    }
}
