//! The real program. It needs Xvfb, xauth and Mesa.
#![cfg(target_os = "linux")]

use std::io::Cursor;
use std::process::{Command, Output};

use figure::{Ink, Theme};

use crate::session::example_path;

const VIEWER: &str = env!("CARGO_BIN_EXE_genmc-trace-viewer");

fn without_display(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET");
    command
}

fn under_xvfb(arguments: &[&str]) -> Output {
    let mut command = without_display("xvfb-run");
    command.args([
        "--auto-servernum",
        "--server-args=-screen 0 1280x720x24",
        VIEWER,
        "--size",
        "1200x600",
    ]);
    command
        .args(arguments)
        .output()
        .expect("xvfb-run, from the package xvfb, should be installed")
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

/// One test, since two `xvfb-run`s at once may pick the same display.
#[test]
fn a_real_window_saves_a_screenshot_or_fails_and_keeps_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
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
