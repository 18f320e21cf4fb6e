//! Text metrics. All text is monospace, so its size is known without a font.

use textwrap::WordSeparator;
use textwrap::core::{Word, break_words};
use textwrap::wrap_algorithms::wrap_first_fit;
use trace::Vocabulary;

/// The width of a character over the font size, in Hack, DejaVu Sans Mono and Menlo.
pub const ADVANCE: f64 = 0.602;
/// How far the baseline lies below the middle of a line, over the font size.
pub const BASELINE: f64 = 0.35;

/// The font size of event labels.
pub const LABEL: f64 = 13.0;
/// The font size of headings and captions.
pub const CAPTION: f64 = 11.0;

pub fn width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * size * ADVANCE
}

/// One line of at most `limit` characters, with control characters made visible.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut characters = text
        .chars()
        .map(|c| if c.is_control() { '\u{fffd}' } else { c });
    let mut line: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// How many characters fit into `width`; at least one.
pub(crate) fn fitting(width: f64, size: f64) -> usize {
    ((width / (size * ADVANCE)) as usize).max(1)
}

/// Breaks text into lines that fit into `width`, after cutting it to what `lines` full lines hold.
/// It takes further lines rather than break a word. One that is longer than a line, as code and
/// paths are, is broken at its punctuation if it can be.
pub(crate) fn wrapped(text: &str, size: f64, width: f64, lines: usize) -> Vec<String> {
    let columns = fitting(width, size);
    let text = one_line(text, columns * lines);
    let mut words: Vec<Word> = WordSeparator::AsciiSpace.find_words(&text).collect();
    for ends in [&['(', ',', '/', '>', '.', ':'][..], &['_']] {
        let parts = |whole: Word<'_>| match whole.word.chars().count() > columns {
            true => ends,
            false => &[],
        };
        words = (words.into_iter().flat_map(|word| split(word, parts(word)))).collect();
    }
    let words = break_words(words, columns);
    let line = |words: &[Word]| {
        let pieces = words.iter().flat_map(|word| [word.word, word.whitespace]);
        pieces.collect::<String>().trim_end().into()
    };
    let lines = wrap_first_fit(&words, &[columns as f64]);
    lines.into_iter().map(line).collect()
}

/// The parts of a word that end in one of `ends`, and the rest.
fn split<'a>(whole: Word<'a>, ends: &[char]) -> Vec<Word<'a>> {
    let mut parts: Vec<_> = whole.word.split_inclusive(ends).map(Word::from).collect();
    if let Some(last) = parts.last_mut() {
        last.whitespace = whole.whitespace;
    }
    parts
}

/// A sentence of ours about threads, events and executions, in an explorer's words. It is not for
/// text that holds a name from the program.
pub fn reworded(vocabulary: &Vocabulary, sentence: &str) -> String {
    let (ours, mut sentence) = (&Vocabulary::SHARED_MEMORY, String::from(sentence));
    let with_article = |noun: &str| match noun.starts_with(['a', 'e', 'i', 'o', 'u']) {
        true => format!("an {noun}"),
        false => format!("a {noun}"),
    };
    for (from, to) in [
        (ours.thread, vocabulary.thread),
        (ours.event, vocabulary.event),
        (ours.execution, vocabulary.execution),
        (ours.location, vocabulary.location),
    ] {
        for (from, to) in [
            (with_article(from), with_article(to)),
            (from.into(), to.into()),
        ] {
            sentence =
                (sentence.replace(&from, &to)).replace(&capitalised(&from), &capitalised(&to));
        }
    }
    sentence
}

pub fn capitalised(word: &str) -> String {
    let mut characters = word.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 step`, `1,024 steps`.
pub fn counted(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_grouped_in_threes() {
        assert_eq!(
            [0, 999, 1000, 123_456, 1_234_567].map(grouped),
            ["0", "999", "1,000", "123,456", "1,234,567"]
        );
    }

    #[test]
    fn wrapping_keeps_words_whole_and_breaks_longer_ones_at_punctuation() {
        let ten_wide = |text| wrapped(text, 1.0, 10.5 * ADVANCE, 2);
        assert_eq!(ten_wide("if (a) return;"), ["if (a)", "return;"]);
        assert_eq!(
            ten_wide("in unlock() from a.c"),
            ["in", "unlock()", "from a.c"]
        );
        assert_eq!(
            ten_wide("if (compare(a, b))"),
            ["if (", "compare(a,", "b))"]
        );
        assert_eq!(ten_wide("atomic_exchange"), ["atomic_", "exchange"]);
        assert_eq!(
            ten_wide("abcdefghijklmnopqrstuvw"),
            ["abcdefghij", "klmnopqrs…"]
        );
    }

    #[test]
    fn a_sentence_takes_an_explorers_nouns_and_their_articles() {
        let sentence = "An event of an execution. Threads have events";
        assert_eq!(reworded(&Vocabulary::SHARED_MEMORY, sentence), sentence);
        assert_eq!(
            reworded(Vocabulary::of_explorer("ISP"), sentence),
            "A call of an interleaving. Ranks have calls"
        );
    }

    #[test]
    fn long_or_unprintable_text_becomes_one_short_line() {
        assert_eq!(one_line("größer", 6), "größer");
        assert_eq!(one_line("größere", 6), "größe…");
        assert_eq!(one_line("a\n\x1b[", 6), "a\u{fffd}\u{fffd}[");
    }
}
