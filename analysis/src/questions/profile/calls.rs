//! The call tree: which calls, from each thread's function down, lead to the choices.

use super::cost::{Accounts, Choice, Cost, Counts};
use crate::ShortLine;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use trace::{Name, StackId, StepId, Tables};

/// Only calls that lead to a choice are in it.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct CallTree {
    /// In preorder, with the heaviest sibling first. Each thread function is a root.
    pub nodes: Vec<CallNode>,
    /// All the executions of the run.
    pub executions: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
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
    pub cost: Cost,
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

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum NodeKey {
    Thread(Name),
    /// The stack of the call, and the function called. A pointer can call several from one place.
    Call(StackId, Name),
    Site(StackId),
}

#[derive(Default)]
struct NodeTotals {
    parent: Option<usize>,
    weight: f64,
    variables: BTreeSet<String>,
}

/// An account for each node of the call tree. A choice is charged to its site and all above it.
#[derive(Default)]
pub struct CallAccounts {
    accounts: Accounts<NodeKey>,
    /// By the number of the account.
    entries: Vec<NodeTotals>,
}

impl CallAccounts {
    /// The number of a site's account.
    pub fn site(
        &mut self,
        tables: &Tables,
        site: StackId,
        variable: Option<&str>,
    ) -> Option<usize> {
        let stacks: Vec<_> = tables.stack_and_callers(site).collect();
        let function = |stack| tables.frame(stack).function;
        let thread = NodeKey::Thread(function(*stacks.last()?));
        let calls = (stacks.windows(2).rev()).map(|pair| NodeKey::Call(pair[1], function(pair[0])));
        let mut parent = None;
        for key in [thread]
            .into_iter()
            .chain(calls)
            .chain([NodeKey::Site(site)])
        {
            let number = self.accounts.number(key);
            if number == self.entries.len() {
                self.entries.push(NodeTotals {
                    parent,
                    ..NodeTotals::default()
                });
            }
            parent = Some(number);
        }
        self.entries[parent?]
            .variables
            .extend(variable.map(String::from));
        parent
    }

    pub fn open(&mut self, site: Option<usize>, choice: Choice) {
        self.up_from(site, |accounts, number, _| accounts.open(number, choice));
    }

    pub fn charge_last(&mut self, site: Option<usize>, counts: Counts) {
        self.up_from(site, |accounts, number, _| {
            accounts.charge_last(number, counts)
        });
    }

    pub fn close(
        &mut self,
        site: Option<usize>,
        choice: Choice,
        step: StepId,
        below: Counts,
        weight: f64,
    ) {
        self.up_from(site, |accounts, number, entry| {
            accounts.close(number, choice, step, below);
            entry.weight += weight;
        });
    }

    fn up_from(
        &mut self,
        mut account: Option<usize>,
        mut charge: impl FnMut(&mut Accounts<NodeKey>, Option<usize>, &mut NodeTotals),
    ) {
        while let Some(entry) = account.map(|number| &mut self.entries[number]) {
            charge(&mut self.accounts, account, entry);
            account = entry.parent;
        }
    }

    pub fn into_tree(self, tables: &Tables, executions: u64) -> CallTree {
        let mut accounts: Vec<_> = self.accounts.ranked().collect();
        let weight = |number: usize| self.entries[number].weight;
        accounts.sort_by(|a, b| weight(b.0).total_cmp(&weight(a.0)));
        let mut children = FxHashMap::<_, Vec<_>>::default();
        for account in accounts {
            children
                .entry(self.entries[account.0].parent)
                .or_default()
                .push(account);
        }
        let mut children_of = |account, index| {
            let children = children.remove(&account).unwrap_or_default();
            children.into_iter().rev().map(move |child| (child, index))
        };
        let mut pending: Vec<_> = children_of(None, None).collect();
        let mut nodes: Vec<CallNode> = Vec::new();
        while let Some(((number, key, cost), parent)) = pending.pop() {
            let (index, mut node) = (nodes.len(), self.node(tables, number, key, cost));
            if let Some(above) = parent.map(|parent: usize| &mut nodes[parent]) {
                above.children.push(index);
                (node.parent, node.depth) = (parent, above.depth + 1);
            }
            nodes.push(node);
            pending.extend(children_of(Some(number), Some(index)));
        }
        add_columns_to_equal_names(&mut nodes);
        CallTree { nodes, executions }
    }

    fn node(&self, tables: &Tables, number: usize, key: NodeKey, cost: Cost) -> CallNode {
        let (kind, function, place) = match key {
            NodeKey::Thread(function) => (CallKind::Thread, function, StackId::EMPTY),
            NodeKey::Call(stack, function) => (CallKind::Call, function, stack),
            NodeKey::Site(stack) => (CallKind::Site, tables.frame(stack).function, stack),
        };
        let function = Some(tables.name(function)).filter(|name| !name.is_empty());
        let (function, place) = (function.unwrap_or("?"), tables.frame(place));
        let variables = Vec::from_iter(self.entries[number].variables.iter().cloned());
        let what = match (kind, &variables[..]) {
            (CallKind::Thread, _) => function.into(),
            (CallKind::Call, _) => format!("{function}()"),
            (_, []) => "event".into(),
            (_, [_] | [_, _]) => variables.join(", "),
            (_, [first, rest @ ..]) => format!("{first} and {} more", rest.len()),
        };
        let line = ShortLine::of(tables, place.source());
        CallNode {
            kind,
            name: line
                .as_ref()
                .map_or(what.clone(), |line| format!("{what} at {line}")),
            function: function.into(),
            line,
            column: place.column,
            variables,
            depth: 0,
            parent: None,
            children: Vec::new(),
            cost,
            weight: self.entries[number].weight,
        }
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
