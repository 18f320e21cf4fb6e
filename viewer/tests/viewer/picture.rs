//! A finding's picture, the filters, the list, and the legend.

use eframe::egui::{Key, vec2};
use egui_kittest::kittest::Queryable;
use figure::Item;
use genmc_trace_viewer::camera::Motion;
use genmc_trace_viewer::inspector::{Arranged, Form, READABLE_ZOOM};
use genmc_trace_viewer::paint::to_pos;
use genmc_trace_viewer::source::SourceMessage;
use genmc_trace_viewer::{Arrangement, InspectorMessage, TreeMessage};
use trace::{Event, Ordering, Pos};

use crate::session::{Session, Window, click, click_at, example, press, window};
use crate::support::{click_containing, click_event, debugger, legend, sync_example};

fn small_window(name: &str) -> Window {
    let mut window = window(sync_example(name));
    window.set_size(vec2(1280.0, 800.0));
    window.run();
    window
}

fn picture(window: &Window) -> &figure::Picture {
    match &window.document().inspector.arranged {
        Some(Arranged::Events(picture)) => picture,
        other => panic!("{other:?}"),
    }
}

fn shown(window: &Window) -> Vec<Pos> {
    picture(window).events().map(|(event, _)| event).collect()
}

/// The events on show that the finding does not insist on.
fn others(window: &Window) -> Vec<Event> {
    let (document, finding) = (
        window.document(),
        debugger(window).marked_finding().unwrap(),
    );
    let graph = document.inspector.cursor.graph(&document.trace.tree);
    let focus = figure::Focus::of(&document.trace, finding);
    let is_near = |event: &Pos| {
        let mut own = focus.events().filter(|own| own.thread == event.thread);
        own.any(|own| own.index.abs_diff(event.index) <= 1)
    };
    let others = shown(window)
        .into_iter()
        .filter(|event| !is_near(event) && debugger(window).event() != Some(*event));
    others.map(|event| *graph.get(event).unwrap()).collect()
}

fn click_item(window: &mut Window, is_wanted: fn(&Item) -> bool) -> Vec<Pos> {
    let camera = window.document().inspector.camera;
    let mut items = picture(window).items();
    let in_sight = |(item, rect): &(&Item, _)| is_wanted(item) && camera.sight().encloses(*rect);
    let (item, rect) = items.find(in_sight).unwrap();
    let events = item.events().to_vec();
    drop(items);
    click_at(window, to_pos(camera.to_screen().point(rect.center())));
    events
}

#[test]
fn a_failure_is_legible_at_once_in_a_small_window() {
    for name in [
        "mcs-link",
        "mcs-handover",
        "queue-fence",
        "stack-publish",
        "ticket-release",
        "transfer-order",
    ] {
        let window = small_window(name);
        let inspector = &window.document().inspector;
        assert!(inspector.camera.zoom >= READABLE_ZOOM, "{name}");
        assert!(
            inspector.camera.sight().encloses(inspector.bounds()),
            "{name}"
        );
        let events = debugger(&window).marked_finding().unwrap().events();
        assert!(
            events.iter().all(|event| shown(&window).contains(event)),
            "{name}"
        );
    }
}

#[test]
fn a_gap_opens_on_a_click_and_folds_again() {
    let mut window = small_window("mcs-handover");
    let before = shown(&window);
    let hidden = click_item(&mut window, |item| matches!(item, Item::Gap { .. }));
    assert!(!before.contains(&hidden[0]));
    assert!(hidden.iter().all(|event| shown(&window).contains(event)));
    click_event(&mut window, hidden[0]);
    assert_eq!(debugger(&window).event(), Some(hidden[0]));
    press(&mut window, Key::Escape);
    click(&mut window, "Fold again");
    assert_eq!(shown(&window), before);
}

#[test]
fn an_event_that_is_picked_in_the_source_comes_out_of_its_gap() {
    let mut window = small_window("mcs-handover");
    let gap = (picture(&window).items().map(|(item, _)| item))
        .find(|item| matches!(item, Item::Gap { .. }));
    let (hidden, document) = (gap.unwrap().events()[0], window.document());
    let graph = document.inspector.cursor.graph(&document.trace.tree);
    let line = analysis::Line::of(graph, graph.get(hidden).unwrap()).unwrap();
    window.send(SourceMessage::ShowFile(line.file));
    window.send(SourceMessage::PickLine(line.line));
    assert!(shown(&window).contains(&debugger(&window).event().unwrap()));
}

#[test]
fn escape_closes_a_menu_and_nothing_else() {
    let mut window = small_window("ticket-release");
    click(&mut window, "Filter");
    press(&mut window, Key::Escape);
    assert!(window.query_by_label("Fold every call").is_none());
    assert_eq!(window.state().state.arrangement, Arrangement::Execution);
}

