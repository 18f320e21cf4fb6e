//! What a user chooses about the picture of an execution.

use std::collections::{BTreeMap, BTreeSet};

use analysis::findings::choices;
use trace::{Pos, StepId, Tree};

use super::filter::Filter;
use crate::graph::arrows::Overlay;
use crate::graph::style::GraphStyle;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// The threads side by side, with arrows between them.
    #[default]
    Graph,
    /// One event in each row, in the order of an interleaving, with its line of source.
    List,
}

/// What the rows say. A page that has the source and the stacks beside the picture needs less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Words {
    #[default]
    All,
    /// Neither the line of source nor the callers.
    WithoutSource,
    OnlyLabels,
}

/// What a row of a picture stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Item {
    Event(Pos),
    /// Events that are left out because the focus is on others.
    #[non_exhaustive]
    Gap {
        events: Vec<Pos>,
    },
    /// The events of a call. `depth` is 1 for a call that the thread's own function makes.
    #[non_exhaustive]
    Call {
        function: String,
        depth: usize,
        events: Vec<Pos>,
    },
}

impl Item {
    pub fn events(&self) -> &[Pos] {
        match self {
            Item::Event(event) => std::slice::from_ref(event),
            Item::Gap { events } | Item::Call { events, .. } => events,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExecutionView {
    pub form: Form,
    pub words: Words,
    pub filter: Filter,
    /// Folds the events outside the focus into gaps, if there is a focus.
    pub only_focus: bool,
    /// Folds each call into one row, unless it has an event of the focus.
    pub fold_calls: bool,
    /// Does the same for the calls of these functions alone.
    pub folded_functions: BTreeSet<String>,
    /// `excerpt` has no effect.
    pub style: GraphStyle,
    /// Its events are shown whatever is filtered out or folded.
    pub overlay: Overlay,
    /// Text is wrapped or cut to fit into this, as far as it stays legible.
    pub width: f64,
    /// A picture of a focus says less about its lesser events until it fits into this.
    pub height: f64,
    /// A picture with more rows than this is a stretch: it has this many events around `middle`,
    /// or at the start, and gaps for the rest.
    pub most_rows: usize,
    pub middle: Option<Pos>,
    /// Each send with a wildcard that matches it in another execution.
    pub(super) other_matches: Vec<(Pos, Pos)>,
    /// The events of the gaps that were opened, and down to which depth their calls were.
    pub(super) opened: BTreeMap<Pos, usize>,
}

impl Default for ExecutionView {
    fn default() -> ExecutionView {
        ExecutionView {
            form: Form::Graph,
            words: Words::All,
            filter: Filter::default(),
            only_focus: true,
            fold_calls: false,
            folded_functions: BTreeSet::new(),
            style: GraphStyle::default(),
            overlay: Overlay::default(),
            width: 1200.0,
            height: 640.0,
            most_rows: usize::MAX,
            middle: None,
            other_matches: Vec::new(),
            opened: BTreeMap::new(),
        }
    }
}

impl ExecutionView {
    /// Joins each wildcard of the step's graph to the other sends that it matches in the tree.
    /// A read has too many other writes for that.
    pub fn show_other_matches(&mut self, tree: &Tree, step: StepId) {
        self.other_matches.clear();
        if tree.tables().vocabulary().has_operations {
            for (wildcard, choices) in choices(tree, step) {
                let sends = choices.iter().filter_map(|choice| choice.write.pos());
                (self.other_matches).extend(sends.map(|send| (send, wildcard)));
            }
        }
    }

    /// Shows what a gap or a folded call holds. The calls inside it stay folded.
    pub fn open(&mut self, item: &Item) {
        let depth = match item {
            Item::Event(_) => return,
            Item::Gap { .. } => 0,
            Item::Call { depth, .. } => *depth,
        };
        (self.opened).extend(item.events().iter().map(|&event| (event, depth)));
    }

    pub fn has_opened(&self) -> bool {
        !self.opened.is_empty()
    }

    /// Undoes every [`open`](Self::open), as is needed before showing another execution.
    pub fn close_all(&mut self) {
        self.opened.clear();
    }
}
