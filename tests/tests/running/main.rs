//! `run`, `doctor` and `convert` with ordinary files and bad endings. Scripts stand in for GenMC, ISP and clang.

mod doctor;
mod endings;
mod failing;
mod isp;
mod linking;
mod outputs;

use genmc_trace_tests::{cli_command, repository};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

/// What `--help` has to say for a script to pass as each kind of GenMC.
const PATCHED: &str = "-trace-out -trace-program";
const UNPATCHED: &str = "-print-exec-graphs";

/// A folder with `main.c`, in which commands run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("main.c", "");
        fs::create_dir(folder.path("tmp")).unwrap();
        folder
    }

    /// The script finds its output in `$out`, its input in `$argument`, and a trace in `$sample`.
    fn with_genmc(help: &str, script: &str) -> Self {
        let folder = Self::new();
        let sample = repository().join("examples/traces/lb.gtrace");
        let start = format!(
            "[ \"$1\" = --help ] && exec echo {help}\nsample='{}'\n\
             for argument; do case $argument in -trace-out=*) out=${{argument#*=}};; esac; done",
            sample.display()
        );
        folder.script("genmc", &format!("{start}\n{script}"));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn script(&self, name: &str, text: &str) {
        self.write(name, &format!("#!/bin/sh\n{text}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// `arguments` are split at spaces.
    fn cli(&self, arguments: &str) -> Command {
        let mut command = cli_command();
        (command
            .current_dir(self.0.path())
            .args(arguments.split(' ')))
        .env("GENMC", self.path("genmc"))
        .env("TMPDIR", self.path("tmp"));
        command
    }

    /// The names of all files, hidden and temporary ones too.
    fn listing(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.0.path()).sort_by_file_name();
        let files = (entries.into_iter().flatten()).filter(|entry| !entry.file_type().is_dir());
        files
            .map(|file| file.file_name().to_string_lossy().into())
            .collect()
    }

    fn copy_example(&self, name: &str) {
        let example = repository().join("examples").join(name);
        fs::copy(&example, self.0.path().join(example.file_name().unwrap())).unwrap();
    }
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn signal(child: &std::process::Child, signal: i32) {
    // SAFETY: the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}
