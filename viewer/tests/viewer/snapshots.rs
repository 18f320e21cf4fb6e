//! Small parts of the real window, compared with the images in `tests/snapshots`.
//! `UPDATE_SNAPSHOTS=1` writes those anew.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use crate::program::Display;

/// Releases of Mesa round the edges of shapes differently.
const COLOR_TOLERANCE: u8 = 48;
const MOST_WRONG_PIXELS: usize = 20;
const WINDOW_WIDTH: usize = 1280;

/// A snapshot's name, and its left, top, width and height.
type Part = (&'static str, [usize; 4]);

fn read(path: &Path) -> Vec<u8> {
    let file = BufReader::new(File::open(path).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

fn write(path: &Path, [.., width, height]: [usize; 4], pixels: &[u8]) {
    let mut encoder = png::Encoder::new(File::create(path).unwrap(), width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::High);
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(pixels).unwrap();
}

fn assert_looks(fixture: &str, arguments: &[&str], parts: &[Part]) {
    let (folder, display) = (tempfile::tempdir().unwrap(), Display::start());
    let (here, shot) = (
        Path::new(env!("CARGO_MANIFEST_DIR")),
        folder.path().join("window.png"),
    );
    let mut viewer = display.viewer(arguments);
    viewer.arg(here.join(format!("../tests/fixtures/stacks/{fixture}.gtrace")));
    viewer
        .args(["--size", "1280x800", "--screenshot"])
        .arg(&shot);
    // Without it, the scale would follow the resolution that the X server claims.
    let output = viewer.env("WINIT_X11_SCALE_FACTOR", "1").output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let window = read(&shot);
    for &(name, rect @ [left, top, width, height]) in parts {
        let lines = window.chunks(3 * WINDOW_WIDTH).skip(top).take(height);
        let seen = lines.flat_map(|line| &line[3 * left..3 * (left + width)]);
        let seen: Vec<u8> = seen.copied().collect();
        let snapshot = here.join(format!("tests/snapshots/{name}.png"));
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            write(&snapshot, rect, &seen);
        }
        let expected = read(&snapshot);
        let differs = |(a, b): &(&[u8], &[u8])| {
            (a.iter().zip(*b)).any(|(a, b)| a.abs_diff(*b) > COLOR_TOLERANCE)
        };
        let wrong = seen
            .chunks(3)
            .zip(expected.chunks(3))
            .filter(differs)
            .count();
        if wrong > MOST_WRONG_PIXELS || seen.len() != expected.len() {
            let actual = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
            write(&actual, rect, &seen);
            panic!("{wrong} pixels of {actual:?} differ from {snapshot:?}");
        }
    }
}

#[test]
fn a_failure_has_its_toolbar_its_picture_and_its_stack() {
    let parts = [
        ("toolbar", [0, 0, 1280, 34]),
        ("finding", [450, 35, 830, 564]),
        ("stack", [906, 600, 374, 110]),
    ];
    assert_looks("ticket-release", &[], &parts);
}

#[test]
fn the_profile_has_its_flame_graph_in_the_dark() {
    let arguments = ["--tool", "profile", "--theme", "dark"];
    assert_looks("mcs-3", &arguments, &[("flame", [0, 415, 1280, 190])]);
}
