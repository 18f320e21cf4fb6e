//! Words, numbers and comments, and the errors of the reader. Each token takes the blanks after it.

use crate::limits::MAX_NESTING;
use crate::program::{Thread, Value, Variables};
use indexmap::IndexSet;
use winnow::Parser;
use winnow::combinator::{alt, opt, repeat};
use winnow::error::ParserError;
use winnow::stream::{Stateful, Stream};
use winnow::token::{one_of, take_till, take_until, take_while};

pub type Input<'a> = Stateful<&'a str, Scope>;
pub type Parsed<T> = Result<T, Refusal>;

/// What has been declared so far.
#[derive(Debug, Default)]
pub struct Scope {
    /// The place at which each line starts.
    pub lines: Vec<Place>,
    pub locations: Variables,
    pub threads: Vec<Thread>,
    /// The parameters and registers of the thread that is being read.
    pub parameters: IndexSet<String>,
    pub registers: Variables,
    /// In C code, `(*` starts an expression and no comment.
    pub is_code: bool,
    pub events: usize,
    pub depth: usize,
}

/// A place in the text, as the number of bytes that follow it, which is what a parser can see.
#[derive(Debug, Clone, Copy)]
pub struct Place(pub usize);

#[derive(Debug)]
pub struct Refusal {
    pub place: Place,
    /// `None` means only that this parser does not match here, so another may be tried.
    pub message: Option<String>,
}

impl<'a> ParserError<Input<'a>> for Refusal {
    type Inner = Self;

    fn from_input(input: &Input<'a>) -> Self {
        Self {
            place: here(input),
            message: None,
        }
    }

    fn is_backtrack(&self) -> bool {
        self.message.is_none()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

impl Place {
    pub fn refuse<T>(self, message: impl Into<String>) -> Parsed<T> {
        Err(Refusal {
            place: self,
            message: Some(message.into()),
        })
    }

    pub fn unsupported<T>(self, construct: impl std::fmt::Display) -> Parsed<T> {
        self.refuse(format!("{construct} is not supported"))
    }
}

impl Scope {
    pub fn line(&self, place: Place) -> u32 {
        self.lines.partition_point(|start| start.0 >= place.0) as u32
    }
}

pub fn here(input: &Input) -> Place {
    Place(input.eof_offset())
}

/// Makes it an error if `parser` does not match.
pub fn expect<'a, T>(
    input: &mut Input<'a>,
    what: &str,
    parser: impl Parser<Input<'a>, T, Refusal>,
) -> Parsed<T> {
    if let Some(output) = opt(parser).parse_next(input)? {
        return Ok(output);
    }
    let place = here(input);
    let word = input.split(|c| !is_in_word(c)).next().unwrap_or_default();
    let found = match input.chars().next() {
        None => "the end of the test".into(),
        Some(c) if c.is_ascii_graphic() && word.is_empty() => format!("`{c}`"),
        Some(c) if word.is_empty() => format!("{c:?}"),
        Some(_) => format!("`{word:.40}`"),
    };
    place.refuse(format!("expected {what}, found {found}"))
}

pub fn require(input: &mut Input, text: &'static str) -> Parsed<()> {
    expect(input, &format!("`{text}`"), symbol(text))
}

/// Takes the symbol if it comes next.
pub fn accept(input: &mut Input, text: &'static str) -> Parsed<bool> {
    Ok(opt(symbol(text)).parse_next(input)?.is_some())
}

/// Limits the depth of nesting, so that no input overflows the stack. Every recursion must use it.
pub fn nested<'a, T>(
    input: &mut Input<'a>,
    mut parser: impl Parser<Input<'a>, T, Refusal>,
) -> Parsed<T> {
    if input.state.depth == MAX_NESTING {
        return here(input).refuse(format!("nested more than {MAX_NESTING} deep"));
    }
    input.state.depth += 1;
    let output = parser.parse_next(input);
    input.state.depth -= 1;
    output
}

pub fn blanks(input: &mut Input) -> Parsed<()> {
    let spaces = take_while(1.., char::is_whitespace).void();
    let line_comment = ("//", take_till(0.., '\n')).void();
    repeat(0.., alt((spaces, line_comment, c_comment, ml_comment))).parse_next(input)
}

