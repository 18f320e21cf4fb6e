//! The index, as the commands use it.

use genmc_trace_tests::{cli, info, load, repository};
use proto::{FrameReader, Piece};
use std::fs;
use std::path::{Path, PathBuf};

/// A trace of many blocks, and where each frame starts.
fn indexed() -> (Vec<u8>, Vec<usize>) {
    let (trace, mut bytes) = (
        load(&repository().join("tests/fixtures/format-1/stack.gtrace")),
        Vec::new(),
    );
    trace::file::save_restarting_every(40, &trace, &mut bytes).unwrap();
    let (mut frames, mut starts) = (FrameReader::new(bytes.as_slice()).unwrap(), Vec::new());
    while let Piece::Frame { offset, .. } = frames.next_piece().unwrap() {
        starts.push(offset as usize);
    }
    (bytes, starts)
}

fn file_in(folder: &tempfile::TempDir, bytes: &[u8]) -> PathBuf {
    let path = folder.path().join("run.gtrace");
    fs::write(&path, bytes).unwrap();
    path
}

fn is_scanned(path: &Path) -> bool {
    let input = trace::Input::open(path, &Default::default()).unwrap();
    trace::Store::open(input, &Default::default())
        .unwrap()
        .was_scanned()
}

#[test]
fn a_cut_trace_keeps_an_index_until_it_changes() {
    let (folder, (bytes, _)) = (tempfile::tempdir().unwrap(), indexed());
    let cut = &bytes[..bytes.len() / 2];
    let path = file_in(&folder, cut);
    let before = info(&path);
    assert!(is_scanned(&path));

    let kept = cli(&[&"index", &path]).succeeded();
    assert!(kept.stdout.contains("run.gtrace.index") && kept.stderr.contains("cut short"));
    assert!(!is_scanned(&path));
    assert_eq!(
        (info(&path), fs::read(&path).unwrap()),
        (before.clone(), cut.to_vec())
    );

    file_in(&folder, &bytes[..bytes.len() * 3 / 4]);
    assert!(info(&path)["steps"].as_u64() > before["steps"].as_u64());
}

#[test]
fn only_a_trace_file_can_keep_an_index() {
    for input in ["tests/fixtures/lb.log", "-"] {
        let refused = cli(&[&"index", &input]);
        assert_eq!(refused.status, 2);
        assert!(
            refused.stderr.contains("only a .gtrace file on disk"),
            "{}",
            refused.stderr
        );
    }
}

#[test]
fn a_damaged_index_changes_no_answer_and_fails_the_check() {
    let (folder, (mut bytes, starts)) = (tempfile::tempdir().unwrap(), indexed());
    let path = file_in(&folder, &bytes);
    let sound = cli(&[&"explain", &path]).succeeded();
    bytes[starts[starts.len() - 2] + 40] ^= 1;
    file_in(&folder, &bytes);

    let damaged = cli(&[&"explain", &path]).succeeded();
    assert_eq!(damaged.stdout, sound.stdout);
    assert!(damaged.stderr.contains("index is damaged") && info(&path)["finished"] == true);
    let checked = cli(&[&"check", &path]);
    assert!(checked.status == 1 && checked.stderr.contains("its index is damaged or wrong"));

    cli(&[&"index", &path]).succeeded();
    cli(&[&"check", &path]).succeeded();
}

#[test]
fn damage_that_shows_only_in_a_scan_starts_the_command_again() {
    // Sources that do not compress make the file too large to be tested whole when it is opened.
    let mut trace = load(&repository().join("tests/fixtures/format-1/stack.gtrace"));
    trace.run.files.extend((0..9_u64).map(|file| {
        trace::SourceFile {
            path: format!("{file}.bin"),
            directory: String::new(),
            content: Some(
                (0..1 << 19)
                    .flat_map(|at: u64| {
                        xxhash_rust::xxh64::xxh64(&at.to_le_bytes(), file).to_le_bytes()
                    })
                    .collect(),
            ),
        }
    }));
    let (folder, mut bytes) = (tempfile::tempdir().unwrap(), Vec::new());
    trace::file::save_restarting_every(40, &trace, &mut bytes).unwrap();
    let in_a_late_chunk = bytes.len() - 2000;
    bytes[in_a_late_chunk] ^= 1;
    let path = file_in(&folder, &bytes);
    assert!(!is_scanned(&path));

    let late = cli(&[&"profile", &path, &"--json"]).succeeded();
    assert!(
        late.stderr.contains("the trace is damaged between"),
        "{}",
        late.stderr
    );
    cli(&[&"index", &path]).succeeded();
    assert_eq!(
        cli(&[&"profile", &path, &"--json"]).succeeded().stdout,
        late.stdout
    );
}
