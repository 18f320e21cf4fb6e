//! The figures that show one execution with its source lines.

use super::{Args, load_step};
use crate::{input, output};
use analysis::findings::{self, Explanation};
use analysis::questions::{check_variable, counted};
use anyhow::{Context, Result, bail, ensure};
use figure::{Drawing, ExecutionView, Focus, Form, GraphStyle, Picture};
use std::num::NonZeroUsize;
use trace::relations::Relations;
use trace::{Cursor, Exploration, Graph, Pos, Store, printable};

/// Any of these chooses the picture with source lines.
#[derive(clap::Args, Default, PartialEq)]
#[group(id = "execution", conflicts_with_all = ["tree", "flame"])]
#[command(next_help_heading = "An execution with its source lines")]
pub struct ExecutionArgs {
    /// Draw what a finding is about, and fold the rest; N counts in the order of `explain` [default: 1]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1")]
    finding: Option<NonZeroUsize>,
    /// Draw every event with its site; with --finding, fold nothing
    #[arg(long)]
    sites: bool,
    /// List the events in the order of an interleaving, each with its line of source
    #[arg(long)]
    list: bool,
    /// Also draw matches-before from rank to rank
    #[arg(long)]
    across_ranks: bool,
    /// Keep only atomics and locks, or only shared locations
    #[arg(long, value_name = "atomics,shared", value_delimiter = ',', value_parser = ["atomics", "shared"])]
    only: Vec<String>,
    /// Keep only this variable, with its fields and elements
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// Keep only this event and what it depends on
    #[arg(long, value_name = "THREAD,INDEX", value_parser = position)]
    causes_of: Option<Pos>,
    /// Fold each call into one row
    #[arg(long)]
    fold_calls: bool,
    /// Fold each call of these functions into one row
    #[arg(long, value_name = "FUNCTION", value_delimiter = ',')]
    fold: Vec<String>,
}

/// Also takes `(1, 2)`, as `explain` prints it.
fn position(text: &str) -> Result<Pos, &'static str> {
    let pair = text.trim().trim_matches(['(', ')']).split_once(',');
    let parse = |(thread, index): (&str, &str)| {
        Some(Pos::new(
            thread.trim().parse().ok()?,
            index.trim().parse().ok()?,
        ))
    };
    (pair.and_then(parse)).ok_or("expected a thread and an index, such as 1,2")
}

impl ExecutionArgs {
    pub fn is_wanted(&self) -> bool {
        *self != Self::default()
    }
}

/// Returns the drawing, and a remark on what it shows if the command line left that open.
pub fn drawing(store: &Store, args: &Args, style: GraphStyle) -> Result<(Drawing, Option<String>)> {
    let options = &args.execution;
    let finding = (options.finding.map(|number| finding(store, number, args))).transpose()?;
    let chosen = finding.as_ref().map(|finding| finding.step).or(args.step);
    let (trace, step) = load_step(store, chosen, args)?;
    let (number, mut cursor) = (trace.tree.number(step), Cursor::default());
    let graph = cursor.seek(&trace.tree, step);
    // A variable that this execution lacks may be in another, and is then no mistake.
    if let Some(name) = &options.variable
        && check_variable(graph.tables(), name).is_err()
    {
        let events = input::scanning(&args.file, "reading", |progress| store.events(progress))?;
        check_variable(&events, name)?;
    }
    let mut view = view(graph, number, options, style)?;
    view.show_other_matches(&trace.tree, step);
    if options.across_ranks {
        let relations = Relations::of(graph, trace.run.model());
        view.overlay.arrows = figure::order_across(graph, &relations);
    }
    // The default figure shows what went wrong at its step, and folds nothing.
    let finding = match options.is_wanted() {
        true => finding,
        false => findings::explain_step(&trace, step).into_iter().next(),
    };
    let (focus, title) = match &finding {
        Some(finding) => {
            let title = format!("{}: {}", finding.kind.name(), finding.message);
            (Focus::of(&trace, finding), title)
        }
        None => (Focus::default(), format!("Step {number}")),
    };
    Ok((
        Picture::new(&trace, graph, &focus, &view).figure(&title),
        chosen.is_none().then(|| super::step_remark(number)),
    ))
}

fn finding(store: &Store, number: NonZeroUsize, args: &Args) -> Result<Explanation> {
    let found = input::scanning(&args.file, "analysing", |progress| {
        if let Some(step) = args.step {
            return findings::explain_number(store, step);
        }
        match findings::explain_errors(store)? {
            errors if errors.len() >= number.get() => Ok(errors),
            errors => findings::explain_rest(store, errors, progress),
        }
    })?;
    let name = input::name(&args.file);
    let subject = (args.step).map_or(name.clone(), |step| format!("step {step} of {name}"));
    let count = counted(found.len() as u64, "finding", |count| count.to_string());
    if found.is_empty() {
        bail!("{subject} has no findings; --sites draws an execution without one");
    }
    let finding = found.into_iter().nth(number.get() - 1);
    finding.with_context(|| format!("{subject} has only {count}"))
}

fn view(
    graph: Graph,
    step: u64,
    options: &ExecutionArgs,
    style: GraphStyle,
) -> Result<ExecutionView> {
    let tables = graph.tables();
    if let Some(event) = options.causes_of {
        ensure!(
            graph.get(event).is_some(),
            "step {step} has no event {event}"
        );
    }
    let mut view = ExecutionView::default();
    for function in options
        .fold
        .iter()
        .map(|name| name.trim().trim_end_matches("()"))
    {
        let mut frames = graph.ids().flat_map(|id| tables.frames(tables.site(id)));
        if !frames.any(|frame| tables.name(frame.function) == function) {
            let function = printable(function);
            output::warn(format_args!(
                "no event of step {step} is in a call of `{function}`"
            ));
        }
        view.folded_functions.insert(function.into());
    }
    view.form = if options.list {
        Form::List
    } else {
        Form::Graph
    };
    view.only_focus = options.is_wanted() && !options.sites;
    view.fold_calls = options.fold_calls;
    view.style = style;
    view.filter.atomics_and_locks = options.only.iter().any(|kind| kind == "atomics");
    view.filter.shared_only = options.only.iter().any(|kind| kind == "shared");
    view.filter.variable = options.variable.clone();
    view.filter.causes_of = options.causes_of;
    Ok(view)
}
