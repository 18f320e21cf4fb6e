//! The syntax of one line of the log.

use crate::{Pos, printable};
use std::str::FromStr;

pub const MISMATCH_HEADING: &str = "[TYPEMISMATCH]";
pub const BARRIER_HEADING: &str = "[FIB]";

/// A path and a line number.
pub type Place<'a> = (&'a str, u32);

pub enum Line<'a> {
    Call(CallLine<'a>),
    Leak {
        interleaving: u64,
        rank: u32,
        object: &'a str,
        place: Place<'a>,
    },
    Deadlock {
        interleaving: u64,
    },
    Assertion {
        interleaving: u64,
        rank: u32,
        message: &'a str,
        function: &'a str,
        place: Place<'a>,
    },
}

pub struct CallLine<'a> {
    pub interleaving: u64,
    pub pos: Pos,
    pub order: u64,
    pub issue: Option<u64>,
    pub name: &'a str,
    /// A peer and a tag, either of which is -1 for any.
    pub envelope: Option<(i64, i64)>,
    pub communicator: Option<&'a str>,
    /// The indices of the later calls of its rank that it matches before.
    pub successors: Vec<u32>,
    /// Edges to other ranks follow from the rest, so only their presence is kept.
    pub has_edges_across: bool,
    pub partner: Option<Pos>,
    pub place: Place<'a>,
}

pub fn parse(text: &str) -> Result<Line<'_>, String> {
    let mut words = Words(text);
    let interleaving = words.number("the number of an interleaving")?;
    if words.take("DEADLOCK") {
        return words.end().map(|()| Line::Deadlock { interleaving });
    }
    let rank = words.number("a rank")?;
    if words.take("Leak") {
        let object = words.word("the kind of the leaked object")?;
        for word in ["{", "}", "{", "}", "Match:", "-1", "-1"] {
            words.expect(word)?;
        }
        return words.file().map(|place| Line::Leak {
            interleaving,
            rank,
            object,
            place,
        });
    }
    if words.take("ASSERT") {
        return Ok(Line::Assertion {
            interleaving,
            rank,
            message: words.text("Message:", "Function:")?,
            function: words.text("Function:", "File:")?,
            place: words.file()?,
        });
    }
    call(interleaving, rank, words).map(Line::Call)
}

fn call(interleaving: u64, rank: u32, mut words: Words) -> Result<CallLine, String> {
    let pos = Pos::new(rank, words.number("the index of a call")?);
    let order = words.number("the call's place in program order")?;
    let issue = match words.take("-1") {
        true => None,
        false => Some(words.number("the call's place in the order of issue")?),
    };
    let name = words.word("the name of a call")?;
    if !name.starts_with(char::is_alphabetic) {
        return Err(expected("the name of a call", name));
    }
    let (mut envelope, mut communicator) = (None, None);
    if !words.take("{") {
        if !words.peek().contains('_') {
            envelope = Some((words.number("a peer or `{`")?, words.number("a tag")?));
        }
        communicator = Some(words.word("a communicator")?);
        words.expect("{")?;
    }
    let mut successors = Vec::new();
    while !words.take("}") {
        successors.push(words.number("the index of a later call, or `}`")?);
    }
    words.expect("{")?;
    let mut has_edges_across = false;
    while !words.take("}") {
        words.expect("[")?;
        words.pos()?;
        words.expect("]")?;
        has_edges_across = true;
    }
    words.expect("Match:")?;
    let partner = match words.take("-1") {
        true => words.number::<i64>("-1").map(|_| None)?,
        false => Some(words.pos()?),
    };
    Ok(CallLine {
        interleaving,
        pos,
        order,
        issue,
        name,
        envelope,
        communicator,
        successors,
        has_edges_across,
        partner,
        place: words.file()?,
    })
}

/// The lines below a heading are just this.
pub fn place(text: &str) -> Result<Place<'_>, String> {
    let (path, line) = (text.trim().rsplit_once(char::is_whitespace))
        .ok_or_else(|| expected("a path and a line number", text.trim()))?;
    Ok((path.trim_end(), Words(line).number("a line number")?))
}

/// The id and the members of `3_2:0:`.
pub fn communicator(text: &str) -> Result<(i64, Vec<u32>), String> {
    let parts = || {
        let (id, members) = text.split_once('_')?;
        let members = members.split_terminator(':').map(|rank| rank.parse().ok());
        Some((id.parse().ok()?, members.collect::<Option<_>>()?))
    };
    parts().ok_or_else(|| expected("a communicator, such as `0_0:1:`", text))
}

fn expected(what: &str, found: &str) -> String {
    let found: String = found.chars().take(40).collect();
    match found.as_str() {
        "" => format!("expected {what}, but the line ends"),
        found => format!("expected {what}, but found `{}`", printable(found)),
    }
}

/// The rest of a line.
#[derive(Clone, Copy)]
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    /// Empty at the end of the line.
    fn next(&mut self) -> &'a str {
        let rest = self.0.trim_start();
        let (word, rest) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        self.0 = rest;
        word
    }

    fn peek(mut self) -> &'a str {
        self.next()
    }

    fn take(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let is_next = ahead.next() == word;
        if is_next {
            *self = ahead;
        }
        is_next
    }

    fn expect(&mut self, word: &str) -> Result<(), String> {
        match self.next() {
            found if found == word => Ok(()),
            found => Err(expected(&format!("`{word}`"), found)),
        }
    }

    fn end(&mut self) -> Result<(), String> {
        match self.next() {
            "" => Ok(()),
            found => Err(expected("the end of the line", found)),
        }
    }

    fn word(&mut self, what: &str) -> Result<&'a str, String> {
        match self.next() {
            "" => Err(expected(what, "")),
            word => Ok(word),
        }
    }

    fn number<T: FromStr>(&mut self, what: &str) -> Result<T, String> {
        let word = self.next();
        word.parse().map_err(|_| expected(what, word))
    }

    fn pos(&mut self) -> Result<Pos, String> {
        let rank = self.number("a rank")?;
        Ok(Pos::new(rank, self.number("the index of a call")?))
    }

    /// The text between two labels. The length before it is not trusted, since it goes wrong when
    /// a log is re-encoded or its paths are rewritten.
    fn text(&mut self, label: &str, next_label: &str) -> Result<&'a str, String> {
        self.expect(label)?;
        self.number::<usize>("the length of a text")?;
        let end = self.0.rfind(next_label);
        let end = end.ok_or_else(|| expected(&format!("`{next_label}`"), ""))?;
        let (text, rest) = self.0.split_at(end);
        self.0 = rest;
        Ok(text.trim())
    }

    fn file(&mut self) -> Result<Place<'a>, String> {
        self.expect("File:")?;
        match self.number::<usize>("the length of a path")? {
            0 => Ok(("", self.number("a line number")?)),
            _ => place(self.0),
        }
    }
}
