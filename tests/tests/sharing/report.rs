//! `export -o report.html`, as a browser shows it.

use crate::browser::Browser;
use genmc_trace_tests::{cli, load, repository};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

const LAPTOP: [u32; 2] = [1280, 800];
const PHONE: [u32; 2] = [390, 844];
const MCS_LOCK: &str = "tests/fixtures/stacks/mcs-handover.gtrace";

fn report(trace: &Path, folder: &Path) -> PathBuf {
    let page = folder.join("report.html");
    cli(&[&"export", &trace, &"-o", &page]).succeeded();
    page
}

/// An expression for the text of each element that matches and is shown.
fn texts(selector: &str) -> String {
    format!(
        "[...document.querySelectorAll('{selector}')].filter(e => e.checkVisibility()).map(e => e.textContent)"
    )
}

fn contains(texts: &Value, words: &str) -> bool {
    let mut texts = texts.as_array().unwrap().iter();
    texts.any(|text| text.as_str().unwrap().contains(words))
}

#[test]
fn every_input_gives_a_small_page_with_the_findings_of_explain() {
    let folder = tempfile::tempdir().unwrap();
    for input in crate::inputs() {
        let page = fs::read_to_string(report(&input, folder.path())).unwrap();
        let explained = cli(&[&"explain", &"--json", &input]).json();
        let findings = explained["findings"].as_array().unwrap();
        assert_eq!(
            page.matches("<section class=\"finding").count(),
            findings.len(),
            "{input:?}"
        );
        assert!(page.len() < 1_000_000, "{input:?}");
    }
}

#[test]
fn the_cause_is_in_view_and_pointing_marks_its_line_without_scripts_or_network() {
    let (folder, mut browser) = (tempfile::tempdir().unwrap(), Browser::start());
    let page = report(Path::new(MCS_LOCK), folder.path());
    browser.call(
        "Emulation.setScriptExecutionDisabled",
        json!({ "value": true }),
    );
    browser.show_as(LAPTOP, "light");
    assert_eq!(browser.open(&page).len(), 1);
    assert!(contains(&browser.evaluate(&texts(".help")), "release"));
    assert!(contains(
        &browser.evaluate(&texts(".edited")),
        "relaxed → release"
    ));
    assert!(contains(
        &browser.evaluate(&texts(".stacks .site")),
        "mcs_lock.h"
    ));
    assert!(contains(
        &browser.evaluate(&texts("#profile svg")),
        "worker"
    ));
    let lowest =
        "Math.max(...[...document.querySelectorAll('#finding-1 :is(.help, .marked, .wide g)')]
                  .map(e => e.getBoundingClientRect().bottom))";
    assert!(browser.evaluate(lowest).as_f64().unwrap() <= LAPTOP[1].into());

    let highlighted = "[...document.querySelectorAll('.excerpt tr')]
                       .filter(e => getComputedStyle(e).getPropertyValue('--ring')).map(e => e.cells[0].textContent)";
    assert_eq!(browser.evaluate(highlighted), json!([]));
    let tooltips = browser.evaluate(&texts(".wide g"));
    assert!(tooltips.as_array().unwrap().len() >= 4);
    for (index, tooltip) in tooltips.as_array().unwrap().iter().enumerate() {
        browser.point_at(&format!("document.querySelectorAll('.wide g')[{index}]"));
        let lines = browser.evaluate(highlighted);
        let [line] = &lines.as_array().unwrap()[..] else {
            panic!("{tooltip} marks {lines}");
        };
        let line = format!(":{}", line.as_str().unwrap());
        assert!(
            tooltip.as_str().unwrap().contains(&line),
            "{tooltip} marks {line}"
        );
    }
}

#[test]
fn it_follows_the_theme_and_fits_a_phone() {
    let (folder, mut browser) = (tempfile::tempdir().unwrap(), Browser::start());
    browser.open(&report(Path::new(MCS_LOCK), folder.path()));
    for (theme, is_dark) in [("light", false), ("dark", true)] {
        browser.show_as(PHONE, theme);
        let mut is_bright = |selector, property| {
            let colour =
                format!("getComputedStyle(document.querySelector('{selector}')).{property}");
            browser.evaluate(&format!("{colour}.match(/\\d+/)[0] > 128")) == true
        };
        assert_eq!(is_bright("body", "backgroundColor"), !is_dark);
        assert_eq!(is_bright("h1", "color"), is_dark);
        assert_eq!(is_bright(".narrow text[fill*=Text]", "fill"), is_dark);
        let overflows = "[document.documentElement, document.querySelector('.narrow .drawing')]
                         .map(e => e.scrollWidth > e.clientWidth)";
        assert_eq!(browser.evaluate(overflows), json!([false, false]));
        assert_eq!(browser.evaluate(&texts(".wide")), json!([]));
    }
}

