mod execution;
mod report;

use crate::{input, output};
use analysis::questions::profile_with_calls;
use anyhow::{Context, Result, anyhow, bail, ensure};
use execution::ExecutionArgs;
use export::{Format, Options, Subtree};
use figure::{Drawing, Flame, GraphStyle, Theme, TreeStyle};
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;
use trace::{StepId, Trace, Tree};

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
    let trace = input::load(&args.file)?;
    let step = args.step.map(|number| {
        trace.tree.step(number).with_context(|| {
            let (name, last) = (input::name(&args.file), trace.tree.step_count() - 1);
            format!("{name} has no step {number}; its last is {last}")
        })
    });
    let step = step.transpose()?;
    let options = Options {
        theme: if args.dark { Theme::Dark } else { Theme::Light },
        // The picture of an execution always has its own key.
        legend: args.legend && !has_source_lines(&trace, &args),
        transparent: args.transparent,
        scale: args.scale,
    };
    let draw = || -> Result<_> {
        let (drawing, remark) = drawing(&trace, step, &args)?;
        Ok((export::render_drawing(drawing, format, &options)?, remark))
    };
    let with_advice = |error: anyhow::Error| match error.is::<export::Error>() {
        true => anyhow!("{error}{}", advice(&args, format)),
        false => error,
    };
    let (bytes, remark) = input::with_progress("drawing", || None, draw).map_err(with_advice)?;
    output::write_to(Some(&args.output), &args.file, |out| {
        Ok(out.write_all(&bytes)?)
    })?;
    if let Some(remark) = remark {
        output::remark("exported", format_args!("{remark}"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Operations are known by their lines, and only that picture sets a collective's members level.
fn has_source_lines(trace: &Trace, args: &Args) -> bool {
    let is_one_graph = !args.tree && !args.flame;
    args.execution.is_wanted() || (is_one_graph && !trace.run.vocabulary().has_memory)
}

fn step_remark(step: StepId) -> String {
    format!("step {step}; choose another with --step")
}

fn notable_step(tree: &Tree) -> StepId {
    let error = tree.failing_steps().first().copied();
    error
        .or_else(|| tree.steps().find(|&step| tree.ran_to_completion(step)))
        .or_else(|| tree.steps().find(|&step| tree.is_leaf(step)))
        .unwrap_or_default()
}

/// Returns the drawing, and a remark on what it shows if the command line left that open.
fn drawing(trace: &Trace, step: Option<StepId>, args: &Args) -> Result<(Drawing, Option<String>)> {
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
        return Ok((flame(trace, args)?, None));
    } else if has_source_lines(trace, args) {
        return execution::drawing(trace, step, args, graph);
    } else if !args.tree {
        return Ok(whole_graph(trace, step, &graph));
    }
    let part = Subtree {
        root: step.unwrap_or(StepId::ROOT),
        depth: args.depth,
        compact: args.compact,
        hide_graphs: args.no_graphs,
        style: TreeStyle {
            graph,
            ..TreeStyle::default()
        },
    };
    Ok((export::subtree_drawing(&trace.tree, &part)?, None))
}

fn whole_graph(
    trace: &Trace,
    chosen_step: Option<StepId>,
    style: &GraphStyle,
) -> (Drawing, Option<String>) {
    let tree = &trace.tree;
    let step = chosen_step.unwrap_or_else(|| notable_step(tree));
    let hint = match tree.is_failing(step) {
        true => ", or draw only the error's cause with --finding",
        false => "",
    };
    (
        figure::step_drawing_with_findings(trace, step, style),
        chosen_step.is_none().then(|| step_remark(step) + hint),
    )
}

fn flame(trace: &Trace, args: &Args) -> Result<Drawing> {
    let (profile, calls) = profile_with_calls(trace);
    super::answer::warn_of(&args.file, &profile.notes);
    let name = input::name(&args.file);
    ensure!(
        !calls.nodes.is_empty(),
        "{name} has no choice with a source line, so its flame graph is empty"
    );
    Ok(Flame::new(&calls, None, FLAME_WIDTH).drawing())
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
