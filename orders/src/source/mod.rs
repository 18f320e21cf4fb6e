//! Says a choice of orders in the user's source.

mod fences;
mod respell;
#[cfg(test)]
mod tests;
mod tokens;

use crate::catalogue::{Catalogue, Orders};
use crate::site::{Edit, Operation, OperationKind, Place, Site, shown};
use analysis::findings::ChangeKind;
use runner::Error;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use tokens::Tokens;
use trace::Ordering;

/// Files as they were compiled.
pub type Texts = BTreeMap<PathBuf, Vec<u8>>;

/// By site.
pub type OtherWrappers = HashMap<Place, OtherWrapper>;

/// The function that a site should call instead of its wrapper.
pub struct OtherWrapper {
    pub name: String,
    /// It is seq_cst, where acq_rel would do.
    pub is_stronger: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Replacement {
    start: usize,
    end: usize,
    text: String,
}

impl Replacement {
    fn new(bytes: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            start: bytes.start,
            end: bytes.end,
            text: text.into(),
        }
    }
}

#[derive(Default)]
pub struct Patch {
    /// Each changed file, before and after.
    files: Vec<(PathBuf, [Vec<u8>; 2])>,
    /// The changes that it makes. An operation's `Order` stands for its `FailureOrder` too.
    pub sites: BTreeSet<Site>,
}

impl Patch {
    /// `wrappers` has the function to call instead at some sites.
    pub fn new(
        catalogue: &Catalogue,
        orders: &Orders,
        texts: &Texts,
        wrappers: &OtherWrappers,
    ) -> Self {
        let mut patch = Self::default();
        for (file, text) in texts {
            let is_here = |&operation: &usize| catalogue.operation(operation).site().file == *file;
            let operations: BTreeSet<_> = orders
                .keys()
                .map(|site| site.operation)
                .filter(is_here)
                .collect();
            if operations.is_empty() {
                continue;
            }
            let editor = Editor {
                catalogue,
                orders,
                wrappers,
                tokens: Tokens::new(text),
            };
            let mut replacements = BTreeSet::new();
            for operation in operations {
                for part in [
                    ChangeKind::Order,
                    ChangeKind::FenceBefore,
                    ChangeKind::FenceAfter,
                ] {
                    if let Some(found) = editor.replacements(operation, part) {
                        replacements.extend(found);
                        patch.sites.insert(Site { operation, part });
                    }
                }
            }
            if !replacements.is_empty() {
                patch
                    .files
                    .push((file.clone(), [text.clone(), apply(text, replacements)]));
            }
        }
        patch
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// For `patch -p1` or `git apply` in the working folder.
    pub fn unified_diff(&self) -> String {
        let file_diff = |(file, texts): &(PathBuf, [Vec<u8>; 2])| {
            let [old, new] = texts.each_ref().map(|text| String::from_utf8_lossy(text));
            // Only a tab after it tells `patch` that a name goes on past a space.
            let name = shown(file);
            let name = if name.contains(' ') {
                name + "\t"
            } else {
                name
            };
            let [a, b] =
                ["a", "b"].map(|side| Path::new(side).join(&name).to_string_lossy().into_owned());
            similar::TextDiff::from_lines(&*old, &*new)
                .unified_diff()
                .header(&a, &b)
                .to_string()
        };
        self.files.iter().map(file_diff).collect()
    }

    /// Changes all files or none.
    pub fn write(&self) -> Result<(), Error> {
        for (file, [old, _]) in &self.files {
            let refuse = |why| Err(Error::Job(format!("{} {why}", shown(file))));
            if std::fs::read(file).map_err(Error::at(file))? != *old {
                return refuse("has changed since it was compiled");
            } else if file
                .metadata()
                .map_err(Error::at(file))?
                .permissions()
                .readonly()
            {
                return refuse("is read-only");
            }
        }
        let written = (self.files.iter()).try_for_each(|(file, [_, new])| replace(file, new));
        written.or_else(|error| self.take_back().and(Err(error)))
    }

    /// Restores each file that is still as this patch left it.
    pub fn take_back(&self) -> Result<(), Error> {
        let is_ours = |(file, [_, new]): &&(PathBuf, [Vec<u8>; 2])| {
            std::fs::read(file).is_ok_and(|now| now == *new)
        };
        (self.files.iter().filter(is_ours)).try_for_each(|(file, [old, _])| replace(file, old))
    }
}

fn replace(file: &Path, text: &[u8]) -> Result<(), Error> {
    safe_file::write(file, |out| out.write_all(text)).map_err(Error::at(file))
}

fn apply(text: &[u8], replacements: BTreeSet<Replacement>) -> Vec<u8> {
    let (mut result, mut done) = (Vec::new(), 0);
    for replacement in replacements {
        result.extend(&text[done.min(replacement.start)..replacement.start]);
        result.extend(replacement.text.bytes());
        done = done.max(replacement.end);
    }
    result.extend(&text[done..]);
    result
}

/// Finds the edits in one file.
struct Editor<'a> {
    catalogue: &'a Catalogue,
    orders: &'a Orders,
    wrappers: &'a OtherWrappers,
    tokens: Tokens<'a>,
}

