//! Adds a fence to the text, or takes one out, where that needs only a whole statement.

use super::Replacement;
use super::tokens::Tokens;
use crate::site::Place;
use analysis::findings::OrderChange;
use std::ops::Range;
use trace::Ordering;

/// A statement with one of these may skip or repeat its call, or be entered past its start.
const BRANCHING: [&str; 12] = [
    "else", "while", "for", "do", "goto", "break", "continue", "?", ":", "&&", "||", "co_await",
];
/// A fence can precede a statement that begins with one of these, but not follow its call.
const LEAVING: [&str; 3] = ["if", "switch", "return"];

/// A fence before or after the statement of the operation at `site`, if nothing else in that statement
/// touches shared memory. `accesses` are the places in this file that do.
pub fn added<'a>(
    tokens: &Tokens,
    site: &Place,
    is_after: bool,
    order: Ordering,
    accesses: impl Iterator<Item = &'a Place>,
) -> Option<Replacement> {
    let token = tokens.at(site)?;
    let (call, statement) = (
        tokens.call(token).map(|call| call.name),
        tokens.statement(token)?,
    );
    let first = tokens.word(statement.start);
    // Of a branch only the condition matters, and the call must be in it.
    let relevant = match first {
        "if" | "switch" => statement.start + 1..tokens.call(statement.start)?.end,
        _ => statement.clone(),
    };
    let mut others = accesses
        .filter(|&place| place != site)
        .filter_map(|place| tokens.at(place));
    let is_simple = relevant.contains(&token)
        && tokens.calls_in(relevant.clone()).all(|other| {
            Some(other.name) == call || ["sizeof", "return"].contains(&tokens.word(other.name))
        })
        && !relevant
            .clone()
            .any(|at| BRANCHING.contains(&tokens.word(at)))
        && !others.any(|at| relevant.contains(&at));
    if !is_simple || is_after && (LEAVING.contains(&first) || tokens.word(statement.end - 1) != ";")
    {
        return None;
    }
    let (start, end) = (
        tokens.span(statement.start).start,
        tokens.span(statement.end - 1).end,
    );
    let (line, fence) = (tokens.line_around(start), fence_statement(tokens, order));
    let is_on_own_lines =
        is_blank(tokens, line.start..start) && (!is_after || ends_line(tokens, statement.end - 1));
    let (at, text) = match (is_on_own_lines, is_after) {
        (false, false) => (start, format!("{fence} ")),
        (false, true) => (end, format!(" {fence}")),
        (true, _) => {
            let indent = String::from_utf8_lossy(&tokens.text[line.start..start]);
            let line_end = if tokens.text[line.clone()].ends_with(b"\r\n") {
                "\r\n"
            } else {
                "\n"
            };
            let at = if is_after {
                tokens.line_around(end - 1).end
            } else {
                line.start
            };
            (at, format!("{indent}{fence}{line_end}"))
        }
    };
    Some(Replacement::new(at..at, text))
}

/// Removes the call at `site`, if it is a statement of a block, and its line if nothing else is on it.
pub fn removed(tokens: &Tokens, site: &Place) -> Option<Replacement> {
    let token = tokens.at(site)?;
    let (call, statement) = (tokens.call(token)?, tokens.statement(token)?);
    if statement != (token..call.end + 2) || tokens.word(call.end + 1) != ";" {
        return None;
    }
    let (start, end) = (tokens.span(token).start, tokens.span(call.end + 1).end);
    let lines = tokens.line_around(start).start..tokens.line_around(end - 1).end;
    let is_alone = is_blank(tokens, lines.start..start) && is_blank(tokens, end..lines.end);
    Some(Replacement::new(
        if is_alone { lines } else { start..end },
        "",
    ))
}

fn is_blank(tokens: &Tokens, bytes: Range<usize>) -> bool {
    tokens.text[bytes].trim_ascii().is_empty()
}

/// Whether at most a comment that ends there follows the token on its line.
fn ends_line(tokens: &Tokens, token: usize) -> bool {
    let end = tokens.span(token).end;
    let rest = tokens.text[end..tokens.line_around(end - 1).end].trim_ascii();
    tokens.starts_line(token + 1) && (!rest.starts_with(b"/*") || rest.ends_with(b"*/"))
}

/// In the file's own style. The compiler's built-in needs no header, so it serves for all others.
fn fence_statement(tokens: &Tokens, order: Ordering) -> String {
    let (name, text) = (
        OrderChange::order_name(order),
        String::from_utf8_lossy(tokens.text),
    );
    if text.contains("<atomic>") || text.contains("std::atomic") {
        format!("std::atomic_thread_fence(std::memory_order_{name});")
    } else if [
        "<stdatomic.h>",
        "memory_order_",
        " atomic_load(",
        " atomic_store(",
    ]
    .iter()
    .any(|sign| text.contains(sign))
    {
        format!("atomic_thread_fence(memory_order_{name});")
    } else {
        format!("__atomic_thread_fence(__ATOMIC_{});", name.to_uppercase())
    }
}
