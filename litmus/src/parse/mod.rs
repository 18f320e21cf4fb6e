//! Reads herd's C litmus format: a title, an initial state, threads, and a final condition.

mod atomic;
mod condition;
mod expression;
mod kernel;
mod statement;
mod token;

use crate::limits::{MAX_BYTES, MAX_THREADS};
use crate::program::{Test, Thread, Value};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use token::*;
use winnow::Parser;
use winnow::ascii::{dec_uint, space0};
use winnow::combinator::{alt, delimited, eof, not, opt, peek, preceded, repeat, terminated};
use winnow::token::{take_till, take_while};

/// A syntax error, an unsupported construct or a limit. Lines and columns count characters from 1.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct SyntaxError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl SyntaxError {
    /// The bytes of the word or the character that the error points at, in the text that was parsed.
    pub fn span(&self, text: &str) -> Range<usize> {
        let lines_before = text
            .split_inclusive('\n')
            .take(self.line.saturating_sub(1) as usize);
        let line_start: usize = lines_before.map(str::len).sum();
        let before = text[line_start..]
            .chars()
            .take(self.column.saturating_sub(1) as usize);
        let start = line_start + before.map(char::len_utf8).sum::<usize>();
        let word = text[start..]
            .split(|c| !is_in_word(c))
            .next()
            .unwrap_or_default();
        start..text.ceil_char_boundary(start + word.len().max(1))
    }
}

/// The text of a test's file, however it was saved.
pub fn read(path: &Path) -> io::Result<String> {
    let text = trace::text::read_to_string(File::open(path)?, MAX_BYTES)?;
    text.ok_or_else(|| io::Error::other(too_long()))
}

fn too_long() -> String {
    format!("a test has at most {} KiB", MAX_BYTES >> 10)
}

pub fn parse(text: &str) -> Result<Test, SyntaxError> {
    let is_too_long = text.len() > MAX_BYTES;
    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    let text = text.trim_start_matches('\u{feff}');
    let text: &str = &text.replace("\r\n", "\n").replace('\r', "\n");
    let starts = text.match_indices('\n').map(|(offset, _)| offset + 1);
    let lines = [0].into_iter().chain(starts);
    let state = Scope {
        lines: lines.map(|offset| Place(text.len() - offset)).collect(),
        ..Scope::default()
    };
    let mut input = Input { input: text, state };
    let parsed = if is_too_long {
        Place(0).refuse(too_long())
    } else {
        test(&mut input).or_else(|refusal| {
            input.input = text;
            kernel::refuse_kernel_test(&mut input).and(Err(refusal))
        })
    };
    parsed.map_err(|Refusal { place, message }| {
        let before = text[..text.len() - place.0].chars().rev();
        SyntaxError {
            line: input.state.line(place),
            column: before.take_while(|&c| c != '\n').count() as u32 + 1,
            message: message.unwrap_or_else(|| "syntax error".into()),
        }
    })
}

fn test(input: &mut Input) -> Parsed<Test> {
    let text = input.input.to_owned();
    let name = title(input)?.to_owned();
    let mut registers = initial_state(input)?;
    expect(input, "`P0`", |input: &mut _| thread(input, &mut registers))?;
    repeat::<_, _, (), _, _>(0.., |input: &mut _| thread(input, &mut registers))
        .parse_next(input)?;
    if let Some(unused) = registers.first() {
        return (unused.place).refuse(format!("there is no thread P{}", unused.thread));
    }
    let (condition, observed) = condition::final_section(input)?;
    expect(input, "the end of the test", eof)?;
    Ok(Test {
        name,
        text,
        locations: std::mem::take(&mut input.state.locations),
        threads: std::mem::take(&mut input.state.threads),
        condition,
        observed,
    })
}

/// `C name` and any further words on its line, then the quoted description and the `Key=value` lines
/// that generators put after it.
fn title<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    blanks(input)?;
    let place = here(input);
    let spaces = take_while(1.., |c: char| c.is_whitespace() && c != '\n');
    let language = terminated(take_while(1.., char::is_alphanumeric), spaces);
    let language = expect(input, "`C` and the test's name", language)?;
    if language != "C" {
        return place.refuse(format!(
            "`{language:.40}` tests are not supported; a test starts with `C` and its name"
        ));
    }
    let name = take_till(1.., |c: char| c.is_whitespace() || c == '{');
    let name = expect(input, "the test's name", name)?;
    let description = ('"', take_till(0.., '"'), '"').void();
    let key = take_while(1.., |c: char| c.is_alphanumeric() || "_-.".contains(c));
    let setting = (key, space0, '=', take_till(0.., '\n')).void();
    let alias = ('(', take_till(0.., [')', '\n']), ')').void();
    let remark = take_while(1.., |c| !"\n{(\"/".contains(c)).void();
    let slash = ('/', not(alt(('/', '*')))).void();
    repeat::<_, _, (), _, _>(0.., alt((remark, slash))).parse_next(input)?;
    blanks(input)?;
    repeat::<_, _, (), _, _>(0.., (alt((description, setting, alias)), blanks))
        .parse_next(input)?;
    Ok(name)
}

