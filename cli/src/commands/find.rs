use super::answer::{self, Format, PLAIN};
use crate::input;
use crate::mistake::Mistake;
use analysis::questions::{Match, Query, QueryError, QuestionError, search, search_each};
use anyhow::Result;
use serde_json::json;
use std::io::{BufWriter, Seek, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use tempfile::spooled_tempfile;
use trace::{Exploration, Store};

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

/// JSON lists the matches after their count, so they wait in a temporary file past this size.
const MATCHES_IN_MEMORY: usize = 16 << 20;

pub fn run(args: Args) -> Result<ExitCode> {
    let text = args.query.join(" ");
    let query: Query = match text.parse() {
        Ok(query) => query,
        Err(mistake) => return point_at(&text, &mistake),
    };
    let printed = input::with_store(&args.file, |store| match args.format.json {
        true => print_json(&args, store, &query),
        false => print_text(&args, store, &query),
    });
    match printed.as_ref().map_err(anyhow::Error::downcast_ref) {
        Err(Some(QuestionError::Query(mistake))) => point_at(&text, mistake),
        _ => printed.map(|()| ExitCode::SUCCESS),
    }
}

fn print_text(args: &Args, store: &Store, query: &Query) -> Result<()> {
    let limit = args.format.limit(20);
    let found = input::scanning(&args.file, "searching", |progress| {
        search(store, query, limit, progress)
    })?;
    answer::warn_of(&args.file, &found.notes);
    answer::print(|out| {
        writeln!(out, "{}", found.summary(PLAIN))?;
        let count = found.count;
        answer::write_rows(out, &found.into_table(store.summary(), PLAIN), limit)?;
        answer::write_rest(out, count, limit)
    })
}

fn print_json(args: &Args, store: &Store, query: &Query) -> Result<()> {
    let (mut matches, mut separator) = (BufWriter::new(spooled_tempfile(MATCHES_IN_MEMORY)), "");
    let found = input::scanning(&args.file, "searching", |progress| {
        let found = search_each(store, query, args.format.limit(0), progress, |more| {
            let write = |found: &Match| {
                write!(
                    matches,
                    "{}{}",
                    std::mem::replace(&mut separator, ","),
                    found.step
                )
            };
            more.iter()
                .try_for_each(write)
                .map_err(QuestionError::Spill)
        })?;
        matches.rewind().map_err(QuestionError::Spill)?;
        Ok::<_, QuestionError>(found)
    })?;
    answer::warn_of(&args.file, &found.notes);
    answer::print(|out| {
        let (executions, count, notes) = (found.executions, found.count, json!(found.notes));
        write!(
            out,
            r#"{{"executions":{executions},"count":{count},"notes":{notes},"matches":["#
        )?;
        std::io::copy(matches.get_mut(), out)?;
        Ok(writeln!(out, "]}}")?)
    })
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
