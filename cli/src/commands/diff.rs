use super::answer::{self, Format, PLAIN, write_rest, write_table};
use crate::{input, output};
use analysis::Callers;
use analysis::questions::{Diff, Line, Side, counted, diff};
use anyhow::{Result, bail};
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use trace::{Cursor, Graph, Trace, printable};

/// Show the complete executions that only one of two runs has
///
/// Executions are alike if they have the same reads and writes, with the same values, rf and co.
/// Memory orders, fences, source lines and event indices make no difference.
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
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.a == Path::new("-") && args.b == args.a {
        bail!("only one of the runs can come from standard input");
    }
    let (a, b) = (input::load(&args.a)?, input::load(&args.b)?);
    let found = input::with_progress("comparing", || None, || diff(&a, &b, &args.variables))?;
    answer::warn_of(&args.a, &found.a.notes);
    answer::warn_of(&args.b, &found.b.notes);
    let limit = args.format.limit(3);
    let printed = if args.format.json {
        answer::print_long_json(&as_json(&found, limit))
    } else {
        let runs = [("A", &*args.a, &a, &found.a), ("B", &*args.b, &b, &found.b)];
        answer::print(|out| write_text(out, runs, found.common, limit))
    };
    output::ignore_closed_pipe(printed)?;
    Ok(ExitCode::from(u8::from(!found.is_empty())))
}

fn as_json(found: &Diff, limit: usize) -> serde_json::Value {
    let side = |side: &Side| {
        let steps: Vec<_> = side.only.iter().take(limit).map(|step| step.0).collect();
        json!({ "executions": side.executions, "steps": steps, "notes": side.notes })
    };
    json!({
        "common": found.common,
        "only_a": found.a.only.len(),
        "only_b": found.b.only.len(),
        "a": side(&found.a),
        "b": side(&found.b),
    })
}

fn write_text(
    out: &mut dyn Write,
    runs: [(&str, &Path, &Trace, &Side); 2],
    common: u64,
    limit: usize,
) -> Result<()> {
    for (letter, path, trace, side) in runs {
        let mut facts = vec![trace.run.header.model.clone()];
        facts.retain(|model| !model.is_empty());
        facts.push(counted(side.executions, "complete execution", PLAIN));
        let behaviours = common + side.only.len() as u64;
        facts.extend((behaviours < side.executions).then(|| format!("{behaviours} distinct")));
        let line = format!("{letter}: {} ({})", input::name(path), facts.join(", "));
        writeln!(out, "{}", printable(&line))?;
    }
    let [only_a, only_b] = runs.map(|(.., side)| side.only.len());
    writeln!(
        out,
        "{common} common, {only_a} only in A, {only_b} only in B"
    )?;
    for (letter, _, trace, side) in runs {
        let mut cursor = Cursor::default();
        for &step in side.only.iter().take(limit) {
            writeln!(out, "\nOnly in {letter}, step {step}:")?;
            write_graph(out, cursor.seek(&trace.tree, step))?;
        }
        write_rest(out, side.only.len(), limit)?;
    }
    Ok(())
}

fn write_graph(out: &mut dyn Write, graph: Graph) -> Result<()> {
    let tables = graph.tables();
    let shown = (graph.ids()).filter(|&id| !tables.event(id).kind.is_bookkeeping());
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
