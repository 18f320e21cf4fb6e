use anyhow::Result;
use genmc_patch::Plan;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

/// Install the recording hooks into a GenMC source tree
#[derive(clap::Args)]
pub struct Args {
    /// The root of GenMC's source tree
    dir: PathBuf,
    /// Change nothing; exit with 0 if the tree has this release's patch, and with 1 if it needs it
    #[arg(long, conflicts_with_all = ["diff", "revert"])]
    check: bool,
    /// Change nothing; show what would change
    #[arg(long)]
    diff: bool,
    /// Take the patch out again
    #[arg(long)]
    revert: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let plan = if args.revert {
        Plan::revert(&args.dir)
    } else {
        Plan::install(&args.dir)
    }?;
    if args.diff {
        write!(stdout(), "{}", plan.diff())?;
        return Ok(ExitCode::SUCCESS);
    }
    if !args.check {
        plan.apply()?;
    }
    let state = match (args.revert, plan.is_empty(), args.check) {
        (true, true, _) => "is not patched",
        (true, false, _) => "is as it was before the patch",
        (false, true, _) => "is already patched",
        (false, false, true) if plan.was_patched() => {
            "has another release's patch, and can be patched again"
        }
        (false, false, true) => "is not patched, and can be",
        (false, false, false) => {
            "is patched. Build it by GenMC's own instructions, with cargo installed; it then offers -trace-out=FILE.\n\
             Then check the new binary with `genmc-trace doctor --genmc PATH`"
        }
    };
    let printed = writeln!(stdout(), "{} {state}.", args.dir.display());
    crate::output::ignore_closed_pipe(printed.map_err(Into::into))?;
    Ok(ExitCode::from(u8::from(args.check && !plan.is_empty())))
}
