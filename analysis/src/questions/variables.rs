//! Matches the names that users type with the locations of a trace.

use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::collections::BTreeSet;
use trace::{Name, Tables, printable};

const NAMES_LISTED: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("no variable is named `{}`; {}", printable(.name), printable(.hint))]
pub struct UnknownVariable {
    pub name: String,
    hint: String,
}

impl UnknownVariable {
    /// `other_words` are what else the user may have meant to type.
    pub(super) fn new(name: &str, traces: &[&Tables], other_words: &[&str]) -> Self {
        let known: BTreeSet<_> = traces.iter().flat_map(|tables| accessed(tables)).collect();
        let names = known.iter().map(|name| &**name);
        let nearest = (names.clone().chain(other_words.iter().copied()))
            .map(|word| (strsim::osa_distance(name, word), word))
            .min()
            .filter(|&(distance, _)| distance <= name.len() / 3);
        let listed = names.take(NAMES_LISTED).collect::<Vec<_>>().join(", ");
        let hint = match (nearest, known.len()) {
            (Some((_, word)), _) => format!("did you mean `{word}`?"),
            (None, 0) => "no event accesses one".into(),
            (None, ..=NAMES_LISTED) => format!("there are {listed}"),
            (None, all) => format!("there are {listed} and {} more", all - NAMES_LISTED),
        };
        Self {
            name: name.into(),
            hint,
        }
    }
}

/// A location's name without the number of its allocation: `node.next` for `node#2_3.next`.
pub fn without_allocation(location: &str) -> Cow<'_, str> {
    let Some((object, numbered)) = location.split_once('#') else {
        return location.into();
    };
    let part = numbered.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_');
    format!("{object}{part}").into()
}

/// The variables that some event reads or writes, and the channels of operations.
pub fn accessed(tables: &Tables) -> BTreeSet<Cow<'_, str>> {
    let has_channel =
        |id| tables.operation(id).is_some() && tables.event(id).location != Name::EMPTY;
    let accesses = (tables.events()).filter(|&(id, e)| e.kind.is_access() || has_channel(id));
    let locations: FxHashSet<_> = accesses.map(|(_, event)| event.location).collect();
    (locations.into_iter())
        .map(|location| without_allocation(tables.name(location)))
        .collect()
}

/// The locations that `name` stands for: itself, its fields and its elements, in any allocation.
pub fn locations_named(tables: &Tables, name: &str) -> FxHashSet<Name> {
    let is_within = |location: &str| {
        (location.strip_prefix(name))
            .is_some_and(|part| part.is_empty() || part.starts_with(['.', '[', '+']))
    };
    let mut locations: FxHashSet<_> = tables.events().map(|(_, event)| event.location).collect();
    locations.retain(|&location| {
        let text = tables.name(location);
        location != Name::EMPTY && (is_within(text) || is_within(&without_allocation(text)))
    });
    locations
}

/// Refuses a name that stands for no location, with a hint at the right one.
pub fn check_variable(tables: &Tables, name: &str) -> Result<(), UnknownVariable> {
    Selection::in_each([tables], &[name.into()]).map(drop)
}

/// The locations of one trace that a question is narrowed to.
pub struct Selection(Option<FxHashSet<Name>>);

impl Selection {
    /// No names select everything. Each name must be known to one of the traces.
    pub fn in_each<const N: usize>(
        traces: [&Tables; N],
        names: &[String],
    ) -> Result<[Self; N], UnknownVariable> {
        let mut selections = traces.map(|_| Self(None));
        for name in names.iter().map(|name| name.trim()) {
            let found = traces.map(|tables| locations_named(tables, name));
            if found.iter().all(FxHashSet::is_empty) {
                return Err(UnknownVariable::new(name, &traces, &[]));
            }
            for (selection, locations) in selections.iter_mut().zip(found) {
                selection.0.get_or_insert_default().extend(locations);
            }
        }
        Ok(selections)
    }

    pub fn contains(&self, location: Name) -> bool {
        (self.0.as_ref()).is_none_or(|locations| locations.contains(&location))
    }
}
