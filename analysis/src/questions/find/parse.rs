//! The grammar of queries, which docs/questions.md states.

use super::query::{Action, Condition, Formula, Part, Pattern, Spanned, Status};
use super::tokens::{Shape, Token, tokens};
use super::{MAX_NESTING, MAX_QUERY_BYTES, Query, QueryError};
use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::mem::discriminant;
use std::str::FromStr;
use trace::{End, Pos};
use winnow::Parser;
use winnow::combinator::{alt, opt, peek, preceded, separated};
use winnow::error::{ErrMode, ParserError};
use winnow::token::any;

const STATUSES: [(&str, Status); 9] = [
    ("complete", Status::Ended(End::Complete)),
    ("blocked", Status::Ended(End::Blocked)),
    ("moot", Status::Ended(End::Moot)),
    ("inconsistent", Status::Ended(End::Inconsistent)),
    ("superseded", Status::Ended(End::Superseded)),
    ("unfinished", Status::Unfinished),
    ("error", Status::Error),
    ("warning", Status::Warning),
    ("witness", Status::Witness),
];
const ACTIONS: [(&str, Action); 7] = [
    ("read", Action::Read),
    ("write", Action::Write),
    ("rmw", Action::Rmw),
    ("fence", Action::Fence),
    ("malloc", Action::Malloc),
    ("free", Action::Free),
    ("block", Action::Block),
];
const COMPARISONS: [(&str, &[Ordering]); 7] = [
    ("=", &[Equal]),
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<", &[Less]),
    ("<=", &[Less, Equal]),
    (">", &[Greater]),
    (">=", &[Greater, Equal]),
];
const OTHER_KEYWORDS: [&str; 11] = [
    "and", "or", "not", "final", "from", "init", "thread", "line", "event", "var", "value",
];

pub fn keywords() -> impl Iterator<Item = &'static str> {
    let (statuses, actions) = (
        STATUSES.map(|(word, _)| word),
        ACTIONS.map(|(word, _)| word),
    );
    statuses.into_iter().chain(actions).chain(OTHER_KEYWORDS)
}

type Tokens<'a> = &'a [Token];
type Failure = ErrMode<QueryError>;
type Parsed<T> = Result<T, Failure>;

impl FromStr for Query {
    type Err = QueryError;

    fn from_str(query: &str) -> Result<Self, QueryError> {
        if query.len() > MAX_QUERY_BYTES {
            return Err(QueryError {
                message: format!("the query is past the limit of {MAX_QUERY_BYTES} bytes"),
                span: query.floor_char_boundary(MAX_QUERY_BYTES)..query.len(),
            });
        }
        let tokens = tokens(query)?;
        let end = any.verify(|token: &Token| token.shape == Shape::End);
        let end = expect("`and`, `or` or the end of the query", end);
        match (formula(0), end).parse_next(&mut &tokens[..]) {
            Ok((formula, _)) => Ok(Self(formula)),
            Err(ErrMode::Backtrack(error) | ErrMode::Cut(error)) => Err(error),
            Err(ErrMode::Incomplete(_)) => unreachable!("the tokens are all there"),
        }
    }
}

impl ParserError<Tokens<'_>> for QueryError {
    type Inner = Self;

    fn from_input(input: &Tokens) -> Self {
        Self {
            message: String::new(),
            span: input.first().map_or(0..0, |token| token.span.clone()),
        }
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

/// A mistake at the next token, after which nothing else is tried.
fn mistake(input: Tokens, message: String) -> Failure {
    ErrMode::Cut(QueryError {
        message,
        ..QueryError::from_input(&input)
    })
}

fn expect<'a, T>(
    what: &'static str,
    mut parser: impl Parser<Tokens<'a>, T, Failure>,
) -> impl Parser<Tokens<'a>, T, Failure> {
    move |input: &mut Tokens<'a>| {
        let start = *input;
        opt(parser.by_ref()).parse_next(input)?.ok_or_else(|| {
            let found = match start.first().filter(|token| token.shape != Shape::End) {
                Some(token) => format!("found `{}`", token.text),
                None => "but the query ends".into(),
            };
            mistake(start, format!("expected {what}, {found}"))
        })
    }
}

