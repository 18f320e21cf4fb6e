//! Holds the Rust code to the numbers that `genmc_trace_recorder.hpp` writes its words by.
//! That header checks its own types against the same [`Layout`].

use super::ffi::Layout;
use crate::PackedEvent;
use crate::packed_event::TAG_SHIFT;
use trace::file::wire::{pack_link, pack_pos};
use trace::limits::MAX_THREADS;
use trace::{EventRecord, Link, LinkKind, Pos};

const _: () = {
    assert!(Layout::OpShift.repr == TAG_SHIFT);
    assert!(Layout::Threads.repr == MAX_THREADS);
    assert!(Layout::Unlinked.repr == PackedEvent::UNLINKED);
    assert!(Layout::Init.repr == PackedEvent::AS_RECORDED);
    assert!(Layout::RecordBytes.repr as usize == size_of::<EventRecord>());
    assert!(PackedEvent::new(3, 5).0 == 5 << Layout::LinkShift.repr | 3);

    let pos = Pos {
        thread: 3,
        index: 5,
    };
    assert!(pack_pos(pos) == 5 * Layout::Threads.repr + 3);
    assert!(pack_link(Link::None) == LinkKind::None as u64);
    assert!(pack_link(Link::Init) == LinkKind::Init as u64);
    assert!(pack_link(Link::Event(pos)) == LinkKind::Event as u64 + pack_pos(pos) as u64);
};
