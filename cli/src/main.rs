//! The `genmc-trace` program: arguments and printing.

mod commands;
mod fail_on;
mod input;
mod interrupt;
mod isp;
mod job;
mod limits;
mod mistake;
mod output;
mod wrappers;

use clap::{Parser, Subcommand};
use commands::{
    check, convert, diff, doctor, explain, export, find, index, info, manual, outcomes, patch,
    profile, run, view,
};
use orders::Goal;
use std::process::ExitCode;
use wrappers::WithWrappers;

/// Record GenMC's whole exploration, look at it, and question it.
#[derive(Parser)]
#[command(name = "genmc-trace", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Patch(patch::Args),
    Doctor(doctor::Args),
    Run(WithWrappers<run::Args>),
    View(WithWrappers<view::Args>),
    Convert(WithWrappers<convert::Args>),
    Info(WithWrappers<info::Args>),
    Check(WithWrappers<check::Args>),
    Index(index::Args),
    Explain(WithWrappers<explain::Args>),
    /// Find memory orders and fences with which a failing program passes
    Fix(WithWrappers<commands::orders::Args>),
    /// Find the weakest memory orders with which a program still passes
    Relax(WithWrappers<commands::orders::Args>),
    Outcomes(WithWrappers<outcomes::Args>),
    Find(WithWrappers<find::Args>),
    Profile(WithWrappers<profile::Args>),
    Diff(WithWrappers<diff::Args>),
    Export(WithWrappers<export::Args>),
    #[command(flatten)]
    Manual(manual::Command),
}

fn main() -> ExitCode {
    limits::survive_file_size_limit();
    let result = match Cli::parse().command {
        Command::Patch(args) => patch::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Run(args) => run::run(args.apply()),
        Command::View(args) => view::run(args.apply()),
        Command::Convert(args) => convert::run(args.apply()),
        Command::Info(args) => info::run(args.apply()),
        Command::Check(args) => check::run(args.apply()),
        Command::Index(args) => index::run(args),
        Command::Explain(args) => explain::run(args.apply()),
        Command::Fix(args) => commands::orders::run(Goal::Fix, args.apply()),
        Command::Relax(args) => commands::orders::run(Goal::Relax, args.apply()),
        Command::Outcomes(args) => outcomes::run(args.apply()),
        Command::Find(args) => find::run(args.apply()),
        Command::Profile(args) => profile::run(args.apply()),
        Command::Diff(args) => diff::run(args.apply()),
        Command::Export(args) => export::run(args.apply()),
        Command::Manual(command) => manual::run(command),
    };
    result.unwrap_or_else(|error| {
        if output::is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        if let Some(status) = mistake::report_if_in_litmus_test(&error) {
            return status;
        }
        output::remark("error", format_args!("{error:#}"));
        ExitCode::from(2)
    })
}
