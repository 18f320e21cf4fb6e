//! How fast the viewer opens and draws. docs/internals/viewer-speed.md gives the method and the figures.
//!
//! `cargo bench -p genmc-trace-viewer --bench speed -- [TRACE]...`

mod browse;
#[path = "../../tests/viewer/generated.rs"]
mod generated;
mod window;

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use genmc_trace_viewer::camera::{Camera, Motion};
use genmc_trace_viewer::findings::FindingsMessage;
use genmc_trace_viewer::inspector::Form;
use genmc_trace_viewer::{Arrangement, Control, InspectorMessage, Message, Pane, TreeMessage};
use window::{Window, cpu_milliseconds};

/// Frames are measured with at least this many boxes laid out, if the tree has them.
const BOXES: usize = 20_000;
/// Or with as many as can be loaded in this time.
const EXPANDING_SECONDS: u64 = 20;
const ZOOMS: [f64; 10] = [2.0, 1.0, 0.6, 0.45, 0.3, 0.15, 0.1, 0.03, 0.01, 0.001];

fn main() -> Result<()> {
    // `cargo test --all-targets` runs this too, unoptimised.
    if cfg!(debug_assertions) {
        return Ok(());
    }
    let arguments: Vec<_> = std::env::args_os()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let [flag, path] = &arguments[..]
        && flag == "--only"
    {
        return measure(Path::new(path));
    }
    let folder = tempfile::tempdir()?;
    let mut paths = Vec::new();
    for (name, steps, trunk) in [
        ("1M", 1_000_000, 0),
        ("10M", 10_000_000, 0),
        ("1600-events", 100_000, 1600),
    ] {
        let path = folder.path().join(format!("generated-{name}.gtrace"));
        trace::file::save(
            &generated::generated(steps, trunk),
            BufWriter::new(File::create(&path)?),
        )?;
        paths.push(path);
    }
    // Each trace gets a process of its own, so that its peak memory is its own.
    for path in paths
        .into_iter()
        .chain(arguments.into_iter().map(PathBuf::from))
    {
        let status = Command::new(std::env::current_exe()?)
            .arg("--only")
            .arg(&path)
            .status()?;
        ensure!(status.success(), "cannot measure {}", path.display());
    }
    Ok(())
}

