//! Puts marked lines into a file's text, and takes them out again.

use crate::hooks::{Hook, Place};

const MARKER: &str = "genmc-trace hook";

/// The text as it was before any of our lines were inserted.
pub fn strip(text: &str) -> String {
    let is_ours = |line: &str| line.trim_end().ends_with(MARKER);
    let mut kept: String = text
        .split_inclusive('\n')
        .filter(|line| !is_ours(line))
        .collect();
    // Our last line has no line break only if GenMC's file ended without one. We then added a
    // break before our line, which has to go too.
    if text.ends_with(MARKER) {
        kept.truncate(kept.strip_suffix(line_ending(text)).unwrap_or(&kept).len());
    }
    kept
}

/// Fails with a description of each place that the text lacks.
pub fn insert(text: &str, comment: &str, hooks: &[Hook]) -> Result<String, Vec<String>> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut inserted, mut missing) = (vec![String::new(); lines.len() + 1], Vec::new());
    let ending = line_ending(text);
    for hook in hooks {
        let indent = if matches!(hook.place, Place::Top | Place::Bottom) {
            ""
        } else {
            "\t"
        };
        match find(&lines, &hook.place) {
            Ok(at) => inserted[at].extend(
                hook.lines
                    .iter()
                    .map(|line| format!("{indent}{line} {comment} {MARKER}{ending}")),
            ),
            Err(description) => missing.push(description),
        }
    }
    if let Some(last) = inserted
        .last_mut()
        .filter(|last| !last.is_empty() && !text.ends_with('\n'))
    {
        *last = format!("{ending}{}", last.trim_end());
    }
    let merged = inserted
        .iter()
        .zip(lines.into_iter().chain([""]))
        .flat_map(|(ours, theirs)| [ours, theirs]);
    if missing.is_empty() {
        Ok(merged.collect())
    } else {
        Err(missing)
    }
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The index of the line to insert before.
fn find(lines: &[&str], place: &Place) -> Result<usize, String> {
    match *place {
        Place::Top => Ok(0),
        Place::Bottom => Ok(lines.len()),
        Place::In(function) => only(
            bodies(lines, function),
            &format!("definition of {function}"),
        ),
        Place::After(function) => {
            let defines = |line: &&str| mentions(line, function) && line.trim_end().ends_with('}');
            lines
                .iter()
                .position(defines)
                .map(|at| at + 1)
                .ok_or(format!("the member function {function}"))
        }
        Place::AfterMember(member) => {
            let at = lines.iter().position(|line| declares(line, member));
            at.map(|at| at + 1)
                .ok_or(format!("the data member {member}"))
        }
        Place::BeforeCall(function, callee) => {
            let calls = bodies(lines, function).filter_map(|start| {
                let mut inside = (start..lines.len()).take_while(|&at| lines[at].trim_end() != "}");
                inside.find(|&at| mentions(lines[at], callee))
            });
            only(calls, &format!("call of {callee} in {function}"))
        }
    }
}

fn only(mut places: impl Iterator<Item = usize>, what: &str) -> Result<usize, String> {
    match (places.next(), places.next()) {
        (Some(place), None) => Ok(place),
        (None, _) => Err(format!("a {what}")),
        _ => Err(format!("a single {what}")),
    }
}

/// The index of the first line in the body of each overload of a function.
/// GenMC starts a definition in the first column, and gives its opening brace a line of its own.
fn bodies(lines: &[&str], function: &str) -> impl Iterator<Item = usize> {
    let starts = (0..lines.len())
        .filter(|&at| lines[at].starts_with(char::is_alphabetic) && mentions(lines[at], function));
    starts.filter_map(|start| {
        let end = (start..lines.len()).find(|&at| lines[at].contains([';', '{']))?;
        (lines[end].trim_end() == "{").then_some(end + 1)
    })
}

/// Whether the line declares this data member: a type, the name, and perhaps a value.
fn declares(line: &str, member: &str) -> bool {
    let line = line.split("//").next().unwrap_or_default();
    let declarator = line.split(['=', ';']).next().unwrap_or_default();
    let words: Vec<_> = declarator.split_whitespace().collect();
    let is_plain = line.trim_end().ends_with(';') && !line.contains(['(', '{']);
    is_plain && matches!(words[..], [first, .., last] if first != "return" && last == member)
}

/// Whether the line calls or defines this function, and not one whose name only ends alike.
fn mentions(line: &str, function: &str) -> bool {
    let continues_name = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    line.match_indices(&format!("{function}("))
        .any(|(at, _)| !line[..at].ends_with(continues_name))
}
