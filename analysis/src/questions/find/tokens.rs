//! Splits a query into words and symbols.

use super::QueryError;
use std::ops::Range;
use winnow::combinator::{alt, delimited, preceded, repeat, terminated};
use winnow::error::EmptyError;
use winnow::token::{any, none_of, take_while};
use winnow::{LocatingSlice, Parser};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Word,
    Quoted,
    Symbol,
    /// Follows the last token, so that a mistake there has a place too.
    End,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub shape: Shape,
    pub text: String,
    pub span: Range<usize>,
}

type Text<'a> = LocatingSlice<&'a str>;

pub fn tokens(query: &str) -> Result<Vec<Token>, QueryError> {
    let mut all = preceded(spaces, repeat(0.., terminated(token, spaces)));
    let mut tokens: Vec<_> = all.parse(Text::new(query)).map_err(|error| QueryError {
        // Any other character is a token.
        message: "this quote is never closed".into(),
        span: error.char_span(),
    })?;
    let end = tokens.last().map_or(0, |last: &Token| last.span.end);
    tokens.push(Token {
        shape: Shape::End,
        text: String::new(),
        span: end..end,
    });
    Ok(tokens)
}

fn spaces(text: &mut Text) -> Result<(), EmptyError> {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
    take_while(0.., is_space).void().parse_next(text)
}

fn token(text: &mut Text) -> Result<Token, EmptyError> {
    let in_word = |c: char| c.is_alphanumeric() || "_.#[]$@:/+-".contains(c);
    let in_quotes = alt((preceded('\\', any), none_of('"')));
    let pairs = alt(("&&", "||", "==", "!=", "<=", ">="));
    let ((shape, text), span) = alt((
        take_while(1.., in_word).map(|word: &str| (Shape::Word, word.to_owned())),
        delimited('"', repeat(0.., in_quotes), '"').map(|text: String| (Shape::Quoted, text)),
        alt((pairs, none_of('"').take())).map(|symbol: &str| (Shape::Symbol, symbol.to_owned())),
    ))
    .with_span()
    .parse_next(text)?;
    Ok(Token { shape, text, span })
}
