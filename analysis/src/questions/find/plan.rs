//! Turns a query's conditions into sums over the events of one run.

use super::events::event_matcher;
use super::query::{self, Condition, QueryError, Status};
use crate::questions::executions::caveats;
use crate::questions::sum::{GraphSum, LinkEnds, PositionNumbers, Term};
use rustc_hash::FxHashSet;
use trace::{End, Event, EventId, Link, Summary, Tables};

pub enum Test {
    Status(Status),
    /// Holds where the sum with this index counts something.
    Counted(usize),
}

/// A query's conditions in the terms of one run.
pub struct Plan<'a> {
    pub summary: &'a Summary,
    events: &'a Tables,
    /// The sums for an empty graph.
    pub sums: Vec<GraphSum<i64>>,
    /// For each event, the sums that it counts in, and how.
    pub terms: Vec<Vec<(usize, LinkEnds, Term<i64>)>>,
    pub names_inconsistent: bool,
    pub notes: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(summary: &'a Summary, events: &'a Tables) -> Self {
        let mut notes = caveats(summary);
        if !summary.run.has_ends() {
            notes.push(
                "a text log does not say how its leaves ended, so all are searched, even \
                 inconsistent ones, and words such as `complete` fit none"
                    .into(),
            );
        }
        Self {
            summary,
            events,
            sums: Vec::new(),
            terms: vec![Vec::new(); events.events().len()],
            names_inconsistent: false,
            notes,
        }
    }

    pub fn test(&mut self, condition: &Condition) -> Result<Test, QueryError> {
        let tables = self.events;
        Ok(match condition {
            Condition::Status(status) => self.status(*status),
            Condition::Event(pattern) => {
                let fits = event_matcher(tables, pattern, &mut self.notes)?;
                self.count(0, |id, _| [fits(id).into(), 0, 0])
            }
            Condition::Final(pattern) => self.final_value(pattern)?,
            Condition::ReadsFrom(read, None) => {
                let fits = event_matcher(tables, read, &mut self.notes)?;
                let is_initial = |event: &Event| event.kind.is_read() && event.link == Link::Init;
                self.count(0, |id, event| {
                    [(is_initial(event) && fits(id)).into(), 0, 0]
                })
            }
            Condition::ReadsFrom(read, Some(write)) => {
                let read_fits = event_matcher(tables, read, &mut self.notes)?;
                let write_fits = event_matcher(tables, write, &mut self.notes)?;
                self.count(0, |id, event| {
                    // Only a receive or a probe has a link among operations, and only to a send.
                    let is_operation = tables.operation(id).is_some();
                    let as_read = (event.kind.is_read() || is_operation) && read_fits(id);
                    let as_write = (event.kind.is_write() || is_operation) && write_fits(id);
                    [0, as_read.into(), as_write.into()]
                })
            }
        })
    }

    /// Counts the variables whose final value fits. Each write adds 1 if it fits and subtracts 1 if
    /// its co predecessor does, so that only the last write counts. The count starts with the
    /// variables whose initial value fits, which only a read from INIT can show.
    fn final_value(&mut self, pattern: &query::Pattern) -> Result<Test, QueryError> {
        let tables = self.events;
        let fits = event_matcher(tables, pattern, &mut self.notes)?;
        let is_ordered = |event: &Event| event.kind.is_write() && event.link != Link::None;
        let writes = tables
            .events()
            .filter(|&(id, event)| is_ordered(event) && fits(id));
        let written: FxHashSet<_> = writes.map(|(_, write)| write.location).collect();
        let asks_for_value_alone = pattern.iter().all(|part| part.is_about_content());
        let initial_reads = tables
            .events()
            .filter(|(_, e)| e.kind.is_read() && e.link == Link::Init);
        let fit_at_first: FxHashSet<_> = initial_reads
            .filter(|&(id, _)| asks_for_value_alone && fits(id))
            .map(|(_, read)| read.location)
            .collect();

        Ok(self.count(fit_at_first.len() as i64, |id, event| {
            let is_write = is_ordered(event);
            let fits = i64::from(is_write && fits(id));
            let is_first = is_write && event.link == Link::Init;
            let ends_initial = i64::from(is_first && fit_at_first.contains(&event.location));
            let cancels = i64::from(is_write && written.contains(&event.location));
            [fits - ends_initial, -cancels, fits]
        }))
    }

    /// Adds a sum that starts at `first`. `weights` gives the three of each event's [`Term`].
    fn count(&mut self, first: i64, weights: impl Fn(EventId, &Event) -> [i64; 3]) -> Test {
        let (sum, mut positions) = (self.sums.len(), PositionNumbers::default());
        for (id, event) in self.events.events() {
            let [alone, as_source, as_target] = weights(id, event);
            let ends = match (alone, as_source, as_target) {
                (0, 0, 0) => continue,
                (_, 0, 0) => LinkEnds::default(),
                _ => positions.ends(event),
            };
            let term = Term {
                alone,
                as_source,
                as_target,
            };
            self.terms[id.index()].push((sum, ends, term));
        }
        self.sums.push(GraphSum::new(first, &positions));
        Test::Counted(sum)
    }

    fn status(&mut self, status: Status) -> Test {
        let run = &self.summary.run;
        self.names_inconsistent |= status == Status::Ended(End::Inconsistent);
        match status {
            Status::Witness if self.summary.tally.witnesses == 0 => {
                (self.notes).push("no execution is marked as satisfying a litmus condition".into());
            }
            Status::Ended(End::Moot | End::Inconsistent | End::Superseded) if !run.has_tree() => {
                (self.notes).push("GenMC prints only complete and blocked executions".into());
            }
            _ => {}
        }
        Test::Status(status)
    }
}
