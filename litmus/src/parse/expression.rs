//! Reads expressions into code that leaves one value on the stack. Operands run left to right.

use super::atomic::call;
use super::token::*;
use crate::limits::MAX_EVENTS;
use crate::program::{Instruction, Op, Operator};
use trace::Ordering;
use winnow::Parser;
use winnow::combinator::{Infix, alt, opt, preceded};
use winnow::error::ParserError;

pub type Code = Vec<Instruction>;

pub const ADD: Operator = |a, b| Some(a.wrapping_add(b));
pub const SUBTRACT: Operator = |a, b| Some(a.wrapping_sub(b));
pub const AND: Operator = |a, b| Some(a & b);
pub const OR: Operator = |a, b| Some(a | b);
pub const XOR: Operator = |a, b| Some(a ^ b);
const EQUAL: Operator = |a, b| Some((a == b).into());
const UNEQUAL: Operator = |a, b| Some((a != b).into());

/// Something that holds a value, and is accessed plainly.
#[derive(Clone, Copy)]
pub enum Target {
    Register(usize),
    Location(usize),
}

impl Target {
    pub fn read(self) -> Op {
        match self {
            Self::Register(register) => Op::Get(register),
            Self::Location(location) => Op::Load(location, Ordering::NotAtomic),
        }
    }

    pub fn write(self) -> Op {
        match self {
            Self::Register(register) => Op::Set(register),
            Self::Location(location) => Op::Store(location, Ordering::NotAtomic),
        }
    }
}

/// An instruction that neither adds an event nor fails, and so needs no line.
pub fn pure(op: Op) -> Instruction {
    Instruction {
        op,
        line: 0,
        column: 0,
    }
}

pub fn emit(input: &mut Input, place: Place, op: Op) -> Parsed<Instruction> {
    input.state.events += op.events();
    if input.state.events > MAX_EVENTS {
        return place.refuse(format!(
            "a test has at most {MAX_EVENTS} accesses and fences, where an RMW counts as two"
        ));
    }
    let line = input.state.line(place);
    let column = (input.state.lines[line as usize - 1].0 - place.0) as u32 + 1;
    Ok(Instruction { op, line, column })
}

/// Runs `then` if the value that `test` leaves is not zero.
pub fn choose(mut test: Code, then: Code, otherwise: Code) -> Code {
    test.push(pure(Op::SkipIfZero(then.len() + 1)));
    test.extend(then);
    test.push(pure(Op::Skip(otherwise.len())));
    test.extend(otherwise);
    test
}

pub fn constant(value: i32) -> Code {
    vec![pure(Op::Push(value))]
}

fn apply(mut left: Code, right: Code, operator: Operator, line: u32) -> Code {
    let op = Op::Apply(operator);
    left.extend(right);
    left.push(Instruction { line, ..pure(op) });
    left
}

fn truth(code: Code) -> Code {
    apply(code, constant(0), UNEQUAL, 0)
}

pub fn expression(input: &mut Input) -> Parsed<Code> {
    expect(input, "an expression", operators)
}

/// Does not match, rather than fail, if no expression starts here.
pub fn operators(input: &mut Input) -> Parsed<Code> {
    let mut binary = winnow::combinator::expression(operand).infix(infix);
    let test = binary.parse_next(input)?;
    if !accept(input, "?")? {
        return Ok(test);
    }
    let then = nested(input, expression)?;
    require(input, ":")?;
    Ok(choose(test, then, nested(input, expression)?))
}

