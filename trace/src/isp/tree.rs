//! Lays interleavings over each other as a tree.
//!
//! A step is one match, one collective or one lone call, in the order of issue. ISP explores depth
//! first, so an interleaving shares its first steps with the one before it, up to the wildcard
//! that takes another send. One last step adds the calls that were never issued.

use super::calls::Structure;
use super::interleaving::Interleaving;
use crate::{Change, Delta, Error, Link, OperationRole, Pos, StepId, StepKind, TreeBuilder};

/// The calls of one step, as indices into their interleaving. A send comes before its receive.
pub type Meeting = Vec<usize>;

#[derive(Default)]
pub struct InterleavingTree {
    pub builder: TreeBuilder,
    /// The steps of the latest interleaving.
    path: Vec<(StepId, Meeting)>,
}

impl InterleavingTree {
    /// Returns the leaf. `previous` is the interleaving that was added last.
    pub fn add(&mut self, structure: &Structure, previous: &Interleaving) -> Result<StepId, Error> {
        let meetings = structure.issued.chunk_by(|&a, &b| structure.meet(a, b));
        let mut meetings: Vec<Meeting> = meetings.map(Vec::from).collect();
        let mut pending: Vec<_> = (0..structure.interleaving.calls.len()).collect();
        pending.retain(|&at| structure.call(at).issue.is_none());
        // An assertion can fail before any call, and its interleaving still needs a step.
        if !pending.is_empty() || meetings.is_empty() {
            meetings.push(pending);
        }

        let shared = self.shared_steps(structure, &meetings, previous);
        let has_sibling = shared < self.path.len();
        self.path.truncate(shared);
        for (depth, meeting) in meetings.into_iter().enumerate() {
            if let Some((_, known)) = self.path.get_mut(depth) {
                *known = meeting;
                continue;
            }
            let is_revisit = has_sibling && depth == shared;
            let delta = self.delta(structure, &meeting, is_revisit);
            let delta = self.builder.tables.intern_delta(&delta);
            let step = self.builder.push(self.leaf(), delta)?;
            self.path.push((step, meeting));
        }
        self.builder.tables.check_limits()?;
        Ok(self.leaf())
    }

    fn leaf(&self) -> StepId {
        self.path.last().map_or(StepId::ROOT, |&(step, _)| step)
    }

    fn shared_steps(
        &self,
        structure: &Structure,
        meetings: &[Meeting],
        previous: &Interleaving,
    ) -> usize {
        let is_repeat = |&(new, (_, old)): &(&Meeting, &(StepId, Meeting))| {
            let mut pairs = new.iter().zip(old);
            new.len() == old.len()
                && pairs.all(|(&new, &old)| {
                    let (new, old) = (structure.call(new), &previous.calls[old]);
                    new.issue.is_some() && old.issue.is_some() && new.repeats(old)
                })
        };
        let shared = (meetings.iter().zip(&self.path))
            .take_while(is_repeat)
            .count();
        if shared < meetings.len().min(self.path.len()) {
            return shared;
        }
        // ISP can explore the same matches twice. Each interleaving keeps a leaf of its own.
        let is_choice = |step: &Meeting| step.iter().any(|&at| structure.call(at).is_wildcard());
        let last_choice = meetings[..shared].iter().rposition(is_choice);
        last_choice.unwrap_or(shared.saturating_sub(1))
    }

    fn delta(&mut self, structure: &Structure, meeting: &Meeting, is_revisit: bool) -> Delta {
        let tables = &mut self.builder.tables;
        // A probe has its send issued early. The step of the receive puts that send again.
        let mut calls = meeting.iter().map(|&at| structure.call(at));
        let receive = calls.find(|call| call.role == OperationRole::Receive);
        let received = receive.and_then(|call| structure.interleaving.index(call.send()?));
        let again = received.filter(|send| !meeting.contains(send));
        let intern = |&at: &usize| structure.intern(tables, at, Some(at) == received);
        let ids: Vec<_> = again.iter().chain(meeting).map(intern).collect();
        let events = || ids.iter().map(|&id| *tables.event(id));
        let receive = events().find(|event| event.link != Link::None);
        let subject = receive.or(events().next());
        let mut delta = Delta {
            cause: receive.map_or(Link::None, |receive| receive.link),
            changes: ids.iter().copied().map(Change::Put).collect(),
            ..Delta::new(
                StepKind::Extension,
                subject.map_or(Pos::new(0, 0), |event| event.pos),
            )
        };
        if is_revisit {
            delta.kind = StepKind::OtherRevisit;
            delta.kind_name = tables.intern_name("rematch");
        }
        delta
    }
}
