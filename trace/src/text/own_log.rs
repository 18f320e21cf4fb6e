//! Writes a run as the log of its own explorer, where our text format could not hold it.

use crate::isp::LogWriter;
use crate::{Cursor, Error, Trace};
use std::io::{BufWriter, Write};

/// For a run whose vocabulary has no memory: its events are operations.
pub fn write_own_log(trace: &Trace, out: impl Write) -> Result<(), Error> {
    let (tree, tables) = (&trace.tree, trace.tree.tables());
    let threads = tables.events().map(|(_, event)| event.pos.thread + 1).max();
    let mut writer = LogWriter::new(BufWriter::new(out), &trace.run, threads.unwrap_or(0))?;
    let mut cursor = Cursor::default();
    for step in tree.steps().skip(1).filter(|&step| tree.is_leaf(step)) {
        let reports = tree.reports_at(step).map(|report| {
            let stack = report.is_error.then(|| tree.report_stack(step, report));
            let frame = tables.frame(stack.unwrap_or_default());
            (report, tables.name(frame.function))
        });
        let reports: Vec<_> = reports.collect();
        writer.leaf(cursor.seek(tree, step), tree.end(step), &reports)?;
    }
    Ok(writer.finish()?)
}