#[test]
fn the_band_of_what_happens_before_takes_in_a_gap() {
    let mut window = small_window("ticket-release");
    let read = debugger(&window).marked_finding().unwrap().marks[0]
        .event
        .unwrap();
    click_event(&mut window, read);
    let gap = picture(&window).rect_of(Pos::new(read.thread, 1)).unwrap();
    assert!(!shown(&window).contains(&Pos::new(read.thread, 1)));
    let bands = &window.document().inspector.legend[0].places;
    assert!(bands.iter().any(|band| band.encloses(gap)));
}

#[test]
fn each_filter_narrows_the_whole_execution() {
    let mut window = window(sync_example("mcs-handover"));
    click(&mut window, "Finding only");
    let whole = shown(&window).len();
    let is_plain = |event: &Event| event.ordering == Ordering::NotAtomic;
    assert!(others(&window).iter().any(is_plain));
    let first = *shown(&window).iter().find(|at| at.thread == 1).unwrap();
    window.send(genmc_trace_viewer::stepping::SteppingMessage::SelectEvent(
        Some(first),
    ));
    click(&mut window, "Filter");
    let causes = format!("What {first} depends on");
    for label in [
        "Atomics and locks only",
        "Shared locations only",
        "lock.tail",
        &causes,
    ] {
        click(&mut window, label);
        assert!(shown(&window).len() < whole, "{label}");
        let (others, tables) = (others(&window), window.document().trace.tree.tables());
        match label {
            "Atomics and locks only" => assert!(!others.iter().any(is_plain)),
            "lock.tail" => assert!(others.iter().all(|it| tables.name(it.location) == label)),
            "Shared locations only" => {}
            _ => assert!(others.iter().all(|event| event.pos.thread < 2)),
        }
        click(&mut window, label);
        assert_eq!(shown(&window).len(), whole, "{label}");
    }
}

#[test]
fn a_call_folds_into_one_row_and_opens_on_a_click() {
    let mut window = window(sync_example("mcs"));
    press(&mut window, Key::C);
    press(&mut window, Key::Z);
    assert_eq!(window.document().inspector.form(), Form::Changes);
    click(&mut window, "Filter");
    click(&mut window, "Fold every call");
    click_containing(&mut window, "Filter (on)");
    let texts = window.document().inspector.drawing.scene.texts();
    assert!(texts.into_iter().any(|text| text.contains("lock()")));
    let events = click_item(&mut window, |item| matches!(item, Item::Call { .. }));
    assert!(shown(&window).contains(&events[0]));
}

#[test]
fn a_fault_in_the_logic_opens_as_a_list_and_any_execution_can_be_one() {
    let mut logic = small_window("stack-free");
    assert_eq!(logic.document().inspector.form(), Form::List);
    let mut rows: Vec<_> = picture(&logic).events().collect();
    rows.sort_by(|(_, a), (_, b)| a.min.y.total_cmp(&b.min.y));
    for (event, _) in rows {
        press(&mut logic, Key::Period);
        assert_eq!(debugger(&logic).event(), Some(event), "stepping goes down");
    }

    let mut window = small_window("ticket-release");
    click(&mut window, "List");
    let mut tops: Vec<_> = picture(&window).events().map(|(_, at)| at.min.y).collect();
    tops.sort_by(f64::total_cmp);
    assert!(
        tops.is_sorted_by(|above, below| above < below),
        "one event a row"
    );
    let last = *shown(&window).last().unwrap();
    click_event(&mut window, last);
    assert_eq!(debugger(&window).event(), Some(last));
}

#[test]
fn the_legend_lies_below_the_panes_and_names_only_what_is_in_sight() {
    let mut window = small_window("ticket-release");
    let [key, graph] = ["Key to the picture", "Picture of the execution"];
    assert!(window.get_by_label(key).rect().min.y > window.get_by_label(graph).rect().max.y);
    assert!(legend(&window).contains(&"fix") && !legend(&window).contains(&"extension"));
    window.send(InspectorMessage::Camera(Motion::ZoomTo(8.0)));
    window.send(InspectorMessage::Camera(Motion::Pan(figure::point(
        1e6, 1e6,
    ))));
    assert!(!legend(&window).contains(&"fix"));

    let mut window = crate::session::window(example("lb"));
    assert!(legend(&window).contains(&"revisit") && !legend(&window).contains(&"moot"));
    let root = window.boxes()[0];
    window.send(TreeMessage::Use(
        genmc_trace_viewer::Control::ChildConnector,
        root,
    ));
    assert!(!legend(&window).contains(&"revisit"));
}
