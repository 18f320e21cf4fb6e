//! Finds the wrapper that a library already has for a new order, such as `store_rel` for
//! `store_rlx`. Every library names them otherwise, so it goes by their code: after inlining, the
//! right one is the same as the site's edited copy of its present wrapper.

use super::{FUNCTION_NAME, Function, Module, Role, pattern};
use crate::site::Place;
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

/// What may differ between equal functions: metadata, attribute groups and comments.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"!\d+|#\d+|;.*"));
static LOCAL_LINKAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern("^define (internal|linkonce_odr|available_externally) "));

impl Module {
    /// The function to call at each site instead of its wrapper, where there is one. This module
    /// has the edits, and also the functions that the program never calls. `optimise` inlines.
    pub fn replacements<'a>(
        &self,
        sites: impl Iterator<Item = &'a Place>,
        optimise: impl FnOnce(&str) -> Option<String>,
    ) -> HashMap<Place, String> {
        let searches: Vec<_> = sites
            .filter_map(|site| {
                self.copy_called_at(site)
                    .map(|copy| (site, copy, self.candidates(site, copy)))
            })
            .collect();
        let is_compared = |name: &str| {
            (searches.iter()).any(|(_, copy, others)| *copy == name || others.contains(&name))
        };
        let optimised = (!searches.is_empty()).then(|| optimise(&self.keeping(is_compared)));
        let optimised = Self::parse(&optimised.flatten().unwrap_or_default());
        let code: HashMap<_, _> = (optimised.functions.iter())
            .map(|(name, function)| (name.as_str(), function.code()))
            .collect();
        let replacement = |(site, copy, candidates): &(&Place, &str, Vec<&str>)| {
            let wanted = code.get(copy)?;
            let alike = candidates
                .iter()
                .filter(|&name| code.get(name) == Some(wanted));
            let shared_start = |name: &&&str| {
                name.bytes()
                    .zip(copy.bytes())
                    .take_while(|(a, b)| a == b)
                    .count()
            };
            // Linking numbers a static function that several files have.
            let name = alike.max_by_key(shared_start)?[1..].split('.').next()?;
            Some(((*site).clone(), name.to_owned()))
        };
        searches.iter().filter_map(replacement).collect()
    }

    fn copy_called_at(&self, site: &Place) -> Option<&str> {
        let lines = self.functions.values().flat_map(|function| &function.body);
        let copies = lines.filter_map(|line| match &line.role {
            Role::Call(callee) if line.path.last() == Some(site) && is_copy(callee) => Some(callee),
            _ => None,
        });
        let copies: Vec<_> = copies.collect();
        // A macro can call several wrappers from one place.
        let is_one_wrapper =
            (copies.windows(2)).all(|pair| pair[0].split('.').next() == pair[1].split('.').next());
        Some(copies.first().filter(|_| is_one_wrapper)?)
    }

    /// C functions with the copy's signature, which are defined beside the wrapper and before the site.
    fn candidates(&self, site: &Place, copy: &str) -> Vec<&str> {
        let Some(wrapper) = self.functions.get(copy) else {
            return Vec::new();
        };
        let (signature, folder) = (
            wrapper.signature(),
            wrapper.place.as_ref().and_then(|place| place.file.parent()),
        );
        let is_in_reach = |place: &Place| {
            place.file.parent() == folder && (place.file != site.file || place.line < site.line)
        };
        let candidates = self.functions.iter().filter(|(name, function)| {
            let is_c = !name.starts_with("@_Z") && !name.starts_with("@\"");
            is_c && !is_copy(name)
                && function.place.as_ref().is_some_and(is_in_reach)
                && function.signature() == signature
        });
        candidates.map(|(name, _)| name.as_str()).collect()
    }

    /// The text for an optimiser, which may inline every function but must keep the chosen ones.
    fn keeping(&self, is_kept: impl Fn(&str) -> bool) -> String {
        let mut text = self
            .declarations
            .replace("{ noinline ", "{ alwaysinline ")
            .replace(" noinline ", " ");
        for (name, function) in &self.functions {
            match is_kept(name) {
                true => text += &LOCAL_LINKAGE.replace(&function.header, "define "),
                false => text += &function.header,
            }
            text.extend(function.body.iter().flat_map(|line| ["\n", &line.text]));
            text += "\n}\n";
        }
        text
    }
}

impl Function {
    /// Its header without the names of itself and its parameters.
    fn signature(&self) -> Vec<String> {
        let header = FUNCTION_NAME.replace(&self.header, "( ");
        let header = INCIDENTAL.replace_all(&header, "");
        let words = header
            .split_whitespace()
            .filter(|word| !word.starts_with('%'));
        words.map(String::from).collect()
    }

    fn code(&self) -> String {
        let lines = self
            .body
            .iter()
            .map(|line| INCIDENTAL.replace_all(&line.text, ""));
        lines.collect()
    }
}

fn is_copy(name: &str) -> bool {
    name.starts_with('@') && name.contains(".edited.")
}
