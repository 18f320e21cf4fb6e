//! Loads parts of a trace file as trees.

use super::Wanted;
use super::assemble::Assembler;
use super::file::TraceFile;
use super::parallel::in_order;
use super::refine::{Part, Siblings, refine, wants_any};
use super::reports::Reports;
use super::resolve::Resolver;
use super::shape::Shape;
use super::slices::{self, SliceLoader};
use super::sums::PartialSums;
use crate::file::index::Rebuilder;
use crate::limits::{MAX_STEPS, too_many_steps};
use crate::{Error, Progress, Slice, StepId, Summary, Tables, Tally, Trace, Warning, Wrappers};
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

pub struct Reader {
    pub file: Arc<TraceFile>,
    /// Its tables have the user's wrappers.
    reports: Reports,
    events: OnceLock<Tables>,
}

impl Reader {
    pub fn new(file: TraceFile) -> Result<Self, Error> {
        Ok(Self {
            reports: Reports::read(&file)?,
            file: file.into(),
            events: OnceLock::new(),
        })
    }

    pub fn wrappers(&self) -> &Wrappers {
        self.reports.tables.wrappers()
    }

    pub fn with_wrappers(&self, wrappers: &Wrappers) -> Self {
        let mut reports = self.reports.clone();
        reports.tables.set_wrappers(wrappers);
        Self {
            file: self.file.clone(),
            reports,
            events: OnceLock::new(),
        }
    }

    pub fn summary(&self) -> Summary {
        let reports = self.reports.list.iter().map(|(number, report, stack)| {
            let mut report = report.clone();
            report.point_at_site(&self.reports.tables, *stack);
            (*number, report)
        });
        Summary {
            run: self.file.run.clone(),
            steps: self.file.index.step_count(),
            tally: self
                .tallies()
                .fold(Tally::default(), |total, (_, tally)| total + tally),
            reports: reports.collect(),
            warnings: self.file.warnings.clone(),
        }
    }

    /// Those of the pieces.
    pub fn tallies(&self) -> impl Iterator<Item = (Range<u64>, Tally)> {
        let index = &self.file.index;
        index.overlaps(0..index.step_count()).map(|part| {
            let failing = self.reports.failing_among(&part.numbers);
            (
                part.numbers.clone(),
                Tally {
                    failing,
                    ..index.tally(&part)
                },
            )
        })
    }

