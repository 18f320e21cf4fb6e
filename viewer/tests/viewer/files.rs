//! Opening files, good and bad.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{Context, DroppedFile, FontId, Key};
use egui_kittest::kittest::Queryable;
use figure::{Folding, TreeStyle};
use genmc_trace_viewer::{Message, Notice, State, update};

use crate::generated::generated;
use crate::session::{Session, example, example_path, wait, window};

const LOG: &str = "ExecutionGraph:\nHash: 1\nParentHash: 0\nExecutionGraph:\n(1, 1): Wsc (x, 1)\nHash: 2\nParentHash: 1\n";

#[derive(Debug)]
struct Dropped(PathBuf);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn file_with(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

#[test]
fn a_dropped_text_log_opens() {
    let (mut window, log) = (window(State::default()), file_with(LOG));
    window
        .input_mut()
        .dropped_files
        .push(Arc::new(Dropped(log.path().into())));
    wait(&mut window);
    assert_eq!(window.boxes().len(), 2);
    window.get_by_label("A text log does not say how executions ended.");
}

#[test]
fn the_dialog_opens_a_typed_path() {
    let mut window = window(example("lb"));
    window.get_by_label("Open…").click();
    window.run();
    window.get_by_label("Browse…");
    window
        .get_by_label("Path")
        .type_text(example_path("mp").to_str().unwrap());
    window.key_press(Key::Enter);
    wait(&mut window);
    assert_eq!(window.document().name, "mp.gtrace");
    assert!(window.query_by_label("Path").is_none());
}

#[test]
fn a_bad_file_gives_a_message_and_keeps_the_open_trace() {
    let (mut window, bad) = (
        window(example("lb")),
        file_with(LOG.replace("ParentHash: 1", "ParentHash: 7")),
    );
    window.send(Message::Open {
        path: bad.path().into(),
        step: None,
    });
    window.get_by_label_contains("line 7: the parent is missing");
    assert_eq!(window.boxes().len(), 9);
    window.get_by_label("Dismiss").click();
    window.run();
    assert!(window.query_by_label_contains("Error").is_none());
}

#[test]
fn a_cut_trace_opens_with_a_warning() {
    let mut bytes = Vec::new();
    trace::file::save_restarting_every(500, &generated(5000, 0), &mut bytes).unwrap();
    let (mut state, cut) = (State::default(), file_with(&bytes[..bytes.len() / 2]));
    state.send(Message::Open {
        path: cut.path().into(),
        step: None,
    });
    assert!(matches!(&state.notices[0], Notice::Warning(text) if text.contains("cut short")));
    assert!(state.document().trace.tree.step_count() > 500);
}

#[test]
fn a_random_run_is_called_one() {
    let mut state = State::default();
    state.send(Message::Open {
        path: "../tests/fixtures/printed/v0.20/random.txt".into(),
        step: None,
    });
    let caveat = "the trace holds random executions (-mode=random), not an exploration";
    assert!(matches!(state.notices.last(), Some(Notice::Warning(text)) if text == caveat));
}

#[cfg(unix)]
#[test]
fn the_window_works_while_a_file_loads_and_loading_can_be_cancelled() {
    // Reading a pipe that nobody writes to takes as long as the test needs.
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("slow.log");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let mut window = window(example("lb"));
    update(
        &mut window.state_mut().state,
        Message::Open {
            path: pipe.clone(),
            step: None,
        },
    );
    window.key_press(Key::M);
    window.run_steps(3);
    window.get_by_label("Loading slow.log…");
    assert_eq!(window.boxes().len(), 5);

    window.get_by_label("Cancel").click();
    window.run();
    drop(std::fs::File::create(&pipe).unwrap());
    assert!(window.query_by_label("Cancel").is_none());
    assert_eq!(window.document().name, "test");
}

#[test]
fn the_font_has_every_sign_and_is_as_wide_as_figures_assume() {
    let mut text: String = figure::legend(500.0).texts().collect();
    let state = example("stack");
    let tree = &state.document().trace.tree;
    text.extend(
        figure::tree_scene(
            tree,
            &Folding::all_below(tree, Default::default()),
            &TreeStyle::default(),
        )
        .texts(),
    );
    let context = Context::default();
    let output = context.run_ui(Default::default(), |ui| {
        for character in text
            .chars()
            .chain(['…'])
            .collect::<std::collections::BTreeSet<_>>()
        {
            let width =
                ui.fonts_mut(|fonts| fonts.glyph_width(&FontId::monospace(100.0), character));
            assert!(
                (f64::from(width) - 100.0 * figure::text::ADVANCE).abs() < 0.5,
                "{character} is {width} wide"
            );
        }
    });
    output.drop_without_applying_deltas();
}
