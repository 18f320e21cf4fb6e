//! How a leaf ended or what was reported. Each has a sign and a word as well as a colour.

use trace::{End, Report, Tally, Tree};

use crate::span::Span;
use crate::theme::Ink;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ended(End),
    /// A complete execution that satisfies a litmus test's condition.
    Witness,
    Warning,
    Error,
}

impl Outcome {
    pub fn of_report(report: &Report) -> Outcome {
        if report.is_error {
            Outcome::Error
        } else {
            Outcome::Warning
        }
    }

    /// What matters most about a box: an error, else its end, else a warning.
    pub fn of_span(tree: &Tree, span: Span) -> Option<Outcome> {
        if tree.is_failing(span.first) {
            return Some(Outcome::Error);
        }
        tree.leaf(span.last)
            .map(|leaf| match leaf.witness {
                true => Outcome::Witness,
                false => Outcome::Ended(leaf.end),
            })
            .or_else(|| tree.reports_at(span.first).next().map(Outcome::of_report))
    }

    /// The outcomes that `tally` has, with their counts. Witnesses are among the complete.
    pub fn counts(tally: Tally) -> impl Iterator<Item = (Outcome, u64)> {
        [
            (Outcome::Error, tally.failing),
            (Outcome::Ended(End::Complete), tally.complete),
            (Outcome::Ended(End::Blocked), tally.blocked),
            (Outcome::Ended(End::Moot), tally.moot),
            (Outcome::Ended(End::Inconsistent), tally.inconsistent),
            (Outcome::Ended(End::Superseded), tally.superseded),
        ]
        .into_iter()
        .filter(|&(_, count)| count > 0)
    }

    pub fn sign(self) -> char {
        match self {
            Outcome::Ended(End::Complete) => '●',
            Outcome::Ended(End::Blocked) => '■',
            Outcome::Ended(End::Moot) => '○',
            Outcome::Ended(End::Inconsistent) => '×',
            Outcome::Ended(End::Superseded) => '□',
            Outcome::Witness => '√',
            Outcome::Warning => '△',
            Outcome::Error => '▲',
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Outcome::Ended(end) => end.name(),
            Outcome::Witness => "satisfying",
            Outcome::Warning => "warning",
            Outcome::Error => "failing",
        }
    }

    /// `● 1,024 complete`.
    pub fn counted(self, count: u64) -> String {
        format!(
            "{} {} {}",
            self.sign(),
            crate::text::grouped(count),
            self.word()
        )
    }

    pub fn ink(self) -> Ink {
        self.inks().0
    }

    /// The colours of its text and of what is behind that.
    pub fn inks(self) -> (Ink, Ink) {
        match self {
            Outcome::Ended(End::Complete) | Outcome::Witness => (Ink::Complete, Ink::CompleteTint),
            Outcome::Ended(End::Blocked) | Outcome::Warning => (Ink::Blocked, Ink::BlockedTint),
            Outcome::Ended(_) => (Ink::Muted, Ink::Event),
            Outcome::Error => (Ink::Error, Ink::ErrorTint),
        }
    }
}
