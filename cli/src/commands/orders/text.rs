//! What `fix` and `relax` print.

use crate::commands::answer::write_table;
use analysis::findings::{ChangeKind, OrderChange};
use anyhow::Result;
use orders::{Evidence, Goal, Problem, Report, SiteReport};
use std::io::{IsTerminal, Write, stdout};
use trace::{Ordering, printable};

pub fn write_report(out: &mut dyn Write, goal: Goal, report: &Report) -> Result<()> {
    if !report.sites.is_empty() {
        let headings = ["Site", "In", "Operation", "From", "To"]
            .map(String::from)
            .into();
        write_table(
            out,
            0,
            [headings].into_iter().chain(report.sites.iter().map(row)),
        )?;
        writeln!(out)?;
    }
    let heading = if goal == Goal::Fix {
        "Why each change is needed:"
    } else {
        "Why the orders that stay cannot be weaker:"
    };
    write_list(out, heading, report.sites.iter().flat_map(reasons))?;
    if !report.diff.is_empty() {
        write_diff(out, &report.diff)?;
    }
    let by_hand = report.changes().filter(|change| !change.is_in_diff);
    let by_hand = by_hand.map(|change| {
        format!(
            "{}: {}",
            place(change),
            change.advice.as_deref().unwrap_or_default()
        )
    });
    write_list(
        out,
        "To change by hand, since the site does not spell it:",
        by_hand,
    )?;
    for note in &report.notes {
        writeln!(out, "note: {}", printable(note))?;
    }
    if report.verified {
        write_verdict(out, goal, report)?;
    }
    match &report.problem {
        Some(problem) => write_problem(out, report, problem),
        None => Ok(()),
    }
}

fn place(row: &SiteReport) -> String {
    format!("{}:{}:{}", row.site.file, row.site.line, row.site.column)
}

fn order(order: Option<Ordering>) -> &'static str {
    order.map_or("none", OrderChange::order_name)
}

fn row(row: &SiteReport) -> Vec<String> {
    let operation = row.wrapper.as_deref().unwrap_or(row.operation.name());
    let operation = match row.kind {
        ChangeKind::FenceBefore => format!("fence before {operation}"),
        ChangeKind::FenceAfter => format!("fence after {operation}"),
        ChangeKind::FailureOrder => format!("{operation}, on failure"),
        _ if row.wrapper.is_some() => format!("{operation} ({})", row.operation.name()),
        _ => operation.into(),
    };
    let to = if row.from == row.to {
        "the same"
    } else {
        order(row.to)
    };
    vec![
        place(row),
        row.site.function.clone(),
        operation,
        order(row.from).into(),
        to.into(),
    ]
}

fn reasons(row: &SiteReport) -> impl Iterator<Item = String> {
    row.reasons.iter().map(move |reason| {
        let weaker = match (reason.weaker, row.kind) {
            (None, _) => "without the fence".into(),
            (weaker, ChangeKind::FailureOrder) => format!("with {} on failure", order(weaker)),
            (weaker, _) => format!("with {}", order(weaker)),
        };
        format!(
            "{} {weaker}: {}{}",
            place(row),
            reason.message,
            kept_in(&reason.evidence)
        )
    })
}

fn kept_in(evidence: &Option<Evidence>) -> String {
    let words =
        |evidence: &Evidence| format!(" [{}, step {}]", evidence.trace.display(), evidence.step);
    evidence.as_ref().map(words).unwrap_or_default()
}

fn write_list(
    out: &mut dyn Write,
    heading: &str,
    lines: impl Iterator<Item = String>,
) -> Result<()> {
    let lines: String = lines
        .map(|line| format!("  {}\n", printable(&line)))
        .collect();
    if !lines.is_empty() {
        writeln!(out, "{heading}\n{lines}")?;
    }
    Ok(())
}

/// `patch` needs the source's own characters, but a terminal must not obey them.
fn write_diff(out: &mut dyn Write, diff: &str) -> Result<()> {
    if !stdout().is_terminal() {
        return Ok(writeln!(out, "{diff}")?);
    }
    for line in diff.lines() {
        writeln!(
            out,
            "{}",
            line.split('\t')
                .map(printable)
                .collect::<Vec<_>>()
                .join("\t")
        )?;
    }
    Ok(writeln!(out)?)
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn write_verdict(out: &mut dyn Write, goal: Goal, report: &Report) -> Result<()> {
    let (changes, runs) = (report.changes().count(), counted(report.runs, "run"));
    let passes = match changes {
        0 => "the program passes as it is written".into(),
        _ => format!("the program passes with {}", counted(changes, "change")),
    };
    let is_undecided =
        (report.sites.iter().flat_map(|site| &site.reasons)).any(|reason| !reason.fails);
    let extent = match goal {
        _ if !report.finished => " The search was stopped, so weaker orders may pass too.",
        _ if is_undecided => " Some trials proved nothing, so weaker orders may pass too.",
        Goal::Relax => " No single site can be weaker.",
        _ => "",
    };
    writeln!(out, "Verified in {runs}: {passes}.{extent}")?;
    let clients: Vec<_> = report
        .clients
        .iter()
        .map(|client| client.to_string_lossy())
        .collect();
    let others = if clients.len() == 1 {
        "Another client"
    } else {
        "Other clients"
    };
    let scope = format!(
        "This holds for {} under {}. {others} or another model may need more.",
        clients.join(", "),
        report.model
    );
    writeln!(out, "{}", printable(&scope))?;
    if report.written {
        writeln!(out, "The diff is applied, and the source passed once more.")?;
    } else if !report.diff.is_empty() && report.problem.is_none() {
        writeln!(out, "No file was changed; --write applies the diff.")?;
    }
    Ok(())
}

fn write_problem(out: &mut dyn Write, report: &Report, problem: &Problem) -> Result<()> {
    let opening = match report.verified {
        true => "Not written".into(),
        false => format!("Not verified after {}", counted(report.runs, "run")),
    };
    writeln!(out, "{opening}: {}", printable(&problem.message))?;
    for note in &problem.notes {
        writeln!(out, "note: {}", printable(note))?;
    }
    if let Some(Evidence { trace, step, .. }) = &problem.evidence {
        let trace = trace.to_string_lossy();
        writeln!(
            out,
            "The failure is step {step} of {}, which `genmc-trace explain` explains.",
            printable(&trace)
        )?;
    }
    Ok(())
}