impl Editor<'_> {
    fn replacements(&self, operation: usize, part: ChangeKind) -> Option<Vec<Replacement>> {
        let edit = self.catalogue.edit(operation, self.orders);
        let (order, is_after) = match part {
            ChangeKind::FenceBefore => (edit.fence_before?, false),
            ChangeKind::FenceAfter => (edit.fence_after?, true),
            _ => return self.new_order(operation, &edit),
        };
        let site = edit.operation.site();
        // Of a macro or of `x++`, the statement's end need not be next to this operation.
        if self.others_at_site(&edit).next().is_some() && !self.calls_wrapper(operation) {
            return None;
        }
        let accesses = self.catalogue.operations.keys().map(Operation::site);
        let accesses = accesses.filter(|place| place.file == site.file);
        Some(vec![fences::added(
            &self.tokens,
            site,
            is_after,
            order,
            accesses,
        )?])
    }

    /// The kinds of the site's other operations. Those of a template's instances do not count if
    /// they change alike, as one edit of the text then serves them all.
    fn others_at_site(&self, edit: &Edit) -> impl Iterator<Item = OperationKind> {
        let essence = |edit: &Edit| (edit.operation.kind, edit.written, edit.wanted);
        (0..self.catalogue.operations.len())
            .filter(|&other| self.catalogue.operation(other).site() == edit.operation.site())
            .map(|other| self.catalogue.edit(other, self.orders))
            .filter(move |other| essence(other) != essence(edit))
            .map(|other| other.operation.kind)
    }

    fn new_order(&self, operation: usize, edit: &Edit) -> Option<Vec<Replacement>> {
        if edit.wanted == edit.written || self.catalogue.operations[operation].varies {
            return None;
        }
        let (site, kind) = (edit.operation.site(), edit.operation.kind);
        let others: Vec<_> = self.others_at_site(edit).collect();
        let is_dropped = kind == OperationKind::Fence && edit.wanted.order == Ordering::Relaxed;
        let is_fence_call = self.calls_wrapper(operation)
            || self
                .name_at(site)
                .is_some_and(|name| name.ends_with("thread_fence"));
        let removed = || {
            let removal = fences::removed(&self.tokens, site)?;
            (is_dropped && is_fence_call && others.is_empty()).then(|| vec![removal])
        };
        let is_only_atomic = !others.iter().any(|other| other.is_atomic());
        let respelled = || {
            respell::arguments(&self.tokens, edit, is_only_atomic)
                .filter(|_| !others.contains(&kind))
        };
        let renamed = || {
            respell::renamed(
                &self.tokens,
                edit,
                self.catalogue.wrapper(operation)?,
                &self.wrappers.get(site)?.name,
            )
        };
        removed().or_else(respelled).or_else(renamed)
    }

    /// Whether the text at the site is the call of the operation's wrapper, and not some macro's.
    fn calls_wrapper(&self, operation: usize) -> bool {
        let name = self.name_at(self.catalogue.operation(operation).site());
        name.is_some() && name == self.catalogue.wrapper(operation)
    }

    fn name_at(&self, site: &Place) -> Option<&str> {
        Some(
            self.tokens
                .word(self.tokens.call(self.tokens.at(site)?)?.name),
        )
    }
}
