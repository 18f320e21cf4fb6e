//! Turns one change into edits of the text, where the source spells the order at the site.
//! Whatever is in doubt gives no edit, and is then said in words.

use super::Replacement;
use super::tokens::{Call, Tokens};
use crate::site::{Edit, OperationKind, for_reading};
use analysis::findings::OrderChange;
use std::ops::Range;
use trace::Ordering;

const STANDARD_PREFIX: &str = "memory_order_";
const BUILT_IN_PREFIX: &str = "__ATOMIC_";

/// The kind of a function of `<stdatomic.h>`, `<atomic>` or the compiler, and how many arguments
/// it has besides its object and its orders.
fn standard_function(tokens: &Tokens, call: &Call) -> Option<(OperationKind, usize)> {
    let name = tokens.word(call.name);
    let prefixes = ["atomic_flag_", "atomic_", "__atomic_", "__c11_atomic_"];
    let bare = match is_member(tokens, call) {
        true => name,
        false => prefixes
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))?,
    };
    Some(
        match bare.trim_end_matches("_explicit").trim_end_matches("_n") {
            "load" | "test" => (OperationKind::Load, 0),
            "store" => (OperationKind::Store, 1),
            "clear" => (OperationKind::Store, 0),
            "test_and_set" => (OperationKind::Update, 0),
            "thread_fence" => (OperationKind::Fence, 0),
            other if other.starts_with("compare_exchange") => (OperationKind::CompareExchange, 2),
            other if other == "exchange" || other.contains("fetch") => (OperationKind::Update, 1),
            _ => return None,
        },
    )
}

fn is_member(tokens: &Tokens, call: &Call) -> bool {
    matches!(tokens.word_before(call.name), "." | "->")
}

/// An argument that is nothing but an order.
struct OrderArgument {
    order: Ordering,
    /// The token to replace, and what comes before an order's name in its replacement.
    token: usize,
    prefix: &'static str,
}

impl OrderArgument {
    /// A project's own name for an order, such as `mo_relaxed`, counts if there is a
    /// `standard_prefix` to replace it with, since the project may have no name for the new one.
    fn read(
        tokens: &Tokens,
        argument: &Range<usize>,
        standard_prefix: Option<&'static str>,
    ) -> Option<Self> {
        let words: Vec<_> = argument.clone().map(|token| tokens.word(token)).collect();
        let (word, prefix) = match *words.strip_prefix(&["std", "::"]).unwrap_or(&words) {
            ["memory_order", "::", name] => (name, ""),
            [word] => {
                let own = [STANDARD_PREFIX, BUILT_IN_PREFIX]
                    .into_iter()
                    .find(|prefix| word.starts_with(prefix));
                (word, own.or(standard_prefix)?)
            }
            _ => return None,
        };
        let word = format!("_{}", word.to_lowercase().replace("consume", "acquire"));
        let is_named =
            |&&order: &&Ordering| word.ends_with(&format!("_{}", OrderChange::order_name(order)));
        let order = *OperationKind::Fence.legal_orders().iter().find(is_named)?;
        Some(Self {
            order,
            token: argument.end - 1,
            prefix,
        })
    }

    fn spell(&self, order: Ordering) -> String {
        let text = format!("{}{}", self.prefix, OrderChange::order_name(order));
        if self.prefix == BUILT_IN_PREFIX {
            text.to_uppercase()
        } else {
            text
        }
    }
}

/// Changes the order arguments of the site's call. `is_alone` says that the site has no other atomic operation.
pub fn arguments(tokens: &Tokens, edit: &Edit, is_alone: bool) -> Option<Vec<Replacement>> {
    let outer = tokens.call(tokens.at(edit.operation.site())?)?;
    let kind = edit.operation.kind;
    let is_standard = |call: &Call| {
        edit.operation.path.len() == 1
            && standard_function(tokens, call).is_some_and(|(its, _)| its == kind)
    };
    // All that is in a macro's arguments has the macro's place. These names are no such macros.
    let name = tokens.word(outer.name);
    let is_function =
        name.ends_with("_explicit") || name.starts_with("__") || is_member(tokens, &outer);
    let end = if is_function {
        outer.name + 1
    } else {
        outer.end
    };
    let calls: Vec<_> = tokens
        .calls_in(outer.name..end)
        .filter(is_standard)
        .collect();
    if calls.is_empty() {
        return given_orders(tokens, &outer, edit, false).filter(|_| is_alone);
    }
    let respell =
        |call| given_orders(tokens, call, edit, true).or_else(|| implied_order(tokens, call, edit));
    Some(
        calls
            .iter()
            .map(respell)
            .collect::<Option<Vec<_>>>()?
            .concat(),
    )
}

