use crate::{input, output};
use anyhow::{Context, Result, anyhow, bail};
use export::{Format, Options, Subtree};
use figure::{Drawing, GraphStyle, Theme, TreeStyle};
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use trace::{StepId, Tree};

/// Draw a graph or a tree as SVG, PNG, TikZ or DOT
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// The figure to write: .svg, .png, .tex, .tikz or .dot; - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format to write [default: by the output's extension]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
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
}

fn scale(text: &str) -> Result<f64, &'static str> {
    let scale = text.parse().ok().filter(|at| (0.01..=100.0).contains(at));
    scale.ok_or("expected a number from 0.01 to 100")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let format = args.to.map_or_else(|| Format::from_path(&args.output), Ok);
    let format = format.with_context(|| {
        let output = args.output.display();
        format!("cannot tell the format of {output}; give it an extension, or use --to")
    })?;
    if format == Format::Png && args.output == Path::new("-") && stdout().is_terminal() {
        bail!("a PNG is binary; name a file with -o");
    }
    let tree = input::load(&args.file)?.tree;
    let step = match args.step {
        Some(number) => tree.step(number).with_context(|| {
            let (name, last) = (input::name(&args.file), tree.step_count() - 1);
            format!("{name} has no step {number}; its last is {last}")
        })?,
        None if args.tree => StepId::ROOT,
        None => notable_step(&tree),
    };
    let options = Options {
        theme: if args.dark { Theme::Dark } else { Theme::Light },
        legend: args.legend,
        transparent: args.transparent,
        scale: args.scale,
    };
    let draw = || export::render_drawing(drawing(&tree, step, &args)?, format, &options);
    let bytes = input::with_progress("drawing", || None, draw)
        .map_err(|error| anyhow!("{error}{}", advice(&args, format)))?;
    output::write_to(Some(&args.output), &args.file, |out| {
        Ok(out.write_all(&bytes)?)
    })?;
    if args.step.is_none() && !args.tree {
        output::remark(
            "exported",
            format_args!("step {step}; choose another with --step"),
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn notable_step(tree: &Tree) -> StepId {
    let error = tree.failing_steps().first().copied();
    error
        .or_else(|| tree.steps().find(|&step| tree.ran_to_completion(step)))
        .or_else(|| tree.steps().find(|&step| tree.is_leaf(step)))
        .unwrap_or_default()
}

fn drawing(tree: &Tree, step: StepId, args: &Args) -> Result<Drawing, export::Error> {
    let shows = |relation| args.hide.iter().all(|hidden| hidden != relation);
    let graph = GraphStyle {
        po: shows("po"),
        rf: shows("rf"),
        co: shows("co"),
        bookkeeping: args.all_events,
        excerpt: args.tree && !args.whole_graphs,
        ..GraphStyle::default()
    };
    if !args.tree {
        return Ok(figure::step_drawing(tree, step, &graph));
    }
    let part = Subtree {
        root: step,
        depth: args.depth,
        compact: args.compact,
        hide_graphs: args.no_graphs,
        style: TreeStyle {
            graph,
            ..TreeStyle::default()
        },
    };
    export::subtree_drawing(tree, &part)
}

fn advice(args: &Args, format: Format) -> String {
    let ways = [
        (args.tree, "--depth N"),
        (args.tree, "--step N"),
        (args.tree && !args.compact, "--compact"),
        (args.tree && !args.no_graphs, "--no-graphs"),
        (!args.tree && args.hide.is_empty(), "--hide po,rf,co"),
        (format == Format::Png, "a lower --scale"),
    ];
    let ways: Vec<_> = ways.iter().filter(|way| way.0).map(|way| way.1).collect();
    match ways.is_empty() {
        true => String::new(),
        false => format!("\nTo make it smaller, try {}.", ways.join(" or ")),
    }
}
