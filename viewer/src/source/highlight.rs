//! Splits C, C++ and litmus source into coloured pieces, line by line.

use std::ops::Range;

use figure::Ink;
use logos::{Lexer, Logos};

const TAB: usize = 4;
/// Longer lines are cut.
const LINE_LIMIT: usize = 400;

const KEYWORDS: &str = "_Atomic _Bool _Thread_local auto bool break case char class const constexpr \
    continue default delete do double else enum exists extern false float for forall goto if inline int \
    locations long namespace new NULL nullptr private protected public return short signed sizeof static \
    struct switch template this true typedef typename union unsigned using virtual void volatile while";

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(extras = bool)]
enum Token {
    #[token("//", |lexer| skip_to(lexer, "\n"))]
    #[token("/*", |lexer| skip_to(lexer, "*/"))]
    Comment,
    /// A litmus test's comment. With no space, it is a dereference.
    #[regex(r"\(\*[ \t\r\n*]", |lexer| lexer.extras && skip_to(lexer, "*)"))]
    HerdComment,
    #[regex(r#""([^"\\\n]|\\.)*""#)]
    #[regex(r"'([^'\\\n]|\\.)'")]
    #[regex(r"[0-9][0-9A-Za-z_.]*")]
    Literal,
    #[regex(r"#[ \t]*[a-z]+")]
    Directive,
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
}

fn skip_to(lexer: &mut Lexer<Token>, end: &str) -> bool {
    let rest = lexer.remainder();
    lexer.bump(rest.find(end).map_or(rest.len(), |at| at + end.len()));
    true
}

/// A line as it is shown: no tabs, and no control characters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceLine {
    pub pieces: Vec<(Ink, String)>,
    pub columns: usize,
    /// For each column, the offset in the file's line of the byte that it shows. The indentation
    /// of a wrapped row has none.
    offsets: Vec<Option<u32>>,
}

impl SourceLine {
    pub fn text(&self) -> String {
        self.pieces.iter().map(|(_, text)| text.as_str()).collect()
    }

    /// The columns of the word or sign at a byte of the file's line, if this row has it.
    pub fn word_at(&self, offset: u32) -> Option<Range<usize>> {
        let start = self.offsets.iter().position(|&at| at == Some(offset))?;
        let text = self.text();
        let word = (text.chars().skip(start)).take_while(|&c| c.is_alphanumeric() || c == '_');
        Some(start..start + word.count().max(1))
    }

    /// The line in rows of at most `width` columns, broken after a space or a bracket where there is one.
    pub fn wrapped(&self, width: usize) -> Vec<SourceLine> {
        let pieces = self.pieces.iter();
        let characters: Vec<(Ink, char)> = pieces
            .flat_map(|(ink, text)| text.chars().map(|c| (*ink, c)))
            .collect();
        let blanks = characters.iter().take_while(|(_, c)| *c == ' ').count();
        // A line that is too long first gives up some of its indentation.
        let excess = characters.len().saturating_sub(width);
        let dropped = excess.min(blanks.saturating_sub(width / 4));
        let blanks = blanks - dropped;
        let (mut rows, mut rest) = (Vec::new(), &characters[dropped..]);
        while rows.is_empty() || !rest.is_empty() {
            let mut row = SourceLine::default();
            let (indent, start) = if rows.is_empty() {
                (0, blanks)
            } else {
                ((blanks + TAB).min(width / 2), 0)
            };
            (0..indent).for_each(|_| row.push(Ink::Text, ' ', None));
            let room = (width - indent).max(1);
            let end = match rest.get(..=room) {
                None => rest.len(),
                Some(head) => (start + 1..=room)
                    .rfind(|&at| matches!(head[at - 1].1, ' ' | '('))
                    .unwrap_or(room),
            };
            let offsets = &self.offsets[characters.len() - rest.len()..];
            for (&(ink, c), &offset) in rest[..end].iter().zip(offsets) {
                row.push(ink, c, offset);
            }
            rest = &rest[end..];
            rows.push(row);
        }
        rows
    }

    fn push(&mut self, ink: Ink, character: char, offset: Option<u32>) {
        let (shown, count) = match character {
            _ if self.columns > LINE_LIMIT => return,
            _ if self.columns == LINE_LIMIT => ('…', 1),
            '\t' => (' ', TAB - self.columns % TAB),
            _ if character.is_control() => ('?', 1),
            _ => (character, 1),
        };
        let shown = std::iter::repeat_n(shown, count);
        match self.pieces.last_mut() {
            Some((last, text)) if *last == ink => text.extend(shown),
            _ => self.pieces.push((ink, shown.collect())),
        }
        self.columns += count;
        self.offsets.resize(self.columns, offset);
    }
}

