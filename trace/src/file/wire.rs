//! The packed numbers of trace.proto.

use crate::limits::MAX_THREADS;
use crate::{Link, Pos, Tie, TieKind};

const THREAD_BITS: u32 = MAX_THREADS.ilog2();

pub const PUT: u64 = 0;
pub const REMOVE: u64 = 1;
pub const CUT: u64 = 2;

pub const fn pack_pos(pos: Pos) -> u32 {
    pos.index << THREAD_BITS | pos.thread
}

pub fn unpack_pos(number: u32) -> Pos {
    Pos::new(number % MAX_THREADS, number >> THREAD_BITS)
}

pub const fn pack_link(link: Link) -> u64 {
    match link {
        Link::None => 0,
        Link::Init => 1,
        Link::Event(pos) => pack_pos(pos) as u64 + 2,
    }
}

pub(crate) fn pack_tie(tie: Tie) -> u64 {
    u64::from(pack_pos(tie.other)) << 4 | tie.kind as u64
}

/// `None` for a kind that is newer than this reader.
pub(crate) fn unpack_tie(number: u64) -> Option<Tie> {
    let other = unpack_pos((number >> 4).try_into().ok()?);
    Some(Tie::new(TieKind::from_repr(number as u8 & 15)?, other))
}

pub fn unpack_link(number: u64) -> Option<Link> {
    Some(match number {
        0 => Link::None,
        1 => Link::Init,
        _ => Link::Event(unpack_pos((number - 2).try_into().ok()?)),
    })
}
