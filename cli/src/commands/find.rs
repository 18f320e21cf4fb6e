use super::profile::report::{self, Format, counted, write_rest, write_table};
use crate::input;
use analysis::questions::{Matches, Query, QueryError, ending, find};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::Result;
use std::io::{Write, stderr};
use std::path::PathBuf;
use std::process::ExitCode;
use trace::{Trace, printable};

const SYNTAX: &str = "\
A query joins conditions with `and`, `or`, `not` and brackets. A condition is one of:
  END                  complete, blocked, moot, inconsistent, superseded, unfinished,
                       error, warning, or witness (of a litmus test's condition)
  EVENT                some event fits
  EVENT from EVENT     some read reads from such a write
  EVENT from init      some read reads the initial value
  final EVENT          such a write is the last to its variable

An EVENT is any of these, side by side:
  read, write, rmw, fence, malloc, free, block
  thread 1, thread worker, line 10, line sb.c:10, event (1, 2)
  x, node.next, var \"free\"
  = 1, != 0, < 5, <= 5, > 5, >= 5, = &node

Examples:
  'read x = 0 and read y = 0'
  'blocked and not thread 2 write flag'
  'line 16 from thread 1 line 9'
  'complete and final count != 3'";

/// List the executions that fit a query
#[derive(clap::Args)]
#[command(after_help = SYNTAX)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// Such as 'read x = 0 and not blocked'; several words are joined
    #[arg(required = true, allow_negative_numbers = true)]
    query: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(serde::Serialize)]
struct Answer<'a> {
    executions: u64,
    count: usize,
    notes: &'a [String],
    matches: Vec<u32>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let text = args.query.join(" ");
    let query: Query = match text.parse() {
        Ok(query) => query,
        Err(mistake) => return point_at(&text, &mistake),
    };
    let trace = input::load(&args.file)?;
    let found = match input::with_progress("searching", || None, || find(&trace, &query)) {
        Ok(found) => found,
        Err(mistake) => return point_at(&text, &mistake),
    };
    report::warn_of(&args.file, &found.notes);
    let limit = args.format.limit(20);
    if args.format.json {
        report::print_long_json(&Answer {
            executions: found.executions,
            count: found.steps.len(),
            notes: &found.notes,
            matches: found.steps.iter().take(limit).map(|step| step.0).collect(),
        })?;
    } else {
        report::print(|out| write_text(out, &trace, &found, limit))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn point_at(query: &str, mistake: &QueryError) -> Result<ExitCode> {
    let shown = |text: &str| printable(&text.replace(char::is_whitespace, " ")).into_owned();
    let offset = |byte: usize| shown(&query[..byte]).len();
    let place = AnnotationKind::Primary.span(offset(mistake.span.start)..offset(mistake.span.end));
    let report = Level::ERROR
        .primary_title(printable(&mistake.message))
        .element(Snippet::source(shown(query)).annotation(place))
        .element(Level::HELP.message("`genmc-trace find --help` shows the syntax"));
    let renderer = Renderer::plain();
    writeln!(stderr(), "{}", renderer.render(&[report]))?;
    Ok(ExitCode::from(2))
}

fn write_text(out: &mut dyn Write, trace: &Trace, found: &Matches, limit: usize) -> Result<()> {
    let (count, executions) = (found.steps.len(), counted(found.executions, "execution"));
    let verb = if count == 1 { "matches" } else { "match" };
    writeln!(out, "{count} of {executions} {verb}")?;
    if count.min(limit) > 0 {
        let rows = found.steps.iter().take(limit).map(|&step| {
            let is_witness = trace.tree.leaf(step).is_some_and(|leaf| leaf.witness);
            let mut words = vec![ending(trace, step).unwrap_or("?")];
            words.extend(is_witness.then_some("witness"));
            words.extend(trace.tree.reports_at(step).map(|report| &*report.kind));
            vec![step.to_string(), words.join(", ")]
        });
        writeln!(out)?;
        let header = vec!["step".into(), "end".into()];
        write_table(out, 1, [header].into_iter().chain(rows))?;
    }
    write_rest(out, count, limit)?;
    Ok(())
}
