//! What a log puts before each line: a timestamp, `> `, ctest's `12: `, a job's name.
//!
//! Only lines that can be recognised by their end show where the prefix stops. The other lines
//! lose a prefix of the same shape, in which numbers and words may differ.

use super::parse;
use crate::text::BLOCK_START;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Token {
    Digits,
    Letters,
    Spaces,
    Symbol(char),
}

#[derive(Default)]
pub struct Prefix {
    shape: Vec<Token>,
    follows_main_header: bool,
}

impl Prefix {
    /// Takes each line in turn, trimmed, and returns it without the prefix.
    pub fn strip<'a>(&mut self, line: &'a str) -> &'a str {
        let rest = match self.own_text_start(line) {
            Some(start) => {
                self.learn(&line[..start]);
                &line[start..]
            }
            None => self.after_shape(line).unwrap_or(line),
        };
        if !rest.is_empty() {
            self.follows_main_header = parse::main_header(rest).is_some();
        }
        rest
    }

    pub fn learn(&mut self, prefix: &str) {
        self.shape = tokens(prefix.trim_end()).map(|(at, _)| at).collect();
    }

    /// The header of main is no guide, since the checked program's output may run into it.
    fn own_text_start(&self, line: &str) -> Option<usize> {
        if line.ends_with("in graph:") {
            line.rfind("Event (").or(line.rfind("in graph:"))
        } else if self.follows_main_header {
            parse::first_event(line)
        } else {
            line.strip_suffix(BLOCK_START).map(str::len)
        }
    }

    fn after_shape<'a>(&self, line: &'a str) -> Option<&'a str> {
        let (mut found, mut rest) = (tokens(line), line);
        for &expected in &self.shape {
            (_, rest) = found.next().filter(|&(token, _)| token == expected)?;
        }
        Some(rest.trim_start())
    }
}

/// Each token of the text, with the text that follows it.
fn tokens(mut text: &str) -> impl Iterator<Item = (Token, &str)> {
    let class = |c: char| match c {
        '0'..='9' => Token::Digits,
        _ if c.is_alphabetic() => Token::Letters,
        _ if c.is_whitespace() => Token::Spaces,
        _ => Token::Symbol(c),
    };
    std::iter::from_fn(move || {
        let token = class(text.chars().next()?);
        text = match token {
            Token::Symbol(symbol) => &text[symbol.len_utf8()..],
            _ => text.trim_start_matches(|c| class(c) == token),
        };
        Some((token, text))
    })
}
