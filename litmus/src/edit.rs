//! Changes a test's orders and adds fences, while every access keeps its line and column.

use crate::condition::Quantifier;
use crate::limits::MAX_EVENTS;
use crate::program::{Instruction, Op, Test};
use trace::{Kind, Ordering};

/// The call of an atomic function, or a fence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct AtomicCall {
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
    /// Of its first event.
    pub kind: Kind,
    pub ordering: Ordering,
    /// Only a compare-exchange has one.
    pub failure_ordering: Option<Ordering>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("with another fence the test would have more than {MAX_EVENTS} events")]
pub struct NoRoomForFence;

impl Instruction {
    fn as_call(self) -> Option<AtomicCall> {
        let (kind, ordering, failure_ordering) = match self.op {
            Op::Load(_, ordering) => (Kind::Read, ordering, None),
            Op::Store(_, ordering) => (Kind::Write, ordering, None),
            Op::Update(_, ordering, _) => (Kind::RmwRead, ordering, None),
            Op::CompareExchange {
                success, failure, ..
            } => (Kind::CasRead, success, Some(failure)),
            Op::Fence(ordering) => (Kind::Fence, ordering, None),
            _ => return None,
        };
        let Self { line, column, .. } = self;
        (ordering != Ordering::NotAtomic).then_some(AtomicCall {
            line,
            column,
            kind,
            ordering,
            failure_ordering,
        })
    }

    fn is(self, call: AtomicCall) -> bool {
        let identity = |call: AtomicCall| (call.line, call.column, call.kind);
        self.as_call().map(identity) == Some(identity(call))
    }
}

impl Test {
    pub fn atomic_calls(&self) -> impl Iterator<Item = AtomicCall> + '_ {
        let code = self.threads.iter().flat_map(|thread| &thread.code);
        code.filter_map(|instruction| instruction.as_call())
    }

    /// Whether the condition is a `forall`, so that an execution which satisfies it is a good one.
    pub fn requires_condition(&self) -> bool {
        self.condition.quantifier == Quantifier::Forall
    }

    /// Gives the call at the place of `call` the orderings of `call`.
    pub fn set_orderings(&mut self, call: AtomicCall) {
        let code = self.threads.iter_mut().flat_map(|thread| &mut thread.code);
        for instruction in code.filter(|instruction| instruction.is(call)) {
            match &mut instruction.op {
                Op::Load(_, old) | Op::Store(_, old) | Op::Update(_, old, _) | Op::Fence(old) => {
                    *old = call.ordering
                }
                Op::CompareExchange {
                    success, failure, ..
                } => {
                    (*success, *failure) =
                        (call.ordering, call.failure_ordering.unwrap_or(*failure));
                }
                _ => {}
            }
        }
    }

    /// Puts a fence just before or after a call, whose line and column it shares.
    pub fn insert_fence(
        &mut self,
        call: AtomicCall,
        is_after: bool,
        ordering: Ordering,
    ) -> Result<(), NoRoomForFence> {
        if self
            .threads
            .iter()
            .any(|thread| thread.ids.end == MAX_EVENTS)
        {
            return Err(NoRoomForFence);
        }
        let mut added = 0;
        for thread in &mut self.threads {
            thread.ids.start += added;
            if let Some(at) = thread
                .code
                .iter()
                .position(|instruction| instruction.is(call))
            {
                // A jump over the call skips its fence too; a jump to the call does not.
                for (from, instruction) in thread.code[..at].iter_mut().enumerate() {
                    if let Op::Skip(count) | Op::SkipIfZero(count) = &mut instruction.op {
                        *count += usize::from(from + *count >= at);
                    }
                }
                let fence = Instruction {
                    op: Op::Fence(ordering),
                    ..thread.code[at]
                };
                thread.code.insert(at + usize::from(is_after), fence);
                added += 1;
            }
            thread.ids.end += added;
        }
        Ok(())
    }
}
