//! Events whose kind the explorer names itself, such as the calls of a message-passing program.
//!
//! Such an event has [`Kind::Other`](crate::Kind::Other), its name as its spelling, its channel as
//! its location, and an [`Operation`] beside it. One that takes or sees a message links to the send,
//! and has the sender as its value.

use crate::{Event, Graph, Name, Pos};
use std::collections::BTreeMap;

/// What the code that does not know an operation by its name needs to know of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
#[non_exhaustive]
pub enum OperationRole {
    #[default]
    Other = 0,
    Send = 1,
    Receive = 2,
    /// Sees a message, and leaves it for a receive.
    Probe = 3,
    /// Done together with the other members of a group.
    Collective = 4,
    /// Waits for earlier operations of its thread, or tests whether they are done.
    Wait = 5,
    /// A thread's last operation, which all threads do together.
    End = 6,
}

impl OperationRole {
    pub fn name(self) -> &'static str {
        match self {
            Self::Other => "other",
            Self::Send => "send",
            Self::Receive => "receive",
            Self::Probe => "probe",
            Self::Collective => "collective",
            Self::Wait => "wait",
            Self::End => "end",
        }
    }
}

/// How an operation stands to the other end of a [`Tie`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
#[non_exhaustive]
pub enum TieKind {
    /// It is ordered directly after that one. Program order alone orders no operations.
    After = 0,
    /// The explorer's rules put it after that one, yet it was issued first, as a wait is whose
    /// send is buffered. This orders nothing.
    Overtakes = 1,
    /// That one took its message.
    Match = 2,
    /// It is in the group whose first member is that one, which may be itself.
    Member = 3,
    /// It waits for the request that that one made, or tests it.
    Completes = 4,
}

/// An edge beyond the event's one link. The other end may be missing until the execution is whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tie {
    pub kind: TieKind,
    pub other: Pos,
}

impl Tie {
    pub fn new(kind: TieKind, other: Pos) -> Self {
        Self { kind, other }
    }
}

/// Kept beside its event in a [`Tables`](crate::Tables).
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Operation {
    /// The tool that named it, which decides the [`Vocabulary`](crate::Vocabulary).
    pub explorer: Name,
    pub role: OperationRole,
    /// What follows its name in a label, such as `from any, tag 0`.
    pub detail: Name,
    /// Its arguments as the explorer spells them.
    pub arguments: Name,
    /// The explorer chooses whose message it takes.
    pub is_choice: bool,
    /// Rises with the time at which the explorer first saw it, and so with program order.
    pub seen: u64,
    /// Its place in the order in which the execution's operations took effect, from 1. `None` if
    /// it never did.
    pub issued: Option<u32>,
    pub ties: Vec<Tie>,
    /// In a deadlock, the threads that it needs: any one of them for a choice, and otherwise all.
    pub awaits: Vec<u32>,
}

impl Operation {
    /// The other ends of its ties of one kind.
    pub fn tied(&self, kind: TieKind) -> impl Iterator<Item = Pos> + '_ {
        let ties = self.ties.iter().filter(move |tie| tie.kind == kind);
        ties.map(|tie| tie.other)
    }

    /// The first member of its group.
    pub fn group(&self) -> Option<Pos> {
        self.tied(TieKind::Member).next()
    }
}

impl<'a> Graph<'a> {
    pub fn operation(self, pos: Pos) -> Option<&'a Operation> {
        self.tables().operation(self.id_at(pos)?)
    }

    /// The events that have an operation, by position.
    pub fn operations(self) -> impl Iterator<Item = (&'a Event, &'a Operation)> {
        let tables = self.tables();
        (self.ids()).filter_map(move |id| Some((tables.event(id), tables.operation(id)?)))
    }

    /// Each send with the receive that took its message, and with each probe that saw it.
    pub fn matches(self) -> Vec<(Pos, Pos)> {
        let links = self.operations();
        let links = links.filter_map(|(event, _)| Some((event.link.pos()?, event.pos)));
        links
            .filter(|&(send, _)| self.get(send).is_some())
            .collect()
    }

    /// Each operation that made a request, with each that waits for the request or tests it.
    pub fn requests(self) -> Vec<(Pos, Pos)> {
        let pairs = self.operations().flat_map(|(wait, operation)| {
            (operation.tied(TieKind::Completes)).map(|request| (request, wait.pos))
        });
        pairs
            .filter(|&(from, _)| self.get(from).is_some())
            .collect()
    }

    /// The members of each collective, as far as they have arrived.
    pub fn groups(self) -> Vec<Vec<Pos>> {
        let mut groups = BTreeMap::<Pos, Vec<Pos>>::new();
        for (event, operation) in self.operations() {
            if let Some(first) = operation.group() {
                groups.entry(first).or_default().push(event.pos);
            }
        }
        groups.into_values().collect()
    }

    /// The other side of an operation's match, or the other members of its group.
    pub fn partners(self, pos: Pos) -> Vec<Pos> {
        let Some((event, operation)) = self.get(pos).zip(self.operation(pos)) else {
            return Vec::new();
        };
        let Some(first) = operation.group() else {
            let others = (event.link.pos().into_iter()).chain(operation.tied(TieKind::Match));
            return others.filter(|&at| self.get(at).is_some()).collect();
        };
        let members = self.operations();
        let members = members.filter(|(at, other)| at.pos != pos && other.group() == Some(first));
        members.map(|(member, _)| member.pos).collect()
    }

    /// The operations as they took effect, and then those that never did.
    pub fn issue_order(self) -> Vec<Pos> {
        self.operations_by(|operation| (operation.issued.unwrap_or(u32::MAX), operation.seen))
    }

    /// The operations as the explorer first saw them, which agrees with program order.
    pub fn seen_order(self) -> Vec<Pos> {
        self.operations_by(|operation| operation.seen)
    }

    fn operations_by<K: Ord>(self, key: impl Fn(&Operation) -> K) -> Vec<Pos> {
        let mut all: Vec<_> = self.operations().collect();
        all.sort_by_key(|(_, operation)| key(operation));
        all.into_iter().map(|(event, _)| event.pos).collect()
    }
}
