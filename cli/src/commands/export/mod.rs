mod execution;
mod report;

use crate::{input, output};
use analysis::first_leaves;
use analysis::questions::profile_run;
use anyhow::{Context, Result, anyhow, bail, ensure};
use execution::ExecutionArgs;
use export::{Format, Options, Subtree};
use figure::{Drawing, Flame, GraphStyle, Theme, TreeStyle};
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::Arc;
use trace::{End, Exploration, Leaf, Progress, StepId, Store, Trace};

const FLAME_WIDTH: f64 = 1200.0;

/// Write an HTML report, or draw a finding, a graph, a tree or the profile
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// The file to write: .html for the report, or .svg, .png, .tex, .tikz or .dot; - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format to write [default: by the output's extension]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Target>,
    /// The step to draw [default: the first error, else the first execution; with --tree, the root]
    #[arg(long, value_name = "N")]
    step: Option<u64>,
    /// Draw the tree below the step, not only its graph
    #[arg(long)]
    tree: bool,
    /// Sum up what lies more than this many boxes below the step
    #[arg(long, value_name = "N", requires = "tree")]
    depth: Option<usize>,
    /// Fold each unbranched chain of steps into one box
    #[arg(long, requires = "tree")]
    compact: bool,
    /// Show only the numbers of the steps
    #[arg(long, requires = "tree")]
    no_graphs: bool,
    /// Show all of a large graph, not only the part that changed
    #[arg(long, requires = "tree", conflicts_with = "no_graphs")]
    whole_graphs: bool,
    /// Draw the profile's call tree as a flame graph
    #[arg(long, conflicts_with_all = ["tree", "step", "all_events", "hide", "legend"])]
    flame: bool,
    /// Keep the events other than reads, writes and fences
    #[arg(long)]
    all_events: bool,
    /// Leave out these arrows
    #[arg(long, value_name = "po,rf,co", value_delimiter = ',', value_parser = ["po", "rf", "co"])]
    hide: Vec<String>,
    /// Add the key to the arrows and signs
    #[arg(long)]
    legend: bool,
    /// Use the dark theme
    #[arg(long)]
    dark: bool,
    /// Leave out the background
    #[arg(long)]
    transparent: bool,
    /// A PNG's pixels for each of the window's
    #[arg(long, default_value_t = Options::default().scale, value_parser = scale)]
    scale: f64,
    #[command(flatten)]
    execution: ExecutionArgs,
}

#[derive(Clone, Copy)]
enum Target {
    Report,
    Figure(Format),
}

impl FromStr for Target {
    type Err = anyhow::Error;

    fn from_str(extension: &str) -> Result<Self> {
        if matches!(&*extension.to_lowercase(), "html" | "htm") {
            return Ok(Self::Report);
        }
        let format = extension.parse::<Format>();
        Ok(Self::Figure(
            format.map_err(|error| anyhow!("{error}; html is the report"))?,
        ))
    }
}

