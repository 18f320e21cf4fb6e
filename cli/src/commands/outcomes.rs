use super::answer::{self, Format, PLAIN, Spilling, write_rest, write_table};
use crate::input;
use analysis::called_from;
use analysis::questions::{Column, Observe, OutcomeCounts, SideBySide, count_outcomes, counted};
use anyhow::Result;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use trace::{Progress, Store, Tables, Value, Vocabulary, printable};

/// List the distinct results of the complete executions
///
/// A result is the values that each thread read on each source line, and the final values.
/// For an MPI program, it is the ranks that the wildcards on each line matched.
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// Look only at these variables, with their fields and elements
    #[arg(long = "var", value_name = "NAME,…", value_delimiter = ',')]
    variables: Vec<String>,
    /// Look only at the values read
    #[arg(long)]
    reads: bool,
    /// Look only at the final values
    #[arg(long = "final", conflicts_with = "reads")]
    final_values: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    spilling: Spilling,
}

/// A table with more characters across would wrap, so each outcome gets a paragraph instead.
const TABLE_WIDTH: usize = 140;
const SHARED_SHOWN: usize = 12;

pub fn run(args: Args) -> Result<ExitCode> {
    let observe = Observe {
        variables: args.variables,
        ignore_reads: args.final_values,
        ignore_final_values: args.reads,
    };
    let (path, limit) = (&args.file, args.format.limit(20));
    input::with_store(path, |store| {
        let found = input::scanning(path, "counting", |progress| {
            count_outcomes(store, &observe, args.spilling.listing(limit), progress)
        })?;
        answer::warn_of(path, &found.notes);
        if args.format.json {
            return answer::print(|out| write_json(out, path, store, &found));
        }
        let rows = input::scanning(path, "reading", |progress| found.rows(store, progress))?;
        answer::print(|out| write_text(out, &found, &rows.side_by_side(), limit))
    })?;
    Ok(ExitCode::SUCCESS)
}

fn write_text(
    out: &mut dyn Write,
    found: &OutcomeCounts,
    table: &SideBySide,
    limit: usize,
) -> Result<()> {
    let lists_all = found.count <= limit as u64;
    writeln!(out, "{}", found.summary(PLAIN))?;
    if width(found, table) > TABLE_WIDTH {
        write_paragraphs(out, found, table)?;
    } else if !table.rows.is_empty() {
        writeln!(out)?;
        write_columns(out, found, table)?;
    }
    write_rest(out, found.count, limit)?;

    if !table.shared.is_empty() {
        let scope = if lists_all { "of them" } else { "shown" };
        writeln!(out, "\nIn all {scope}:")?;
        let shown = SHARED_SHOWN.max(limit);
        for (column, cell) in table.shared.iter().take(shown) {
            writeln!(out, "  {} = {cell}", printable(&column.name))?;
        }
        if table.shared.len() > shown {
            writeln!(out, "  … and {} more", table.shared.len() - shown)?;
        }
    }
    let Vocabulary {
        thread,
        choice,
        has_memory,
        ..
    } = found.vocabulary;
    if !has_memory && !found.columns().is_empty() {
        writeln!(
            out,
            "\nEach value is a {thread} whose message a {choice} on that line matched."
        )?;
    } else if !has_memory {
        writeln!(out, "No {choice} has a match that could tell them apart.")?;
    } else if !lists_all {
        writeln!(out, "\n--var, --reads and --final narrow the outcomes.")?;
    }
    Ok(())
}

fn width(found: &OutcomeCounts, table: &SideBySide) -> usize {
    let of_column = |(index, column): (usize, &Column)| {
        let cells = table.rows.iter().map(|(_, cells)| cells[index].len());
        let line = column.line.iter().map(|line| line.to_string().len());
        let calls = called_from(found.calls_of(column)).map(|calls| calls.len());
        cells
            .chain(line)
            .chain(calls)
            .fold(column.variable.len(), usize::max)
            + 2
    };
    table.columns.iter().enumerate().map(of_column).sum()
}

fn or_dash(cell: &str) -> &str {
    if cell.is_empty() { "-" } else { cell }
}

