//! The time and memory that each question takes of the trace files given as arguments.
//! docs/internals/questions-speed.md has the method.

use anyhow::{Context, Result};
use genmc_trace_tests::{Targets, cli_command, info, measure, repository};

/// Has each kind of condition, and is about most events of any program.
const QUERY: &str = "complete and thread 2 from thread 1 and not (final > 1 or read = 7)";

/// `outcomes` and `diff` may need 32 bytes of disk for every other step, so larger traces skip them.
const MAX_GROUPED_STEPS: f64 = 200e6;
/// What they may take for each trace that they read. Their time is only meant to be linear.
const GROUPED_STEPS_A_SECOND: f64 = 4e6;
const GROUPED_MEGABYTES: f64 = 2000.0;

fn main() -> Result<()> {
    let files = std::env::args_os().skip(1).filter(|word| word != "--bench");
    let mut files: Vec<_> = files.map(|file| repository().join(file)).collect();
    if files.is_empty() {
        eprintln!("No trace files were named, so this measures a small example.");
        files.push(repository().join("examples/traces/statistics.gtrace"));
    }
    println!("| Trace | Steps | `profile` | `find` | `outcomes` | `diff` with itself |");
    println!("|---|---|---|---|---|---|");
    let mut targets = Targets::default();
    for path in &files {
        let steps = info(path)["steps"].as_f64().context("a count of steps")?;
        let name = path.file_stem().unwrap_or_default().display();
        print!("| {name} | {steps} |");
        for (question, query) in [("profile", None), ("find", Some(QUERY))] {
            let used = measure(cli_command().arg(question).arg(path).args(query))?;
            print!(" {used} |");
            targets.scan(&format!("{question} {name}"), steps, used);
        }
        for (question, traces) in [("outcomes", 1), ("diff", 2)] {
            if steps > MAX_GROUPED_STEPS {
                print!(" |");
                continue;
            }
            let used = measure(cli_command().arg(question).args(vec![path; traces]))?;
            print!(" {used} |");
            let seconds = (traces as f64 * steps / GROUPED_STEPS_A_SECOND).max(1.0);
            let (what, used) = (format!("{question} {name}"), (used.seconds, used.megabytes));
            targets.at_most(&what, used, (seconds, GROUPED_MEGABYTES));
        }
        println!();
    }
    targets.check()
}
