//! Parses the lines that make up a graph. Errors say what was expected.

use crate::{Event, Kind, Link, Ordering, Pos, Role, Tables, Value};
use strum::VariantArray;

/// `(1, 2)` at the start of `text`, and what follows it.
pub fn position(text: &str) -> Option<(Pos, &str)> {
    // Callers try every bracket of a line, so the search must not run to its end.
    const MAX_BYTES: usize = 64;
    let text = text.strip_prefix('(')?;
    let end = text.bytes().take(MAX_BYTES).position(|byte| byte == b')')?;
    let (inside, rest) = (&text[..end], &text[end + 1..]);
    let (thread, index) = inside.split_once(',')?;
    Some((
        Pos::new(thread.trim().parse().ok()?, index.trim().parse().ok()?),
        rest,
    ))
}

/// The position and the label of a line that begins `(1, 2):`.
pub fn labelled(line: &str) -> Option<(Pos, &str)> {
    let (pos, rest) = position(line)?;
    Some((pos, rest.strip_prefix(':')?.trim_start()))
}

/// Where the first `(1, 2):` in the text begins.
pub fn first_event(text: &str) -> Option<usize> {
    let mut brackets = text.match_indices('(').map(|(at, _)| at);
    brackets.find(|&at| labelled(&text[at..]).is_some())
}

/// What precedes `<-1, 0> main:` on its line, and the function.
pub fn main_header(line: &str) -> Option<(&str, &str)> {
    let (before, function) = line.strip_suffix(':')?.rsplit_once("<-1, 0>")?;
    Some((before, function.trim()))
}

/// Whether the line opens or closes a code block in Markdown.
pub fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// A line such as `(1, 1): Racq (y, 0) [INIT]`. A write is left outside coherence.
/// A label that is not known is kept as it is.
pub fn event(tables: &mut Tables, line: &str) -> Result<Event, &'static str> {
    let (pos, rest) = position(line).ok_or("a position such as `(1, 2)`")?;
    let label = rest
        .trim_start()
        .strip_prefix(':')
        .ok_or("`:` after the position")?
        .trim_start();
    let (word, rest) = label
        .split_once(' ')
        .map_or((label, ""), |(word, rest)| (word, rest.trim_start()));
    if !word.starts_with(|c: char| c.is_ascii_uppercase()) {
        return Err("a label such as `Wrel (x, 1)`");
    }
    let with_ordering = Ordering::VARIANTS
        .iter()
        .find_map(|&ordering| Some((word.strip_suffix(ordering.spelling())?, ordering)));
    let Some((spelling, ordering)) = with_ordering else {
        return bookkeeping(tables, pos, label, word, rest);
    };
    let known = kind_spelled(spelling).filter(|kind| !kind.is_bookkeeping());
    let kind = known.unwrap_or(match rest.chars().last() {
        None => Kind::Fence,
        Some(']') => Kind::Read,
        Some(_) => Kind::Write,
    });
    let mut event = Event {
        ordering,
        ..Event::new(pos, kind)
    };
    if known.is_none() {
        event.spelling = tables.intern_name(spelling);
    }
    match kind.role() {
        Role::Read => {
            let (access, rf) =
                read_source(rest).ok_or("`[INIT]`, `[BOTTOM]` or `[(t, i)]` after a read")?;
            event.link = rf;
            access_of(tables, &mut event, access.trim_end())?;
        }
        Role::Write => access_of(tables, &mut event, rest)?,
        _ if rest.is_empty() => {}
        _ => return Err("nothing after a fence"),
    }
    Ok(event)
}

fn kind_spelled(spelling: &str) -> Option<Kind> {
    Kind::VARIANTS
        .iter()
        .copied()
        .find(|kind| kind.spelling() == spelling)
}

fn read_source(text: &str) -> Option<(&str, Link)> {
    let (access, source) = text.strip_suffix(']')?.rsplit_once('[')?;
    let link = match source.trim() {
        "INIT" => Link::Init,
        "BOTTOM" => Link::None,
        source => Link::Event(position(source).filter(|(_, rest)| rest.is_empty())?.0),
    };
    Some((access, link))
}

/// Fills in `(location, value)`. Either may hold commas, as C++ names do.
fn access_of(tables: &mut Tables, event: &mut Event, text: &str) -> Result<(), &'static str> {
    const EXPECTED: &str = "`(location, value)`, the value a number or `&name`";
    let inside = text
        .strip_prefix('(')
        .and_then(|text| text.strip_suffix(')'))
        .ok_or(EXPECTED)?;
    let location;
    (location, event.value) = match inside.split_once(", &") {
        Some((location, target)) => (location, Value::Pointer(tables.intern_name(target))),
        None => {
            let (location, digits) = inside.rsplit_once(',').ok_or(EXPECTED)?;
            (location, number(digits.trim()).ok_or(EXPECTED)?)
        }
    };
    let location = location.trim();
    event.location = tables.intern_name(location);
    event.object = tables.intern_name(location.split(['.', '[', '+']).next().unwrap_or(location));
    Ok(())
}

fn number(text: &str) -> Option<Value> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(Value::Unsigned),
        None => text
            .parse()
            .map(Value::Unsigned)
            .or_else(|_| text.parse().map(Value::number))
            .ok(),
    }
}

fn bookkeeping(
    tables: &mut Tables,
    pos: Pos,
    label: &str,
    word: &str,
    rest: &str,
) -> Result<Event, &'static str> {
    let mut event = Event::new(pos, kind_spelled(word).unwrap_or(Kind::Other));
    let child = || {
        rest.strip_prefix("[thread ")?
            .strip_suffix(']')?
            .parse()
            .ok()
    };
    match event.kind {
        Kind::ThreadCreate | Kind::ThreadJoin if !rest.is_empty() => {
            event.value = Value::Unsigned(child().ok_or("`[thread N]`")?);
        }
        // In GenMC's labels, only an ordering is in lower case.
        kind if !kind.is_bookkeeping() || is_access_with_unknown_ordering(word) => {
            return Err("an ordering: na, rlx, acq, rel, ar or sc");
        }
        Kind::Other => {
            event.kind = if word.starts_with("BLOCK") {
                Kind::BlockOther
            } else {
                Kind::Other
            };
            event.spelling = tables.intern_name(label);
        }
        _ => {
            event.location = tables.intern_name(rest);
            event.object = event.location;
        }
    }
    Ok(event)
}

fn is_access_with_unknown_ordering(word: &str) -> bool {
    kind_spelled(word.trim_end_matches(|c: char| c.is_ascii_lowercase()))
        .is_some_and(|kind| !kind.is_bookkeeping())
}

/// The writes of `x: [ (1, 1) (2, 1) ]`, or of GenMC's long form with whole labels in the brackets.
pub fn coherence(line: &str) -> Result<Vec<Pos>, &'static str> {
    const EXPECTED: &str = "a coherence order such as `x: [ (1, 1) (2, 1) ]`";
    let (_, list) = line.split_once(": [").ok_or(EXPECTED)?;
    let mut rest = list.strip_suffix(']').ok_or(EXPECTED)?.trim();
    let mut writes = Vec::new();
    while !rest.is_empty() {
        let (pos, after) = position(rest).ok_or(EXPECTED)?;
        writes.push(pos);
        rest = after.trim_start();
        if rest.starts_with(':') {
            rest = first_event(rest).map_or("", |at| &rest[at..]);
        }
    }
    Ok(writes)
}
