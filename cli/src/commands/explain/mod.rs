mod after_run;
mod diagnostic;
mod excerpt;
mod json;
mod repository;
mod sarif;

pub use after_run::AfterRun;

use crate::fail_on::FailOn;
use crate::{input, output};
use analysis::findings::{self, Explanation, FindingKind, MarkRole};
use anyhow::{Context, Result};
use diagnostic::Printer;
use std::io::{IsTerminal, Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use trace::{Cursor, Link, Run, StepId, Trace};

/// Say what went wrong and why, or what one step changed
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// Explain this step alone
    #[arg(long, value_name = "N")]
    step: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the findings as SARIF 2.1.0, for a code host to show
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    #[command(flatten)]
    fail_on: FailOn,
    /// Also show where the threads of ordinary blocked executions stand
    #[arg(long)]
    blocked: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let trace = input::load(&args.file)?;
    let step = args.step.map(|number| {
        trace.tree.step(number).with_context(|| {
            let (file, last) = (input::name(&args.file), trace.tree.step_count() - 1);
            format!("{file} has no step {number}; its steps are 0 to {last}")
        })
    });
    let step = step.transpose()?;
    let found = match step {
        Some(step) => findings::explain_step(&trace, step),
        None => {
            input::warn_if_no_ends(&args.file, &trace.run);
            input::with_progress("analysing", || None, || findings::explain(&trace))
        }
    };
    let printer = Printer::new(&trace.run, wants_colour(&stdout()));
    output::ignore_closed_pipe(match step {
        _ if args.sarif => output::print_json(&sarif::log(&trace, &found)),
        Some(step) => explain_step(&trace, step, &found, args.json, &printer),
        None if args.json => output::print_json(&json::findings(&found)),
        None => print_all(&trace, &found, args.blocked, &printer),
    })?;
    Ok(args.fail_on.status(&found).into())
}

fn wants_colour(stream: &impl IsTerminal) -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) && stream.is_terminal()
}

fn print_all(
    trace: &Trace,
    found: &[Explanation],
    shows_blocked: bool,
    printer: &Printer,
) -> Result<()> {
    let mut out = stdout().lock();
    let (faults, blocked) =
        found.split_at(found.partition_point(|finding| finding.kind < FindingKind::Blocked));
    for (index, finding) in if shows_blocked { found } else { faults }
        .iter()
        .enumerate()
    {
        let has_same_fix =
            |earlier: &&Explanation| !finding.fixes.is_empty() && earlier.help == finding.help;
        let shortened = found[..index]
            .iter()
            .find(has_same_fix)
            .map(|earlier| shortened(finding, earlier));
        writeln!(
            out,
            "{}\n",
            printer.render(shortened.as_ref().unwrap_or(finding))
        )?;
    }
    // Correct programs have blocked executions too, so they must not bury the findings.
    if let [first, others @ ..] = blocked
        && !shows_blocked
        && faults.iter().all(|fault| fault.kind >= FindingKind::Leak)
    {
        let others = match others.len() {
            0 => String::new(),
            1 => ", and 1 more cause".into(),
            count => format!(", and {count} more causes"),
        };
        writeln!(
            out,
            "Blocked, as is normal: {}{others}. --blocked shows where.",
            first.message
        )?;
    }
    Ok(writeln!(out, "{}", summary(trace, faults))?)
}

/// One weak order often gives a warning too, which need not be explained a second time.
fn shortened(finding: &Explanation, earlier: &Explanation) -> Explanation {
    let mut finding = finding.clone();
    (finding.marks).retain(|mark| {
        matches!(
            mark.role,
            MarkRole::Reported | MarkRole::Conflicting | MarkRole::Waits
        )
    });
    (finding.notes, finding.fixes) = Default::default();
    finding.help = vec![format!(
        "the fix for the {} at step {} also rules this out",
        earlier.kind.name(),
        earlier.step
    )];
    finding
}

fn summary(trace: &Trace, faults: &[Explanation]) -> String {
    let Trace { tree, run, .. } = trace;
    let kinds = faults.chunk_by(|a, b| a.kind == b.kind);
    let counts = kinds.map(|kind| format!("{} {}", kind[0].kind.name(), kind.len()));
    let found = match counts.collect::<Vec<_>>().join(", ") {
        counts if counts.is_empty() => "No findings".into(),
        counts => format!("Findings: {counts}"),
    };
    let tally = tree.total();
    let (complete, blocked) = (tally.complete, tally.blocked);
    // GenMC counts the execution that an error stopped, but leaks and outcomes leave it out.
    let stopped = tree
        .failing_steps()
        .iter()
        .filter(|&&step| tree.end(step) == Some(trace::End::Complete))
        .count();
    let complete = match stopped {
        0 => format!("{complete} complete"),
        _ => format!("{complete} complete ({stopped} of them failing)"),
    };
    let executions = executions_heading(run);
    let scope = if !run.has_ends() {
        "A text log does not count its executions".into()
    } else if let Some(sampling) = run.sampling() {
        format!(
            "The trace holds {}, not an exploration",
            sampling.contents()
        )
    } else if run.is_finished() {
        format!("{executions}: {complete}, {blocked} blocked")
    } else {
        format!("{executions} before the trace breaks off: {complete}, {blocked} blocked")
    };
    format!("{found}. {scope}.")
}

/// "Executions", or the run's own word for them.
fn executions_heading(run: &Run) -> String {
    let (first, rest) = run.vocabulary().execution.split_at(1);
    format!("{}{rest}s", first.to_uppercase())
}

fn explain_step(
    trace: &Trace,
    step: StepId,
    found: &[Explanation],
    as_json: bool,
    printer: &Printer,
) -> Result<()> {
    let (tree, mut cursor) = (&trace.tree, Cursor::default());
    let sentence = findings::sentence(tree, &mut cursor, step);
    let event = tree.delta(step).event;
    let choices = findings::choices(tree, step).remove(&event);
    let choices = choices.unwrap_or_default();
    let round = findings::barrier_round(cursor.graph(tree), event);
    if as_json {
        let mut value = json::findings(found);
        value["step"] = step.0.into();
        value["sentence"] = sentence.into();
        value["choices"] = json::choices(tree.tables(), &choices);
        value["barrier_round"] = round.as_ref().map(json::barrier_round).into();
        return output::print_json(&value);
    }
    let mut out = stdout().lock();
    writeln!(out, "Step {step}: {sentence}")?;
    for choice in choices {
        if let Some(send) = choice.write.pos()
            && !trace.run.vocabulary().has_memory
        {
            let sender = tree.tables().thread_title(send.thread, None);
            let step = choice.step;
            writeln!(
                out,
                "At step {step} it matches {sender} instead, the send {send}."
            )?;
            continue;
        }
        let value = tree.tables().value_text(choice.value);
        let write = match choice.write {
            Link::Event(pos) => format!("the write {pos}"),
            _ => "the initial value".into(),
        };
        writeln!(
            out,
            "At step {} it reads {value} instead, {write}.",
            choice.step
        )?;
    }
    if let Some(round) = round {
        let threads: Vec<_> = (round.arrivals.iter().map(|at| at.thread.to_string())).collect();
        let (threads, size) = (threads.join(", "), round.size);
        writeln!(
            out,
            "Threads in this round of the barrier so far: {threads} (it takes {size})."
        )?;
    }
    for finding in found {
        writeln!(out, "\n{}", printer.render(finding))?;
    }
    Ok(())
}
