//! The words of a query that are about operations, such as MPI's calls.

use super::QueryError;
use super::query::Spanned;
use std::collections::BTreeSet;
use trace::{EventId, Operation, Tables, printable};

const PENDING: &str = "pending";

/// A bare word is an operation's name, role or channel, or says that it is a choice or was never
/// issued. Fails if it is none of these in this run.
pub fn named<'a>(
    tables: &'a Tables,
    word: &'a Spanned,
) -> Result<impl Fn(EventId) -> bool + use<'a>, QueryError> {
    let vocabulary = tables.vocabulary();
    let is = |other: &str| word.text.eq_ignore_ascii_case(other);
    // A function's name in the source has the library's prefix.
    let unprefixed = word.text.split_once('_').map_or("", |(_, rest)| rest);
    let fits = move |id, operation: &Operation| {
        let event = tables.event(id);
        let name = tables.name(event.spelling);
        // `Send` is that call alone, and `send` any call that sends.
        word.text == operation.role.name()
            || is(name)
            || unprefixed == name
            || word.text == tables.name(event.location)
            || (operation.is_choice && is(vocabulary.choice))
            || (operation.issued.is_none() && is(PENDING))
    };
    let fits = move |id| tables.operation(id).is_some_and(|own| fits(id, own));
    let roles = ["send", "receive", "probe", "collective", "wait"];
    let general = roles.into_iter().chain([vocabulary.choice, PENDING]);
    if general.clone().any(is) || tables.events().any(|(id, _)| fits(id)) {
        return Ok(fits);
    }
    let names = tables
        .events()
        .map(|(_, event)| tables.name(event.spelling));
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>()).join(", ");
    let general = Vec::from_iter(general).join(", ");
    Err(QueryError {
        message: printable(&format!(
            "no {} is `{}`; this run has {names}; other words are {general}, and `blocked` for a \
             deadlock",
            vocabulary.event, word.text
        ))
        .into(),
        span: word.span.clone(),
    })
}

/// Whether an operation's label has this part, such as `tag 5`.
pub fn has_detail(tables: &Tables, id: EventId, part: &str) -> bool {
    let detail = tables.operation(id).map(|own| tables.name(own.detail));
    detail.is_some_and(|detail| detail.split(", ").any(|own| own == part))
}