    pub fn shape(&self) -> Shape<'_> {
        Shape::new(&self.file)
    }

    pub fn load_all(&self, progress: &Progress) -> Result<Trace, Error> {
        let steps = self.file.index.step_count();
        if steps > MAX_STEPS as u64 {
            return Err(too_many_steps());
        }
        let mut tree = self.assembler(None, steps as usize);
        progress.begin(steps);
        self.shape().copy(0..steps, |strip| {
            progress.advance(strip.levels.len() as u64)?;
            tree.add_strip(strip)
        })?;
        tree.finish()
    }

    /// The root, and a placeholder for all below it.
    pub fn load_root(&self) -> Result<Trace, Error> {
        let (mut tree, mut shape) = (self.assembler(None, 2), self.shape());
        shape.copy(0..1, |strip| tree.add_strip(strip))?;
        let rest = 1..self.file.index.step_count();
        if !rest.is_empty() {
            tree.add_placeholder(rest.clone(), 1, shape.tally(rest)?)?;
        }
        tree.finish()
    }

    pub fn load_more(
        &self,
        Trace { tree: old, .. }: &Trace,
        wanted: &Wanted,
    ) -> Result<Trace, Error> {
        let mut wanted = wanted.clone();
        wanted.paths.sort_unstable();
        wanted.open.sort_unstable();
        let mut depths = vec![0; old.step_count()];
        for (step, parent) in old
            .steps()
            .filter_map(|step| Some((step, old.parent(step)?)))
        {
            depths[step.index()] = depths[parent.index()] + 1;
        }
        let mut tree = self.assembler(Some(old.tables()), old.step_count());
        let mut copied = 0;
        let mut copy_before = |tree: &mut Assembler, end: usize| {
            let steps = std::mem::replace(&mut copied, end + 1)..end;
            steps
                .map(|step| StepId(step as u32))
                .try_for_each(|step| match old.unloaded(step) {
                    Some(part) => {
                        tree.add_placeholder(part.numbers.clone(), depths[step.index()], part.tally)
                    }
                    None => {
                        tree.add_step_of(old, step, depths[step.index()], |_| old.delta_id(step))
                    }
                })
        };
        let affected =
            (old.unloaded_parts().iter()).filter(|part| wants_any(&wanted, &part.numbers));
        let (affected, threads) = (Vec::from_iter(affected), self.file.options.threads);
        in_order(
            threads,
            &affected,
            |(), part| {
                let (numbers, depth) = (part.numbers.clone(), depths[part.step.index()]);
                let shape = self.shape().with_threads(threads / affected.len());
                refine(shape, Siblings { numbers, depth }, &wanted)
            },
            |part, replacement| {
                copy_before(&mut tree, part.step.index())?;
                replacement.into_iter().try_for_each(|part| match part {
                    Part::Steps(strip) => tree.add_strip(strip),
                    Part::Placeholder(Siblings { numbers, depth }, tally) => {
                        tree.add_placeholder(numbers, depth, tally)
                    }
                })?;
                Ok(ControlFlow::Continue(()))
            },
        )?;
        copy_before(&mut tree, old.step_count())?;
        tree.finish()
    }

    pub fn events(&self, progress: &Progress) -> Result<&Tables, Error> {
        if let Some(events) = self.events.get() {
            return Ok(events);
        }
        let blocks: Vec<_> = (1..=self.file.index.stored.blocks.len() as u32).collect();
        let mut resolver = Resolver::new(&self.file, self.empty_tables());
        progress.begin(blocks.len() as u64);
        in_order(
            self.file.options.threads,
            &blocks,
            |(), &number| self.file.chunks_of(number),
            |_, chunks| {
                progress.advance(1)?;
                chunks
                    .into_iter()
                    .try_for_each(|chunk| resolver.all_events(chunk))?;
                Ok(ControlFlow::Continue(()))
            },
        )?;
        Ok(self.events.get_or_init(|| resolver.tables))
    }

    pub fn agrees_with_stored_index(&self, progress: &Progress) -> Result<bool, Error> {
        // What a trace has lost is reported as such, and not held against its index.
        let has_lost = self.file.warnings.iter().any(Warning::is_loss);
        let Some(file) = self.file.by_stored_index().filter(|_| !has_lost) else {
            return Ok(has_lost
                || !self
                    .file
                    .rebuilder
                    .as_ref()
                    .is_some_and(Rebuilder::file_claims_index));
        };
        if file.index.stored == self.file.index.stored {
            return Ok(true);
        }
        // It may only have other blocks than a scan makes. Loading tests the blocks and the hashes.
        let agrees = Self::new(file).and_then(|stored| {
            let stored = stored.with_wrappers(self.wrappers());
            stored.scan(None, progress, |_, _| (), |()| ControlFlow::Continue(()))?;
            let [theirs, ours] = [&stored, self].map(Self::summary);
            Ok((theirs.steps, theirs.tally, theirs.reports)
                == (ours.steps, ours.tally, ours.reports))
        });
        progress.advance(0)?;
        Ok(agrees.unwrap_or(false))
    }

    /// `examine` is given each slice's tree and its first own step.
    pub fn scan<T: Send>(
        &self,
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Arc<Trace>, StepId) -> T + Sync,
        mut merge: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let ranges = slices::ranges(&self.file, self.file.options.slice_steps);
        self.examine_slices(&ranges, events, progress, examine, |_, result| {
            Ok(result.map_or(ControlFlow::Continue(()), &mut merge))
        })
    }

    pub fn sum<T: Default + Send>(
        &self,
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Slice) -> Result<T, Error> + Sync,
        mut join: impl FnMut(&mut T, T),
    ) -> Result<T, Error> {
        let mut sums = PartialSums::default();
        let examine = |trace: Arc<Trace>, first| {
            examine(Slice {
                trace: &trace,
                first,
            })
        };
        let ranges = slices::ranges_in_file_order(&self.file);
        self.examine_slices(&ranges, events, progress, examine, |numbers, result| {
            sums.add(
                numbers.clone(),
                result.transpose()?.unwrap_or_default(),
                &mut join,
            );
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(sums.total())
    }

    /// `take` is given the results in the order of the ranges; `None` for one without a leaf.
    fn examine_slices<T: Send>(
        &self,
        ranges: &[Range<u64>],
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Arc<Trace>, StepId) -> T + Sync,
        mut take: impl FnMut(&Range<u64>, Option<T>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let empty = self.empty_tables();
        let tables = events.unwrap_or(&empty);
        progress.begin(self.file.index.step_count());
        in_order(
            self.file.options.threads,
            ranges,
            |loader: &mut SliceLoader, numbers| {
                let slice = loader.load(&self.file, &self.reports, tables, numbers.clone())?;
                Ok(slice.map(|(trace, first)| examine(trace, first)))
            },
            |numbers, result| {
                progress.advance(numbers.end - numbers.start)?;
                take(numbers, result)
            },
        )
    }

    pub fn assembler(&self, tables: Option<&Tables>, steps: usize) -> Assembler<'_> {
        let tables = tables.cloned().unwrap_or_else(|| self.empty_tables());
        Assembler::new(Resolver::new(&self.file, tables), &self.reports, steps)
    }

    fn empty_tables(&self) -> Tables {
        let mut tables = Tables::default();
        tables.set_wrappers(self.wrappers());
        tables
    }
}
