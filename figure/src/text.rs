//! Text metrics. All text is monospace, so its size is known without a font.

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

/// Breaks text into at most `lines` lines that fit into `width`: between words, unless that would
/// lose some of it.
pub(crate) fn wrapped(text: &str, size: f64, width: f64, lines: usize) -> Vec<String> {
    let columns = fitting(width, size);
    let text = one_line(text, columns * lines);
    let by_words = textwrap::wrap(&text, columns);
    if by_words.len() <= lines {
        return by_words.into_iter().map(String::from).collect();
    }
    let characters: Vec<_> = text.chars().collect();
    characters.chunks(columns).map(String::from_iter).collect()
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
    fn wrapping_splits_a_word_rather_than_lose_text() {
        let ten_wide = |text| wrapped(text, 1.0, 10.5 * ADVANCE, 2);
        assert_eq!(ten_wide("if (a) return;"), ["if (a)", "return;"]);
        assert_eq!(ten_wide("if (compare(a, b))"), ["if (compar", "e(a, b))"]);
        assert_eq!(
            ten_wide("if (compare(a, b)) return;"),
            ["if (compar", "e(a, b)) …"]
        );
    }

    #[test]
    fn long_or_unprintable_text_becomes_one_short_line() {
        assert_eq!(one_line("größer", 6), "größer");
        assert_eq!(one_line("größere", 6), "größe…");
        assert_eq!(one_line("a\n\x1b[", 6), "a\u{fffd}\u{fffd}[");
    }
}
