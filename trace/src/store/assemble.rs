//! Puts a tree together from steps of a file, steps of an earlier tree, and placeholders.

use super::file::TraceFile;
use super::reports::Reports;
use super::resolve::Resolver;
use super::shape::{Origin, Strip};
use crate::limits::{MAX_DEPTH, MAX_STEPS, too_deep, too_many_steps};
use crate::{
    Change, Cursor, Delta, DeltaId, Error, Leaf, Pos, Report, StackId, StepId, StepKind, Tables,
    Tally, Trace, Tree, Unloaded,
};
use std::ops::Range;

/// Takes its steps in preorder, each with its depth.
pub struct Assembler<'a> {
    resolver: Resolver<'a>,
    all_reports: &'a Reports,
    parents: Vec<u32>,
    deltas: Vec<DeltaId>,
    leaves: Vec<u8>,
    /// The latest step at each depth, after an entry for the root's parent.
    latest_at_depth: Vec<u32>,
    /// The greatest that the next step can have.
    next_depth: u32,
    reports: Vec<(StepId, Report, StackId)>,
    numbering: Vec<(u32, u64)>,
    unloaded: Vec<Unloaded>,
    /// Each with its step's number, and the offset of the frame that states it.
    hashes: Vec<(u64, u64, u64)>,
}

impl<'a> Assembler<'a> {
    /// Makes room for about this many steps.
    pub fn new(
        file: &'a TraceFile,
        all_reports: &'a Reports,
        tables: Tables,
        steps: usize,
    ) -> Self {
        Self {
            resolver: Resolver::new(file, tables),
            all_reports,
            parents: Vec::with_capacity(steps),
            deltas: Vec::with_capacity(steps),
            leaves: Vec::with_capacity(steps),
            latest_at_depth: vec![0],
            next_depth: 0,
            reports: Vec::new(),
            numbering: Vec::new(),
            unloaded: Vec::new(),
            hashes: Vec::new(),
        }
    }

    pub fn add_strip(&mut self, strip: Strip) -> Result<(), Error> {
        self.place(strip.number, &strip.depths)?;
        self.take_reports(strip.number..strip.number + strip.depths.len() as u64);
        self.leaves.extend(strip.leaves);
        match strip.origin {
            Origin::Root => self.add_delta(StepKind::Extension, Vec::new()),
            Origin::StandIn(index) => {
                let graph = &self.resolver.file.index.stored.stand_ins[index];
                let events = self
                    .resolver
                    .events(graph.chunk.unwrap_or_default(), &graph.events)?;
                self.add_delta(
                    StepKind::Whole,
                    events.into_iter().map(Change::Put).collect(),
                );
            }
            Origin::Chunk(chunk) => {
                self.resolver
                    .deltas(chunk, &strip.deltas, &mut self.deltas)?;
                let stated = strip.hashes.into_iter();
                (self.hashes).extend(stated.map(|(number, hash)| (number, hash, chunk.offset)));
            }
        }
        Ok(())
    }

    /// `depth` is that of the siblings that it stands for.
    pub fn add_placeholder(
        &mut self,
        numbers: Range<u64>,
        depth: u32,
        tally: Tally,
    ) -> Result<(), Error> {
        let step = StepId(self.parents.len() as u32);
        self.place(numbers.start, &[depth])?;
        self.leaves.push(0);
        self.add_delta(StepKind::Whole, Vec::new());
        let tally = Tally {
            failing: self.all_reports.failing_among(&numbers),
            ..tally
        };
        self.unloaded.push(Unloaded {
            step,
            numbers,
            tally,
        });
        Ok(())
    }

    /// Copies a step that is no placeholder. `delta` gives its delta in the new tables.
    pub fn add_step_of(
        &mut self,
        tree: &Tree,
        step: StepId,
        depth: u32,
        delta: impl FnOnce(&mut Tables) -> DeltaId,
    ) -> Result<(), Error> {
        let number = tree.number(step);
        self.place(number, &[depth])?;
        self.take_reports(number..number + 1);
        self.leaves.push(tree.leaf(step).map_or(0, Leaf::pack));
        self.deltas.push(delta(&mut self.resolver.tables));
        Ok(())
    }

    pub fn finish(self) -> Result<Trace, Error> {
        let Resolver { file, tables, .. } = self.resolver;
        tables.check_limits()?;
        let tree = Tree::new(tables, self.parents, self.deltas, self.leaves, self.reports);
        let (tree, mut cursor) = (
            tree.into_part(self.numbering, self.unloaded),
            Cursor::default(),
        );
        for (number, hash, offset) in self.hashes {
            if tree
                .step(number)
                .map(|step| cursor.seek(&tree, step).hash())
                != Some(hash)
            {
                let reason = format!("step {number} does not have the stated hash");
                return Err(Error::Content(reason).in_frame(offset));
            }
        }
        Ok(Trace {
            tree,
            run: file.run.clone(),
            warnings: file.warnings.clone(),
        })
    }

    /// Gives steps with consecutive numbers their parents.
    fn place(&mut self, number: u64, depths: &[u32]) -> Result<(), Error> {
        let first = self.parents.len() as u32;
        if self.parents.len() + depths.len() > MAX_STEPS {
            return Err(too_many_steps());
        }
        let goes_on = |&(step, known): &(u32, u64)| known + u64::from(first - step) == number;
        if !self.numbering.last().is_some_and(goes_on) {
            self.numbering.push((first, number));
        }
        let (least, greatest) = (depths.iter()).fold((u32::MAX, 0), |(least, greatest), &depth| {
            (least.min(depth), greatest.max(depth))
        });
        let pairs = depths.iter().zip(&depths[1..]);
        let skips_a_level = pairs.fold(depths[0] > self.next_depth, |found, (&before, &depth)| {
            found | (depth > before.wrapping_add(1))
        });
        if skips_a_level || (least == 0) != (first == 0) {
            return Err(self.resolver.file.stale(0));
        } else if greatest as usize > MAX_DEPTH {
            return Err(too_deep());
        }
        self.next_depth = depths[depths.len() - 1] + 1;
        let latest = &mut self.latest_at_depth;
        latest.resize(latest.len().max(greatest as usize + 2), 0);
        let latest = &mut latest[..];
        self.parents
            .extend(depths.iter().enumerate().map(|(at, &depth)| {
                latest[depth as usize + 1] = first + at as u32;
                latest[depth as usize]
            }));
        Ok(())
    }

    /// Takes those of the latest steps, which have these numbers.
    fn take_reports(&mut self, numbers: Range<u64>) {
        let (tables, end) = (&mut self.resolver.tables, numbers.end);
        for (number, report, stack) in self.all_reports.among(numbers) {
            let step = StepId(self.parents.len() as u32 - (end - number) as u32);
            let (mut report, stack) = (
                report.clone(),
                tables.import_stack(&self.all_reports.tables, *stack),
            );
            report.point_at_site(tables, stack);
            self.reports.push((step, report, stack));
        }
    }

    fn add_delta(&mut self, kind: StepKind, changes: Vec<Change>) {
        let delta = Delta {
            changes,
            ..Delta::new(kind, Pos::new(0, 0))
        };
        self.deltas.push(self.resolver.tables.intern_delta(&delta));
    }
}
