//! The facts of a run, as `info` and the report list them.

use indexmap::IndexMap;
use trace::Summary;

/// A kind of report that comes more often than this for each worker gets one row for all.
const MAX_ROWS_OF_A_KIND: usize = 3;

/// Each label with its text. What the trace does not say is left out.
pub fn summary_rows(summary: &Summary) -> Vec<(&'static str, String)> {
    let Summary {
        run, steps, tally, ..
    } = summary;
    let header = &run.header;
    let mut rows = vec![
        ("program", header.program.clone()),
        ("explorer", format!("{} {}", header.tool, header.version)),
        ("arguments", header.arguments.join(" ")),
        ("model", header.model.clone()),
        ("steps", steps.to_string()),
    ];
    if run.has_ends() {
        rows.extend([
            ("complete", tally.complete.to_string()),
            ("blocked", tally.blocked.to_string()),
        ]);
        if run.has_tree() && run.vocabulary().has_memory {
            rows.extend([
                ("moot", tally.moot.to_string()),
                ("inconsistent", tally.inconsistent.to_string()),
            ]);
        }
        rows.extend((tally.superseded > 0).then(|| ("superseded", tally.superseded.to_string())));
        let why_not = || {
            format!(
                "no: {}",
                run.why_unfinished()
                    .unwrap_or("a part of the file is lost".into())
            )
        };
        rows.push((
            "finished",
            if summary.is_finished() {
                "yes".into()
            } else {
                why_not()
            },
        ));
    }
    rows.extend(
        (run.sampling()).map(|how| ("sample", format!("{}, not an exploration", how.contents()))),
    );
    rows.extend((!run.has_tree()).then(|| {
        (
            "tree",
            "none: this is a flat list of printed executions".into(),
        )
    }));
    rows.extend(report_rows(summary));
    rows.retain(|(_, text)| !text.trim().is_empty());
    rows
}

fn report_rows(summary: &Summary) -> Vec<(&'static str, String)> {
    let mut counts = IndexMap::<&str, usize>::new();
    for (_, report) in &summary.reports {
        *counts.entry(&report.kind).or_default() += 1;
    }
    let most = MAX_ROWS_OF_A_KIND * summary.run.header.workers.max(1) as usize;
    let rows = summary.reports.iter().filter_map(|(step, report)| {
        let (kind, count) = (&report.kind, counts.get_mut(&*report.kind)?);
        let text = match *count {
            0 => return None,
            few if few <= most => format!("{kind} at step {step}"),
            _ => format!(
                "{kind}, {} times from step {step} on",
                std::mem::take(count)
            ),
        };
        Some((report.severity(), text))
    });
    rows.collect()
}
