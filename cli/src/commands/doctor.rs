use crate::interrupt::Interrupts;
use crate::output;
use anyhow::{Result, ensure};
use runner::doctor::{self, Diagnosis, PROGRAMS, Program};
use runner::{Genmc, Job};
use serde_json::{Value, json};
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use trace::printable;

/// Check the GenMC that `run` would use: its traces must agree with what it prints
#[derive(clap::Args)]
pub struct Args {
    /// The GenMC to check [default: $GENMC, or genmc on the path]
    #[arg(long, value_name = "PATH")]
    genmc: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct Checkup {
    genmc: Genmc,
    version: Option<String>,
    diagnoses: Vec<(&'static Program, Diagnosis)>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let job = Job {
        genmc: args.genmc,
        ..Job::default()
    };
    let genmc = match Genmc::find(&job) {
        Ok(genmc) => genmc,
        Err(error) => {
            if args.json {
                let problems = [error.to_string()];
                let missing =
                    json!({ "ok": false, "genmc": null, "programs": [], "problems": problems });
                output::ignore_closed_pipe(output::print_json(&missing))?;
            }
            return Err(error.into());
        }
    };
    let checkup = Checkup::of(genmc)?;
    output::ignore_closed_pipe(match args.json {
        true => output::print_json(&checkup.as_json()),
        false => checkup.print(),
    })?;
    Ok(ExitCode::from(u8::from(!checkup.is_ok())))
}

impl Checkup {
    fn of(genmc: Genmc) -> Result<Self> {
        let (version, mut diagnoses) = (genmc.version(), Vec::new());
        let interrupts = Interrupts::catch()?;
        for program in PROGRAMS {
            let diagnosis = doctor::examine(&genmc, program, &interrupts.stop)?;
            ensure!(!interrupts.stop.is_requested(), "the check was stopped");
            let did_not_run = matches!(diagnosis, Diagnosis::DidNotRun(_));
            diagnoses.push((program, diagnosis));
            // The others would most likely only repeat the message.
            if did_not_run {
                break;
            }
        }
        Ok(Self {
            genmc,
            version,
            diagnoses,
        })
    }

    fn is_ok(&self) -> bool {
        (self.diagnoses.iter()).all(|(_, diagnosis)| diagnosis.problem().is_none())
    }

    fn as_json(&self) -> Value {
        let programs = self.diagnoses.iter().map(|(program, diagnosis)| {
            let executions = match diagnosis {
                Diagnosis::Agrees { executions } => Some(executions),
                _ => None,
            };
            json!({ "name": program.name, "ok": executions.is_some(), "executions": executions })
        });
        let problems = self.diagnoses.iter().filter_map(|(program, diagnosis)| {
            Some(format!("{}: {}", program.name, diagnosis.problem()?))
        });
        json!({
            "ok": self.is_ok(),
            "genmc": self.genmc.location().to_string_lossy(),
            "version": self.version,
            "patched": self.genmc.is_patched(),
            "current_patch": self.genmc.has_current_patch(),
            "programs": programs.collect::<Vec<_>>(),
            "problems": problems.collect::<Vec<_>>(),
        })
    }

    fn print(&self) -> Result<()> {
        let mut out = stdout().lock();
        let patched = match (self.genmc.is_patched(), self.genmc.has_current_patch()) {
            (true, true) => "yes",
            (true, false) => "yes, by an older genmc-trace",
            (false, _) => "no",
        };
        for (label, value) in [
            ("GenMC", &*self.genmc.location().to_string_lossy()),
            ("version", self.version.as_deref().unwrap_or("unknown")),
            ("patched", patched),
        ] {
            writeln!(out, "{label:<8} {}", printable(value))?;
        }
        writeln!(out)?;
        for (Program { name, covers, .. }, diagnosis) in &self.diagnoses {
            if let Diagnosis::Agrees { executions } = diagnosis {
                let plural = if *executions == 1 { "" } else { "s" };
                writeln!(
                    out,
                    "ok      {name:<14} agrees in {executions} execution{plural} ({covers})"
                )?;
            } else {
                let lines: Vec<_> = (diagnosis.problem().unwrap_or_default().lines())
                    .map(printable)
                    .collect();
                writeln!(out, "FAILED  {name:<14} {}", lines.join("\n    "))?;
            }
        }
        Ok(writeln!(out, "\n{}", self.conclusion())?)
    }

    fn conclusion(&self) -> &'static str {
        let did_not_run = matches!(self.diagnoses.last(), Some((_, Diagnosis::DidNotRun(_))));
        let (is_patched, is_current) = (self.genmc.is_patched(), self.genmc.has_current_patch());
        match (self.is_ok(), is_patched) {
            (true, true) if is_current => "This GenMC's traces agree with what it prints.",
            (true, true) => {
                "This GenMC's traces agree with what it prints, but have no call stacks.\n\
                 For those, run `genmc-trace patch DIR` on its source and build it again."
            }
            (true, false) => {
                "What this GenMC prints is read correctly, as a flat list of executions.\n\
                 For the tree, names and call stacks, run `genmc-trace patch DIR` on its source and \
                 build it again."
            }
            (false, _) if did_not_run => {
                "This GenMC cannot check a small program. It needs the clang, the LLVM and the \
                 headers that it was built with;\nif one has moved, build it again."
            }
            (false, true) => {
                "Do not rely on this GenMC's traces. Run `genmc-trace patch DIR` on an unchanged \
                 copy of its source, and build that."
            }
            (false, false) => {
                "Do not rely on what genmc-trace reads from this GenMC: it prints in a way that \
                 this release does not know."
            }
        }
    }
}
