//! The exploration tree, held in columns: 13 bytes a step, and no pointers.

use crate::{
    Cursor, Delta, DeltaId, End, Graph, Kind, Leaf, Report, StackId, Tables, Tally, Wrappers,
};
use std::fmt;
use std::ops::Range;

/// A step's place in the preorder of one [`Tree`]. People see its [number](Tree::number), which is
/// the same if the tree is whole.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StepId(pub u32);

impl StepId {
    pub const ROOT: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for StepId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The tree stores the tally so far at every this many steps, so that counting the leaves of a
/// range scans only its two ends.
const TALLY_STRIDE: usize = 128;

/// A placeholder: a step without children or changes that stands for some consecutive siblings and
/// their subtrees.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unloaded {
    pub step: StepId,
    pub numbers: Range<u64>,
    pub tally: Tally,
}

/// Steps are in preorder, so a subtree is a range of them. There is always a root.
///
/// A tree may hold only a part of a run, which a [`Store`](crate::Store) loaded. It has all the
/// ancestors of each of its steps.
#[derive(Debug, Clone)]
pub struct Tree {
    tables: Tables,
    parents: Vec<u32>,
    /// One past each step's last descendant.
    subtree_ends: Vec<u32>,
    deltas: Vec<DeltaId>,
    leaves: Vec<u8>,
    running_tallies: Vec<Tally>,
    reports: Vec<(StepId, Report)>,
    /// One for each report.
    report_stacks: Vec<StackId>,
    failing: Vec<StepId>,
    /// The first step of each run of consecutive numbers, and its number.
    numbering: Vec<(u32, u64)>,
    unloaded: Vec<Unloaded>,
    /// The sum of the tallies of the placeholders before each, and then of all.
    unloaded_before: Vec<Tally>,
}

impl Tree {
    /// The columns must be in preorder.
    pub(crate) fn new(
        tables: Tables,
        parents: Vec<u32>,
        deltas: Vec<DeltaId>,
        leaves: Vec<u8>,
        mut reports: Vec<(StepId, Report, StackId)>,
    ) -> Self {
        let mut subtree_ends: Vec<u32> = (1..=parents.len() as u32).collect();
        for (step, &parent) in parents.iter().enumerate().skip(1).rev() {
            subtree_ends[parent as usize] = subtree_ends[parent as usize].max(subtree_ends[step]);
        }
        let mut total = Tally::default();
        let mut running_tallies = vec![total];
        for stretch in leaves.chunks_exact(TALLY_STRIDE) {
            total = total + Tally::of_packed(stretch);
            running_tallies.push(total);
        }
        reports.sort_by_key(|(step, ..)| *step);
        let (reports, report_stacks): (Vec<_>, _) = reports
            .into_iter()
            .map(|(step, report, stack)| ((step, report), stack))
            .unzip();
        let errors = reports.iter().filter(|(_, report)| report.is_error);
        let mut failing: Vec<_> = errors.map(|(step, _)| *step).collect();
        failing.dedup();
        Self {
            tables,
            parents,
            subtree_ends,
            deltas,
            leaves,
            running_tallies,
            reports,
            report_stacks,
            failing,
            numbering: vec![(0, 0)],
            unloaded: Vec::new(),
            unloaded_before: vec![Tally::default()],
        }
    }

    /// Says which part of a run this is.
    pub(crate) fn into_part(mut self, numbering: Vec<(u32, u64)>, unloaded: Vec<Unloaded>) -> Self {
        let mut total = Tally::default();
        for part in &unloaded {
            total = total + part.tally;
            self.unloaded_before.push(total);
        }
        Self {
            numbering,
            unloaded,
            ..self
        }
    }

    /// Chooses every site anew. Steps and ids keep their meaning, and so do cursors.
    pub fn set_wrappers(&mut self, wrappers: &Wrappers) {
        self.tables.set_wrappers(wrappers);
        for ((_, report), &stack) in self.reports.iter_mut().zip(&self.report_stacks) {
            report.point_at_site(&self.tables, stack);
        }
    }

    /// Adds events that no step has, such as those of the rest of the run. Ids keep their meaning.
    pub fn import_events(&mut self, other: &Tables) {
        for (id, _) in other.events() {
            self.tables.import_event(other, id);
        }
    }

    #[inline]
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    #[cfg(feature = "readers")]
    pub(crate) fn into_tables(self) -> Tables {
        self.tables
    }

