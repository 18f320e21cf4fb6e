//! The call stack, and the choice of wrappers.

use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::source::SourceMessage;
use genmc_trace_viewer::stepping::SteppingMessage;
use genmc_trace_viewer::wrappers::WrappersMessage;
use genmc_trace_viewer::{Notice, State, TreeMessage};
use trace::{
    Change, Delta, End, Event, Facts, Frame, Kind, Origin, Pos, Run, SourceFile, StackId, StepId,
    StepKind, Trace, TreeBuilder, Wrappers,
};

use crate::session::{Session, Window, click, press, showing, wait, window};
use crate::support::debugger;

const FENCE: Pos = Pos::new(1, 1);

/// One fence, reached by `worker` at main.c:3, `unlock` at lock.h:2 and `barrier` at atomic.h:1.
fn nested() -> Trace {
    let (mut builder, mut run) = (TreeBuilder::default(), Run::from_origin(Origin::Recorded));
    let (tables, mut stack) = (&mut builder.tables, StackId::EMPTY);
    for (path, line, function, facts) in [
        ("main.c", 3, "worker", Facts::empty()),
        ("lock.h", 2, "unlock", Facts::empty()),
        ("atomic.h", 1, "barrier", Facts::ONLY_FENCES),
    ] {
        let [file, function] = [path, function].map(|name| tables.intern_name(name));
        let frame = Frame::new(file, line, line + 1, function).with_facts(facts);
        stack = tables.intern_stack(stack, frame);
        run.files.push(SourceFile {
            path: path.into(),
            directory: String::new(),
            content: Some(" one();\n  two();\n   three();\n".into()),
        });
    }
    let mut delta = Delta::new(StepKind::Extension, FENCE);
    let event = tables.intern_event_at(Event::new(FENCE, Kind::Fence), stack.into());
    delta.changes.push(Change::Put(event));
    let delta = tables.intern_delta(&delta);
    let step = builder.push(StepId::ROOT, delta).unwrap();
    builder.set_leaf(step, End::Complete);
    Trace::new(builder.finish().unwrap(), run)
}

fn at_the_fence(mut state: State) -> Window {
    state.send(TreeMessage::Select(StepId(1)));
    state.send(SteppingMessage::SelectEvent(Some(FENCE)));
    let mut window = window(state);
    press(&mut window, Key::Z);
    window
}

fn place(window: &Window) -> String {
    let source = &debugger(window).source;
    let file = &source.listing().unwrap().path;
    format!("{file}:{}:{}", source.line.unwrap(), source.column)
}

#[test]
fn the_source_opens_at_the_site_and_follows_the_frames() {
    let mut window = at_the_fence(showing(nested()));
    assert_eq!(place(&window), "lock.h:2:3");
    for _ in 0..2 {
        press(&mut window, Key::U);
        assert_eq!(place(&window), "main.c:3:4");
    }
    window.key_press_modifiers(Modifiers::SHIFT, Key::U);
    window.run();
    assert_eq!(place(&window), "lock.h:2:3");
    click(&mut window, "atomic.h:1 barrier");
    assert_eq!(place(&window), "atomic.h:1:2");
    assert_eq!(debugger(&window).event(), Some(FENCE));
}

#[test]
fn a_callers_line_selects_the_events_below_it() {
    let mut state = showing(nested());
    state.send(SourceMessage::ShowFile("main.c".into()));
    state.send(SourceMessage::PickLine(3));
    assert_eq!(state.debugger.event(), Some(FENCE));
    assert_eq!(state.debugger.stack.current, 2);
    assert_eq!(state.debugger.source.line, Some(3));
}

#[test]
fn a_click_marks_or_unmarks_a_wrapper() {
    let mut window = at_the_fence(showing(nested()));
    for (label, expected) in [
        ("unlock is a wrapper", "main.c:3:4"),
        ("barrier is a wrapper", "atomic.h:1:2"),
        ("unlock is a wrapper", "main.c:3:4"),
    ] {
        window.get_by_label(label).click();
        wait(&mut window);
        assert_eq!(place(&window), expected);
        let source = &debugger(&window).source;
        assert_eq!(source.margins[&source.line.unwrap()].events, 1);
    }
    window.get_by_label("--wrappers barrier --wrappers unlock");
    window.get_by_label("Forget").click();
    wait(&mut window);
    assert_eq!(place(&window), "lock.h:2:3");
}

#[test]
fn flags_hold_for_the_trace_that_opens_and_a_mistyped_one_is_named() {
    let (mut state, mut rules) = (State::default(), Wrappers::default());
    for glob in ["lock.*", "lokc.h"] {
        rules.add(glob, true).unwrap();
    }
    state.send(WrappersMessage::Replace(rules));
    let (name, loaded, step) = ("test".into(), std::sync::Arc::new(nested()).into(), None);
    state.send(genmc_trace_viewer::Message::Show { name, loaded, step });
    assert!(matches!(&state.notices[..], [Notice::Warning(text)] if text.starts_with("`lokc.h`")));
    assert_eq!(place(&at_the_fence(state)), "main.c:3:4");
}
