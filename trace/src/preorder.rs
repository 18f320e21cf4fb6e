//! Puts a tree in preorder. It is given as each step's parent, with the root at index 0.

use crate::Error;

/// In preorder, each step's parent is the step before it or one of that step's ancestors.
pub fn is_preorder(parents: &[u32]) -> bool {
    parents.iter().enumerate().skip(1).all(|(step, &parent)| {
        let mut ancestor = step as u32 - 1;
        while ancestor > parent {
            ancestor = parents[ancestor as usize];
        }
        ancestor == parent
    })
}

/// Siblings keep their order. Fails if some step cannot be reached from the root.
pub fn preorder_numbers(parents: &[u32]) -> Result<Vec<u32>, Error> {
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
                .ok_or_else(own_ancestors);
        }
        step = next as usize;
    }
}

pub fn permuted<T: Copy + Default>(column: Vec<T>, numbers: &[u32]) -> Vec<T> {
    let mut moved = vec![T::default(); column.len()];
    column
        .into_iter()
        .zip(numbers)
        .for_each(|(item, &number)| moved[number as usize] = item);
    moved
}

pub fn own_ancestors() -> Error {
    Error::Content("some steps are their own ancestors".into())
}
