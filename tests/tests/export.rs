//! Figures, read back by the real `dot` and `pdflatex` and by an XML and a PNG parser.

use genmc_trace_tests::{cli, cli_command, run};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SB: &str = "examples/traces/sb.gtrace";
const HANDOVER: &str = "tests/fixtures/stacks/mcs-handover.gtrace";
const ODD: &str = "tests/fixtures/printed/odd-names.txt";
const ODD_TEXTS: [&str; 4] = [
    r#"Wrlx (a"b'c`<d>&lt;\N\, 1)"#,
    "T1 f_%#&$^~{}",
    r"Wrlx (\input{x}%_--, 2)",
    "Wrlx (größe_λ_変数, 3)",
];

/// `arguments` are split at spaces.
fn export(folder: &Path, name: &str, arguments: &str) -> PathBuf {
    let (out, mut command) = (folder.join(name), cli_command());
    run(command
        .arg("export")
        .args(arguments.split(' '))
        .arg("-o")
        .arg(&out))
    .succeeded();
    out
}

fn svg_texts(arguments: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let svg = fs::read_to_string(export(folder.path(), "a.svg", arguments)).unwrap();
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let texts = svg.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().into()).collect()
}

fn count(texts: &[String], words: &str) -> usize {
    texts.iter().filter(|text| text.contains(words)).count()
}

#[test]
fn options_choose_what_is_drawn() {
    let texts = |options: &str| svg_texts(format!("{SB} {options}").trim());
    assert_eq!(count(&texts(""), "complete"), 1);
    assert_eq!(count(&texts("--tree"), "complete"), 4);
    assert_eq!(count(&texts("--tree --step 14"), "complete"), 2);
    assert_eq!(count(&texts("--tree --compact"), "#"), 7);
    assert_eq!(count(&texts("--tree --compact --depth 1"), "2 complete"), 2);
    assert_eq!(count(&texts("--tree --no-graphs"), "Wrlx"), 0);
    assert_eq!(count(&texts("--legend"), "superseded"), 1);
    assert_eq!(count(&texts(""), "THREAD_CREATE"), 0);
    assert_eq!(count(&texts("--all-events"), "THREAD_CREATE"), 2);
    assert_eq!(
        count(
            &svg_texts("examples/traces/stale-read.gtrace"),
            "Safety violation"
        ),
        1
    );
}

#[test]
fn every_figure_of_a_use_after_free_has_both_events() {
    for options in [
        "",
        " --finding",
        " --finding --list --only atomics",
        " --sites",
    ] {
        let texts = svg_texts(&format!("tests/fixtures/stacks/heap-name.gtrace{options}"));
        let both = ["FREE rec#0", "Rna (rec#0.data"].map(|label| count(&texts, label));
        assert_eq!(both, [1, 1], "{options}");
    }
}

#[test]
fn a_findings_figure_names_sites_and_calls_but_no_wrapper() {
    let texts = svg_texts(&format!("{HANDOVER} --finding"));
    for words in [
        "mcs_lock.h:39",
        "in mcs_unlock() from mcs_client.c:17",
        "weak rf",
    ] {
        assert_eq!(count(&texts, words), 1, "{words}");
    }
    assert_eq!(count(&texts, "atomics.h"), 0);
    let moved = svg_texts(&format!("{HANDOVER} --finding --no-wrappers atomics.h"));
    assert_ne!(count(&moved, "atomics.h"), 0);
}

#[test]
fn names_stay_text_in_svg() {
    let texts = svg_texts(ODD);
    for text in ODD_TEXTS {
        assert!(
            texts.iter().any(|drawn| drawn == text),
            "{text} in {texts:?}"
        );
    }
    assert!(!texts.concat().contains(char::is_control));
}

fn graphviz(arguments: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    read_dot(&export(folder.path(), "a.dot", arguments))
}

fn read_dot(file: &Path) -> Value {
    let ran = run(Command::new("dot").arg("-Tjson").arg(file)).succeeded();
    assert_eq!(ran.stderr, "");
    ran.json()
}

fn drawn_text(node: &Value) -> Option<&str> {
    let mut operations = node["_ldraw_"].as_array()?.iter();
    operations.find_map(|operation| operation["text"].as_str())
}