fn spells(token: &Token, word: &str) -> bool {
    token.shape != Shape::Quoted && token.text == word
}

fn word<'a>(word: &'static str) -> impl Parser<Tokens<'a>, (), Failure> {
    any.verify(move |token: &Token| spells(token, word)).void()
}

fn one_of<'a, T: Copy>(table: &'static [(&str, T)]) -> impl Parser<Tokens<'a>, T, Failure> {
    any.verify_map(|token: Token| Some(table.iter().find(|(word, _)| spells(&token, word))?.1))
}

fn formula<'a>(depth: usize) -> impl Parser<Tokens<'a>, Formula<Condition>, Failure> {
    let operand = move |input: &mut Tokens<'a>| operand(input, depth);
    let all = separated(1.., operand, alt((word("and"), word("&&")))).map(Formula::All);
    separated(1.., all, alt((word("or"), word("||")))).map(Formula::Any)
}

fn operand(input: &mut Tokens, depth: usize) -> Parsed<Formula<Condition>> {
    let start = *input;
    let opener = one_of(&[("not", true), ("!", true), ("(", false)]);
    match opt(opener).parse_next(input)? {
        Some(_) if depth == MAX_NESTING => Err(mistake(
            start,
            format!("brackets and `not` nest past the limit of {MAX_NESTING} levels"),
        )),
        Some(true) => Ok(Formula::Not(Box::new(operand(input, depth + 1)?))),
        Some(false) => {
            let inner = formula(depth + 1).parse_next(input)?;
            expect("`and`, `or` or `)`", word(")")).parse_next(input)?;
            Ok(inner)
        }
        None => expect("a condition such as `blocked` or `read x = 1`", condition)
            .map(Formula::Holds)
            .parse_next(input),
    }
}

fn condition(input: &mut Tokens) -> Parsed<Condition> {
    let status = one_of(&STATUSES).map(Condition::Status);
    alt((status, preceded(word("final"), final_value), event)).parse_next(input)
}

fn final_value(input: &mut Tokens) -> Parsed<Condition> {
    let start = *input;
    let write = expect("a variable", pattern).parse_next(input)?;
    only_about(Action::Write, &write, start, "`final` is about a write")?;
    Ok(Condition::Final(write))
}

fn event(input: &mut Tokens) -> Parsed<Condition> {
    let start = *input;
    let read = pattern(input)?;
    if opt(word("from")).parse_next(input)?.is_none() {
        return Ok(Condition::Event(read));
    }
    only_about(Action::Read, &read, start, "a read stands before `from`")?;
    let start = *input;
    let write = alt((word("init").value(None), pattern.map(Some)));
    let write = expect("`init` or a write such as `thread 1`", write).parse_next(input)?;
    if let Some(write) = &write {
        only_about(Action::Write, write, start, "a write stands after `from`")?;
    }
    Ok(Condition::ReadsFrom(read, write))
}

/// Refuses a pattern that no event of the wanted kind could fit.
fn only_about(wanted: Action, pattern: &Pattern, start: Tokens, rule: &str) -> Parsed<()> {
    let is_other = |part: &Part| matches!(part, Part::Action(action) if ![wanted, Action::Rmw].contains(action));
    if pattern.iter().any(is_other) {
        return Err(mistake(start, rule.into()));
    }
    Ok(())
}

fn pattern(input: &mut Tokens) -> Parsed<Pattern> {
    let mut parts = vec![part(input)?];
    loop {
        let start = *input;
        let Some(part) = opt(part).parse_next(input)? else {
            return Ok(parts);
        };
        // `rmw write` and `> 0 < 5` narrow an event; a second variable or line is another event.
        let may_repeat = match part {
            Part::Action(action) => action == Action::Rmw,
            Part::Number(orders, _) => orders != [Equal],
            Part::Pointer { is_equal, .. } => !is_equal,
            Part::Within(_) => true,
            _ => false,
        };
        let mut earlier = parts.iter().filter(|&p| *p != Part::Action(Action::Rmw));
        if !may_repeat && earlier.any(|earlier| discriminant(earlier) == discriminant(&part)) {
            let message = match &parts[..] {
                [Part::Variable(first), ..] => format!(
                    "expected `and` or `or` before this, or a keyword in place of `{}`",
                    first.text
                ),
                _ => "expected `and` or `or` before this, which describes another event".into(),
            };
            return Err(mistake(start, message));
        }
        parts.push(part);
    }
}

