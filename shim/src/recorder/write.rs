//! Writes finished steps, and the restarts between them.

use super::{Ancestor, Recorder};
use crate::Session;
use crate::interner::Interner;
use trace::file::{Base, MAX_RESTART_DEPTH};
use trace::{DeltaId, Error, StepKind};

/// How far the tables may grow between restarts, which bounds a worker's memory.
const TABLE_GROWTH_BYTES: usize = 6 << 20;

/// The clock is read once in so many steps.
const STEPS_PER_CLOCK_READING: u64 = 128;

pub struct RestartPlan {
    at_step: u64,
    at_bytes: usize,
}

impl RestartPlan {
    pub fn after(step: u64, session: &Session, interner: &Interner) -> Self {
        let at_step = step.saturating_add(session.0.options.restart_steps);
        Self {
            at_step,
            at_bytes: 2 * interner.bytes() + TABLE_GROWTH_BYTES,
        }
    }
}

impl Recorder {
    /// The usual step in few instructions: an extension by one event, with nothing else due.
    /// Returns false, having done nothing, for any other.
    #[inline(always)]
    pub(super) fn write_plain_step(&mut self) -> Result<bool, Error> {
        let step = self.latest_step + 1;
        let is_plain = step < self.plain_until
            && self.heading.kind == StepKind::Extension
            && self.written_depth == self.path.len();
        let (parent, pos) = (self.path[self.path.len() - 1], self.heading.event);
        let added = self.graph.sole_addition(parent.mark, pos);
        let Some(cell) = added.filter(|_| is_plain && !self.encoder.sink.wants_hash()) else {
            return Ok(false);
        };
        let delta = self.interner.extension(&self.session, pos, cell)?;
        self.push(step, delta);
        self.encoder
            .commit_next_step(&self.interner.tables, delta)?;
        Ok(true)
    }

    #[inline(always)]
    fn push(&mut self, step: u64, delta: DeltaId) {
        self.path.push(Ancestor {
            step,
            delta,
            mark: self.graph.mark(),
        });
        (self.written_depth, self.latest_step) = (self.path.len(), step);
    }

    #[inline(never)]
    pub(super) fn write_step(&mut self) -> Result<(), Error> {
        let is_sample = self.encoder.sink.is_sample();
        if !is_sample && !self.session.admits_step() {
            return Ok(());
        }
        let step = self.latest_step + 1;
        let restart_is_due =
            step >= self.restart.at_step || self.interner.bytes() >= self.restart.at_bytes;
        if restart_is_due && !is_sample && self.path.len() < MAX_RESTART_DEPTH {
            self.restart(step)?;
        }
        let states_hash = self.encoder.sink.take_hash_request() || self.needs_anchor;
        if std::mem::take(&mut self.needs_anchor) {
            self.write_anchor(step)?;
        }
        let parent = self.path[self.path.len() - 1];
        self.graph.changes(parent.mark, &mut self.changes);
        let delta = self
            .interner
            .delta(&self.session, self.heading, &self.changes)?;
        self.encoder.step(
            &self.interner.tables,
            delta,
            (self.written_depth - self.path.len()) as u64,
        )?;
        if states_hash {
            let hash = self.hash_of(self.graph.cells().collect())?;
            self.encoder.check(step, hash);
        }
        self.push(step, delta);
        self.write_reports()?;
        if step >= self.plain_until {
            self.encoder.sink.flush_if_stale()?;
            let is_counted = self.session.0.options.max_steps.is_some();
            self.plain_until = if is_counted {
                0
            } else {
                self.restart.at_step.min(step + STEPS_PER_CLOCK_READING)
            };
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn write_reports(&mut self) -> Result<(), Error> {
        if !self.reports.is_empty() {
            self.reports
                .drain(..)
                .for_each(|report| self.encoder.report(self.latest_step, &report));
        }
        Ok(self.encoder.commit()?)
    }

    #[cold]
    fn write_anchor(&mut self, step: u64) -> Result<(), Error> {
        let cells = self.base.graph.iter().copied();
        let base = Base {
            worker: self.base.worker,
            step: self.base.step,
            events: self.interner.events(&self.session, cells)?,
        };
        let path = self.path[1..].iter();
        let path = path.map(|ancestor| (ancestor.step, ancestor.delta));
        self.written_depth = self.path.len();
        Ok(self
            .encoder
            .anchor(&self.interner.tables, step, &base, path)?)
    }

    /// Starts the file's tables and our own afresh, keeping what the path needs.
    #[cold]
    fn restart(&mut self, step: u64) -> Result<(), Error> {
        let old = std::mem::take(&mut self.interner).tables;
        for ancestor in &mut self.path[1..] {
            ancestor.delta = self.interner.tables.import_delta(&old, ancestor.delta);
        }
        self.restart = RestartPlan::after(step, &self.session, &self.interner);
        self.needs_anchor = true;
        Ok(self.encoder.restart()?)
    }
}