#[test]
fn dot_draws_the_texts_of_the_svg() {
    for arguments in [
        ODD,
        &format!("{ODD} --list"),
        &format!("{HANDOVER} --finding"),
        &format!("{SB} --tree --compact --depth 1 --legend"),
    ] {
        let graph = graphviz(arguments);
        let nodes = graph["objects"].as_array().unwrap().iter();
        let (mut drawn, mut expected): (Vec<_>, _) =
            (nodes.filter_map(drawn_text).collect(), svg_texts(arguments));
        drawn.sort_unstable();
        expected.sort_unstable();
        assert_eq!(drawn, expected);
    }
}

fn edges_of_class(graph: &Value, class: &str) -> Vec<String> {
    let text = |end: &Value| drawn_text(&graph["objects"][end.as_u64().unwrap() as usize]);
    let edges = graph["edges"].as_array().unwrap().iter();
    let edges = edges.filter(|edge| edge["class"] == class);
    let ends = edges.map(|edge| [text(&edge["tail"]).unwrap(), text(&edge["head"]).unwrap()]);
    ends.map(|ends| ends.join(" to ")).collect()
}

#[test]
fn dot_edges_join_the_events() {
    let rf = |options: &str| edges_of_class(&graphviz(&format!("{SB} --step {options}")), "rf");
    assert_eq!(rf("13"), ["Wrlx (y, 1) to Rrlx (y, 1)"]);
    assert!(rf("13 --hide rf").is_empty());
}

#[test]
fn a_bare_scene_gives_the_dot_edges_of_its_drawing() {
    let tree = genmc_trace_tests::load(&genmc_trace_tests::repository().join(SB)).tree;
    let scene = figure::step_scene(&tree, trace::StepId(13), &Default::default());
    let dot = ::export::render(scene, ::export::Format::Dot, &Default::default()).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, dot).unwrap();
    let (guessed, known) = (read_dot(file.path()), graphviz(&format!("{SB} --step 13")));
    for class in ["po", "rf"] {
        assert!(!edges_of_class(&known, class).is_empty());
        assert_eq!(
            edges_of_class(&guessed, class),
            edges_of_class(&known, class)
        );
    }
}

/// Returns the log.
fn pdflatex(file: &Path) -> String {
    let mut command = Command::new("pdflatex");
    command.current_dir(file.parent().unwrap());
    let ran = run(command
        .args(["-interaction=nonstopmode", "-no-shell-escape"])
        .arg(file));
    let log = String::from_utf8_lossy(&fs::read(file.with_extension("log")).unwrap()).into_owned();
    assert!(ran.status == 0 && log.contains("(1 page"), "{log}");
    assert!(
        !log.contains("Missing character") && !log.contains("Overfull"),
        "{log}"
    );
    log
}

#[test]
fn tex_compiles_to_one_page() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [
        ODD,
        &format!("{HANDOVER} --finding"),
        &format!("{SB} --tree --legend --dark"),
    ] {
        pdflatex(&export(folder.path(), "a.tex", arguments));
    }
}

#[test]
fn a_picture_fits_into_a_paper_and_its_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    export(folder.path(), "odd.tikz", &format!("{ODD} --transparent"));
    let paper = folder.path().join("paper.tex");
    let source = r"\documentclass{article}\usepackage{tikz}\showoutput
        \begin{document}\noindent\scalebox{0.5}{\input{odd.tikz}}\end{document}";
    fs::write(&paper, source).unwrap();
    // The log lists each character of the page after its font.
    let log = pdflatex(&paper);
    let characters = log.lines().filter_map(|line| line.split_once("\\gtfont "));
    let typeset: String = characters.map(|(_, character)| character).collect();
    for text in [r"<d>&lt;\N\,1)", "f_%#&$^~{}", r"(\input{x}%_--,2)"] {
        assert!(typeset.contains(text), "{text} in {typeset}");
    }
}

fn pixels(arguments: &str) -> (u32, Vec<[u8; 4]>) {
    let folder = tempfile::tempdir().unwrap();
    read_png(&export(folder.path(), "a.PNG", arguments))
}

fn read_png(file: &Path) -> (u32, Vec<[u8; 4]>) {
    let bytes = fs::read(file).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes))
        .read_info()
        .unwrap();
    let mut buffer = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut buffer).unwrap().width;
    (width, buffer.as_chunks().0.to_vec())
}

