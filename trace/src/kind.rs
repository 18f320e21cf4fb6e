//! Properties and spellings of the enums that the C header declares.

use crate::{End, Kind, Ordering, StepKind};

/// The part that an event plays in rf and co.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Bookkeeping = 0,
    Read = 1,
    Write = 2,
    Fence = 3,
}

impl Kind {
    #[inline]
    pub fn role(self) -> Role {
        use Kind::*;
        match self {
            Read | RmwRead | CasRead | LockRead | TrylockRead | BarrierArriveRead | BarrierWait
            | CondWait => Role::Read,
            Write | RmwWrite | CasWrite | LockWrite | TrylockWrite | Unlock
            | BarrierArriveWrite | CondInit | CondSignal | CondBroadcast | CondDestroy => {
                Role::Write
            }
            Fence => Role::Fence,
            _ => Role::Bookkeeping,
        }
    }

    #[inline]
    pub fn is_read(self) -> bool {
        self.role() == Role::Read
    }

    #[inline]
    pub fn is_write(self) -> bool {
        self.role() == Role::Write
    }

    #[inline]
    pub fn is_access(self) -> bool {
        matches!(self.role(), Role::Read | Role::Write)
    }

    /// Neither a read, a write nor a fence: left out of text blocks and of the hash.
    #[inline]
    pub fn is_bookkeeping(self) -> bool {
        self.role() == Role::Bookkeeping
    }

    /// Whether this is the write of a read-modify-write, whose read comes just before it.
    pub fn is_rmw_write(self) -> bool {
        use Kind::*;
        matches!(
            self,
            RmwWrite | CasWrite | LockWrite | TrylockWrite | BarrierArriveWrite
        )
    }

    pub fn is_block(self) -> bool {
        use Kind::*;
        matches!(
            self,
            BlockJoin | BlockSpin | BlockLock | BlockBarrier | BlockAssume | BlockRead | BlockOther
        )
    }

    /// What GenMC prints for it. Several kinds share one spelling; the plainest comes first.
    pub fn spelling(self) -> &'static str {
        use Kind::*;
        match self {
            Read | BarrierWait | CondWait => "R",
            RmwRead | BarrierArriveRead => "UR",
            CasRead | LockRead | TrylockRead => "CR",
            Write | Unlock | CondInit | CondSignal | CondBroadcast | CondDestroy => "W",
            RmwWrite | BarrierArriveWrite => "UW",
            CasWrite | LockWrite | TrylockWrite => "CW",
            Fence => "F",
            Malloc | StackAlloc => "MALLOC",
            Free | StackFree => "FREE",
            Retire => "HP_RETIRE",
            ThreadCreate => "THREAD_CREATE",
            ThreadStart => "THREAD_START",
            ThreadJoin => "THREAD_JOIN",
            ThreadEnd => "THREAD_END",
            ThreadKill => "KILL",
            BlockJoin => "BLOCK[join]",
            BlockSpin => "BLOCK[spinloop]",
            BlockLock => "BLOCK[lock-unacq]",
            BlockBarrier => "BLOCK[barrier]",
            BlockAssume => "BLOCK[user]",
            BlockRead => "BLOCK[read-opt]",
            BlockOther => "BLOCK",
            Optional => "OPTIONAL",
            LoopBegin => "LOOP_BEGIN",
            SpinStart => "SPIN_START",
            Other => "UNKNOWN",
        }
    }
}

impl Ordering {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::NotAtomic => "na",
            Self::Relaxed => "rlx",
            Self::Acquire => "acq",
            Self::Release => "rel",
            Self::AcqRel => "ar",
            Self::SeqCst => "sc",
        }
    }

    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }

    /// The weakest ordering that is at least as strong as both.
    pub fn joined(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::Acquire, Self::Release) => Self::AcqRel,
            (_, stronger) => stronger,
        }
    }

    /// Whether this gives all that `other` gives.
    pub fn covers(self, other: Self) -> bool {
        self.joined(other) == self
    }
}

impl StepKind {
    pub fn is_revisit(self) -> bool {
        !matches!(self, Self::Extension | Self::Whole)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Extension => "extension",
            Self::ForwardRead => "read forward revisit",
            Self::ForwardWrite => "write forward revisit",
            Self::Backward => "backward revisit",
            Self::Optional => "optional revisit",
            Self::OtherRevisit => "revisit",
            Self::Whole => "whole graph",
        }
    }
}

impl End {
    pub fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Blocked => "blocked",
            Self::Moot => "moot",
            Self::Inconsistent => "inconsistent",
            Self::Superseded => "superseded",
        }
    }
}
