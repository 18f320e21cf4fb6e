//! The real program. It needs Xvfb and Mesa.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Cursor};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use figure::{Ink, Theme};

use crate::session::example_path;
use crate::tools::until;

const VIEWER: &str = env!("CARGO_BIN_EXE_genmc-trace-viewer");

fn without_display(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET");
    command
}

/// An X server of the test's own, which ends when this is dropped.
pub struct Display {
    server: Child,
    name: String,
    /// Stands in for the user's folder of settings.
    settings: tempfile::TempDir,
}

impl Display {
    pub fn start() -> Display {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb, from the package xvfb, should be installed");
        let mut number = String::new();
        let mut printed = BufReader::new(server.stdout.take().unwrap());
        printed.read_line(&mut number).unwrap();
        let name = format!(":{}", number.trim());
        let settings = tempfile::tempdir().unwrap();
        Display {
            server,
            name,
            settings,
        }
    }

    pub fn viewer(&self, arguments: &[&str]) -> Command {
        let mut command = without_display(VIEWER);
        command.env("DISPLAY", &self.name).args(arguments);
        command.env("XDG_DATA_HOME", self.settings.path());
        command
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // SIGTERM lets it remove its socket.
        signal(self.server.id() as i32, libc::SIGTERM);
        self.server.wait().unwrap();
    }
}

fn signal(process: i32, signal: i32) {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(process, signal) };
}

#[test]
fn with_no_display_it_says_so_in_one_line() {
    let output = without_display(VIEWER)
        .arg(example_path("lb"))
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (output.status.code(), message.lines().count()),
        (Some(2), 1)
    );
    assert!(message.contains("no display"));
}

#[test]
fn a_real_window_saves_a_screenshot_or_fails_and_keeps_the_old_one() {
    let (folder, display) = (tempfile::tempdir().unwrap(), Display::start());
    let under_xvfb = |arguments: &[&str]| {
        display
            .viewer(arguments)
            .args(["--size", "1200x600"])
            .output()
            .unwrap()
    };
    let (image, trace) = (folder.path().join("lb.png"), example_path("lb"));
    let (image, trace) = (image.to_str().unwrap(), trace.to_str().unwrap());
    let output = under_xvfb(&[trace, "--theme", "dark", "--screenshot", image]);
    assert!(output.status.success(), "{output:?}");

    let saved = std::fs::read(image).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(&saved)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    assert_eq!((frame.width, frame.height), (1200, 600));
    // Between the toolbar and the overview, these colours are only in boxes.
    let canvas = &pixels[60 * frame.line_size..450 * frame.line_size];
    for ink in [
        Ink::Paper,
        Ink::ExtensionTint,
        Ink::RevisitTint,
        Ink::CompleteTint,
    ] {
        let count = canvas
            .chunks(3)
            .filter(|&pixel| pixel == Theme::Dark.color(ink))
            .count();
        assert!(count > 300, "{count} pixels of {ink:?}");
    }

    let output = under_xvfb(&[trace, "--step", "9999", "--screenshot", image]);
    assert_eq!(output.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
            .contains("there is no step 9,999")
    );
    assert_eq!(std::fs::read(image).unwrap(), saved);

    let test = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/mp.litmus");
    let output = under_xvfb(&[test, "--model", "sc", "--step", "8", "--screenshot", image]);
    assert!(output.status.success(), "{output:?}");
    assert_ne!(std::fs::read(image).unwrap(), saved);
    let output = under_xvfb(&[test, "--model", "imm", "--screenshot", image]);
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_killed_viewer_leaves_neither_genmc_nor_a_folder() {
    let display = Display::start();
    for killer in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        let (folder, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (program, mut pid_file) = (folder.path().join("endless.c"), folder.path().join("pid"));
        let script = format!("echo $$ >'{}'; exec sleep 600", pid_file.display());
        std::fs::write(&program, script).unwrap();
        let genmc = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/genmc");
        let mut viewer = display.viewer(&[program.to_str().unwrap(), "--genmc", genmc]);
        viewer.env("TMPDIR", temporary.path());
        // A shell's background jobs inherit an ignored SIGINT.
        // SAFETY: `signal` is safe to call between fork and exec.
        unsafe {
            viewer.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut viewer = viewer.spawn().unwrap();
        let read = |path: &PathBuf| std::fs::read_to_string(path).unwrap_or_default();
        until(&mut pid_file, |_| {}, |file| read(file).ends_with('\n'));
        let leftovers = || temporary.path().read_dir().unwrap().count();
        assert!(leftovers() > 0);

        signal(viewer.id() as i32, killer);
        viewer.wait().unwrap();
        // A process that has ended has no command line, even before it is reaped.
        let mut command_line = format!("/proc/{}/cmdline", read(&pid_file).trim()).into();
        until(
            &mut command_line,
            |_| {},
            |file| read(file).is_empty() && leftovers() == 0,
        );
    }
}
