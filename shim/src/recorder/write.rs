//! Writes finished steps, and the restarts between them.

use super::{Ancestor, Recorder};
use crate::Session;
use crate::interner::Interner;
use trace::Error;
use trace::file::{Base, MAX_RESTART_DEPTH};

/// How far the tables may grow between restarts, which bounds a worker's memory.
const TABLE_GROWTH_BYTES: usize = 6 << 20;

/// Once in so many steps a worker commits its records, reads the clock and sees what else is due.
const STEPS_BETWEEN_CHORES: u64 = 256;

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
    #[inline(always)]
    pub(super) fn write_step(&mut self) -> Result<(), Error> {
        if self.latest_step + 1 < self.plain_until {
            self.encode_step()
        } else {
            self.write_step_with_chores()
        }
    }

    #[inline(always)]
    fn encode_step(&mut self) -> Result<(), Error> {
        let (session, checkpoint) = (&self.session, self.path[self.path.len() - 1].checkpoint);
        let delta = match self.graph.sole_addition(checkpoint, self.heading.event) {
            Some(packed) if self.heading.kind_name == 0 => {
                self.interner.addition(session, self.heading, packed)?
            }
            _ => self
                .interner
                .delta(session, self.heading, self.graph.changes(checkpoint))?,
        };
        let backtrack = (self.written_depth - self.path.len()) as u64;
        self.encoder.step(&self.interner.tables, delta, backtrack)?;
        self.latest_step += 1;
        self.path.push(Ancestor {
            step: self.latest_step,
            delta,
            checkpoint: self.graph.checkpoint(),
        });
        self.written_depth = self.path.len();
        Ok(())
    }

    #[cold]
    fn write_step_with_chores(&mut self) -> Result<(), Error> {
        self.encoder.commit()?;
        self.encoder.sink.flush_if_stale()?;
        (self.session.0.output).pause_if_due(|| self.session.tasks().bases())?;
        let is_sample = self.encoder.sink.is_sample;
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
        self.encode_step()?;
        if states_hash {
            let hash = self.hash_of(&self.graph.events())?;
            self.encoder.check(step, hash);
        }
        if self.session.0.options.max_steps.is_none() {
            self.plain_until = self.restart.at_step.min(step + STEPS_BETWEEN_CHORES);
        }
        self.write_reports()
    }

    pub(super) fn write_reports(&mut self) -> Result<(), Error> {
        for (report, source) in self.reports.drain(..) {
            let stack = {
                let shared = self.session.vocabulary();
                self.interner.stack(&shared, shared.source(source)?.stack)
            };
            self.encoder
                .report_at(&self.interner.tables, self.latest_step, &report, stack)?;
        }
        Ok(self.encoder.commit()?)
    }

    #[cold]
    fn write_anchor(&mut self, step: u64) -> Result<(), Error> {
        let base = Base {
            worker: self.base.worker,
            step: self.base.step,
            events: self.interner.events(&self.session, &self.base.graph)?,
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
