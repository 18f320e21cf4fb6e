//! Reads a thread's statements into code.

use super::atomic::call;
use super::expression::*;
use super::token::*;
use crate::program::{Op, Operator};
use winnow::Parser;
use winnow::combinator::{alt, delimited, not, opt, peek, preceded};

pub fn body(input: &mut Input) -> Parsed<Code> {
    input.state.is_code = true;
    let code = block_up_to_brace(input)?;
    input.state.is_code = false;
    require(input, "}").map(|()| code)
}

fn block_up_to_brace(input: &mut Input) -> Parsed<Code> {
    require(input, "{")?;
    let mut code = Code::new();
    loop {
        blanks_between_statements(input)?;
        if input.starts_with('}') {
            return Ok(code);
        }
        code.extend(expect(input, "a statement or `}`", statement)?);
    }
}

fn statement(input: &mut Input) -> Parsed<Code> {
    let place = here(input);
    if input.starts_with('{') {
        let code = nested(input, block_up_to_brace)?;
        return require(input, "}").map(|()| code);
    }
    if input.starts_with('#') {
        return place.unsupported("a preprocessor line");
    }
    let code = match opt(peek(word)).parse_next(input)? {
        Some("if") => return conditional(input),
        Some("else") => return place.refuse("this `else` has no `if`"),
        Some(name @ ("while" | "for" | "do")) => {
            return place.unsupported(format_args!("a `{name}` loop"));
        }
        Some(name @ ("goto" | "switch" | "return" | "break" | "continue" | "asm")) => {
            return place.unsupported(format_args!("`{name}`"));
        }
        _ if input.starts_with(';') => Code::new(),
        _ if starts_declaration(input)? => declaration(input)?,
        _ => alt((assignment, discarded)).parse_next(input)?,
    };
    require(input, ";").map(|()| code)
}

/// A chain of `else if` is read in a loop, so that it counts as one level of nesting.
fn conditional(input: &mut Input) -> Parsed<Code> {
    let branch = |input: &mut Input| {
        if input.starts_with('{') {
            return statement(input);
        }
        nested(input, |input: &mut _| {
            expect(input, "a statement", statement)
        })
    };
    let (mut code, mut exits) = (Code::new(), Vec::new());
    loop {
        if !accept(input, "if")? {
            code.extend(branch(input)?);
            break;
        }
        require(input, "(")?;
        code.extend(expression(input)?);
        require(input, ")")?;
        let then = branch(input)?;
        code.push(pure(Op::SkipIfZero(then.len() + 1)));
        code.extend(then);
        exits.push(code.len());
        code.push(pure(Op::Skip(0)));
        if !accept(input, "else")? {
            break;
        }
    }
    for exit in exits {
        code[exit].op = Op::Skip(code.len() - exit - 1);
    }
    Ok(code)
}

fn starts_declaration(input: &mut Input) -> Parsed<bool> {
    let known = word.verify(|word: &str| is_type(word)).void();
    let unknown = (word, opt(symbol("*")), word).void();
    Ok(opt(peek(alt((known, unknown))))
        .parse_next(input)?
        .is_some())
}

/// As in herd, a register belongs to its whole thread, whichever block declares it.
fn declaration(input: &mut Input) -> Parsed<Code> {
    let mut code = Code::new();
    loop {
        let place = here(input);
        let (name, 0) = expect(input, "a name", declarator)? else {
            return place.unsupported("a pointer in a register");
        };
        let register = declare(input, place, name)?;
        if accept(input, "=")? {
            code.extend(expression(input)?);
            code.push(pure(Op::Set(register)));
        }
        if !accept(input, ",")? {
            return Ok(code);
        }
    }
}

fn declare(input: &mut Input, place: Place, name: &str) -> Parsed<usize> {
    if input.state.parameters.contains(name) {
        return place.refuse(format!("`{name}` is a pointer; its location is `*{name}`"));
    }
    let entry = input.state.registers.entry(name.into());
    let index = entry.index();
    entry.or_default();
    Ok(index)
}

/// An assignment to a register, which declares it if it is new, or a plain write to a location.
fn assignment(input: &mut Input) -> Parsed<Code> {
    let place = here(input);
    let is_bare_dereference = input.starts_with('*');
    let plain = (peek(('=', not('='))), symbol("="));
    let step = alt((symbol("++").value(ADD), symbol("--").value(SUBTRACT)));
    let compound = alt((
        symbol("+=").value(ADD),
        symbol("-=").value(SUBTRACT),
        symbol("&=").value(AND),
        symbol("|=").value(OR),
        symbol("^=").value(XOR),
    ));
    let how = alt((
        plain.value((None::<Operator>, false)),
        step.map(|operator| (Some(operator), true)),
        compound.map(|operator| (Some(operator), false)),
    ));
    let in_parentheses = delimited(symbol("("), dereference, symbol(")"));
    let target = alt((alt((dereference, in_parentheses)).map(Ok), word.map(Err)));
    let (target, (operator, by_one)) = (target, how).parse_next(input)?;
    if by_one && is_bare_dereference {
        return place
            .refuse("this moves the pointer, which is not supported; write `(*x)++` or `(*x)--`");
    }
    let target = match target {
        Ok(location) => Target::Location(location),
        Err(name) if operator.is_some() => Target::Register(register(input, place, name)?),
        Err(name) => Target::Register(declare(input, place, name)?),
    };
    let mut code = Code::new();
    if operator.is_some() {
        code.push(emit(input, place, target.read())?);
    }
    code.extend(if by_one {
        vec![pure(Op::Push(1))]
    } else {
        expression(input)?
    });
    code.extend(operator.map(|operator| pure(Op::Apply(operator))));
    code.push(emit(input, place, target.write())?);
    Ok(code)
}

/// A call or an expression whose value, if it has one, is not used.
fn discarded(input: &mut Input) -> Parsed<Code> {
    opt((symbol("("), symbol("void"), symbol(")"))).parse_next(input)?;
    let has_no_value = |name: &str| name.starts_with("atomic_store") || name.ends_with("_fence");
    let procedure = preceded(peek(word.verify(has_no_value)), call);
    let (mut code, has_value) =
        alt((procedure, operators.map(|code| (code, true)))).parse_next(input)?;
    code.extend(has_value.then(|| pure(Op::Pop)));
    Ok(code)
}
