//! Puts a tree together from steps of a file, steps of an earlier tree, and placeholders.

use super::reports::Reports;
use super::resolve::{Resolver, Stretches};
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
    pub fn new(resolver: Resolver<'a>, all_reports: &'a Reports, steps: usize) -> Self {
        Self {
            resolver,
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
        self.place(strip.number, &strip.levels, strip.shift)?;
        self.take_reports(strip.number..strip.number + strip.levels.len() as u64);
        self.leaves.extend(&*strip.leaves);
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
        self.place(numbers.start, &[depth], 0)?;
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
        let delta = delta(&mut self.resolver.tables);
        self.add_step(tree.number(step), depth, delta, tree.leaf(step))
    }

    pub fn add_step(
        &mut self,
        number: u64,
        depth: u32,
        delta: DeltaId,
        leaf: Option<Leaf>,
    ) -> Result<(), Error> {
        self.place(number, &[depth], 0)?;
        self.take_reports(number..number + 1);
        self.leaves.push(leaf.map_or(0, Leaf::pack));
        self.deltas.push(delta);
        Ok(())
    }

    pub fn finish(self) -> Result<Trace, Error> {
        Ok(self.finish_with_stretches()?.0)
    }

    /// The stretches can serve another resolver that gets the tree's tables.
    pub fn finish_with_stretches(self) -> Result<(Trace, Stretches), Error> {
        let Resolver {
            file,
            tables,
            stretches,
        } = self.resolver;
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
        let trace = Trace {
            tree,
            run: file.run.clone(),
            warnings: file.warnings.clone(),
        };
        Ok((trace, stretches))
    }

    /// Gives steps with consecutive numbers their parents. Adding `shift` to a level gives the depth.
    fn place(&mut self, number: u64, levels: &[u32], shift: u32) -> Result<(), Error> {
        let first = self.parents.len() as u32;
        if self.parents.len() + levels.len() > MAX_STEPS {
            return Err(too_many_steps());
        }
        let goes_on = |&(step, known): &(u32, u64)| known + u64::from(first - step) == number;
        if !self.numbering.last().is_some_and(goes_on) {
            self.numbering.push((first, number));
        }
        let depth = |level: &u32| level.wrapping_add(shift);
        let depths = || levels.iter().map(depth);
        let (least, greatest) = depths().fold((u32::MAX, 0), |(least, greatest), depth| {
            (least.min(depth), greatest.max(depth))
        });
        let pairs = depths().zip(levels[1..].iter().map(depth));
        let starts_too_deep = depth(&levels[0]) > self.next_depth;
        let skips_a_level = pairs.fold(starts_too_deep, |found, (before, depth)| {
            found | (depth > before.wrapping_add(1))
        });
        if skips_a_level || (least == 0) != (first == 0) {
            return Err(self.resolver.file.stale(0));
        } else if greatest as usize > MAX_DEPTH {
            return Err(too_deep());
        }
        self.next_depth = depth(&levels[levels.len() - 1]) + 1;
        let latest = &mut self.latest_at_depth;
        latest.resize(latest.len().max(greatest as usize + 2), 0);
        let latest = &mut latest[..];
        self.parents.extend(depths().enumerate().map(|(at, depth)| {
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
