use anyhow::{Context, Result};
use clap::CommandFactory;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man {
        /// Instead, write a page for each command into this folder
        #[arg(long, value_name = "DIR")]
        all: Option<PathBuf>,
    },
}

pub fn run(command: Command) -> Result<ExitCode> {
    let (mut program, mut text) = (crate::Cli::command(), Vec::new());
    match command {
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut program, "genmc-trace", &mut text)
        }
        Command::Man { all: None } => clap_mangen::Man::new(program).render(&mut text)?,
        Command::Man { all: Some(folder) } => {
            clap_mangen::generate_to(program, &folder)
                .with_context(|| folder.display().to_string())?;
        }
    }
    stdout().write_all(&text)?;
    Ok(ExitCode::SUCCESS)
}
