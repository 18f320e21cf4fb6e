//! Reads `locations` and the final condition.

use super::token::*;
use super::{constant, thread_prefix};
use crate::condition::{Condition, Proposition, Quantifier, Variable};
use winnow::Parser;
use winnow::combinator::{alt, delimited, eof, opt, separated};

/// The condition, and the variables that a final state shows.
pub fn final_section(input: &mut Input) -> Parsed<(Condition, Vec<Variable>)> {
    let mut observed = Vec::new();
    locations(input, &mut observed)?;
    for section in ["filter", "scopes", "regions", "final"] {
        let place = here(input);
        if accept(input, section)? {
            return place.unsupported(format_args!("`{section}`"));
        }
    }
    let quantifier = alt((
        symbol("exists").value(Some(Quantifier::Exists)),
        (negation, symbol("exists")).value(Some(Quantifier::NotExists)),
        symbol("forall").value(Some(Quantifier::Forall)),
        eof.value(None),
    ));
    let what = "a thread, `locations`, `exists`, `~exists` or `forall`";
    let (quantifier, proposition) = match expect(input, what, quantifier)? {
        Some(quantifier) => (quantifier, disjunction(input)?),
        None => (Quantifier::Forall, Proposition::Constant(true)),
    };
    accept(input, ";")?;
    locations(input, &mut observed)?;
    collect_variables(&proposition, &mut observed);
    observed.sort();
    observed.dedup();
    let condition = Condition {
        quantifier,
        proposition,
    };
    Ok((condition, observed))
}

fn locations(input: &mut Input, observed: &mut Vec<Variable>) -> Parsed<()> {
    if accept(input, "locations")? {
        require(input, "[")?;
        while !accept(input, "]")? {
            observed.push(expect(input, "a register, a location or `]`", variable)?);
            opt(alt((symbol(";"), symbol(",")))).parse_next(input)?;
        }
    }
    Ok(())
}

fn collect_variables(proposition: &Proposition, all: &mut Vec<Variable>) {
    let parts = match proposition {
        Proposition::Constant(_) => return,
        Proposition::Equals(variable, _) => return all.push(variable.clone()),
        Proposition::Not(inner) => std::slice::from_ref(&**inner),
        Proposition::And(parts) | Proposition::Or(parts) => parts,
        Proposition::Implies(parts) => &parts[..],
    };
    parts.iter().for_each(|part| collect_variables(part, all));
}

/// As in herd, and unlike in logic books, `=>` binds tighter than `/\` and `\/`.
fn implication(input: &mut Input) -> Parsed<Proposition> {
    let premise = atom(input)?;
    if !accept(input, "=>")? {
        return Ok(premise);
    }
    let conclusion = nested(input, implication)?;
    Ok(Proposition::Implies(Box::new([premise, conclusion])))
}

fn disjunction(input: &mut Input) -> Parsed<Proposition> {
    let parts =
        separated(1.., conjunction, alt((symbol("\\/"), symbol("||")))).parse_next(input)?;
    Ok(join(parts, Proposition::Or))
}

fn conjunction(input: &mut Input) -> Parsed<Proposition> {
    let parts =
        separated(1.., implication, alt((symbol("/\\"), symbol("&&")))).parse_next(input)?;
    Ok(join(parts, Proposition::And))
}

fn join(parts: Vec<Proposition>, connective: fn(Vec<Proposition>) -> Proposition) -> Proposition {
    <[_; 1]>::try_from(parts).map_or_else(connective, |[only]| only)
}

fn negation(input: &mut Input) -> Parsed<()> {
    alt((symbol("~"), symbol("not"), symbol("!"))).parse_next(input)
}

fn atom(input: &mut Input) -> Parsed<Proposition> {
    if opt(negation).parse_next(input)?.is_some() {
        return Ok(Proposition::Not(Box::new(nested(input, atom)?)));
    }
    if accept(input, "(")? {
        let inner = nested(input, disjunction)?;
        return expect(input, "`/\\`, `\\/` or `)`", symbol(")")).map(|()| inner);
    }
    let truth = alt((symbol("true").value(true), symbol("false").value(false)));
    if let Some(truth) = opt(truth).parse_next(input)? {
        return Ok(Proposition::Constant(truth));
    }
    let variable = expect(input, "a register such as `0:r0`, or a location", variable)?;
    let equal = alt((symbol("=="), symbol("="))).value(true);
    let unequal = alt((symbol("!="), symbol("<>"))).value(false);
    let is_equal = expect(input, "`=` or `!=`", alt((equal, unequal)))?;
    let equals = Proposition::Equals(variable, constant(input)?);
    Ok(if is_equal {
        equals
    } else {
        Proposition::Not(Box::new(equals))
    })
}

fn variable(input: &mut Input) -> Parsed<Variable> {
    let place = here(input);
    let Some(thread) = opt(thread_prefix).parse_next(input)? else {
        let name = alt((delimited(symbol("["), word, symbol("]")), word)).parse_next(input)?;
        let Some(index) = input.state.locations.get_index_of(name) else {
            return place.refuse(format!(
                "there is no location `{name}`; a register is written with its thread, as in `0:{name}`"
            ));
        };
        let name = name.into();
        return Ok(Variable::Location { name, index });
    };
    let name = expect(input, "a register", word)?;
    let Some(owner) = input.state.threads.get_mut(thread) else {
        return place.refuse(format!("there is no thread P{thread}"));
    };
    // As in herd, a register that its thread never names holds 0.
    let entry = owner.registers.entry(name.into());
    let index = entry.index();
    entry.or_default();
    let name = name.into();
    Ok(Variable::Register {
        thread,
        name,
        index,
    })
}