struct InitialRegister<'a> {
    place: Place,
    thread: usize,
    name: &'a str,
    value: Value,
}

fn initial_state<'a>(input: &mut Input<'a>) -> Parsed<Vec<InitialRegister<'a>>> {
    expect(input, "`{` and the initial state", symbol("{"))?;
    let mut registers = Vec::new();
    while !accept(input, "}")? {
        if accept(input, ";")? {
            continue;
        }
        let place = here(input);
        let thread = opt(preceded(opt(symbol("int")), thread_prefix)).parse_next(input)?;
        let bracketed = delimited(symbol("["), word, symbol("]")).map(|name| (name, 0));
        let (name, stars) = expect(input, "a location or `}`", alt((bracketed, declarator)))?;
        let value = initial_value(input)?;
        if stars > 0 {
            return place.unsupported("a pointer in memory");
        }
        if let Some(thread) = thread {
            registers.push(InitialRegister {
                place,
                thread,
                name,
                value,
            });
        } else if input.state.locations.insert(name.into(), value).is_some() {
            return place.refuse(format!("`{name}` has an initial value already"));
        }
        if !input.starts_with('}') {
            expect(input, "`;` or `}`", alt((symbol(";"), symbol(","))))?;
        }
    }
    Ok(registers)
}

fn initial_value(input: &mut Input) -> Parsed<Value> {
    if !accept(input, "=")? {
        return Ok(0);
    }
    let initialiser = alt((symbol("ATOMIC_INIT"), symbol("ATOMIC_VAR_INIT")));
    let opening = (initialiser, symbol("("));
    match opt(delimited(opening, number, symbol(")"))).parse_next(input)? {
        Some(value) => Ok(value),
        None => constant(input),
    }
}

/// A value in the initial state or the condition.
fn constant(input: &mut Input) -> Parsed<Value> {
    let place = here(input);
    if opt((opt('&'), word)).parse_next(input)?.is_some() {
        return place.unsupported("an address as a value");
    }
    expect(input, "a number", number)
}

/// The `1:` or `P1:` before a register.
fn thread_prefix(input: &mut Input) -> Parsed<usize> {
    delimited(opt('P'), dec_uint, (blanks, symbol(":"))).parse_next(input)
}

fn thread(input: &mut Input, initial: &mut Vec<InitialRegister>) -> Parsed<()> {
    let (place, number) = (here(input), input.state.threads.len());
    let found: usize = delimited((opt(symbol("void")), 'P'), dec_uint, blanks).parse_next(input)?;
    if found != number {
        return place.refuse(format!("expected `P{number}`, found `P{found}`"));
    }
    if number == MAX_THREADS {
        return place.refuse(format!("a test has at most {MAX_THREADS} threads"));
    }
    parameters(input)?;
    for register in initial.extract_if(.., |register| register.thread == number) {
        if input.state.parameters.contains(register.name) {
            return (register.place).unsupported("an initial value for a parameter");
        }
        (input.state.registers).insert(register.name.into(), register.value);
    }
    let first_id = input.state.events;
    expect(input, "`{`", peek('{'))?;
    let code = statement::body(input)?;
    let scope = &mut input.state;
    let thread = Thread {
        line: scope.line(place),
        registers: std::mem::take(&mut scope.registers),
        code,
        ids: first_id..scope.events,
    };
    scope.threads.push(thread);
    Ok(())
}

/// Each parameter points to the location of its name.
fn parameters(input: &mut Input) -> Parsed<()> {
    input.state.parameters.clear();
    require(input, "(")?;
    if opt((opt(symbol("void")), symbol(")")))
        .parse_next(input)?
        .is_some()
    {
        return Ok(());
    }
    loop {
        let place = here(input);
        match expect(input, "a parameter", declarator)? {
            (name, 0) => return place.refuse(format!("`{name}` must be a pointer: `int *{name}`")),
            (name, 1) => {
                input.state.locations.entry(name.into()).or_default();
                input.state.parameters.insert(name.into());
            }
            _ => return place.unsupported("a pointer to a pointer"),
        }
        if !accept(input, ",")? {
            return expect(input, "`,` or `)`", symbol(")"));
        }
    }
}
