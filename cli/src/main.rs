//! The `genmc-trace` program: arguments and printing.

mod commands;
mod input;
mod interrupt;
mod job;
mod mistake;
mod output;

use clap::{Parser, Subcommand};
use commands::{
    check, convert, diff, explain, export, find, info, manual, outcomes, patch, profile, run, view,
};
use std::process::ExitCode;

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
    Run(run::Args),
    View(view::Args),
    Convert(convert::Args),
    Info(info::Args),
    Check(check::Args),
    Explain(explain::Args),
    Outcomes(outcomes::Args),
    Find(find::Args),
    Profile(profile::Args),
    Diff(diff::Args),
    Export(export::Args),
    #[command(flatten)]
    Manual(manual::Command),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Patch(args) => patch::run(args),
        Command::Run(args) => run::run(args),
        Command::View(args) => view::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Info(args) => info::run(args),
        Command::Check(args) => check::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Outcomes(args) => outcomes::run(args),
        Command::Find(args) => find::run(args),
        Command::Profile(args) => profile::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Export(args) => export::run(args),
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