fn infix<'a>(input: &mut Input<'a>) -> Parsed<Infix<Input<'a>, Code, Refusal>> {
    macro_rules! left {
        ($power:literal, $operator:expr) => {
            Infix::Left($power, |input: &mut Input, a, b| {
                Ok(apply(a, b, $operator, input.state.line(here(input))))
            })
        };
    }
    let long = alt(("||", "&&", "==", "!=", "<=", ">=", "<<", ">>"));
    let short = winnow::token::one_of(b"|^&<>+-*/%").take();
    let infix = match alt((long, short)).parse_next(input)? {
        "||" => Infix::Left(2, |_: &mut _, a, b| Ok(choose(a, constant(1), truth(b)))),
        "&&" => Infix::Left(4, |_: &mut _, a, b| Ok(choose(a, truth(b), constant(0)))),
        "|" => left!(6, OR),
        "^" => left!(8, XOR),
        "&" => left!(10, AND),
        "==" => left!(12, EQUAL),
        "!=" => left!(12, UNEQUAL),
        "<" => left!(14, |a, b| Some((a < b).into())),
        "<=" => left!(14, |a, b| Some((a <= b).into())),
        ">" => left!(14, |a, b| Some((a > b).into())),
        ">=" => left!(14, |a, b| Some((a >= b).into())),
        "<<" => left!(16, |a, b| Some(a.wrapping_shl(b as u32))),
        ">>" => left!(16, |a, b| Some(a.wrapping_shr(b as u32))),
        sign @ ("+" | "-") if input.starts_with(sign) => {
            let place = Place(here(input).0 + 1);
            return place.unsupported(format_args!("`{sign}{sign}` in an expression"));
        }
        "+" => left!(18, ADD),
        "-" => left!(18, SUBTRACT),
        "*" => left!(20, |a, b| Some(a.wrapping_mul(b))),
        "/" => left!(20, |a, b| (b != 0).then(|| a.wrapping_div(b))),
        _ => left!(20, |a, b| (b != 0).then(|| a.wrapping_rem(b))),
    };
    blanks(input)?;
    // After an operator, a missing operand is an error, and not the end of the expression.
    let start = winnow::token::one_of(|c: char| c.is_alphanumeric() || "_(*&!~+-".contains(c));
    expect(input, "an expression", winnow::combinator::peek(start))?;
    Ok(infix)
}

fn operand(input: &mut Input) -> Parsed<Code> {
    let place = here(input);
    if let Some(step) = opt(alt(("++", "--"))).parse_next(input)? {
        return place.unsupported(format_args!("`{step}` before its operand"));
    }
    let truth = alt((symbol("true").value(1), symbol("false").value(0)));
    if let Some(value) = opt(alt((number, truth))).parse_next(input)? {
        return Ok(constant(value));
    }
    let inner = |input: &mut Input| expect(input, "an expression", operand);
    let prefixes = [
        ("-", SUBTRACT, 0),
        ("+", ADD, 0),
        ("!", EQUAL, 0),
        ("~", XOR, -1),
    ];
    for (sign, operator, left) in prefixes {
        if accept(input, sign)? {
            return Ok(apply(constant(left), nested(input, inner)?, operator, 0));
        }
    }
    if accept(input, "(")? {
        if opt(word.verify(|word: &str| is_type(word)))
            .parse_next(input)?
            .is_some()
        {
            return place.unsupported("a cast");
        }
        let code = nested(input, expression)?;
        return require(input, ")").map(|()| code);
    }
    if input.starts_with('&') {
        return place.unsupported("an address as a value");
    }
    if let Some(location) = opt(dereference).parse_next(input)? {
        return Ok(vec![emit(input, place, Target::Location(location).read())?]);
    }
    match opt(call).parse_next(input)? {
        Some((code, true)) => Ok(code),
        Some((_, false)) => place.refuse("this call has no value"),
        None => match opt(word).parse_next(input)? {
            Some(name) => Ok(vec![pure(Op::Get(register(input, place, name)?))]),
            None => Err(Refusal::from_input(input)),
        },
    }
}

pub fn register(input: &Input, place: Place, name: &str) -> Parsed<usize> {
    let scope = &input.state;
    match scope.registers.get_index_of(name) {
        Some(register) => Ok(register),
        None if scope.parameters.contains(name) => place.refuse(format!(
            "a pointer as a value is not supported; the location is `*{name}`"
        )),
        None => place.refuse(format!("`{name}` is not declared")),
    }
}

pub fn dereference(input: &mut Input) -> Parsed<usize> {
    preceded(symbol("*"), pointer).parse_next(input)
}

/// A parameter, as the location that it points to.
pub fn pointer(input: &mut Input) -> Parsed<usize> {
    let place = here(input);
    if input.starts_with(['(', '*']) {
        return place.unsupported("a computed address");
    }
    let name = expect(input, "the name of a parameter", word)?;
    let scope = &input.state;
    match scope.locations.get_index_of(name) {
        Some(location) if scope.parameters.contains(name) => Ok(location),
        _ if scope.registers.contains_key(name) => place.unsupported("a pointer in a register"),
        _ => place.refuse(format!(
            "`{name}` is not a parameter of P{}",
            scope.threads.len()
        )),
    }
}
