//! Writes finished steps, and the restarts between them.

use super::{Ancestor, Recorder};
use crate::Session;
use crate::interner::Interner;
use trace::file::MAX_RESTART_DEPTH;
use trace::{Error, Tables};

/// How far the tables may grow between restarts, which bounds a worker's memory.
const TABLE_GROWTH_BYTES: usize = 6 << 20;

/// The clock is read once in so many steps.
const STEPS_PER_CLOCK_READING: u64 = 128;

pub struct RestartPlan {
    at_step: u64,
    at_bytes: usize,
}

impl RestartPlan {
    pub fn after(step: u64, session: &Session, tables: &Tables) -> Self {
        let at_step = step.saturating_add(session.0.options.restart_steps);
        Self {
            at_step,
            at_bytes: 2 * tables.bytes() + TABLE_GROWTH_BYTES,
        }
    }
}

impl Recorder {
    #[inline]
    pub(super) fn write_step(&mut self) -> Result<(), Error> {
        let is_sample = self.encoder.sink.is_sample();
        if !is_sample && !self.session.admits_step() {
            return Ok(());
        }
        let step = self.latest_step + 1;
        let restart_is_due =
            step >= self.restart.at_step || self.interner.tables.bytes() >= self.restart.at_bytes;
        if restart_is_due && !is_sample && self.path.len() < MAX_RESTART_DEPTH {
            self.restart(step)?;
        }
        let states_hash = self.encoder.sink.take_hash_request() || self.needs_anchor;
        if std::mem::take(&mut self.needs_anchor) {
            let path = self.path[1..]
                .iter()
                .map(|ancestor| (ancestor.step, ancestor.delta));
            self.encoder
                .anchor(&self.interner.tables, step, &self.base, path)?;
            self.written_depth = self.path.len();
        }
        self.graph
            .net_changes(self.path[self.path.len() - 1].mark, &mut self.delta.changes);
        let delta = self.interner.tables.intern_delta(&self.delta);
        let hash = self.hash();
        self.encoder.step(
            &self.interner.tables,
            delta,
            (self.written_depth - self.path.len()) as u64,
        )?;
        if states_hash {
            self.encoder.check(step, hash);
        }
        self.path.push(Ancestor {
            step,
            delta,
            hash,
            mark: self.graph.mark(),
        });
        (self.written_depth, self.latest_step) = (self.path.len(), step);
        self.write_reports()?;
        if step.is_multiple_of(STEPS_PER_CLOCK_READING) {
            self.encoder.sink.flush_if_stale()?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn write_reports(&mut self) -> Result<(), Error> {
        if !self.reports.is_empty() {
            self.reports
                .drain(..)
                .for_each(|report| self.encoder.report(self.latest_step, &report));
        }
        Ok(self.encoder.commit()?)
    }

    /// Starts the file's tables and our own afresh, keeping what the path needs.
    #[cold]
    fn restart(&mut self, step: u64) -> Result<(), Error> {
        let old = std::mem::replace(&mut self.interner, Interner::default()).tables;
        self.interner.catch_up(&self.session);
        let tables = &mut self.interner.tables;
        self.graph.move_to(tables, &old);
        self.base
            .events
            .iter_mut()
            .for_each(|id| *id = tables.import_event(&old, *id));
        for ancestor in &mut self.path[1..] {
            ancestor.delta = tables.import_delta(&old, ancestor.delta);
        }
        self.restart = RestartPlan::after(step, &self.session, tables);
        self.needs_anchor = true;
        Ok(self.encoder.restart()?)
    }
}
