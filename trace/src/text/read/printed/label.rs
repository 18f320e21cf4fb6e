//! One event's line, as any release since v0.6 prints it.

use crate::text::read::parse;
use crate::{Event, Kind, Name, Pos, Source, Tables};
use std::borrow::Cow;

/// What people write behind a line to point at it.
const POINTERS: [&str; 4] = [" <=", " <-", " //", " # "];

pub fn event(tables: &mut Tables, line: &str, in_report: bool) -> Result<Event, &'static str> {
    as_printed(tables, line, in_report).or_else(|expected| {
        let pointers = POINTERS.iter().filter_map(|pointer| line.find(pointer));
        let end = pointers.min().ok_or(expected)?;
        as_printed(tables, line[..end].trim_end(), in_report)
    })
}

fn as_printed(tables: &mut Tables, line: &str, in_report: bool) -> Result<Event, &'static str> {
    let (pos, label) = parse::labelled(line).ok_or("an event")?;
    let is_output = label.starts_with("OUTPUT");
    if !is_output && parse::first_event(label).is_some() {
        return Err("one event on a line");
    }
    let source = source(label).filter(|_| in_report || !is_output);
    let label = label[..source.map_or(label.len(), |(at, ..)| at)].trim_end();
    let line = format!("{pos}: {}", in_newest_spelling(label));
    let mut event = parse::event(tables, &line)
        .or_else(|expected| kernel_fence(tables, pos, label).ok_or(expected))?;
    if let Some((_, file, line)) = source {
        event.source = Source {
            file: tables.intern_name(file),
            line,
            function: Name::EMPTY,
        };
    }
    // A report gives the line of each heap allocation, and only a local variable has a name.
    let is_local = event.location != Name::EMPTY || in_report && label == "M";
    if event.kind == Kind::Malloc && is_local && source.is_none() {
        event.kind = Kind::StackAlloc;
    }
    Ok(event)
}

/// Releases before v0.8 abbreviate, and those before v0.10.1 put a space before a block's reason.
fn in_newest_spelling(label: &str) -> Cow<'_, str> {
    let (word, rest) = label.split_once(' ').unwrap_or((label, ""));
    let is_half_of_rmw =
        word.starts_with(['U', 'C']) && word[1..].starts_with(|c: char| c.is_ascii_lowercase());
    match word {
        "B" => "THREAD_START".into(),
        "E" => "THREAD_END".into(),
        "TJ" => "THREAD_JOIN".into(),
        "M" => "MALLOC".into(),
        "D" => "FREE".into(),
        "TC" => format!("THREAD_CREATE {}", rest.replace("forks", "thread")).into(),
        "BLOCK" if rest.starts_with('[') => format!("BLOCK{rest}").into(),
        // Only the read ends in its rf.
        _ if is_half_of_rmw => {
            let half = if rest.ends_with(']') { 'R' } else { 'W' };
            format!("{}{half}{}", &label[..1], &label[1..]).into()
        }
        _ => label.into(),
    }
}

/// A fence of the Linux kernel's model, such as `Fmb`, which only some releases have.
fn kernel_fence(tables: &mut Tables, pos: Pos, label: &str) -> Option<Event> {
    let is_fence = label.starts_with('F') && label.chars().all(|c| c.is_ascii_alphabetic());
    is_fence.then(|| Event {
        spelling: tables.intern_name(label),
        ..Event::new(pos, Kind::Other)
    })
}

/// Where a label's source line begins, its file (empty for the program's own) and its number.
/// It is `L.12` or `pthread.h:145`; before v0.8 the latter is `L.145: pthread.h`.
fn source(label: &str) -> Option<(usize, &str, u32)> {
    if let Some((before, place)) = label.rsplit_once(" L.") {
        let (line, file) = place.split_once(": ").unwrap_or((place, ""));
        if let Ok(line) = line.parse() {
            return Some((before.len(), file, line));
        }
    }
    let (before, line) = label.rsplit_once(':')?;
    let line = line.parse().ok()?;
    // A file's name may hold spaces, so it is all that follows the label.
    let (word, rest) = before.split_once(' ')?;
    let ends_label =
        |&at: &usize| before[..at].ends_with([')', ']']) && !before[at..].starts_with(" [");
    let at = match word {
        "MALLOC" | "OUTPUT:" => before.rfind(' ')?,
        _ if rest.starts_with(['(', '[']) => before
            .match_indices(' ')
            .map(|(at, _)| at)
            .find(ends_label)?,
        _ => word.len(),
    };
    Some((at, before[at..].trim(), line))
}