    /// The number of steps, the root and placeholders included.
    pub fn step_count(&self) -> usize {
        self.parents.len()
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = StepId> + use<> {
        (0..self.parents.len() as u32).map(StepId)
    }

    /// The step with the number that a user gave, if there is one and it is loaded.
    pub fn step(&self, number: u64) -> Option<StepId> {
        self.step_or_placeholder(number)
            .filter(|&step| self.unloaded(step).is_none())
    }

    /// The step with this number, or the placeholder that stands for it.
    pub fn step_or_placeholder(&self, number: u64) -> Option<StepId> {
        let after = self
            .numbering
            .partition_point(|&(_, first)| first <= number);
        let (step, first) = self.numbering[after - 1];
        let end = self
            .numbering
            .get(after)
            .map_or(self.parents.len() as u32, |next| next.0);
        let step = StepId(step + (number - first).min((end - 1 - step).into()) as u32);
        self.numbers(step.0..step.0 + 1)
            .contains(&number)
            .then_some(step)
    }

    /// A step's place in the preorder of the whole run, which is the number that people see. For a
    /// one-worker run it is the order of exploration. A placeholder has that of its first step.
    #[inline]
    pub fn number(&self, step: StepId) -> u64 {
        let after = self
            .numbering
            .partition_point(|&(first, _)| first <= step.0);
        let (first, number) = self.numbering[after - 1];
        number + u64::from(step.0 - first)
    }

    /// The numbers of these steps, and of those that placeholders among them stand for.
    pub fn numbers(&self, steps: Range<u32>) -> Range<u64> {
        let start = self.number(StepId(steps.start));
        let end_of =
            |last| (self.unloaded(last)).map_or(self.number(last) + 1, |part| part.numbers.end);
        start..steps.last().map(StepId).map_or(start, end_of)
    }

    /// What a step stands for, if it is a placeholder.
    pub fn unloaded(&self, step: StepId) -> Option<&Unloaded> {
        let found = self.unloaded.binary_search_by_key(&step, |part| part.step);
        found.ok().map(|index| &self.unloaded[index])
    }

    /// All the placeholders, in order.
    pub fn unloaded_parts(&self) -> &[Unloaded] {
        &self.unloaded
    }

    #[inline]
    pub fn parent(&self, step: StepId) -> Option<StepId> {
        (step != StepId::ROOT).then(|| StepId(self.parents[step.index()]))
    }

    pub fn children(&self, step: StepId) -> impl Iterator<Item = StepId> + '_ {
        let Range { start, end } = self.subtree(step);
        let within = move |child: u32| (child < end).then_some(StepId(child));
        std::iter::successors(within(start + 1), move |child| {
            within(self.subtree_ends[child.index()])
        })
    }

    /// A step and its descendants.
    #[inline]
    pub fn subtree(&self, step: StepId) -> Range<u32> {
        step.0..self.subtree_ends[step.index()]
    }

    #[inline]
    pub fn is_leaf(&self, step: StepId) -> bool {
        self.subtree(step).len() == 1
    }

    #[inline]
    pub fn delta_id(&self, step: StepId) -> DeltaId {
        self.deltas[step.index()]
    }

    /// The root's delta is an extension with no changes.
    #[inline]
    pub fn delta(&self, step: StepId) -> &Delta {
        self.tables.delta(self.delta_id(step))
    }

    #[inline]
    pub fn leaf(&self, step: StepId) -> Option<Leaf> {
        Leaf::unpack(self.leaves[step.index()])
    }

    #[inline]
    pub fn end(&self, step: StepId) -> Option<End> {
        self.leaf(step).map(|leaf| leaf.end)
    }

    /// Whether the step is a complete execution that no error cut short.
    #[inline]
    pub fn ran_to_completion(&self, step: StepId) -> bool {
        self.leaf(step)
            .is_some_and(|leaf| leaf.end == End::Complete && !leaf.halted)
            && !self.is_failing(step)
    }

    /// All reports, in the order of their steps.
    pub fn reports(&self) -> &[(StepId, Report)] {
        &self.reports
    }

    pub fn reports_at(&self, step: StepId) -> impl Iterator<Item = &Report> {
        let first = self.reports.partition_point(|(at, _)| *at < step);
        self.reports[first..]
            .iter()
            .take_while(move |(at, _)| *at == step)
            .map(|(_, report)| report)
    }

    /// The call stack of a report of this step that has no event of its own, such as a failed
    /// assertion. It is empty for other reports, and where the trace has only the report's `line`.
    pub fn report_stack(&self, step: StepId, report: &Report) -> StackId {
        let index = self.reports_at(step).position(|known| known == report);
        let first = self.reports.partition_point(|(at, _)| *at < step);
        index.map_or(StackId::EMPTY, |index| self.report_stacks[first + index])
    }

    /// That stack from the frame that a person would edit outwards.
    pub fn report_site(&self, step: StepId, report: &Report) -> StackId {
        self.tables
            .site_of(self.report_stack(step, report), Kind::Other)
    }

    /// The steps with an error report, in order.
    pub fn failing_steps(&self) -> &[StepId] {
        &self.failing
    }

    pub fn is_failing(&self, step: StepId) -> bool {
        self.failing.binary_search(&step).is_ok()
    }

    /// How the leaves among these steps ended, in time that does not depend on how many they are.
    pub fn tally(&self, steps: Range<u32>) -> Tally {
        self.tally_before(steps.end) - self.tally_before(steps.start)
    }

    pub fn total(&self) -> Tally {
        self.tally(self.subtree(StepId::ROOT))
    }

    fn tally_before(&self, step: u32) -> Tally {
        let stretch = step as usize / TALLY_STRIDE;
        let rest = Tally::of_packed(&self.leaves[stretch * TALLY_STRIDE..step as usize]);
        let failing = self.failing.partition_point(|failing| failing.0 < step) as u64;
        let loaded = Tally {
            failing,
            ..self.running_tallies[stretch] + rest
        };
        loaded + self.unloaded_before[self.unloaded.partition_point(|part| part.step.0 < step)]
    }

    /// Calls `visit` with the graph of each step that `wanted` selects, in order.
    pub fn for_each_graph(
        &self,
        mut wanted: impl FnMut(StepId) -> bool,
        mut visit: impl FnMut(StepId, Graph),
    ) {
        let mut cursor = Cursor::default();
        for step in self.steps().filter(|&step| wanted(step)) {
            visit(step, cursor.seek(self, step));
        }
    }

    /// The first step whose graph has this hash, with or without its bookkeeping events.
    pub fn find_hash(&self, hash: u64) -> Option<StepId> {
        let mut cursor = Cursor::default();
        let mut loaded = self.steps().filter(|&step| self.unloaded(step).is_none());
        loaded.find(|&step| {
            let graph = cursor.seek(self, step);
            graph.hash() == hash || graph.hash_of_all_events() == hash
        })
    }
}