fn measure(path: &Path) -> Result<()> {
    let mut window = Window::default();
    window.settle();

    let (began, cpu) = (Instant::now(), cpu_milliseconds());
    window.send(Message::Open {
        path: path.into(),
        step: None,
    });
    window.draw_until(|window| window.app.state.document.is_some());
    let first = began.elapsed().as_secs_f64();
    window.draw_until(|window| {
        !window.app.state.debugger.findings.is_pending() && !window.document().is_loading()
    });
    let (wall, cpu) = (
        began.elapsed().as_secs_f64(),
        (cpu_milliseconds() - cpu) / 1e3,
    );
    let steps = window.document().reading.summary.steps;
    println!("\n{}: {steps} steps", window.document().name);
    println!("  first picture        {first:.2} s");
    println!("  complete, explained  {wall:.2} s ({cpu:.2} s of CPU)");
    println!("  peak memory          {:.0} MB", peak_bytes()? / 1e6);

    // A trace with an error opens on that execution. This goes back to the tree.
    window.send(TreeMessage::Reset);
    for pane in [Pane::Findings, Pane::Source] {
        if pane.is_visible(&window.app.state) {
            window.send(pane.toggle());
        }
    }
    window.settle();
    browse::open_largest(&mut window);
    window.send(TreeMessage::Reset);
    if window.app.state.is_scanning() {
        println!("  while it is scanned for findings");
        browse::jump(&mut window, 0);
        println!("    peak memory {:.0} MB", peak_bytes()? / 1e6);
        window.send(FindingsMessage::StopScan);
        // The scan's threads end with the slices that they are in.
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    println!("  at rest");
    window.send(TreeMessage::Reset);
    browse::jump(&mut window, 1);
    window.send(TreeMessage::Reset);
    window.finish_loading();
    for _ in 0..2 {
        println!(
            "  with compact mode {}",
            if window.document().folding.compact {
                "on"
            } else {
                "off"
            }
        );
        expand(&mut window);
        draw(&mut window);
        window.send(TreeMessage::Reset);
        window.send(TreeMessage::ToggleCompact);
        window.finish_loading();
    }
    inspect(&mut window, steps - 1);
    println!("  peak memory by now   {:.0} MB", peak_bytes()? / 1e6);
    println!(
        "  repaints while idle  {}",
        if window.settle() { "none" } else { "YES" }
    );
    Ok(())
}

/// Times each action until the frame that shows all of it.
fn expand(window: &mut Window) {
    let use_control = |window: &mut Window, control, number| {
        let step = window.document().trace.tree.step(number);
        browse::wait_for(window, TreeMessage::Use(control, step.unwrap_or_default()))
    };
    let mut deep = Vec::new();
    let began = Instant::now();
    while window.document().layout.nodes.len() < BOXES
        && began.elapsed().as_secs() < EXPANDING_SECONDS
        && window
            .document()
            .layout
            .nodes
            .iter()
            .any(|node| node.is_collapsed())
    {
        deep.push(use_control(window, Control::ExpandBelow, 0));
    }
    let nodes = &window.document().layout.nodes;
    println!("    {} boxes laid out", nodes.len());
    let steps: Vec<_> = nodes
        .iter()
        .step_by(nodes.len().div_ceil(40))
        .map(|node| window.document().trace.tree.number(node.span.first))
        .collect();
    let toggles = steps.into_iter().flat_map(|step| [step; 2]);
    report(
        "collapse or expand",
        toggles
            .map(|step| use_control(window, Control::ChildConnector, step))
            .collect(),
    );
    report("expand many levels", deep);
}

fn draw(window: &mut Window) {
    for zoom in ZOOMS {
        look_at_a_crowd(window, zoom);
        let frames = window.pan([500.0, 500.0]);
        let boxes = window.app.panels.contents.canvas.boxes_in_sight;
        report(&format!("pan at {}%, {boxes} boxes", zoom * 100.0), frames);
    }
    look_at_a_crowd(window, 0.3);
    report("point at 30%", window.point([500.0, 500.0]));
    look_at_a_crowd(window, 0.45);
    window.send(TreeMessage::Camera(Motion::ZoomTo(2.0)));
    report("zoom out and in", window.zoom([960.0, 500.0]));
}

/// Of 100 places in the tree, goes to the one with the most boxes in sight.
fn look_at_a_crowd(window: &mut Window, zoom: f64) {
    window.send(TreeMessage::Camera(Motion::ZoomTo(zoom)));
    let (camera, nodes) = (window.document().camera, &window.document().layout.nodes);
    let places = nodes
        .iter()
        .step_by(nodes.len().div_ceil(100))
        .map(|node| node.rect.center());
    let crowded = places.max_by_key(|&center| {
        let sight = Camera { center, ..camera }.sight();
        nodes
            .iter()
            .filter(|node| node.rect.overlaps(sight))
            .count()
    });
    window.send(TreeMessage::Camera(Motion::Pan(
        (camera.center - crowded.unwrap_or_default()) * zoom,
    )));
}

fn inspect(window: &mut Window, number: u64) {
    let began = cpu_milliseconds();
    window.send(TreeMessage::SelectNumber(number));
    window.finish_loading();
    let events = window
        .document()
        .inspector
        .cursor
        .graph(&window.document().trace.tree)
        .ids()
        .count();
    println!(
        "  go to the last step  {:.1} ms, {events} events",
        cpu_milliseconds() - began
    );
    window.settle();
    report("pan its inspector", window.pan([1600.0, 600.0]));
    window.send(InspectorMessage::Camera(Motion::ZoomTo(0.3)));
    report("the same at 30%", window.pan([1600.0, 600.0]));
    window.send(Message::Arrange(Arrangement::Execution));
    window.settle();
    for form in [Form::Graph, Form::List] {
        let began = cpu_milliseconds();
        window.send(InspectorMessage::SetForm(form));
        window.frame(Vec::new());
        println!(
            "  show it as a {form:?}   {:.1} ms",
            cpu_milliseconds() - began
        );
        window.settle();
        report("pan it", window.pan([1600.0, 400.0]));
    }
}

fn report(name: &str, mut milliseconds: Vec<f64>) {
    milliseconds.sort_by(f64::total_cmp);
    let Some(worst) = milliseconds.last() else {
        return;
    };
    let [median, high] = [50, 95].map(|percent| milliseconds[milliseconds.len() * percent / 100]);
    println!("    {name:<26} median {median:5.1}   95% {high:5.1}   worst {worst:5.1} ms");
}

fn peak_bytes() -> Result<f64> {
    let status =
        std::fs::read_to_string("/proc/self/status").context("memory is measured on Linux only")?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .context("no VmHWM line")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0)
}