pub fn highlight(text: &str, is_litmus: bool) -> Vec<SourceLine> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let text = text.strip_suffix('\n').unwrap_or(&text);
    let keywords: Vec<&str> = KEYWORDS.split(' ').collect();
    let (mut lines, mut line) = (Vec::new(), SourceLine::default());
    let mut offset = 0;
    for (token, span) in Token::lexer_with_extras(text, is_litmus).spanned() {
        let piece = &text[span];
        let ink = match token {
            Ok(Token::Comment | Token::HerdComment) => Ink::Muted,
            Ok(Token::Literal) => Ink::Complete,
            Ok(Token::Directive) => Ink::Sw,
            Ok(Token::Word) if keywords.contains(&piece) => Ink::Extension,
            Ok(Token::Word) if piece.starts_with("memory_order") => Ink::Revisit,
            Ok(Token::Word) if piece.starts_with("atomic_") || piece.starts_with("pthread_") => {
                Ink::Fr
            }
            Ok(Token::Word) | Err(()) => Ink::Text,
        };
        for character in piece.chars() {
            match character {
                '\n' => {
                    lines.push(std::mem::take(&mut line));
                    offset = 0;
                }
                _ => {
                    line.push(ink, character, Some(offset));
                    offset += character.len_utf8() as u32;
                }
            }
        }
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces_in(ink: Ink, text: &str, is_litmus: bool) -> Vec<String> {
        let pieces = highlight(text, is_litmus)
            .into_iter()
            .flat_map(|line| line.pieces);
        pieces
            .filter(|piece| piece.0 == ink)
            .map(|(_, text)| text)
            .collect()
    }

    #[test]
    fn comments_span_lines_and_do_not_start_in_strings() {
        let text = "int a; /* one\nint */ f(\"/* é\"); // rest\nreturn";
        assert_eq!(
            pieces_in(Ink::Muted, text, false),
            ["/* one", "int */", "// rest"]
        );
        assert_eq!(pieces_in(Ink::Extension, text, false), ["int", "return"]);
    }

    #[test]
    fn only_a_litmus_test_has_herds_comments() {
        let text = "(* note *) if (*x) r = 1;";
        assert_eq!(pieces_in(Ink::Muted, text, true), ["(* note *)"]);
        assert!(pieces_in(Ink::Muted, text, false).is_empty());
    }

    #[test]
    fn a_file_looks_the_same_however_it_was_saved() {
        let pieces = |text| highlight(text, false).into_iter().map(|line| line.pieces);
        assert!(pieces("\u{feff}a // b\r\n\r\n\tc\r\n").eq(pieces("a // b\n\n    c")));
    }

    #[test]
    fn a_byte_is_found_after_tabs_accents_and_wrapping() {
        let text = "\t/* é */ first(x) + second(y);";
        let offset = text.find("second").unwrap() as u32;
        for width in 20..50 {
            let rows = highlight(text, false)[0].wrapped(width);
            let words = rows.iter().filter_map(|row| {
                let word = row.word_at(offset)?;
                Some(row.text().chars().take(word.end).skip(word.start).collect())
            });
            assert_eq!(words.collect::<Vec<String>>(), ["second"]);
        }
    }

    #[test]
    fn a_long_line_wraps_between_words_and_loses_none() {
        let line = &highlight("  store(&top, old, memory_order_release);", false)[0];
        let rows = |width| {
            line.wrapped(width)
                .iter()
                .map(SourceLine::text)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            rows(30),
            ["  store(&top, old, ", "      memory_order_release);"]
        );
        for width in 1..50 {
            assert!(rows(width).iter().all(|row| row.len() <= width));
            assert_eq!(
                rows(width).concat().replace(' ', ""),
                line.text().replace(' ', "")
            );
        }
    }

    #[test]
    fn odd_text_loses_nothing_but_its_controls_and_its_excess() {
        let lines = highlight(
            &format!("ü \"open\n'\x1b[ß\n/* {}", "x".repeat(9000)),
            false,
        );
        assert_eq!([lines[0].text(), lines[1].text()], ["ü \"open", "'?[ß"]);
        assert_eq!(lines[2].columns, LINE_LIMIT + 1);
    }
}