fn given_orders(
    tokens: &Tokens,
    call: &Call,
    edit: &Edit,
    is_standard: bool,
) -> Option<Vec<Replacement>> {
    let standard_prefix = is_standard.then(|| match tokens.word_before(call.name) {
        "." | "->" | "::" => "std::memory_order_",
        _ if tokens.word(call.name).starts_with("__") => BUILT_IN_PREFIX,
        _ => STANDARD_PREFIX,
    });
    let given: Vec<_> = (call.arguments.iter())
        .filter_map(|argument| OrderArgument::read(tokens, argument, standard_prefix))
        .collect();
    let (written, wanted) = (edit.written, edit.wanted);
    let changes = match (given.len(), written.failure.zip(wanted.failure)) {
        (1, None) => vec![(written.order, wanted.order)],
        (2, Some(failure)) => vec![(written.order, wanted.order), failure],
        // Given one order, std::atomic derives the other. What a wrapper does is unknown.
        (1, Some((old, new)))
            if is_standard
                && call.arguments.len() == 3
                && (old, new) == (for_reading(written.order), for_reading(wanted.order)) =>
        {
            vec![(written.order, wanted.order)]
        }
        _ => return None,
    };
    let mut replacements = Vec::new();
    for (argument, (old, new)) in given.into_iter().zip(changes) {
        if argument.order != old {
            return None;
        }
        let span = tokens.span(argument.token);
        replacements.extend((old != new).then(|| Replacement::new(span, argument.spell(new))));
    }
    Some(replacements)
}

/// Gives its orders to a call that has none, and so is seq_cst.
fn implied_order(tokens: &Tokens, call: &Call, edit: &Edit) -> Option<Vec<Replacement>> {
    let (name, is_member) = (tokens.word(call.name), is_member(tokens, call));
    let expected = standard_function(tokens, call)?.1 + usize::from(!is_member);
    let takes_none = is_member || name.starts_with("atomic_") && !name.ends_with("_explicit");
    if !takes_none
        || call.arguments.len() != expected
        || edit.operation.kind == OperationKind::Fence
    {
        return None;
    }
    let namespace = if is_member || tokens.word_before(call.name) == "::" {
        "std::"
    } else {
        ""
    };
    let orders = [edit.wanted.order].into_iter().chain(edit.wanted.failure);
    let added: String = orders
        .map(|order| {
            format!(
                ", {namespace}memory_order_{}",
                OrderChange::order_name(order)
            )
        })
        .collect();
    let (after_name, after_arguments) = (tokens.span(call.name).end, tokens.span(call.end - 1).end);
    let mut replacements = vec![Replacement::new(
        after_arguments..after_arguments,
        &added[if expected == 0 { 2 } else { 0 }..],
    )];
    replacements
        .extend((!is_member).then(|| Replacement::new(after_name..after_name, "_explicit")));
    Some(replacements)
}

/// Calls another wrapper at the site.
pub fn renamed(tokens: &Tokens, edit: &Edit, old: &str, new: &str) -> Option<Vec<Replacement>> {
    let outer = tokens.call(tokens.at(edit.operation.site())?)?;
    // A function's arguments have places of their own, but a macro's do not.
    let end = if tokens.word(outer.name) == old {
        outer.name + 1
    } else {
        outer.end
    };
    let calls = (tokens.calls_in(outer.name..end)).filter(|call| tokens.word(call.name) == old);
    let replacements: Vec<_> = calls
        .map(|call| Replacement::new(tokens.span(call.name), new))
        .collect();
    (!replacements.is_empty()).then_some(replacements)
}
