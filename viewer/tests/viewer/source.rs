//! The source pane and the editor.

use std::path::Path;

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::findings::FindingsMessage;
use genmc_trace_viewer::source::SourceMessage;
use genmc_trace_viewer::{Notice, State, TreeMessage};
use trace::{
    Change, Delta, Event, Kind, Origin, Pos, Run, Source, SourceFile, StepId, StepKind, Trace,
    TreeBuilder,
};

use crate::session::{Session, click, example, press, showing, window};
use crate::support::{click_containing, click_event, debugger, execution, litmus, next_complete};

const ODD_NAME: &str = "-b $(x);'.h";

/// Step `n` adds the fence (1, n), on line 2 of the nth file. The third is not embedded.
fn three_files(folder: &Path) -> State {
    let (mut builder, mut run, mut step) = (
        TreeBuilder::default(),
        Run::from_origin(Origin::Recorded),
        StepId::ROOT,
    );
    for (index, path) in (1..).zip(["a.c", ODD_NAME, "c.h"]) {
        let source = Source {
            file: builder.tables.intern_name(path),
            line: 2,
            ..Source::default()
        };
        let event = Event {
            source,
            ..Event::new(Pos::new(1, index), Kind::Fence)
        };
        let mut delta = Delta::new(StepKind::Extension, event.pos);
        delta
            .changes
            .push(Change::Put(builder.tables.intern_event(event)));
        let delta = builder.tables.intern_delta(&delta);
        step = builder.push(step, delta).unwrap();
        run.files.push(SourceFile {
            path: path.into(),
            directory: folder.to_str().unwrap().into(),
            content: (index < 3).then(|| format!("\u{feff}// one\r\nfence_{index}();\r\n").into()),
        });
    }
    builder.set_leaf(step, trace::End::Complete);
    showing(Trace::new(builder.finish().unwrap(), run))
}

#[test]
fn events_turn_the_pane_to_their_files_and_lines_select_their_events() {
    let mut window = window(three_files(Path::new("/")));
    click(&mut window, "Toggle Source");
    click(&mut window, "Line 2: fence_1();");
    assert_eq!(window.document().selected, Some(StepId(1)));
    assert_eq!(debugger(&window).event(), Some(Pos::new(1, 1)));

    window.send(TreeMessage::Select(StepId(3)));
    window.get_by_label("The trace does not embed this file.");
    click_event(&mut window, Pos::new(1, 2));
    window.get_by_label("Line 2: fence_2();");

    click(&mut window, "File");
    click(&mut window, "a.c");
    click(&mut window, "Line 2: fence_1();");
    assert_eq!(
        window.document().selected,
        Some(StepId(3)),
        "it has the event"
    );
    assert_eq!(debugger(&window).event(), Some(Pos::new(1, 1)));

    press(&mut window, Key::P);
    click_event(&mut window, Pos::new(1, 2));
    assert!(
        window.query_by_label("Open in editor").is_none(),
        "it stays closed"
    );
}

#[test]
fn a_line_goes_round_its_events() {
    let mut state = example("stack-bug");
    state.send(FindingsMessage::Pick(0));
    for expected in [(1, 2), (2, 2), (1, 2)] {
        state.send(SourceMessage::PickLine(27));
        assert_eq!(
            state.debugger.event(),
            Some(Pos::new(expected.0, expected.1))
        );
    }
    state.send(SourceMessage::PickLine(1));
    assert_eq!(
        (state.debugger.event(), state.debugger.source.line),
        (None, Some(1))
    );
}

#[test]
fn the_pane_scrolls_to_the_current_line() {
    let mut window = window(example("stack-bug"));
    window.set_size([1600.0, 700.0].into());
    for line in [62, 2] {
        window.send(SourceMessage::PickLine(line));
        window.get_by_label_contains(&format!("Line {line}:"));
        assert!(
            window
                .query_by_label_contains(&format!("Line {}:", 64 - line))
                .is_none()
        );
    }
}

#[test]
fn a_litmus_test_is_linked_too() {
    let mut state = showing(litmus("sb", runner::Model::Tso));
    next_complete(&mut state);
    state.send(SourceMessage::Toggle);
    let mut window = window(state);
    click_containing(&mut window, "atomic_store_explicit(y");
    let graph = execution(&window.state().state).graph(&window.document().trace.tree);
    let event = graph.get(debugger(&window).event().unwrap()).unwrap();
    assert_eq!(
        (event.kind, graph.tables().name(event.location)),
        (Kind::Write, "y")
    );
}

#[cfg(unix)]
#[test]
fn the_editor_gets_the_line_and_the_path_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let folder = &folder.path().canonicalize().unwrap();
    let mut state = three_files(folder);
    let record = r#"sh -c 'printf "%s\n" "$@" > "$0.part"; mv "$0.part" "$0"'"#;
    let log = folder.join("arguments");
    state.debugger.editor.commands = vec![format!("{record} '{}'", log.display())];
    state.send(TreeMessage::Select(StepId(2)));
    state.send(SourceMessage::Edit);
    assert!(matches!(&state.notices[..], [Notice::Error(error)] if error.contains("no such file")));

    std::fs::write(folder.join(ODD_NAME), "").unwrap();
    state.send(SourceMessage::Toggle);
    let mut window = window(state);
    click(&mut window, "Open in editor");
    for _ in (0..3000).take_while(|_| !log.exists()) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_eq!(
        std::fs::read_to_string(log).unwrap(),
        format!("+2\n{}\n", folder.join(ODD_NAME).display())
    );

    let missing = folder.join("no-editor");
    window.state_mut().state.debugger.editor.commands = vec![format!("'{}'", missing.display())];
    click(&mut window, "Open in editor");
    window.get_by_label_contains("cannot start");
}
