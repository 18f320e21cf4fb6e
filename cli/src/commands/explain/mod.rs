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
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use trace::{Cursor, End, Exploration, Link, Run, Store, Summary};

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
    // If the index turns out to be stale, the work begins again, but what was printed stands.
    let mut printed = Vec::new();
    let found = input::with_store(&args.file, |store| {
        let summary = store.summary();
        let printer = Printer::new(&summary.run, wants_colour(&stdout()));
        let found = match args.step {
            Some(number) => {
                input::check_step(&args.file, store, number)?;
                input::scanning(&args.file, "reading", |_| {
                    findings::explain_number(store, number)
                })?
            }
            None => {
                input::warn_if_no_ends(&args.file, &summary.run);
                let errors =
                    input::scanning(&args.file, "reading", |_| findings::explain_errors(store))?;
                if !args.json && !args.sarif {
                    output::ignore_closed_pipe(print_new(&errors, &mut printed, &printer))?;
                }
                input::scanning(&args.file, "analysing", |progress| {
                    findings::explain_rest(store, errors, progress)
                })?
            }
        };
        output::ignore_closed_pipe(match args.step {
            _ if args.sarif => print_sarif(&args.file, store, &found),
            Some(number) => explain_step(&args, store, number, &found, &printer),
            None if args.json => output::print_json(&json::findings(&found)),
            None => print_all(store, &found, args.blocked, &mut printed, &printer),
        })?;
        Ok(found)
    })?;
    Ok(args.fail_on.status(&found).into())
}

fn print_sarif(path: &Path, store: &Store, found: &[Explanation]) -> Result<()> {
    let faults = (found.iter()).filter(|finding| finding.kind != FindingKind::Blocked);
    let steps: Vec<_> = faults.map(|finding| finding.step).collect();
    let trace = input::scanning(path, "reading", |_| store.load_paths(&steps))?;
    output::print_json(&sarif::log(&trace, found))
}

fn wants_colour(stream: &impl IsTerminal) -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) && stream.is_terminal()
}

/// Prints the findings that are not among `printed`, and adds them.
fn print_new(
    found: &[Explanation],
    printed: &mut Vec<Explanation>,
    printer: &Printer,
) -> Result<()> {
    let mut out = stdout().lock();
    let printed_before = printed.len();
    for finding in found {
        if printed[..printed_before].contains(finding) {
            continue;
        }
        let has_same_fix =
            |earlier: &&Explanation| !finding.fixes.is_empty() && earlier.help == finding.help;
        let shortened =
            (printed.iter().find(has_same_fix)).map(|earlier| shortened(finding, earlier));
        let text = printer.render(shortened.as_ref().unwrap_or(finding));
        writeln!(out, "{text}\n")?;
        printed.push(finding.clone());
    }
    Ok(out.flush()?)
}

fn print_all(
    store: &Store,
    found: &[Explanation],
    shows_blocked: bool,
    printed: &mut Vec<Explanation>,
    printer: &Printer,
) -> Result<()> {
    let (faults, blocked) =
        found.split_at(found.partition_point(|finding| finding.kind < FindingKind::Blocked));
    print_new(if shows_blocked { found } else { faults }, printed, printer)?;
    let mut out = stdout().lock();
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
    let stopped = complete_but_failing(store)?;
    Ok(writeln!(
        out,
        "{}",
        summary(&store.summary(), stopped, faults)
    )?)
}

/// GenMC counts the execution that an error stopped, but leaks and outcomes leave it out.
fn complete_but_failing(store: &Store) -> Result<usize> {
    let reports = store.summary().reports.into_iter();
    let errors = reports.filter(|(_, report)| report.is_error);
    let tree = &store
        .load_paths(&Vec::from_iter(errors.map(|(step, _)| step)))?
        .tree;
    let ends = tree.failing_steps().iter().map(|&step| tree.end(step));
    Ok(ends.filter(|&end| end == Some(End::Complete)).count())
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

fn summary(Summary { run, tally, .. }: &Summary, stopped: usize, faults: &[Explanation]) -> String {
    let kinds = faults.chunk_by(|a, b| a.kind == b.kind);
    let counts = kinds.map(|kind| format!("{} {}", kind[0].kind.name(), kind.len()));
    let found = match counts.collect::<Vec<_>>().join(", ") {
        counts if counts.is_empty() => "No findings".into(),
        counts => format!("Findings: {counts}"),
    };
    let (complete, blocked) = (tally.complete, tally.blocked);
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
    args: &Args,
    store: &Store,
    number: u64,
    found: &[Explanation],
    printer: &Printer,
) -> Result<()> {
    let trace = input::scanning(&args.file, "reading", |_| {
        findings::load_choices(store, number)
    })?;
    let (tree, mut cursor) = (&trace.tree, Cursor::default());
    let step = tree.step(number).context("the step is not in the trace")?;
    let sentence = findings::sentence(tree, &mut cursor, step);
    let event = tree.delta(step).event;
    let choices = findings::choices(tree, step).remove(&event);
    let choices = choices.unwrap_or_default();
    let round = findings::barrier_round(cursor.graph(tree), event);
    if args.json {
        let mut value = json::findings(found);
        value["step"] = number.into();
        value["sentence"] = sentence.into();
        value["choices"] = json::choices(tree, &choices);
        value["barrier_round"] = round.as_ref().map(json::barrier_round).into();
        return output::print_json(&value);
    }
    let mut out = stdout().lock();
    writeln!(out, "Step {number}: {sentence}")?;
    for choice in choices {
        if let Some(send) = choice.write.pos()
            && trace.run.vocabulary().has_operations
        {
            let sender = tree.tables().thread_title(send.thread, None);
            let step = tree.number(choice.step);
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
            tree.number(choice.step)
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
