//! The facts of a run, as `info` and the report list them.

use trace::Summary;

/// Each label with its text. What the trace does not say is left out.
pub fn summary_rows(summary: &Summary) -> Vec<(&'static str, String)> {
    let Summary {
        run,
        steps,
        tally,
        reports,
        ..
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
        if run.has_tree() {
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
    rows.extend(
        reports
            .iter()
            .map(|(step, report)| (report.severity(), format!("{} at step {step}", report.kind))),
    );
    rows.retain(|(_, text)| !text.trim().is_empty());
    rows
}
