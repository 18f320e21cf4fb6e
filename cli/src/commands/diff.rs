use super::answer::{self, Format, PLAIN, Spilling, write_rest, write_table};
use crate::{input, output};
use analysis::Callers;
use analysis::questions::{ComparedRun, Comparison, Line, QuestionError, compare, counted};
use anyhow::{Context, Result, anyhow, bail};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use trace::{Cursor, Exploration, Graph, Progress, Store, printable};

const GRAPHS_AT_A_TIME: usize = 4096;

/// Show the complete executions that only one of two runs has
///
/// Executions are alike if they have the same reads and writes, with the same values, rf and co.
/// Memory orders, fences, source lines and event indices make no difference.
///
/// Interleavings of an MPI program are alike if each receive matches the same send.
///
/// Exits with 1 if the runs differ.
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Compare only these variables, with their fields and elements
    #[arg(long = "var", value_name = "NAME,…", value_delimiter = ',')]
    variables: Vec<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    spilling: Spilling,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.a == Path::new("-") && args.b == args.a {
        bail!("only one of the runs can come from standard input");
    }
    let (a, b) = (&*args.a, &*args.b);
    // The inner file is opened again if the outer one's index is stale, so it must not be a pipe.
    match b.is_file() {
        true => input::with_store(a, |a| input::with_store(b, |b| print_answer(&args, a, b))),
        false => input::with_store(b, |b| input::with_store(a, |a| print_answer(&args, a, b))),
    }
}

fn print_answer(args: &Args, a: &Store, b: &Store) -> Result<ExitCode> {
    let (limit, progress) = (args.format.limit(3), Progress::default());
    let compare = || {
        compare(
            a,
            b,
            &args.variables,
            args.spilling.listing(limit),
            &progress,
        )
    };
    let found = input::with_progress("comparing", || progress.fraction(), compare);
    let found = found.map_err(|error| match error {
        QuestionError::Read(error) => anyhow!(error).context(input::name(&args.a)),
        QuestionError::ReadOther(error) => anyhow!(error).context(input::name(&args.b)),
        error => error.into(),
    })?;
    answer::warn_of(&args.a, &found.a.notes);
    answer::warn_of(&args.b, &found.b.notes);
    let printed = if args.format.json {
        answer::print_long_json(&Answer::of(&found))
    } else {
        let runs = [("A", &*args.a, a, &found.a), ("B", &*args.b, b, &found.b)];
        answer::print(|out| write_text(out, runs, found.common, limit))
    };
    output::ignore_closed_pipe(printed)?;
    Ok(ExitCode::from(u8::from(!found.is_empty())))
}

#[derive(serde::Serialize)]
struct Answer<'a> {
    a: Side<'a>,
    b: Side<'a>,
    common: u64,
    only_a: u64,
    only_b: u64,
}

#[derive(serde::Serialize)]
struct Side<'a> {
    executions: u64,
    notes: &'a [String],
    steps: &'a [u64],
}

impl<'a> Answer<'a> {
    fn of(found: &'a Comparison) -> Self {
        let side = |run: &'a ComparedRun| Side {
            executions: run.executions,
            notes: &run.notes,
            steps: &run.listed,
        };
        Self {
            a: side(&found.a),
            b: side(&found.b),
            common: found.common,
            only_a: found.a.only,
            only_b: found.b.only,
        }
    }
}

fn write_text(
    out: &mut dyn Write,
    runs: [(&str, &Path, &Store, &ComparedRun); 2],
    common: u64,
    limit: usize,
) -> Result<()> {
    for (letter, path, store, side) in runs {
        let run = store.summary().run;
        let noun = format!("complete {}", run.vocabulary().execution);
        let mut facts = vec![run.header.model];
        facts.retain(|model| !model.is_empty());
        facts.push(counted(side.executions, &noun, PLAIN));
        let behaviours = common + side.only;
        facts.extend((behaviours < side.executions).then(|| format!("{behaviours} distinct")));
        let line = format!("{letter}: {} ({})", input::name(path), facts.join(", "));
        writeln!(out, "{}", printable(&line))?;
    }
    let [only_a, only_b] = runs.map(|(.., side)| side.only);
    writeln!(
        out,
        "{common} common, {only_a} only in A, {only_b} only in B"
    )?;
    for (letter, path, store, side) in runs {
        for numbers in side.listed.chunks(GRAPHS_AT_A_TIME) {
            let trace = (store.load_paths(numbers)).with_context(|| input::name(path))?;
            let (tree, mut cursor) = (&trace.tree, Cursor::default());
            for step in numbers.iter().filter_map(|&number| tree.step(number)) {
                writeln!(out, "\nOnly in {letter}, step {}:", tree.number(step))?;
                write_graph(out, cursor.seek(tree, step))?;
            }
        }
        write_rest(out, side.only, limit)?;
    }
    Ok(())
}

fn write_graph(out: &mut dyn Write, graph: Graph) -> Result<()> {
    let tables = graph.tables();
    let shown = (graph.ids()).filter(|&id| !tables.is_bookkeeping(id));
    let callers = Callers::new(tables, graph.ids().map(|id| tables.site(id)));
    let rows = shown.map(|id| {
        let line = Line::of(tables, tables.event(id).source);
        let line = line.map(|line| line.to_string()).unwrap_or_default();
        vec![
            format!("  {}", tables.line(id)),
            line,
            callers.text(tables.site(id)).unwrap_or_default(),
        ]
    });
    write_table(out, 0, rows)?;
    for (location, writes) in graph.coherence() {
        if writes.len() > 1 {
            let writes: Vec<_> = writes.iter().map(ToString::to_string).collect();
            let location = printable(tables.name(location));
            writeln!(out, "  co of {location}: {}", writes.join(" "))?;
        }
    }
    Ok(())
}
