//! Just enough of C and C++ to find a site's call, its arguments and its statement.

use crate::site::Place;
use regex::bytes::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// Comments and preprocessor lines, which are skipped, and then tokens.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let skipped = r"//[^\n]*|/\*(?s:.*?)\*/|#(?:\\\r?\n|[^\n])*";
    let token = r#""(?:\\.|[^"\\\n])*"|'(?:\\.[0-9a-fA-F]*|[^'\\\n])'|[\w$]+|::|->|&&|\|\||\S"#;
    Regex::new(&format!("(?-u){skipped}|({token})")).expect("the pattern is valid")
});

/// A file as bytes, so that its encoding and line ends stay as they are. Tokens go by their index.
pub struct Tokens<'a> {
    pub text: &'a [u8],
    spans: Vec<Range<usize>>,
    line_starts: Vec<usize>,
}

pub struct Call {
    pub name: usize,
    /// The tokens of each.
    pub arguments: Vec<Range<usize>>,
    /// The closing parenthesis.
    pub end: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let tokens = TOKEN.captures_iter(text).filter_map(|found| found.get(1));
        let breaks = (1..=text.len()).filter(|&after| text[after - 1] == b'\n');
        Self {
            text,
            spans: tokens.map(|token| token.range()).collect(),
            line_starts: [0].into_iter().chain(breaks).collect(),
        }
    }

    /// Empty past either end of the file.
    pub fn word(&self, token: usize) -> &'a str {
        let bytes = self.spans.get(token).map(|span| &self.text[span.clone()]);
        str::from_utf8(bytes.unwrap_or_default()).unwrap_or_default()
    }

    pub fn word_before(&self, token: usize) -> &'a str {
        self.word(token.wrapping_sub(1))
    }

    pub fn span(&self, token: usize) -> Range<usize> {
        self.spans[token].clone()
    }

    /// The token that starts at a place.
    pub fn at(&self, place: &Place) -> Option<usize> {
        let offset = self.line_starts.get(place.line.checked_sub(1)? as usize)?
            + place.column.checked_sub(1)? as usize;
        self.spans
            .binary_search_by_key(&offset, |span| span.start)
            .ok()
    }

    /// The call whose name, or its namespace, starts with this token.
    pub fn call(&self, mut name: usize) -> Option<Call> {
        while self.word(name + 1) == "::" {
            name += 2;
        }
        let is_name = self
            .word(name)
            .starts_with(|c: char| c.is_alphabetic() || c == '_');
        if !is_name || self.word(name + 1) != "(" {
            return None;
        }
        let (mut arguments, mut start, mut depth) = (Vec::new(), name + 2, 0);
        for token in name + 2..self.spans.len() {
            match (self.word(token), depth) {
                (",", 0) => arguments.push(std::mem::replace(&mut start, token + 1)..token),
                (")", 0) => {
                    arguments.extend((start < token).then_some(start..token));
                    return Some(Call {
                        name,
                        arguments,
                        end: token,
                    });
                }
                ("(" | "[" | "{", _) => depth += 1,
                (")" | "]" | "}", _) => depth -= 1,
                _ => {}
            }
        }
        None
    }

    /// The calls whose names are among these tokens.
    pub fn calls_in(&self, tokens: Range<usize>) -> impl Iterator<Item = Call> {
        let names = tokens.filter(|&token| self.word(token + 1) == "(");
        names.filter_map(|name| self.call(name))
    }

    /// From the first token of the statement around `token` up to the next `;` or `{`, inclusive.
    /// `None` within the parentheses of a `for`, or if that statement is no part of a block.
    pub fn statement(&self, token: usize) -> Option<Range<usize>> {
        let is_boundary = |&at: &usize| matches!(self.word(at), ";" | "{" | "}");
        let start = (0..token).rfind(is_boundary)? + 1;
        let end = (token..self.spans.len()).find(is_boundary)? + 1;
        let block = (0..start).rfind(|&at| matches!(self.word(at), "{" | "}"))?;
        let count = |word| (block..start).filter(|&at| self.word(at) == word).count();
        let is_initialiser =
            self.word(block) == "{" && matches!(self.word_before(block), "=" | ",");
        (count("(") == count(")") && self.word(end - 1) != "}" && !is_initialiser)
            .then_some(start..end)
    }

    /// The bytes of the line that holds this offset, with its line break.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let next = self.line_starts.partition_point(|&start| start <= offset);
        self.line_starts[next - 1]
            ..self
                .line_starts
                .get(next)
                .copied()
                .unwrap_or(self.text.len())
    }

    /// Whether this token is on another line than the one before it.
    pub fn starts_line(&self, token: usize) -> bool {
        let (Some(this), Some(previous)) =
            (self.spans.get(token), self.spans.get(token.wrapping_sub(1)))
        else {
            return true;
        };
        self.text[previous.end..this.start].contains(&b'\n')
    }
}
