//! Runs a thread against a graph. Nothing is kept between runs: the graph says what each read returns.

use crate::graph::{Access, Graph};
use crate::program::{Instruction, Op, Test, Value};
use trace::{Kind, Ordering, Pos};

/// Where a thread gets to once the graph has no more of its events.
pub enum Next {
    Access(Access),
    DivisionByZero { last: Pos, line: u32 },
}

/// Keeps its buffers from run to run.
#[derive(Default)]
pub struct Machine {
    pub registers: Vec<Value>,
    stack: Vec<Value>,
}

impl Machine {
    /// `Ok` if the thread has finished, which leaves its final registers here.
    pub fn run(&mut self, test: &Test, graph: &Graph, number: usize) -> Result<(), Next> {
        let thread = &test.threads[number];
        self.stack.clear();
        self.registers.clear();
        self.registers.extend(thread.registers.values());
        let mut access = Access {
            id: thread.ids.start,
            pos: Pos::new(number as u32 + 1, 1),
            ..Access::NONE
        };
        let mut counter = 0;
        while let Some(&Instruction { op, line, column }) = thread.code.get(counter) {
            (access.line, access.column) = (line, column);
            counter += 1 + self.execute(op, graph, &mut access)?;
        }
        Ok(())
    }

    /// Returns how many instructions to skip.
    fn execute(&mut self, op: Op, graph: &Graph, next: &mut Access) -> Result<usize, Next> {
        let division_by_zero = Next::DivisionByZero {
            last: Pos::new(next.pos.thread, next.pos.index - 1),
            line: next.line,
        };
        let mut perform = |kind, location, (ordering, failure), operand| {
            if !graph.all.has(next.id) {
                return Err(Next::Access(Access {
                    kind,
                    location,
                    ordering,
                    failure,
                    operand,
                    ..*next
                }));
            }
            let value = graph[next.id].value;
            next.id += 1;
            next.pos.index += 1;
            Ok(value)
        };
        let always = |ordering: Ordering| (ordering, ordering);
        match op {
            Op::Push(value) => self.stack.push(value),
            Op::Pop => drop(self.pop()),
            Op::Get(register) => self.stack.push(self.registers[register]),
            Op::Set(register) => self.registers[register] = self.pop(),
            Op::Apply(operator) => {
                let (right, left) = (self.pop(), self.pop());
                let result = operator(left, right).ok_or(division_by_zero)?;
                self.stack.push(result);
            }
            Op::Skip(count) => return Ok(count),
            Op::SkipIfZero(count) => return Ok(if self.pop() == 0 { count } else { 0 }),
            Op::Load(at, ordering) => {
                let value = perform(Kind::Read, Some(at), always(ordering), 0)?;
                self.stack.push(value);
            }
            Op::Store(at, ordering) => {
                perform(Kind::Write, Some(at), always(ordering), self.pop())?;
            }
            Op::Update(at, ordering, operator) => {
                let old = perform(Kind::RmwRead, Some(at), always(ordering), 0)?;
                let new = operator(old, self.pop()).ok_or(division_by_zero)?;
                perform(Kind::RmwWrite, Some(at), always(ordering), new)?;
                self.stack.push(old);
            }
            Op::CompareExchange {
                location,
                success,
                failure,
            } => {
                let (expected, desired) = (self.pop(), self.pop());
                let old = perform(Kind::CasRead, Some(location), (success, failure), expected)?;
                if old == expected {
                    perform(Kind::CasWrite, Some(location), always(success), desired)?;
                    self.stack.push(1);
                } else {
                    self.stack.extend([old, 0]);
                }
            }
            Op::Fence(ordering) => drop(perform(Kind::Fence, None, always(ordering), 0)?),
        }
        Ok(0)
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().expect("the reader balances the stack")
    }
}