fn scale(text: &str) -> Result<f64, &'static str> {
    let scale = text.parse().ok().filter(|at| (0.01..=100.0).contains(at));
    scale.ok_or("expected a number from 0.01 to 100")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let extension = args
        .output
        .extension()
        .unwrap_or_default()
        .to_string_lossy();
    let target = args.to.map_or_else(|| extension.parse(), Ok);
    let target = target.with_context(|| {
        let output = args.output.display();
        format!("cannot tell the format of {output}; give it an extension, or use --to")
    })?;
    let Target::Figure(format) = target else {
        return report::write(&args);
    };
    if format == Format::Png && args.output == Path::new("-") && stdout().is_terminal() {
        bail!("a PNG is binary; name a file with -o");
    }
    let ((drawing, remark), has_own_key) = input::with_store(&args.file, |store| {
        if let Some(number) = args.step {
            input::check_step(&args.file, store, number)?;
        }
        Ok((drawing(store, &args)?, has_source_lines(store, &args)))
    })
    .map_err(|error| with_advice(error, &args, format))?;
    let options = Options {
        theme: if args.dark { Theme::Dark } else { Theme::Light },
        // The picture of an execution always has its own key.
        legend: args.legend && !has_own_key,
        transparent: args.transparent,
        scale: args.scale,
    };
    let render = || export::render_drawing(drawing, format, &options);
    let bytes = input::with_progress("drawing", || None, render)
        .map_err(|error| with_advice(error.into(), &args, format))?;
    output::write_to(Some(&args.output), &args.file, |out| {
        Ok(out.write_all(&bytes)?)
    })?;
    if let Some(remark) = remark {
        output::remark("exported", format_args!("{remark}"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Operations are known by their lines, and only that picture sets a collective's members level.
fn has_source_lines(store: &Store, args: &Args) -> bool {
    let is_one_graph = !args.tree && !args.flame;
    args.execution.is_wanted() || (is_one_graph && store.summary().run.vocabulary().has_operations)
}

fn step_remark(number: u64) -> String {
    format!("step {number}; choose another with --step")
}

/// Loads the path to the step with this number, or else to the one that is most worth a look.
fn load_step(store: &Store, number: Option<u64>, args: &Args) -> Result<(Arc<Trace>, StepId)> {
    input::scanning(&args.file, "reading", |progress| {
        let number = number.map_or_else(|| notable_step(store, progress), Ok)?;
        // The picture of operations shows the matches that they have in other executions.
        let trace = match store.summary().run.vocabulary().has_operations {
            true => store.load_all_with(progress)?,
            false => store.load_paths(&[number])?,
        };
        let step = trace.tree.step(number).unwrap_or_default();
        Ok::<_, trace::Error>((trace, step))
    })
}

/// The first error, else the first complete execution, else the first leaf.
fn notable_step(store: &Store, progress: &Progress) -> Result<u64, trace::Error> {
    let mut reports = store.summary().reports.into_iter();
    if let Some((number, _)) = reports.find(|(_, report)| report.is_error) {
        return Ok(number);
    }
    let is_complete = |leaf: Leaf| leaf.end == End::Complete && !leaf.halted;
    match store.next_leaf(0..store.step_count(), false, is_complete)? {
        Some(number) => Ok(number),
        None => Ok(first_leaves(store, 1, progress, |_, _| true)?
            .pop()
            .unwrap_or(0)),
    }
}

/// Returns the drawing, and a remark on what it shows if the command line left that open.
fn drawing(store: &Store, args: &Args) -> Result<(Drawing, Option<String>)> {
    let shows = |relation| args.hide.iter().all(|hidden| hidden != relation);
    let graph = GraphStyle {
        po: shows("po"),
        rf: shows("rf"),
        co: shows("co"),
        bookkeeping: args.all_events,
        excerpt: args.tree && !args.whole_graphs,
        ..GraphStyle::default()
    };
    if args.flame {
        return Ok((flame(store, args)?, None));
    } else if has_source_lines(store, args) {
        return execution::drawing(store, args, graph);
    } else if !args.tree {
        return whole_graph(store, args, &graph);
    }
    let mut part = Subtree {
        root: StepId::ROOT,
        depth: args.depth,
        compact: args.compact,
        hide_graphs: args.no_graphs,
        style: TreeStyle {
            graph,
            ..TreeStyle::default()
        },
    };
    let load = |_: &Progress| export::load_subtree(store, args.step.unwrap_or(0), &mut part);
    let trace = input::scanning(&args.file, "reading", load)?;
    let draw = || export::subtree_drawing(&trace.tree, &part);
    Ok((input::with_progress("drawing", || None, draw)?, None))
}

fn whole_graph(
    store: &Store,
    args: &Args,
    style: &GraphStyle,
) -> Result<(Drawing, Option<String>)> {
    let (trace, step) = load_step(store, args.step, args)?;
    let hint = match trace.tree.is_failing(step) {
        true => ", or draw only the error's cause with --finding",
        false => "",
    };
    let remark = || step_remark(trace.tree.number(step)) + hint;
    Ok((
        figure::step_drawing_with_findings(&trace, step, style),
        args.step.is_none().then(remark),
    ))
}

fn flame(store: &Store, args: &Args) -> Result<Drawing> {
    let profile = input::scanning(&args.file, "counting", |progress| {
        profile_run(store, progress)
    })?;
    super::answer::warn_of(&args.file, &profile.notes);
    let name = input::name(&args.file);
    ensure!(
        !profile.calls.nodes.is_empty(),
        "{name} has no choice with a source line, so its flame graph is empty"
    );
    Ok(Flame::new(&profile.calls, None, FLAME_WIDTH).drawing())
}

fn with_advice(error: anyhow::Error, args: &Args, format: Format) -> anyhow::Error {
    match error.is::<export::Error>() {
        true => anyhow!("{error}{}", advice(args, format)),
        false => error,
    }
}

fn advice(args: &Args, format: Format) -> String {
    let is_execution = !args.tree && !args.flame;
    let ways = [
        (args.tree, "--depth N"),
        (args.tree, "--step N"),
        (args.tree && !args.compact, "--compact"),
        (args.tree && !args.no_graphs, "--no-graphs"),
        (is_execution && args.hide.is_empty(), "--hide po,rf,co"),
        (is_execution, "--finding, --fold-calls or --only atomics"),
        (format == Format::Png, "a lower --scale"),
    ];
    let ways: Vec<_> = ways.iter().filter(|way| way.0).map(|way| way.1).collect();
    match ways.is_empty() {
        true => String::new(),
        false => format!("\nTo make it smaller, try {}.", ways.join(" or ")),
    }
}