#[test]
fn png_has_the_windows_colours() {
    use figure::{Ink, Theme};
    for (option, theme) in [("--scale 2", Theme::Light), ("--dark", Theme::Dark)] {
        let (_, pixels) = pixels(&format!("{ODD} {option}"));
        for ink in [Ink::Canvas, Ink::Paper, Ink::Text, Ink::Rf, Ink::Complete] {
            assert!(
                pixels.iter().any(|at| at[..3] == theme.color(ink)),
                "{ink:?}"
            );
        }
    }
    let (width, clear) = pixels(&format!("{ODD} --scale 1 --transparent"));
    assert_eq!((2 * width, clear[0][3]), (pixels(ODD).0, 0));
}

/// With UPDATE_SNAPSHOTS set, this writes the images instead.
#[test]
fn figures_look_like_their_snapshots() {
    for (snapshot, arguments) in [
        ("docs/images/finding.png", format!("{HANDOVER} --finding")),
        (
            "tests/snapshots/cycle.png",
            "tests/fixtures/findings/dekker.gtrace --finding --dark".into(),
        ),
        (
            "tests/snapshots/list.png",
            format!("{HANDOVER} --list --fold-calls --only shared"),
        ),
        (
            "tests/snapshots/flame.png",
            "tests/fixtures/stacks/mcs-3.gtrace --flame".into(),
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let drawn = export(folder.path(), "a.png", &format!("{arguments} --scale 1"));
        let kept = genmc_trace_tests::repository().join(snapshot);
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            fs::copy(&drawn, &kept).unwrap();
        }
        let (drawn, kept) = (read_png(&drawn), read_png(&kept));
        // Processors round the edges of shapes differently.
        let mut channels = (drawn.1.as_flattened().iter()).zip(kept.1.as_flattened());
        assert!(
            (drawn.0, drawn.1.len()) == (kept.0, kept.1.len())
                && channels.all(|(a, b)| a.abs_diff(*b) <= 16),
            "{snapshot} has changed; run this test with UPDATE_SNAPSHOTS=1, and look at it"
        );
    }
}

#[test]
fn a_refusal_gives_advice_and_keeps_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let (large, medium) = (
        "examples/traces/statistics.gtrace",
        "examples/traces/stack.gtrace",
    );
    for (name, arguments, advice) in [
        (
            "a.svg",
            format!("{large} --tree"),
            "5,000 boxes\nTo make it smaller, try --depth",
        ),
        (
            "a.tex",
            format!("{medium} --tree --all-events"),
            "limit for TeX",
        ),
        (
            "a.png",
            format!("{SB} --tree --scale 100"),
            "a lower --scale",
        ),
        ("a.png", format!("{SB} --scale 0"), "from 0.01 to 100"),
        ("a.svg", format!("{SB} --step 20"), "its steps are 0 to 19"),
        ("a.svg", format!("{SB} --finding"), "has no findings"),
        ("a.svg", format!("{HANDOVER} --finding 9"), "has only"),
        (
            "a.svg",
            format!("{HANDOVER} --finding --tree"),
            "cannot be used with",
        ),
        (
            "a.svg",
            format!("{HANDOVER} --variable cont"),
            "did you mean `count`?",
        ),
        (
            "a.svg",
            format!("{HANDOVER} --causes-of 7,1"),
            "has no event (7, 1)",
        ),
        ("a.svg", format!("{HANDOVER} --causes-of 7"), "such as 1,2"),
        ("a.svg", format!("{ODD} --flame"), "flame graph is empty"),
        ("a.jpg", SB.into(), "svg, png, tex, tikz and dot"),
    ] {
        let (out, mut command) = (folder.path().join(name), cli_command());
        fs::write(&out, "old").unwrap();
        command
            .arg("export")
            .args(arguments.split(' '))
            .arg("-o")
            .arg(&out);
        run(&mut command).exited(2).said(advice);
        assert_eq!(fs::read_to_string(out).unwrap(), "old");
    }
}

#[test]
fn every_json_line_has_the_same_keys_and_types() {
    let mut schemas = Vec::new();
    for input in [ODD, "examples/traces/stack-bug.gtrace"] {
        let ran = cli(&[&"convert", &input, &"--to", &"jsonl", &"--all-events"]).succeeded();
        assert!(!ran.stdout.contains('\x1b'));
        for line in ran.stdout.lines() {
            let row: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
            assert!(row["hash"].as_str().unwrap().parse::<u64>().is_ok());
            let typed = |(key, value): (String, Value)| (key, std::mem::discriminant(&value));
            schemas.push(row.into_iter().map(typed).collect::<Vec<_>>());
        }
    }
    schemas.dedup();
    assert_eq!(schemas.len(), 1);
}
