//! The call tree: which calls, from each thread's function down, lead to the choices.

use super::Charge;
use super::accounts::{Account, Accounts, Subject, UNIT_WEIGHT};
use super::place::Call;
use crate::ShortLine;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Only calls that lead to a choice are in it.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct CallTree {
    /// In preorder, with the heaviest sibling first. Each thread function is a root.
    pub nodes: Vec<CallNode>,
    /// All the executions of the run.
    pub executions: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CallKind {
    /// The function that a thread runs. Threads that run the same one share the node.
    Thread,
    /// One call of a function, from one place.
    Call,
    /// The site of events with choices. It has no children.
    Site,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CallNode {
    pub kind: CallKind,
    /// Such as `worker`, `lock() at main.c:12` or `tail at lock.h:30`.
    pub name: String,
    /// The function that is run or called, or that holds the site.
    pub function: String,
    /// Where the call or the site is. A thread's function has none.
    pub line: Option<ShortLine>,
    /// From 1; 0 if unknown.
    pub column: u32,
    /// What a site's choices were about.
    pub variables: Vec<String>,
    pub depth: usize,
    /// Indices into [`CallTree::nodes`].
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// What the choices at or below it led to. Those of siblings overlap.
    pub cost: Charge,
    /// Its executions, if each is split evenly among the choices on the way to it. A node's weight
    /// is the sum of its children's, as a flame graph needs.
    pub weight: f64,
}

impl CallTree {
    pub fn roots(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].parent.is_none())
    }

    /// A node, then its parent, and so on up to a root.
    pub fn path(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Whether any site is in a called function. If not, the tree says no more than the lines do.
    pub fn has_calls(&self) -> bool {
        self.nodes.iter().any(|node| node.kind == CallKind::Call)
    }

    /// The `limit` heaviest sites and all that leads to them, in preorder.
    pub fn heaviest(&self, limit: usize) -> Vec<usize> {
        let mut sites: Vec<_> = self.sites().collect();
        sites.sort_by(|&a, &b| self.nodes[b].weight.total_cmp(&self.nodes[a].weight));
        let kept = sites.iter().take(limit).flat_map(|&site| self.path(site));
        BTreeSet::from_iter(kept).into_iter().collect()
    }

    pub fn sites(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].kind == CallKind::Site)
    }
}

pub(super) fn call_tree(accounts: &Accounts) -> CallTree {
    let mut ranked = accounts.ranked();
    ranked.sort_by(|a, b| weight(b.2).total_cmp(&weight(a.2)));
    let mut children = FxHashMap::<_, Vec<_>>::default();
    for (number, subject, account) in ranked {
        if let Subject::Call(call, parent) = subject {
            (children.entry(*parent).or_default()).push((number, node(call, account)));
        }
    }
    let mut children_of = |account, index| {
        let children = children.remove(&account).unwrap_or_default();
        children.into_iter().rev().map(move |child| (child, index))
    };
    let mut pending: Vec<_> = children_of(None, None).collect();
    let mut nodes: Vec<CallNode> = Vec::new();
    while let Some(((number, mut node), parent)) = pending.pop() {
        let index = nodes.len();
        if let Some(above) = parent.map(|parent: usize| &mut nodes[parent]) {
            above.children.push(index);
            (node.parent, node.depth) = (parent, above.depth + 1);
        }
        nodes.push(node);
        pending.extend(children_of(Some(number), Some(index)));
    }
    add_columns_to_equal_names(&mut nodes);
    let executions = accounts.total.executions;
    CallTree { nodes, executions }
}

fn weight(account: &Account) -> f64 {
    account.weight as f64 / UNIT_WEIGHT as f64
}

fn node(call: &Call, account: &Account) -> CallNode {
    let function = Some(&*call.function).filter(|name| !name.is_empty());
    let function = function.unwrap_or("?");
    let variables = Vec::from_iter(account.variables.iter().cloned());
    let what = match (call.kind, &variables[..]) {
        (CallKind::Thread, _) => function.into(),
        (CallKind::Call, _) => format!("{function}()"),
        (_, []) => "event".into(),
        (_, [_] | [_, _]) => variables.join(", "),
        (_, [first, rest @ ..]) => format!("{first} and {} more", rest.len()),
    };
    CallNode {
        kind: call.kind,
        name: (call.line.as_ref()).map_or(what.clone(), |line| format!("{what} at {line}")),
        function: function.into(),
        line: call.line.clone(),
        column: call.column,
        variables,
        depth: 0,
        parent: None,
        children: Vec::new(),
        cost: account.charge(),
        weight: weight(account),
    }
}

/// Two calls or two atomics on one line are two nodes, and their names should say so.
fn add_columns_to_equal_names(nodes: &mut [CallNode]) {
    let mut counts = FxHashMap::<_, u32>::default();
    for node in &*nodes {
        *counts.entry((node.parent, node.name.clone())).or_default() += 1;
    }
    for node in nodes.iter_mut().filter(|node| node.column > 0) {
        if counts[&(node.parent, node.name.clone())] > 1 {
            node.name += &format!(":{}", node.column);
        }
    }
}