fn write_columns(out: &mut dyn Write, found: &OutcomeCounts, table: &SideBySide) -> Result<()> {
    let heading = |start: [&str; 2], cell: &dyn Fn(&Column) -> String| -> Vec<String> {
        let cells = table.columns.iter().map(cell);
        start.map(String::from).into_iter().chain(cells).collect()
    };
    let executions = format!("{}s", found.vocabulary.execution);
    let mut rows = vec![
        heading(["", ""], &|column| column.reader.clone()),
        heading(["", ""], &|column| {
            column.line.iter().map(ToString::to_string).collect()
        }),
        heading(["", ""], &|column| {
            called_from(found.calls_of(column)).unwrap_or_default()
        }),
        heading([&executions, "step"], &|column| column.variable.clone()),
    ];
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    rows.extend(table.rows.iter().map(|(outcome, cells)| {
        let start = [outcome.executions.to_string(), outcome.step.to_string()];
        let cells = cells.iter().map(|cell| or_dash(cell).to_owned());
        start.into_iter().chain(cells).collect()
    }));
    write_table(out, 2, rows)
}

fn write_paragraphs(out: &mut dyn Write, found: &OutcomeCounts, table: &SideBySide) -> Result<()> {
    for (outcome, cells) in &table.rows {
        let executions = counted(outcome.executions, found.vocabulary.execution, PLAIN);
        writeln!(out, "\n{executions}, first at step {}", outcome.step)?;
        let cells = table.columns.iter().zip(cells);
        let cells: Vec<_> = cells.filter(|(_, cell)| !cell.is_empty()).collect();
        let place = |column: &Column| (column.thread, column.line.clone(), found.calls_of(column));
        for on_line in cells.chunk_by(|(a, _), (b, _)| place(a) == place(b)) {
            let (first, rest) = (on_line[0], &on_line[1..]);
            let mut text = format!("  {} = {}", first.0.name, first.1);
            text.extend(
                (rest.iter()).map(|(column, cell)| format!("; {} = {cell}", column.variable)),
            );
            writeln!(out, "{}", printable(&text))?;
        }
    }
    Ok(())
}

/// Writes one line, and the outcomes as their values are read, since there may be millions.
fn write_json(
    out: &mut dyn Write,
    path: &Path,
    store: &Store,
    found: &OutcomeCounts,
) -> Result<()> {
    #[derive(serde::Serialize)]
    struct Entry<'a> {
        executions: u64,
        step: u64,
        values: Values<'a>,
    }

    let columns = found.columns().iter().map(|column| {
        json!({
            "name": column.name,
            "thread": column.thread,
            "file": column.line.as_ref().map(|line| &line.file),
            "line": column.line.as_ref().map(|line| line.line),
            "called_from": found.calls_of(column),
            "variable": column.variable,
        })
    });
    let (executions, count) = (found.executions, found.count);
    let (notes, columns) = (json!(found.notes), serde_json::Value::from_iter(columns));
    write!(
        out,
        r#"{{"executions":{executions},"count":{count},"notes":{notes},"#
    )?;
    write!(out, r#""columns":{columns},"outcomes":["#)?;
    let (mut separator, columns) = ("", found.columns());
    let written = found.visit_values(store, &Progress::default(), |outcome, tables, values| {
        let entry = Entry {
            executions: outcome.executions,
            step: outcome.step,
            values: Values {
                tables,
                columns,
                values,
            },
        };
        write!(out, "{}", std::mem::replace(&mut separator, ","))?;
        anyhow::Ok(serde_json::to_writer(&mut *out, &entry).map_err(std::io::Error::from)?)
    });
    written.map_err(|error| match error.is::<trace::Error>() {
        true => error.context(input::name(path)),
        false => error,
    })?;
    Ok(writeln!(out, "]}}")?)
}

/// Maps a column's name to the list of values read, or to the final value.
struct Values<'a> {
    tables: &'a Tables,
    columns: &'a [Column],
    values: &'a [(usize, Value)],
}

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let as_json = |&(_, value): &(usize, Value)| match value {
            Value::None => json!(null),
            Value::Negative(number) => json!(number),
            Value::Unsigned(number) => json!(number),
            Value::Pointer(target) => json!(format!("&{}", self.tables.name(target))),
        };
        let mut map = serializer.serialize_map(None)?;
        for values in self.values.chunk_by(|a, b| a.0 == b.0) {
            let column = &self.columns[values[0].0];
            if column.thread.is_some() {
                let reads = Vec::from_iter(values.iter().map(as_json));
                map.serialize_entry(&column.name, &reads)?;
            } else {
                map.serialize_entry(&column.name, &as_json(&values[0]))?;
            }
        }
        map.end()
    }
}
