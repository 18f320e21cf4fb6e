//! Builds and runs the project's programs.

use serde_json::Value;
use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("the workspace")
}

/// A file that `package` builds, in this test's profile. Cargo builds no other package's
/// programs for a test, so this asks it to.
pub fn artifact(package: &str, file: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    // Cargo's variables for this package would make build scripts run again.
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_PKG"))
    {
        cargo.env_remove(name);
    }
    cargo
        .current_dir(repository())
        .args(["build", "--message-format=json", "--all-features"])
        .args(["--package", package]);
    let built = run(cargo.args((!cfg!(debug_assertions)).then_some("--release"))).succeeded();
    let messages = built
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let files =
        messages.flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let mut paths = files.filter_map(|file| file.as_str().map(PathBuf::from));
    paths
        .find(|path| path.ends_with(file))
        .unwrap_or_else(|| panic!("{package} builds no {file}"))
}

#[derive(Debug, Clone, PartialEq)]
pub struct Ran {
    /// As a shell gives it: 128 plus the signal, for a process that one ended.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        Self {
            status: output
                .status
                .code()
                .unwrap_or_else(|| 128 + output.status.signal().unwrap_or(0)),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        self.exited(0)
    }

    #[track_caller]
    pub fn exited(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn said(self, words: &str) -> Self {
        assert!(
            self.stderr.contains(words),
            "no {words:?} in {:?}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

pub fn run(command: &mut Command) -> Ran {
    command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"))
        .into()
}

/// `genmc-trace`, started in the repository's root. `$GENMC_TRACE` names an installed one instead.
pub fn cli_command() -> Command {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let mut command = Command::new(PROGRAM.get_or_init(|| {
        std::env::var_os("GENMC_TRACE")
            .map_or_else(|| artifact("genmc-trace", "genmc-trace"), PathBuf::from)
    }));
    command.current_dir(repository());
    command
}

pub fn cli(arguments: &[&dyn AsRef<OsStr>]) -> Ran {
    run(cli_command().args(arguments))
}

/// What `info --json` prints.
pub fn info(file: &Path) -> Value {
    cli(&[&"info", &"--json", &file]).succeeded().json()
}
