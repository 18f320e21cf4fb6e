//! Reads calls of the functions of `<stdatomic.h>`.

use super::expression::*;
use super::token::*;
use crate::program::{Op, Operator};
use trace::Ordering::{self, *};
use winnow::Parser;
use winnow::combinator::terminated;

/// The code of a call, and whether it leaves a value.
pub fn call(input: &mut Input) -> Parsed<(Code, bool)> {
    let place = here(input);
    let name = terminated(word, symbol("(")).parse_next(input)?;
    let call = nested(input, |input: &mut _| arguments(input, place, name))?;
    require(input, ")").map(|()| call)
}

fn arguments(input: &mut Input, place: Place, name: &str) -> Parsed<(Code, bool)> {
    let function = name.strip_suffix("_explicit").unwrap_or(name);
    // The functions without `_explicit` take no ordering.
    let last_ordering = |input: &mut Input, what, refused: &[Ordering]| {
        if function == name {
            return Ok(SeqCst);
        }
        require(input, ",")?;
        ordering(input, what, refused)
    };
    let (mut code, op) = match function {
        "atomic_thread_fence" => (Code::new(), Op::Fence(ordering(input, "", &[])?)),
        "atomic_load" => {
            let location = pointer(input)?;
            let ordering = last_ordering(input, "a load", &[Release, AcqRel])?;
            (Code::new(), Op::Load(location, ordering))
        }
        "atomic_store" => {
            let (location, value) = (pointer(input)?, next_value(input)?);
            let ordering = last_ordering(input, "a store", &[Acquire, AcqRel])?;
            (value, Op::Store(location, ordering))
        }
        "atomic_compare_exchange_strong" => {
            let (location, expected) = (pointer(input)?, expected(input)?);
            let mut code = next_value(input)?;
            let op = Op::CompareExchange {
                location,
                success: last_ordering(input, "", &[])?,
                failure: last_ordering(input, "a failed compare-exchange", &[Release, AcqRel])?,
            };
            code.extend([
                emit(input, place, expected.read())?,
                emit(input, place, op)?,
            ]);
            let on_failure = vec![emit(input, place, expected.write())?, pure(Op::Push(0))];
            return Ok((choose(code, constant(1), on_failure), true));
        }
        _ => {
            let Some(operator) = update(function) else {
                return place.unsupported(format_args!("the function `{name}`"));
            };
            let (location, value) = (pointer(input)?, next_value(input)?);
            let ordering = last_ordering(input, "", &[])?;
            (value, Op::Update(location, ordering, operator))
        }
    };
    code.push(emit(input, place, op)?);
    Ok((code, !matches!(op, Op::Fence(_) | Op::Store(..))))
}

fn update(function: &str) -> Option<Operator> {
    Some(match function {
        "atomic_exchange" => |_, new| Some(new),
        "atomic_fetch_add" => ADD,
        "atomic_fetch_sub" => SUBTRACT,
        "atomic_fetch_and" => AND,
        "atomic_fetch_or" => OR,
        "atomic_fetch_xor" => XOR,
        _ => return None,
    })
}

fn next_value(input: &mut Input) -> Parsed<Code> {
    require(input, ",")?;
    expression(input)
}

/// Where a compare-exchange keeps the expected value: a location, as in herd, or `&register`.
fn expected(input: &mut Input) -> Parsed<Target> {
    require(input, ",")?;
    if !accept(input, "&")? {
        return pointer(input).map(Target::Location);
    }
    let place = here(input);
    let name = expect(input, "a register", word)?;
    register(input, place, name).map(Target::Register)
}

fn ordering(input: &mut Input, what: &str, refused: &[Ordering]) -> Parsed<Ordering> {
    let place = here(input);
    let named = word.verify_map(|name: &str| {
        let ordering = match name.strip_prefix("memory_order_")? {
            "relaxed" => Relaxed,
            "acquire" | "consume" => Acquire,
            "release" => Release,
            "acq_rel" => AcqRel,
            "seq_cst" => SeqCst,
            _ => return None,
        };
        Some((name, ordering))
    });
    let (name, ordering) = expect(input, "an ordering such as `memory_order_relaxed`", named)?;
    if refused.contains(&ordering) {
        return place.refuse(format!("{what} cannot be `{name}`"));
    }
    Ok(ordering)
}
