//! Puts pieces of blocks in the order of the whole tree.
//!
//! A step whose children may be in other blocks has a *slot* among the pieces of its own block.
//! What those other blocks hold is appended to the slot, so nothing is ever inserted.

use crate::file::block::{ROOT, StepName};
use proto::latest::IndexPiece;
use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    /// For the children that earlier blocks than the step's own hold. It comes right after the step.
    Early(StepName),
    /// For those of later blocks. It comes after the step's descendants in its own block.
    Late(StepName),
}

/// Depths count from the step whose slot holds the item.
#[derive(Debug, Clone, Copy)]
pub enum Item {
    /// With the level of its first step in its block.
    Piece(IndexPiece, u32),
    /// With the depth of its step.
    Slot(Slot, u32),
}

#[derive(Debug, Clone, Default)]
pub struct Order {
    slots: FxHashMap<Slot, Vec<Item>>,
    added_since_tidying: usize,
}

impl Order {
    pub fn append(&mut self, slot: Slot, item: Item) {
        self.added_since_tidying += 1;
        append(self.slots.entry(slot).or_default(), item);
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn is_filled(&self, slot: Slot) -> bool {
        self.slots.contains_key(&slot)
    }

    /// Replaces slots by their content, which lets pieces merge, and keeps only those that may
    /// still be added to. It waits until that is worth its time.
    pub fn tidy(&mut self, is_open: impl Fn(StepName) -> bool) {
        let root = Slot::Late(ROOT);
        if self.added_since_tidying > self.slots.get(&root).map_or(0, Vec::len) / 2 {
            let items = self.take(
                root,
                0,
                |slot| matches!(slot, Slot::Late(step) if is_open(step)),
            );
            self.slots.insert(root, items);
            self.added_since_tidying = 0;
        }
    }

    /// Removes all that a slot holds, at any depth. Its step has this depth.
    pub fn take_pieces(
        &mut self,
        slot: Slot,
        depth: u32,
    ) -> impl Iterator<Item = IndexPiece> + use<> {
        let items = self.take(slot, depth, |_| false).into_iter();
        items.filter_map(|item| match item {
            Item::Piece(piece, _) => Some(piece),
            Item::Slot(..) => None,
        })
    }

    fn take(&mut self, slot: Slot, depth: u32, stays: impl Fn(Slot) -> bool) -> Vec<Item> {
        let mut content = |slot| self.slots.remove(&slot).unwrap_or_default().into_iter();
        let (mut flat, mut nested) = (Vec::new(), vec![(slot, depth, content(slot))]);
        while let Some(&mut (slot, depth, ref mut items)) = nested.last_mut() {
            match items.next() {
                Some(Item::Piece(mut piece, level)) => {
                    piece.first_depth = piece.first_depth.saturating_add(depth);
                    piece.least_depth = piece.least_depth.saturating_add(depth);
                    append(&mut flat, Item::Piece(piece, level));
                }
                Some(Item::Slot(inner, below)) => {
                    nested.push((inner, depth.saturating_add(below), content(inner)))
                }
                None => {
                    nested.pop();
                    flat.extend(
                        (!nested.is_empty() && stays(slot)).then_some(Item::Slot(slot, depth)),
                    );
                }
            }
        }
        flat
    }
}

fn append(items: &mut Vec<Item>, item: Item) {
    match (items.last_mut(), item) {
        (Some(Item::Piece(last, last_level)), Item::Piece(next, level))
            if (last.block, last.position + last.steps) == (next.block, next.position)
                && last.first_depth.wrapping_sub(*last_level)
                    == next.first_depth.wrapping_sub(level) =>
        {
            last.steps += next.steps;
            last.least_depth = last.least_depth.min(next.least_depth);
            last.complete += next.complete;
            last.blocked += next.blocked;
            last.moot += next.moot;
            last.inconsistent += next.inconsistent;
            last.superseded += next.superseded;
            last.witnesses += next.witnesses;
        }
        _ => items.push(item),
    }
}
