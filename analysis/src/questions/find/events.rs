//! Which of a trace's events fit a pattern.

use super::parse::{file_and_line, keywords};
use super::query::{Action, Part, Pattern, Spanned};
use super::{QueryError, operations};
use crate::questions::variables::{UnknownVariable, locations_named, without_allocation};
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::path::Path;
use trace::{Event, EventId, Frame, Kind, Link, Tables, Value};

type Test<'a> = Box<dyn Fn(EventId, &Event) -> bool + 'a>;

/// Adds a note for each thread or line that no event has.
pub fn event_matcher<'a>(
    tables: &'a Tables,
    pattern: &'a Pattern,
    notes: &mut Vec<String>,
) -> Result<impl Fn(EventId) -> bool + use<'a>, QueryError> {
    let mut tests = Vec::new();
    for part in pattern {
        let test = test(tables, part)?;
        if !tables.events().any(|(id, event)| test(id, event)) {
            notes.extend(absence(tables, part));
        }
        tests.push(test);
    }
    Ok(move |id| tests.iter().all(|test| test(id, tables.event(id))))
}

fn absence(tables: &Tables, part: &Part) -> Option<String> {
    let has_lines = || tables.events().any(|(_, event)| event.source.is_known());
    let (event, thread) = (tables.vocabulary().event, tables.vocabulary().thread);
    Some(match part {
        Part::Line(..) if !has_lines() => {
            "this input has no source lines, so `line` fits no event".into()
        }
        Part::Line(None, line) => format!("no {event} comes from line {line}"),
        Part::Line(Some(file), line) => format!("no {event} comes from line {line} of {file}"),
        Part::Within(place) => format!("no {event} is in {}", place.text),
        Part::Thread(number) => format!("no {event} is in {thread} {number}"),
        Part::Detail(detail) => format!("no {event} has {detail}"),
        Part::Action(_) | Part::Number(..) | Part::Pointer { .. }
            if tables.vocabulary().has_operations =>
        {
            format!("this input has {event}s, and no accesses or values")
        }
        _ => return None,
    })
}

fn test<'a>(tables: &'a Tables, part: &'a Part) -> Result<Test<'a>, QueryError> {
    Ok(match part {
        Part::Action(action) => Box::new(|_, event| does(event.kind, *action)),
        Part::Thread(thread) => Box::new(|_, event| event.pos.thread == *thread),
        Part::At(pos) => Box::new(|_, event| event.pos == *pos),
        Part::Function(function) => {
            let threads = threads_running(tables, function)?;
            Box::new(move |_, event| threads.contains(&event.pos.thread))
        }
        Part::Line(file, line) => on_line(tables, file.as_deref(), *line),
        Part::Within(place) => match file_and_line(&place.text) {
            Some((file, line)) => on_line(tables, file.as_deref(), line),
            None => in_function(tables, place)?,
        },
        Part::Detail(detail) => Box::new(|id, _| operations::has_detail(tables, id, detail)),
        Part::Variable(word) if tables.vocabulary().has_operations => {
            let fits = operations::named(tables, word)?;
            Box::new(move |id, _| fits(id))
        }
        Part::Variable(Spanned { text, span }) => {
            let locations = locations_named(tables, text);
            if locations.is_empty() {
                let keywords: Vec<_> = keywords().collect();
                return Err(QueryError {
                    message: UnknownVariable::new(text, &[tables], &keywords).to_string(),
                    span: span.clone(),
                });
            }
            Box::new(move |_, event| locations.contains(&event.location))
        }
        Part::Number(orders, number) => Box::new(|_, event| match accessed_value(event) {
            Value::Negative(value) => orders.contains(&i128::from(value).cmp(number)),
            Value::Unsigned(value) => orders.contains(&i128::from(value).cmp(number)),
            Value::Pointer(_) => *orders == [Ordering::Less, Ordering::Greater],
            Value::None => false,
        }),
        Part::Pointer { is_equal, target } => Box::new(|_, event| match accessed_value(event) {
            Value::Pointer(name) => {
                let name = tables.name(name);
                *is_equal == (name == *target || without_allocation(name) == *target)
            }
            Value::None => false,
            _ => !*is_equal,
        }),
    })
}

fn on_line<'a>(tables: &'a Tables, file: Option<&str>, line: u32) -> Test<'a> {
    any_frame(tables, |frame| {
        let is_in = |file| Path::new(tables.name(frame.file)).ends_with(file);
        frame.line == line && file.is_none_or(is_in)
    })
}

fn in_function<'a>(tables: &'a Tables, function: &Spanned) -> Result<Test<'a>, QueryError> {
    let names = tables
        .stacks()
        .map(|stack| tables.name(tables.frame(stack).function));
    let known: BTreeSet<_> = names.filter(|name| !name.is_empty()).collect();
    if known.contains(&*function.text) {
        return Ok(any_frame(tables, |frame| {
            tables.name(frame.function) == function.text
        }));
    }
    let nearest = known
        .iter()
        .min_by_key(|name| strsim::osa_distance(name, &function.text));
    let hint = nearest.map_or("this input names none".into(), |name| {
        format!("the nearest name is `{name}`")
    });
    Err(QueryError {
        message: format!("no event is in a function `{}`; {hint}", function.text),
        span: function.span.clone(),
    })
}

fn any_frame<'a>(tables: &'a Tables, fits: impl Fn(Frame) -> bool) -> Test<'a> {
    // Callers come first, so each stack needs a look at its own frame only.
    let mut fitting = vec![false; tables.stacks().len()];
    for stack in tables.stacks().skip(1) {
        fitting[stack.index()] = fitting[tables.caller(stack).index()] || fits(tables.frame(stack));
    }
    Box::new(move |id, _| fitting[tables.stack(id).index()])
}

/// Other events use their value for a size or a thread, and a read without rf has read nothing.
fn accessed_value(event: &Event) -> Value {
    if event.kind.is_write() || (event.kind.is_read() && event.link != Link::None) {
        event.value
    } else {
        Value::None
    }
}

fn does(kind: Kind, action: Action) -> bool {
    use Kind::*;
    match action {
        Action::Read => kind.is_read(),
        Action::Write => kind.is_write(),
        Action::Rmw => {
            kind.is_rmw_write()
                || matches!(
                    kind,
                    RmwRead | CasRead | LockRead | TrylockRead | BarrierArriveRead
                )
        }
        Action::Fence => kind == Fence,
        Action::Malloc => kind == Malloc,
        Action::Free => matches!(kind, Free | Retire),
        Action::Block => kind.is_block(),
    }
}

fn threads_running(tables: &Tables, function: &Spanned) -> Result<BTreeSet<u32>, QueryError> {
    let starts = tables.events().map(|(_, event)| event);
    let starts = starts.filter(|event| event.kind == Kind::ThreadStart);
    let named: BTreeSet<_> = starts
        .map(|start| (tables.name(start.source.function), start.pos.thread))
        .filter(|(name, _)| !name.is_empty())
        .collect();
    let running = named.iter().filter(|(name, _)| *name == function.text);
    let mut threads: BTreeSet<_> = running.map(|&(_, thread)| thread).collect();
    threads.extend((function.text == "main").then_some(0));
    if !threads.is_empty() {
        return Ok(threads);
    }
    let mut known: Vec<_> = named.iter().map(|&(name, _)| name).collect();
    known.dedup();
    let hint = match known[..] {
        [] => "this input knows threads by number alone".into(),
        _ => format!("they run {}", known.join(", ")),
    };
    Err(QueryError {
        message: format!("no thread runs `{}`; {hint}", function.text),
        span: function.span.clone(),
    })
}
