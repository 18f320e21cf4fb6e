//! Collects steps in any order and puts them in preorder.

use crate::limits::{MAX_STEPS, too_many_steps};

use crate::{Delta, DeltaId, Error, Leaf, Pos, Report, StackId, StepId, StepKind, Tables, Tree};

/// The ids that a builder gives out are those of the tree only if steps are pushed in preorder.
#[derive(Debug, Clone)]
pub struct TreeBuilder {
    pub tables: Tables,
    parents: Vec<u32>,
    deltas: Vec<DeltaId>,
    leaves: Vec<u8>,
    reports: Vec<(StepId, Report, StackId)>,
}

impl Default for TreeBuilder {
    /// A builder that holds the root.
    fn default() -> Self {
        Self {
            tables: Tables::default(),
            parents: vec![0],
            deltas: vec![DeltaId::default()],
            leaves: vec![0],
            reports: Vec::new(),
        }
    }
}

impl TreeBuilder {
    #[inline]
    pub fn push(&mut self, parent: StepId, delta: DeltaId) -> Result<StepId, Error> {
        if self.parents.len() >= MAX_STEPS {
            return Err(too_many_steps());
        }
        self.parents.push(parent.0);
        self.deltas.push(delta);
        self.leaves.push(0);
        Ok(StepId(self.parents.len() as u32 - 1))
    }

    #[inline]
    pub fn set_leaf(&mut self, step: StepId, leaf: impl Into<Leaf>) {
        self.leaves[step.index()] = leaf.into().pack();
    }

    pub fn report(&mut self, step: StepId, report: Report) {
        self.report_at(step, report, StackId::EMPTY);
    }

    /// For an error that has no event of its own. Its `line` becomes the site of `stack`.
    pub fn report_at(&mut self, step: StepId, mut report: Report, stack: StackId) {
        report.point_at_site(&self.tables, stack);
        self.reports.push((step, report, stack));
    }

    pub(crate) fn parent_and_delta(&self, step: StepId) -> (StepId, DeltaId) {
        (
            StepId(self.parents[step.index()]),
            self.deltas[step.index()],
        )
    }

    /// Siblings keep the order in which they were pushed.
    pub fn finish(mut self) -> Result<Tree, Error> {
        self.tables.check_limits()?;
        self.deltas[0] = self
            .tables
            .intern_delta(&Delta::new(StepKind::Extension, Pos::new(0, 0)));
        if !is_preorder(&self.parents) {
            let numbers = preorder_numbers(&self.parents)?;
            self.parents
                .iter_mut()
                .for_each(|parent| *parent = numbers[*parent as usize]);
            self.parents = permuted(self.parents, &numbers);
            self.deltas = permuted(self.deltas, &numbers);
            self.leaves = permuted(self.leaves, &numbers);
            self.reports
                .iter_mut()
                .for_each(|(step, ..)| step.0 = numbers[step.index()]);
        }
        Ok(Tree::new(
            self.tables,
            self.parents,
            self.deltas,
            self.leaves,
            self.reports,
        ))
    }
}

/// In preorder, each step's parent is the step before it or one of that step's ancestors.
fn is_preorder(parents: &[u32]) -> bool {
    parents.iter().enumerate().skip(1).all(|(step, &parent)| {
        let mut ancestor = step as u32 - 1;
        while ancestor > parent {
            ancestor = parents[ancestor as usize];
        }
        ancestor == parent
    })
}

/// Siblings keep their order. Fails if some step cannot be reached from the root.
fn preorder_numbers(parents: &[u32]) -> Result<Vec<u32>, Error> {
    // The root is nobody's child or sibling, so 0 can mean "none".
    let mut first_child = vec![0; parents.len()];
    let mut next_sibling = vec![0; parents.len()];
    for (step, &parent) in parents.iter().enumerate().skip(1).rev() {
        next_sibling[step] = std::mem::replace(&mut first_child[parent as usize], step as u32);
    }
    let (mut step, mut visited) = (0, 0);
    loop {
        // To save memory, `first_child` becomes the result: once an entry has been read, the
        // step's number in preorder overwrites it.
        let mut next = std::mem::replace(&mut first_child[step], visited);
        visited += 1;
        while next == 0 && step != 0 {
            next = next_sibling[step];
            step = parents[step] as usize;
        }
        if next == 0 {
            return (visited as usize == parents.len())
                .then_some(first_child)
                .ok_or_else(Error::own_ancestors);
        }
        step = next as usize;
    }
}

fn permuted<T: Copy + Default>(column: Vec<T>, numbers: &[u32]) -> Vec<T> {
    let mut moved = vec![T::default(); column.len()];
    column
        .into_iter()
        .zip(numbers)
        .for_each(|(item, &number)| moved[number as usize] = item);
    moved
}
