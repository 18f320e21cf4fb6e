use std::fs;
use std::path::Path;

use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::export::{Content, ExportMessage, Request};
use genmc_trace_viewer::{Control, State, TreeMessage, update};
use trace::StepId;

use super::{choose, errors, fill, opening, until};
use crate::generated::generated;
use crate::session::{Session, Window, example, example_path, showing, window};

fn writing(content: Content, path: &Path) -> ExportMessage {
    let (path, options) = (path.into(), Default::default());
    ExportMessage::Write(Request {
        content,
        path,
        options,
    })
}

fn export(window: &mut Window, path: &Path, choices: &[&str]) {
    choose(window, "Export…");
    fill(window, "Export to", path.to_str().unwrap());
    choices.iter().for_each(|label| choose(window, label));
    choose(window, "Write");
}

#[test]
fn every_format_is_written() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), window(example("lb")));
    let path = folder.path().join("lb");
    for (choice, extension, sign) in [
        ("SVG", "svg", "<svg"),
        ("PNG", "png", "PNG"),
        ("TikZ", "tikz", "tikzpicture"),
        ("TikZ document", "tex", "documentclass"),
        ("DOT", "dot", "digraph"),
        ("A report of the findings, as HTML", "html", "<html"),
        (
            "Steps and events as JSON Lines",
            "jsonl",
            r#"{"record":"step""#,
        ),
    ] {
        export(&mut window, &path, &[choice]);
        let bytes = fs::read(path.with_extension(extension)).unwrap();
        assert!(String::from_utf8_lossy(&bytes).contains(sign), "{choice}");
    }
    export(&mut window, &path, &["The trace"]);
    window.send(opening(path.with_extension("gtrace")));
    assert_eq!(
        (window.document().name.as_str(), window.boxes().len()),
        ("lb.gtrace", 9)
    );
}

#[test]
fn a_figure_holds_the_graph_the_subtree_or_what_is_visible() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), window(example("lb")));
    let step = window.boxes()[2];
    window.send(TreeMessage::Select(step));
    window.send(TreeMessage::Use(Control::ChildConnector, step));
    let mut figure = |choices: &[&str]| {
        let path = folder.path().join(choices.concat()).with_extension("svg");
        export(&mut window, &path, choices);
        fs::read_to_string(path).unwrap()
    };
    let boxes = |svg: String| svg.matches(">#").count();
    assert_eq!(figure(&["The selected graph"]).matches(">INIT<").count(), 1);
    assert_eq!(boxes(figure(&["Its subtree"])), 7);
    let plain = figure(&["The visible tree"]);
    let with_legend = figure(&["The visible tree", "With the legend"]);
    assert!(with_legend.matches("<text").count() > plain.matches("<text").count());
    let transparent = figure(&["The visible tree", "With the legend", "Transparent"]);
    assert_eq!(
        transparent.matches("<rect").count() + 1,
        plain.matches("<rect").count()
    );
    assert_eq!(boxes(plain), 3);
}

#[test]
fn it_asks_before_it_overwrites() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), window(example("lb")));
    let path = folder.path().join("old.svg");
    fs::write(&path, "old").unwrap();
    export(&mut window, &path, &[]);
    choose(&mut window, "Go back");
    assert_eq!(fs::read(&path).unwrap(), b"old");
    export(&mut window, &path, &[]);
    choose(&mut window, "Overwrite");
    assert!(fs::read_to_string(&path).unwrap().contains("<svg"));
    choose(&mut window, "Export…");
    choose(&mut window, "Go back");
    assert!(window.query_by_label("Write").is_none());
}

#[test]
fn a_failure_destroys_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (input, old) = (
        folder.path().join("lb.gtrace"),
        folder.path().join("old.svg"),
    );
    fs::copy(example_path("lb"), &input).unwrap();
    let mut state = State::default();
    state.send(opening(&input));
    for (content, path, cause) in [
        (Content::Trace, input, "it is the file on show"),
        (Content::Graph, old.clone(), "no step is selected"),
        (
            Content::VisibleTree,
            folder.path().join("a.pdf"),
            "svg, png",
        ),
        (
            Content::VisibleTree,
            folder.path().join("no/a.svg"),
            "No such file",
        ),
    ] {
        state.send(writing(content, &path));
        assert!(errors(&state).contains(cause), "{}", errors(&state));
    }

    fs::write(&old, "old").unwrap();
    let mut state = showing(generated(200_000, 0));
    state.send(TreeMessage::Select(StepId::ROOT));
    state.send(writing(Content::Subtree, &old));
    state.send(genmc_trace_viewer::Message::Confirm(true));
    assert!(errors(&state).contains("past the limit"));
    assert_eq!(fs::read(&old).unwrap(), b"old");
}

#[test]
fn a_long_export_can_be_cancelled_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window(showing(generated(2_000_000, 0)));
    let message = writing(Content::JsonLines, &folder.path().join("big.jsonl"));
    update(&mut window.state_mut().state, message.into());
    window.step();
    choose(&mut window, "Cancel export");
    // The export's thread shares the reading until it ends.
    let is_over = |window: &Window| std::sync::Arc::strong_count(&window.document().reading) == 1;
    until(&mut window, |_| {}, is_over);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}
