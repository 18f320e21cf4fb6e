use super::answer::{self, Format, PLAIN};
use crate::input;
use crate::mistake::Mistake;
use analysis::questions::{Query, QueryError, find};
use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;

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
  in push, in main.c:12 (inside this function or this call)
  x, node.next, var \"free\"
  = 1, != 0, < 5, <= 5, > 5, >= 5, = &node

In ISP's log, `from` leads from a receive to its send, and a call is any of these:
  rank 1, line 10, call (1, 2), tag 5
  Isend, Barrier, send, receive, probe, collective, wait, wildcard, pending, world

Examples:
  'read x = 0 and read y = 0'
  'blocked and not thread 2 write flag'
  'line 16 from thread 1 line 9'
  'read top in pop in main.c:12 from init'
  'complete and final count != 3'
  'blocked and wildcard line 11 from rank 2'";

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
    answer::warn_of(&args.file, &found.notes);
    let limit = args.format.limit(20);
    if args.format.json {
        answer::print_long_json(&Answer {
            executions: found.executions,
            count: found.steps.len(),
            notes: &found.notes,
            matches: found.steps.iter().take(limit).map(|step| step.0).collect(),
        })?;
    } else {
        answer::print(|out| {
            writeln!(out, "{}", found.summary(PLAIN))?;
            answer::write_rows(out, &trace, &found.into_table(PLAIN), limit)
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

fn point_at(query: &str, mistake: &QueryError) -> Result<ExitCode> {
    let mistake = Mistake {
        file: None,
        text: query,
        span: mistake.span.clone(),
        message: &mistake.message,
        help: Some("`genmc-trace find --help` shows the syntax"),
    };
    Ok(mistake.report())
}
