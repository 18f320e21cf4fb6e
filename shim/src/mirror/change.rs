//! A change to the graph as one word, which is quick to hash and to compare.

use crate::PackedEvent;
use crate::packed_event::TAG_SHIFT;
use trace::file::wire::{CUT, PUT, REMOVE, pack_pos, unpack_pos};
use trace::{Error, EventId, Pos};

#[derive(Clone, Copy, PartialEq)]
pub struct Change(pub u64);

impl Change {
    #[inline]
    pub fn put(packed: PackedEvent) -> Self {
        Self(PUT << TAG_SHIFT | packed.0)
    }

    #[inline]
    pub fn remove(pos: Pos) -> Self {
        Self(REMOVE << TAG_SHIFT | u64::from(pack_pos(pos)))
    }

    #[inline]
    pub fn cut(from: Pos) -> Self {
        Self(CUT << TAG_SHIFT | u64::from(pack_pos(from)))
    }

    pub fn unpack(
        self,
        intern: impl FnOnce(PackedEvent) -> Result<EventId, Error>,
    ) -> Result<trace::Change, Error> {
        let (tag, operand) = (self.0 >> TAG_SHIFT, self.0 % (1 << TAG_SHIFT));
        Ok(match tag {
            PUT => trace::Change::Put(intern(PackedEvent(operand))?),
            REMOVE => trace::Change::Remove(unpack_pos(operand as u32)),
            _ => trace::Change::Cut(unpack_pos(operand as u32)),
        })
    }
}
