//! The source lines that a finding is about, with a few around them.

use analysis::Line;
use std::collections::{BTreeSet, HashMap};
use trace::{Run, printable};

/// A finding's excerpts get as much context as fits in about this many lines, which a laptop's
/// screen shows at once.
const LINES_ON_A_SCREEN: usize = 26;
const MAX_CONTEXT: usize = 3;
/// A longer line is cut, since generated code can have all of a file on one.
const MAX_LINE_CHARACTERS: usize = 240;

/// The lines of the files that the trace holds.
pub struct Sources<'a>(HashMap<&'a str, Vec<&'a [u8]>>);

impl<'a> Sources<'a> {
    pub fn new(run: &'a Run) -> Self {
        let files = run.files.iter().filter_map(|file| {
            let lines = file
                .content
                .as_deref()?
                .split_inclusive(|&byte| byte == b'\n');
            Some((file.path.as_str(), lines.collect()))
        });
        Self(files.collect())
    }

    fn text(&self, file: &str, line: usize) -> Option<String> {
        let text = String::from_utf8_lossy(self.0.get(file)?.get(line.checked_sub(1)?)?);
        let text = text
            .trim_start_matches('\u{feff}')
            .trim_end()
            .replace('\t', "    ");
        let mut text = printable(&text).into_owned();
        if let Some((end, _)) = text.char_indices().nth(MAX_LINE_CHARACTERS) {
            text.replace_range(end.., "…");
        }
        Some(text)
    }
}

/// A line of an event or of the fix.
pub struct MarkedLine {
    pub line: Line,
    /// Those that the picture gives to its events.
    pub numbers: Vec<usize>,
    pub is_failure: bool,
    /// What the best fix does here, such as `relaxed → release`.
    pub edits: Vec<String>,
}

/// The lines of one file.
pub struct Excerpt {
    pub file: String,
    pub lines: Vec<ExcerptLine>,
}

pub struct ExcerptLine {
    pub number: usize,
    pub text: String,
    /// Lines are left out before it.
    pub follows_gap: bool,
    /// An index into the marked lines.
    pub marked: Option<usize>,
}

/// Files come in the order of their first marked line. Those that the trace lacks are left out.
pub fn excerpts(sources: &Sources, marked: &[MarkedLine]) -> Vec<Excerpt> {
    let with_context = |context| {
        let mut files: Vec<(&str, BTreeSet<usize>)> = Vec::new();
        for Line { file, line } in marked.iter().map(|at| &at.line) {
            let line = *line as usize;
            let around = line.saturating_sub(context)..=line + context;
            match files.iter_mut().find(|(known, _)| known == file) {
                Some((_, lines)) => lines.extend(around),
                None => files.push((file, around.collect())),
            }
        }
        files
    };
    let fits = |files: &Vec<(_, BTreeSet<_>)>| {
        let lines = files.iter().map(|(_, lines)| lines.len() + 2);
        lines.sum::<usize>() <= LINES_ON_A_SCREEN
    };
    let roomiest = (1..=MAX_CONTEXT).rev().map(with_context).find(fits);
    let files = roomiest.unwrap_or_else(|| with_context(0)).into_iter();
    files
        .filter_map(|(file, numbers)| excerpt(sources, file, numbers, marked))
        .collect()
}

fn excerpt(
    sources: &Sources,
    file: &str,
    numbers: BTreeSet<usize>,
    marked: &[MarkedLine],
) -> Option<Excerpt> {
    // A blank line at the edge of a stretch would only take room.
    let is_inside = |number: usize| {
        numbers.contains(&number.wrapping_sub(1)) && numbers.contains(&(number + 1))
    };
    let has_text = |number| {
        sources
            .text(file, number)
            .is_some_and(|text| !text.is_empty())
    };
    let shown = numbers
        .iter()
        .copied()
        .filter(|&at| has_text(at) || is_inside(at));
    let numbers: BTreeSet<_> = shown.collect();
    let line = |&number: &usize| {
        let is_here = |at: &MarkedLine| at.line.file == file && at.line.line as usize == number;
        Some(ExcerptLine {
            number,
            text: sources.text(file, number)?,
            follows_gap: numbers.first() != Some(&number)
                && !numbers.contains(&number.wrapping_sub(1)),
            marked: marked.iter().position(is_here),
        })
    };
    let lines: Vec<_> = numbers.iter().filter_map(line).collect();
    let file = printable(file).into();
    (!lines.is_empty()).then_some(Excerpt { file, lines })
}