/// A copy of a trace in which every name, message and line of source has `markup` in it.
fn with_markup(original: &Path, markup: &str, folder: &Path) -> PathBuf {
    use trace::{Change, Delta, Event, Name, Provenance, StackId, Trace, TreeBuilder};
    let Trace { tree, mut run, .. } = load(&repository().join(original));
    let (old, mut builder) = (tree.tables(), TreeBuilder::default());
    for step in tree.steps().skip(1) {
        let new = &mut builder.tables;
        let changes = tree.delta(step).changes.iter().map(|&change| {
            let Change::Put(id) = change else {
                return change;
            };
            let renamed = |new: &mut trace::Tables, name| match name {
                Name::EMPTY => name,
                _ => new.intern_name(&format!("{markup}{}", old.name(name))),
            };
            let frames: Vec<_> = old.frames(old.site(id)).collect();
            let stack = frames
                .into_iter()
                .rev()
                .fold(StackId::EMPTY, |caller, mut frame| {
                    (frame.file, frame.function) =
                        (renamed(new, frame.file), renamed(new, frame.function));
                    new.intern_stack(caller, frame)
                });
            let mut event = *old.event(id);
            if let trace::Value::Pointer(target) = &mut event.value {
                *target = renamed(new, *target);
            }
            let (location, object) = (renamed(new, event.location), renamed(new, event.object));
            let mut provenance = Provenance::default();
            provenance.stack = stack;
            Change::Put(new.intern_event_at(
                Event {
                    location,
                    object,
                    ..event
                },
                provenance,
            ))
        });
        let delta = Delta {
            changes: changes.collect(),
            ..tree.delta(step).clone()
        };
        let delta = builder.tables.intern_delta(&delta);
        builder.push(tree.parent(step).unwrap(), delta).unwrap();
        if let Some(leaf) = tree.leaf(step) {
            builder.set_leaf(step, leaf);
        }
    }
    for (step, mut report) in tree.reports().iter().cloned() {
        report.message += markup;
        builder.report(step, report);
    }
    for file in &mut run.files {
        file.path.insert_str(0, markup);
        let text = String::from_utf8(file.content.take().unwrap()).unwrap();
        file.content = Some(text.replace('\n', &format!("{markup}\n")).into());
    }
    (run.header.program, run.header.arguments) = (markup.into(), vec![markup.into()]);
    let path = folder.join("markup.gtrace");
    let trace = Trace::new(builder.finish().unwrap(), run);
    trace::file::save(&trace, fs::File::create(&path).unwrap()).unwrap();
    path
}

#[test]
fn markup_in_names_and_sources_stays_text() {
    const MARKUP: &str = "<u>&lt;\"'></title></svg><script>document.title=1</script>";
    let (folder, mut browser) = (tempfile::tempdir().unwrap(), Browser::start());
    let trace = with_markup(Path::new(MCS_LOCK), MARKUP, folder.path());
    browser.show_as(LAPTOP, "light");
    assert_eq!(browser.open(&report(&trace, folder.path())).len(), 1);
    assert_eq!(
        browser.evaluate("document.querySelectorAll('u, script').length"),
        0
    );
    assert!(contains(&browser.evaluate("[document.title]"), MARKUP));
    for place in [
        "h1",
        "h2",
        ".help",
        "caption",
        ".excerpt code",
        ".stacks .site",
        ".wide g",
        "dd",
        ".costs",
    ] {
        assert!(
            contains(&browser.evaluate(&texts(place)), MARKUP),
            "{place}"
        );
    }
    assert!(contains(&browser.evaluate(&texts(".wide text")), "<u>&lt;"));
}

#[test]
fn the_options_for_figures_are_refused() {
    cli(&[&"export", &MCS_LOCK, &"--to=html", &"-o-", &"--tree"])
        .exited(2)
        .said("do not apply");
}
