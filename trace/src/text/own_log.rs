//! Writes a run as the log of its own explorer, where our text format could not hold it.

use crate::isp::LogWriter;
use crate::{Cursor, Error, Exploration, Progress, Slice, StepId};
use std::io::{self, BufWriter, Write};

/// For a run whose events are operations. The inner error is one of writing.
pub fn write_own_log(
    run: &impl Exploration,
    progress: &Progress,
    out: impl Write,
) -> Result<io::Result<()>, Error> {
    let tables = run.events(progress)?;
    let threads = tables.events().map(|(_, event)| event.pos.thread + 1).max();
    let writer = LogWriter::new(
        BufWriter::new(out),
        &run.summary().run,
        threads.unwrap_or(0),
    );
    let mut writer = match writer {
        Ok(writer) => writer,
        Err(error) => return Ok(Err(error)),
    };
    let written = run.for_each_slice(progress, |slice| write_leaves(slice, &mut writer))?;
    Ok(written.and_then(|()| writer.finish()))
}

fn write_leaves(slice: Slice, writer: &mut LogWriter<impl Write>) -> io::Result<()> {
    let (tree, mut cursor) = (&slice.trace.tree, Cursor::default());
    let is_leaf = |&step: &StepId| step != StepId::ROOT && tree.is_leaf(step);
    slice.own_steps().filter(is_leaf).try_for_each(|step| {
        let reports = tree.reports_at(step).map(|report| {
            let stack = report.is_error.then(|| tree.report_stack(step, report));
            let frame = tree.tables().frame(stack.unwrap_or_default());
            (report, tree.tables().name(frame.function))
        });
        let reports: Vec<_> = reports.collect();
        writer.leaf(cursor.seek(tree, step), tree.end(step), &reports)
    })
}
