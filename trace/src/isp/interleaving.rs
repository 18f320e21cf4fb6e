//! What the log says of one interleaving.

use crate::{Error, Name, OperationRole, Pos, Source};
use std::rc::Rc;

pub struct Communicator {
    /// As the log spells it. Its id may differ from one interleaving to the next.
    pub spelling: Name,
    /// `world`, `self`, or the members.
    pub title: Name,
    pub is_world: bool,
    pub members: Vec<u32>,
}

pub struct Call {
    /// In the log.
    pub line: u64,
    pub pos: Pos,
    pub order: u64,
    pub issue: Option<u64>,
    pub name: Name,
    pub role: OperationRole,
    /// It returns a request, and its rank goes on.
    pub makes_request: bool,
    /// A peer and a tag, either of which is -1 for any.
    pub envelope: Option<(i64, i64)>,
    pub communicator: Option<Rc<Communicator>>,
    /// The indices of the later calls of its rank that it matches before.
    pub successors: Vec<u32>,
    pub partner: Option<Pos>,
    pub source: Source,
}

impl Call {
    /// `None` for a wildcard, and for a call that has no peer.
    pub fn peer(&self) -> Option<i64> {
        let (peer, _) = self.envelope?;
        (peer != -1).then_some(peer)
    }

    /// The send whose message it takes or sees.
    pub fn send(&self) -> Option<Pos> {
        self.partner.filter(|_| self.role != OperationRole::Send)
    }

    pub fn is_wildcard(&self) -> bool {
        self.envelope.is_some() && self.peer().is_none() && self.role != OperationRole::Send
    }

    /// Whether a replay made this call again, and gave it the same send if it takes one.
    pub fn repeats(&self, other: &Self) -> bool {
        let gist = |call: &Self| {
            let title = call.communicator.as_ref().map(|group| group.title);
            let arguments = (call.envelope, title);
            (call.pos, call.name, arguments, call.send(), call.source)
        };
        gist(self) == gist(other)
    }
}

pub struct Leak {
    /// The interleaving in which ISP first saw it. Those that replay that part list it again.
    pub seen_in: u64,
    pub rank: u32,
    /// The kind of our report.
    pub kind: String,
    pub source: Source,
}

pub struct Assertion {
    pub rank: u32,
    pub message: String,
    pub source: Source,
}

#[derive(Default)]
pub struct Interleaving {
    /// From 1.
    pub number: u64,
    /// Its first line in the log.
    pub line: u64,
    /// By position.
    pub calls: Vec<Call>,
    pub leaks: Vec<Leak>,
    pub is_deadlock: bool,
    pub assertion: Option<Assertion>,
    /// The lines below each of the two headings.
    pub mismatches: Vec<Source>,
    pub irrelevant_barriers: Vec<Source>,
}

impl Interleaving {
    pub fn index(&self, pos: Pos) -> Option<usize> {
        self.calls.binary_search_by_key(&pos, |call| call.pos).ok()
    }

    pub fn call(&self, pos: Pos) -> Option<&Call> {
        self.index(pos).map(|at| &self.calls[at])
    }

    /// The calls of each rank that has any.
    pub fn by_rank(&self) -> impl Iterator<Item = &[Call]> {
        self.calls.chunk_by(|a, b| a.pos.thread == b.pos.thread)
    }

    pub fn last_calls(&self) -> impl Iterator<Item = &Call> {
        self.by_rank().filter_map(<[Call]>::last)
    }

    /// Fails at the first call that names one which the interleaving lacks.
    pub fn check_references(&self) -> Result<(), Error> {
        for call in &self.calls {
            let later = call.successors.iter();
            let later = later.map(|&index| Pos::new(call.pos.thread, index));
            if let Some(pos) = (later.chain(call.partner)).find(|&pos| self.index(pos).is_none()) {
                return Err(Error::Line {
                    line: call.line,
                    reason: format!(
                        "it names call {} of rank {}, which interleaving {} lacks",
                        pos.index, pos.thread, self.number
                    ),
                });
            }
        }
        Ok(())
    }

    /// `Start` does not say whether it sends or receives, but of a match, the send is issued first.
    pub fn direct_starts(&mut self) {
        for at in 0..self.calls.len() {
            let call = &self.calls[at];
            if call.role != OperationRole::Other || call.envelope.is_none() {
                continue;
            }
            self.calls[at].role = match call.partner.and_then(|pos| self.call(pos)) {
                _ if call.is_wildcard() => OperationRole::Receive,
                Some(partner) if partner.issue < call.issue => OperationRole::Receive,
                Some(_) => OperationRole::Send,
                None => OperationRole::Other,
            };
        }
    }
}