fn c_comment(input: &mut Input) -> Parsed<()> {
    let start = here(input);
    "/*".parse_next(input)?;
    let rest: Parsed<_> = (take_until(0.., "*/"), "*/").void().parse_next(input);
    rest.or_else(|_| start.refuse("this comment has no `*/`"))
}

/// `(* … *)`, which may hold further such comments.
fn ml_comment(input: &mut Input) -> Parsed<()> {
    let (start, is_code) = (here(input), input.state.is_code);
    "(*".verify(|_: &str| !is_code).parse_next(input)?;
    let mut open = 1;
    while open > 0 {
        let piece = alt(("(*".value(1), "*)".value(-1), winnow::token::any.value(0)));
        match opt::<_, _, Refusal, _>(piece).parse_next(input)? {
            Some(change) => open += change,
            None => return start.refuse("this comment has no `*)`"),
        }
    }
    Ok(())
}

/// A keyword matches only as a whole word.
pub fn symbol<'a>(mut text: &'static str) -> impl Parser<Input<'a>, (), Refusal> {
    move |input: &mut Input<'a>| {
        text.parse_next(input)?;
        if text.ends_with(is_in_word) && input.starts_with(is_in_word) {
            return Err(Refusal::from_input(input));
        }
        blanks(input)
    }
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn word<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let first = one_of(|c: char| c.is_alphabetic() || c == '_');
    let word = (first, take_while(0.., is_in_word))
        .take()
        .parse_next(input)?;
    blanks(input).map(|()| word)
}

/// Decimal or hexadecimal, with or without a sign. Only in C code is `010` octal.
pub fn number(input: &mut Input) -> Parsed<Value> {
    let place = here(input);
    let digits = (one_of('0'..='9'), take_while(0.., (is_in_word, '.'))).take();
    let (sign, text) = (
        opt(alt((symbol("-").value(-1), symbol("+").value(1)))),
        digits,
    )
        .parse_next(input)?;
    let (digits, radix) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None if input.state.is_code && text.starts_with('0') => (text, 8),
        None => (text, 10),
    };
    let magnitude = i64::from_str_radix(digits, radix).ok();
    match magnitude.and_then(|number| Value::try_from(number * sign.unwrap_or(1)).ok()) {
        Some(value) => blanks(input).map(|()| value),
        None => place.refuse(format!("`{text:.40}` is not a 32-bit int")),
    }
}

/// The words of a type, and then a name. Returns the name, and the number of `*` before it.
pub fn declarator<'a>(input: &mut Input<'a>) -> Parsed<(&'a str, usize)> {
    let (mut place, mut name, mut stars) = (here(input), word(input)?, 0);
    loop {
        if name == "_Atomic" && accept(input, "(")? {
            require(input, "int")?;
            require(input, ")")?;
        }
        let more: usize = repeat(0.., symbol("*")).parse_next(input)?;
        let next_place = here(input);
        let next = match (more, is_type(name)) {
            (0, false) => opt(word).parse_next(input)?,
            _ => Some(expect(input, "a name", word)?),
        };
        let Some(next) = next else {
            if input.starts_with('[') {
                return here(input).unsupported("an array");
            }
            return Ok((name, stars));
        };
        if !is_type(name) {
            return place.refuse(format!(
                "the type `{name}` is not supported; values are ints"
            ));
        }
        (place, name, stars) = (next_place, next, stars + more);
    }
}

pub fn is_type(word: &str) -> bool {
    let types = ["int", "int32_t", "atomic_int", "signed"];
    types.contains(&word) || ["_Atomic", "volatile", "const"].contains(&word)
}

/// Skips what `blanks` does, and also herd's own comments in C code, which no statement starts like.
pub fn blanks_between_statements(input: &mut Input) -> Parsed<()> {
    blanks(input)?;
    let was_code = input.state.is_code;
    if ["(* ", "(**", "(*\n"].iter().any(|s| input.starts_with(s)) {
        input.state.is_code = false;
    }
    let skipped = blanks(input);
    input.state.is_code = was_code;
    skipped
}
