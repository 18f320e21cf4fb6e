//! Applies edits to one site each. Where the site calls a wrapper, it gets a copy of the wrapper
//! with the new order, so that the wrapper's other callers keep theirs.

use super::{FUNCTION_NAME, Function, Line, Module, ORDERS, Role, metadata, pattern};
use crate::site::{Edit, Operation, OperationKind, OperationOrders, Place};
use regex::{NoExpand, Regex};
use std::collections::HashMap;
use std::sync::LazyLock;
use trace::Ordering;

static COMDAT: LazyLock<Regex> = LazyLock::new(|| pattern(r#" comdat(\(\$([-\w$.]+|"[^"]*")\))?"#));

/// An edit on the way down from its site, and the part of its path that is still to come.
#[derive(Clone, Copy)]
struct Descent<'a> {
    edit: &'a Edit,
    rest: &'a [Place],
}

struct Rewriter<'a> {
    module: &'a Module,
    edits: &'a [Edit],
    /// The definitions of the copied wrappers.
    copies: String,
    /// For the names of copies and registers.
    serial: usize,
    free_metadata: u32,
    /// The functions being copied, since a wrapper might call itself.
    copying: Vec<&'a str>,
}

impl Module {
    /// The module's text with the edits.
    pub fn with_edits(&self, edits: &[Edit]) -> String {
        let mut rewriter = Rewriter {
            module: self,
            edits,
            copies: String::new(),
            serial: 0,
            free_metadata: self.metadata.first_free_number(),
            copying: Vec::new(),
        };
        let mut text = self.declarations.clone();
        for function in self.functions.values() {
            text += &format!("{}\n{}}}\n", function.header, rewriter.body(function, &[]));
        }
        text + &rewriter.copies
    }

    /// Whether an edit of this operation would find its instruction.
    pub fn has(&self, operation: &Operation) -> bool {
        let mut lines = self.functions.values().flat_map(|function| &function.body);
        lines.any(|line| {
            (line.after_site(&operation.path))
                .is_some_and(|rest| self.reaches(line, rest, operation.kind, 0))
        })
    }

    /// Whether `line` is an operation of this kind, or leads to one through the places in `rest`.
    fn reaches(&self, line: &Line, rest: &[Place], kind: OperationKind, depth: usize) -> bool {
        const MAX_DEPTH: usize = 32;
        match line.role {
            Role::Performs(own) => own == kind && rest.is_empty(),
            _ => {
                depth < MAX_DEPTH
                    && (self.callees(line))
                        .any(|(_, callee)| self.leads_on(callee, rest, kind, depth + 1))
            }
        }
    }

    fn leads_on(
        &self,
        callee: &Function,
        rest: &[Place],
        kind: OperationKind,
        depth: usize,
    ) -> bool {
        // Past the path's end come only GenMC's own headers, whose instructions have no place.
        let is_within = |line: &&Line| !line.path.is_empty() || callee.place.is_none();
        callee.body.iter().filter(is_within).any(|line| {
            (rest.strip_prefix(&line.path[..]))
                .is_some_and(|rest| self.reaches(line, rest, kind, depth))
        })
    }

    /// A call through a pointer could be of any function that is not GenMC's.
    fn callees<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = (&'a String, &'a Function)> {
        let callee = match &line.role {
            Role::Call(callee) => callee.as_str(),
            _ => "",
        };
        let any = callee
            .starts_with('%')
            .then_some(&self.functions)
            .into_iter()
            .flatten();
        let direct = self.functions.get_key_value(callee);
        direct
            .into_iter()
            .chain(any.filter(|(_, function)| function.place.is_some()))
    }
}

impl Line {
    /// If this instruction is at the site that `path` begins with, what is left of the path.
    fn after_site<'a>(&self, path: &'a [Place]) -> Option<&'a [Place]> {
        (0..self.path.len()).find_map(|outer| path.strip_prefix(&self.path[outer..]))
    }
}

