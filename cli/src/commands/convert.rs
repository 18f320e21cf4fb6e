use crate::{input, output};
use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use std::io::{IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use trace::text::{TextWriter, write_own_log};
use trace::{Exploration, Store, StoreOptions, Summary};

/// Convert between traces and text, or to JSON Lines
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    input: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write [default: by the output's extension, else text]
    #[arg(long)]
    to: Option<Format>,
    /// In text and JSON Lines, keep the events other than reads, writes and fences
    #[arg(long)]
    all_events: bool,
    /// In a trace, leave out the source files
    #[arg(long)]
    no_sources: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Gtrace,
    Jsonl,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let file = args.output.as_deref().filter(|&path| path != "-");
    let format = match (args.to, file) {
        (Some(format), _) => format,
        (None, Some(file)) => format_of(file)?,
        (None, None) => Format::Text,
    };
    if format == Format::Gtrace && file.is_none() && stdout().is_terminal() {
        bail!("a trace is binary; name a file with -o");
    }
    output::write_to(args.output.as_deref(), &args.input, |out| match format {
        Format::Text => write_text(&args.input, args.all_events, out),
        Format::Jsonl => write_jsonl(&args.input, args.all_events, out),
        Format::Gtrace => write_trace(&args.input, args.no_sources, out),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Text has no extension of its own, so it is the default. But it is never put under the extension
/// of another format.
fn format_of(file: &Path) -> Result<Format> {
    let extension = file.extension().unwrap_or_default().to_string_lossy();
    let advice = match &*extension.to_lowercase() {
        "gtrace" => return Ok(Format::Gtrace),
        "jsonl" | "ndjson" => return Ok(Format::Jsonl),
        "json" => "for JSON Lines, name it .jsonl or give --to jsonl",
        "svg" | "png" | "pdf" | "tex" | "tikz" | "dot" | "gv" | "html" | "htm" => {
            "`genmc-trace export` makes figures and reports"
        }
        "gz" | "zst" | "xz" | "bz2" | "zip" => "pipe the output into a compressor",
        "csv" | "tsv" | "parquet" | "xml" | "yaml" | "sarif" | "jpg" | "jpeg" => {
            "it writes text, .gtrace and .jsonl"
        }
        _ => return Ok(Format::Text),
    };
    bail!(
        "{}: convert does not write .{extension} files; {advice}",
        file.display()
    )
}

/// What is written cannot be taken back, so any damage must be known beforehand.
fn open_and_warn(path: &Path) -> Result<Store> {
    let store = input::open(path, &StoreOptions::for_reading_all())?;
    let Summary { run, warnings, .. } = store.summary();
    input::warn_about(path, &run, &warnings);
    input::warn_of_idle_globs(path, &store)?;
    Ok(store)
}

fn write_jsonl(path: &Path, all_events: bool, out: &mut dyn Write) -> Result<()> {
    let store = open_and_warn(path)?;
    input::scanning(path, "writing", |progress| {
        export::write_run_as_jsonl(&store, all_events, progress, out)
    })?
    .context("cannot write the output")
}

fn write_trace(path: &Path, no_sources: bool, out: &mut dyn Write) -> Result<()> {
    let store = open_and_warn(path)?;
    let mut run = store.summary().run;
    if no_sources {
        run.files.iter_mut().for_each(|file| file.content = None);
    }
    input::scanning(path, "writing", |progress| {
        trace::file::save_as(&run, &store, progress, out)
    })?
    .context("cannot write the output")
}

fn write_text(path: &Path, all_events: bool, out: &mut dyn Write) -> Result<()> {
    let store = input::open(path, &StoreOptions::for_reading_all())?;
    let Summary { run, warnings, .. } = store.summary();
    // A failure to write is not the input's, and must not carry its name.
    input::scanning(path, "writing", |progress| {
        if run.vocabulary().has_own_log {
            return Ok(write_own_log(&store, progress, out)?.map_err(trace::Error::from));
        }
        let (mut writer, mut write_failed) = (TextWriter::new(out, all_events), false);
        let result = store.visit_steps(progress, |visit| {
            writer.step(visit).inspect_err(|_| write_failed = true)
        });
        match write_failed {
            true => Ok(result),
            false => result.map(|()| writer.finish()),
        }
    })?
    .context("cannot write the output")?;
    input::warn_about(path, &run, &warnings);
    Ok(())
}
