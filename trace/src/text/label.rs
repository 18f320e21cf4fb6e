//! Spells events as GenMC does.

use crate::{Event, Kind, Link, Name, Operation, Role, Tables, Value};
use std::borrow::Cow;
use std::fmt::Write;

/// `format!` would start with room for a few bytes, and spend as long on growing as on formatting.
macro_rules! format_line {
    ($($arguments:tt)*) => {{
        let mut line = String::with_capacity(80);
        let _ = write!(line, $($arguments)*);
        line
    }};
}

/// Escapes control characters, so that a user's text can break no line and steer no terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let escape = |c: char| {
        if c.is_control() {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(escape).collect()
}

pub fn value(tables: &Tables, value: Value) -> String {
    match value {
        // What GenMC prints for a read without rf.
        Value::None => "0".into(),
        Value::Negative(number) => number.to_string(),
        Value::Unsigned(number) => number.to_string(),
        Value::Pointer(target) => format!("&{}", printable(tables.name(target))),
    }
}

pub fn line(tables: &Tables, event: &Event) -> String {
    let Event {
        pos, kind, link, ..
    } = *event;
    let spelling = match event.spelling {
        Name::EMPTY => kind.spelling().into(),
        name => printable(tables.name(name)),
    };
    let ordering = event.ordering.spelling();
    let location = printable(tables.name(event.location));
    let value = value(tables, event.value);
    match (kind.role(), kind, event.child()) {
        (Role::Read, ..) => {
            format_line!("{pos}: {spelling}{ordering} ({location}, {value}) [{link}]")
        }
        (Role::Write, ..) => format_line!("{pos}: {spelling}{ordering} ({location}, {value})"),
        (Role::Fence, ..) => format_line!("{pos}: {spelling}{ordering}"),
        (_, Kind::ThreadCreate | Kind::ThreadJoin, Some(child)) => {
            format_line!("{pos}: {spelling} [thread {child}]")
        }
        _ if location.is_empty() => format_line!("{pos}: {spelling}"),
        _ => format_line!("{pos}: {spelling} {location}"),
    }
}

pub fn title(tables: &Tables, event: &Event, operation: &Operation) -> String {
    let name = printable(tables.name(event.spelling));
    match tables.name(operation.detail) {
        "" => name.into(),
        detail => format!("{name} {}", printable(detail)),
    }
}

pub fn operation_line(tables: &Tables, event: &Event, operation: &Operation) -> String {
    let (pos, title) = (event.pos, title(tables, event, operation));
    match (operation.issued, event.link) {
        (None, _) => format!("{pos}: {title} [never issued]"),
        (_, Link::None) => format!("{pos}: {title}"),
        (_, link) => format!("{pos}: {title} [{link}]"),
    }
}

/// The part of a coherence line that a write accounts for.
pub fn coherence_edge(tables: &Tables, event: &Event) -> Option<String> {
    let predecessor = event.co_predecessor()?;
    Some(format_line!(
        "{}: {predecessor} {}",
        printable(tables.name(event.location)),
        event.pos
    ))
}