impl<'a> Rewriter<'a> {
    /// `inherited` are the edits of the one call that this copy of the function is for.
    fn body(&mut self, function: &'a Function, inherited: &[Descent<'a>]) -> String {
        let (mut text, mut fences_at_labels) = (String::new(), HashMap::<&str, String>::new());
        for line in &function.body {
            let module = self.module;
            let reaches = |descent: &Descent| {
                module.reaches(line, descent.rest, descent.edit.operation.kind, 0)
            };
            let starting = (self.edits.iter()).filter_map(|edit| {
                Some(Descent {
                    edit,
                    rest: line.after_site(&edit.operation.path)?,
                })
            });
            let starting: Vec<_> = starting.filter(reaches).collect();
            let continuing = (inherited.iter()).filter_map(|&Descent { edit, rest }| {
                Some(Descent {
                    edit,
                    rest: rest.strip_prefix(&line.path[..])?,
                })
            });
            let descents = continuing.filter(reaches).chain(starting.iter().copied());
            let descents: Vec<_> = descents
                .filter(|descent| descent.edit.wanted != descent.edit.written)
                .collect();

            let fence = |side: fn(&Edit) -> Option<Ordering>| {
                let order = (starting.iter().filter_map(|descent| side(descent.edit)))
                    .reduce(Ordering::joined);
                order
                    .map(|order| fence_beside(line, order))
                    .unwrap_or_default()
            };
            text += &fence(|edit| edit.fence_before);
            text += &self.instruction(line, &descents);
            let after = fence(|edit| edit.fence_after);
            // A call that may throw ends its block, and goes on at a label.
            match line
                .text
                .split_once("to label %")
                .and_then(|(_, rest)| rest.split(' ').next())
            {
                Some(label) => drop(fences_at_labels.insert(label, after)),
                None => text += &after,
            }
            let label = line.text.split_once(':').map(|(label, _)| label);
            text.extend(label.and_then(|label| fences_at_labels.remove(label)));
        }
        text
    }

    fn instruction(&mut self, line: &'a Line, descents: &[Descent<'a>]) -> String {
        match (&line.role, descents.first()) {
            (Role::Performs(OperationKind::Fence), Some(first))
                if first.edit.wanted.order == Ordering::Relaxed =>
            {
                String::new()
            }
            (Role::Performs(_), Some(first)) => with_orders(&line.text, first.edit.wanted) + "\n",
            (Role::Call(callee), Some(_)) => self.redirected(line, callee, descents),
            _ => format!("{}\n", line.text),
        }
    }

    /// The call, made to a copy of its callee that has the edits.
    fn redirected(&mut self, call: &'a Line, callee: &str, descents: &[Descent<'a>]) -> String {
        let (module, mut selections, mut target) = (self.module, String::new(), callee.to_owned());
        for (name, function) in module.callees(call) {
            let leads_on = |descent: &Descent| {
                module.leads_on(function, descent.rest, descent.edit.operation.kind, 0)
            };
            let descents: Vec<_> = descents.iter().copied().filter(leads_on).collect();
            if descents.is_empty() || self.copying.contains(&name.as_str()) {
                continue;
            }
            let copy = self.copy(name, function, &descents);
            if callee.starts_with('@') {
                target = copy;
            } else {
                let (test, chosen) = (self.fresh("%is"), self.fresh("%callee"));
                selections += &format!("  {test} = icmp eq ptr {callee}, {name}\n");
                selections += &format!("  {chosen} = select i1 {test}, ptr {copy}, ptr {target}\n");
                target = chosen;
            }
        }
        let call = call
            .text
            .replacen(&format!(" {callee}("), &format!(" {target}("), 1);
        format!("{selections}{call}\n")
    }

    /// Returns the copy's name.
    fn copy(&mut self, name: &'a str, function: &'a Function, descents: &[Descent<'a>]) -> String {
        self.copying.push(name);
        let body = self.body(function, descents);
        self.copying.pop();
        let copy = match name.strip_suffix('"') {
            Some(unclosed) => self.fresh(unclosed) + "\"",
            None => self.fresh(name),
        };
        let header = FUNCTION_NAME
            .replace(&function.header, NoExpand(&format!("{copy}(")))
            .into_owned();
        let definition = format!("{}\n{body}}}\n", COMDAT.replace(&header, ""));
        self.copies += &(self.module.metadata).copy_for(&definition, &mut self.free_metadata);
        copy
    }

    fn fresh(&mut self, name: &str) -> String {
        self.serial += 1;
        format!("{name}.edited.{}", self.serial)
    }
}

/// A wrapper that takes its order as a parameter has an instruction for each order. All get the
/// new one, so it no longer matters which is taken.
fn with_orders(instruction: &str, orders: OperationOrders) -> String {
    let words = [orders.order].into_iter().chain(orders.failure);
    let words: String = words.flat_map(|order| [" ", spelling(order)]).collect();
    ORDERS.replace(instruction, NoExpand(&words)).into()
}

fn fence_beside(line: &Line, order: Ordering) -> String {
    let location = metadata::number(&line.text, "!dbg !").map(|node| format!(", !dbg !{node}"));
    format!(
        "  fence {}{}\n",
        spelling(order),
        location.unwrap_or_default()
    )
}

fn spelling(order: Ordering) -> &'static str {
    match order {
        Ordering::NotAtomic | Ordering::Relaxed => "monotonic",
        Ordering::Acquire => "acquire",
        Ordering::Release => "release",
        Ordering::AcqRel => "acq_rel",
        Ordering::SeqCst => "seq_cst",
    }
}
