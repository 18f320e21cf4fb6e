//! A test as the reader leaves it: each thread is code for a stack machine.

use crate::condition::{Condition, Variable};
use crate::set::Id;
use indexmap::IndexMap;
use std::ops::Range;
use trace::Ordering;

pub type Value = i32;
/// Names with their initial values. Code refers to them by index.
pub type Variables = IndexMap<String, Value>;
/// `None` is a division by zero.
pub type Operator = fn(Value, Value) -> Option<Value>;

#[derive(Debug, Clone)]
pub struct Test {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) locations: Variables,
    pub(crate) threads: Vec<Thread>,
    pub(crate) condition: Condition,
    /// What a final state shows, in herd's order.
    pub(crate) observed: Vec<Variable>,
}

#[derive(Debug, Clone, Default)]
pub struct Thread {
    pub line: u32,
    pub registers: Variables,
    pub code: Vec<Instruction>,
    /// The ids that its events may get: one for each access and fence in its code.
    pub ids: Range<Id>,
}

#[derive(Debug, Clone, Copy)]
pub struct Instruction {
    pub op: Op,
    pub line: u32,
    /// In bytes, from 1. Only an instruction that adds events has one.
    pub column: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Op {
    Push(Value),
    Pop,
    Get(usize),
    /// Pops into a register.
    Set(usize),
    Apply(Operator),
    /// Jumps only go forward, so every thread ends.
    Skip(usize),
    SkipIfZero(usize),
    Load(usize, Ordering),
    Store(usize, Ordering),
    /// Pops the operand, and pushes the old value.
    Update(usize, Ordering, Operator),
    /// Pops the expected value, then the desired one. Pushes 1 on success; else the old value and 0.
    CompareExchange {
        location: usize,
        success: Ordering,
        failure: Ordering,
    },
    Fence(Ordering),
}

impl Op {
    /// The most events that it adds to a graph.
    pub fn events(self) -> usize {
        match self {
            Self::Load(..) | Self::Store(..) | Self::Fence(_) => 1,
            Self::Update(..) | Self::CompareExchange { .. } => 2,
            _ => 0,
        }
    }
}