fn part(input: &mut Tokens) -> Parsed<Part> {
    let thread = alt((number.map(Part::Thread), unreserved.map(Part::Function)));
    let variable = preceded(word("var"), expect("a variable", name));
    alt((
        one_of(&ACTIONS).map(Part::Action),
        preceded(
            word("thread"),
            expect("a thread's number or function", thread),
        ),
        preceded(
            word("line"),
            expect("a line such as `10` or `sb.c:10`", line),
        ),
        // `in` is a keyword only before such a name, so a variable may be called `in`.
        preceded(
            word("in"),
            alt((
                unreserved,
                name.verify(|name: &Spanned| file_and_line(&name.text).is_some()),
            )),
        )
        .map(Part::Within),
        preceded(word("event"), position.map(Part::At)),
        // Nor are these reserved: they are keywords only before a number or a bracket.
        alt((
            preceded(word("rank"), number).map(Part::Thread),
            preceded(word("tag"), number).map(|tag: u32| Part::Detail(format!("tag {tag}"))),
            preceded((word("call"), peek(word("("))), position).map(Part::At),
        )),
        preceded(word("value"), expect("a comparison such as `= 1`", value)),
        value,
        alt((variable, unreserved)).map(Part::Variable),
    ))
    .parse_next(input)
}

fn name(input: &mut Tokens) -> Parsed<Spanned> {
    any.verify(|token: &Token| matches!(token.shape, Shape::Word | Shape::Quoted))
        .map(|Token { text, span, .. }| Spanned { text, span })
        .parse_next(input)
}

/// A name that is in quotes, or is neither a keyword nor a number.
fn unreserved(input: &mut Tokens) -> Parsed<Spanned> {
    let is_quoted = (input.first()).is_some_and(|token| token.shape == Shape::Quoted);
    let is_reserved = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit() || c == '-') || keywords().any(|k| k == text)
    };
    name.verify(|name: &Spanned| is_quoted || !is_reserved(&name.text))
        .parse_next(input)
}

fn number<T: FromStr>(input: &mut Tokens) -> Parsed<T> {
    name.verify_map(|name: Spanned| name.text.parse().ok())
        .parse_next(input)
}

fn line(input: &mut Tokens) -> Parsed<Part> {
    name.verify_map(|name: Spanned| file_and_line(&name.text))
        .map(|(file, line)| Part::Line(file, line))
        .parse_next(input)
}

/// Reads `10` or `sb.c:10`.
pub fn file_and_line(text: &str) -> Option<(Option<String>, u32)> {
    let (file, number) = match text.rsplit_once(':') {
        Some((file, number)) => (Some(file.into()), number),
        None => (None, text),
    };
    Some((file, number.parse().ok().filter(|&n| n > 0)?))
}

fn position(input: &mut Tokens) -> Parsed<Pos> {
    let parts = (word("("), number, word(","), number, word(")"));
    expect("a position such as `(1, 2)`", parts)
        .map(|(_, thread, _, index, _)| Pos::new(thread, index))
        .parse_next(input)
}

fn value(input: &mut Tokens) -> Parsed<Part> {
    let start = *input;
    let orders = one_of(&COMPARISONS).parse_next(input)?;
    if opt(word("&")).parse_next(input)?.is_none() {
        let hexadecimal = name.verify_map(|Spanned { text, .. }| {
            i128::from_str_radix(text.strip_prefix("0x")?, 16).ok()
        });
        let number = alt((number, hexadecimal, word("NULL").value(0)));
        let number = expect("a number or a pointer such as `&x`", number).parse_next(input)?;
        return Ok(Part::Number(orders, number));
    }
    if orders.contains(&Less) != orders.contains(&Greater) {
        return Err(mistake(start, "pointers take only `=` and `!=`".into()));
    }
    Ok(Part::Pointer {
        is_equal: orders == [Equal],
        target: expect("what it points to", name).parse_next(input)?.text,
    })
}
