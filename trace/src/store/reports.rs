//! All the errors and warnings of a trace file, which its index has.

use super::file::TraceFile;
use super::resolve::Resolver;
use crate::file::wire::unpack_pos;
use crate::{Error, Report, StackId, Tables};
use std::ops::Range;

#[derive(Clone)]
pub struct Reports {
    /// Those of the stacks.
    pub tables: Tables,
    /// By the number of their steps.
    pub list: Vec<(u64, Report, StackId)>,
    failing: Vec<u64>,
}

impl Reports {
    pub fn read(file: &TraceFile) -> Result<Self, Error> {
        let (mut resolver, mut list) = (Resolver::new(file, Tables::default()), Vec::new());
        for entry in &file.index.stored.reports {
            let number = file.index.number_at(entry.block, entry.position);
            let (number, message) = number
                .zip(entry.report.clone())
                .ok_or_else(|| file.stale(0))?;
            let stack = entry
                .chunk
                .map(|chunk| resolver.stack(chunk, message.stack));
            let report = Report {
                is_error: message.error,
                kind: message.kind,
                message: message.message,
                event: message.event.map(unpack_pos),
                conflicting: message.conflicting.map(unpack_pos),
                line: (message.line > 0).then_some((message.file, message.line)),
            };
            list.push((number, report, stack.transpose()?.unwrap_or_default()));
        }
        list.sort_by_key(|&(number, ..)| number);
        let errors = list.iter().filter(|(_, report, _)| report.is_error);
        let mut failing: Vec<_> = errors.map(|&(number, ..)| number).collect();
        failing.dedup();
        Ok(Self {
            tables: resolver.tables,
            list,
            failing,
        })
    }

    pub fn among(&self, numbers: Range<u64>) -> &[(u64, Report, StackId)] {
        let before = |limit| self.list.partition_point(|&(number, ..)| number < limit);
        &self.list[before(numbers.start)..before(numbers.end)]
    }

    /// How many of these steps have an error.
    pub fn failing_among(&self, numbers: &Range<u64>) -> u64 {
        let before = |limit| self.failing.partition_point(|&number| number < limit);
        (before(numbers.end) - before(numbers.start)) as u64
    }
}
