//! The models as whole-graph axioms over matrices. This shares nothing with the explorer.

use crate::brute_force::Event;
use runner::Model;
use std::ops::{BitAnd, BitOr, Mul, Sub};
use trace::{Kind, Ordering};

const MAX_EVENTS: usize = 32;

/// Row `a` holds the events that `a` is related to. `*` composes.
#[derive(Clone, Copy, PartialEq)]
struct Relation([u32; MAX_EVENTS]);

impl Relation {
    fn closure(mut self) -> Self {
        loop {
            let wider = self | (self * self);
            if std::mem::replace(&mut self, wider) == wider {
                return wider;
            }
        }
    }

    fn is_empty(self) -> bool {
        self.0 == [0; MAX_EVENTS]
    }

    fn is_irreflexive(self) -> bool {
        (0..MAX_EVENTS).all(|a| !self.has(a, a))
    }

    fn is_acyclic(self) -> bool {
        self.closure().is_irreflexive()
    }

    fn has(&self, a: usize, b: usize) -> bool {
        self.0[a] >> b & 1 == 1
    }
}

macro_rules! row_by_row {
    ($($name:ident $method:ident |$row:ident, $index:ident, $other:ident| $new:expr;)*) => {$(
        impl $name for Relation {
            type Output = Self;

            fn $method(mut self, $other: Self) -> Self {
                let mut $index = 0;
                while $index < MAX_EVENTS {
                    let $row = self.0[$index];
                    self.0[$index] = $new;
                    $index += 1;
                }
                self
            }
        }
    )*};
}

row_by_row! {
    BitOr bitor |row, a, other| row | other.0[a];
    BitAnd bitand |row, a, other| row & other.0[a];
    Sub sub |row, a, other| row & !other.0[a];
    Mul mul |row, a, other| image(row, &other);
}

fn image(mut from: u32, relation: &Relation) -> u32 {
    let mut to = 0;
    while from != 0 {
        to |= relation.0[from.trailing_zeros() as usize];
        from &= from - 1;
    }
    to
}

/// For each of `Model::ALL`: `None` if it forbids the execution, else whether that has a race.
pub fn judge(events: &[Event]) -> [Option<bool>; 4] {
    let pairs = |related: &dyn Fn(&Event, &Event) -> bool| {
        let mut relation = Relation([0; MAX_EVENTS]);
        for (row, a) in relation.0.iter_mut().zip(events) {
            for (index, b) in events.iter().enumerate() {
                *row |= u32::from(related(a, b)) << index;
            }
        }
        relation
    };
    let only = |is: &dyn Fn(&Event) -> bool| {
        let mut relation = Relation([0; MAX_EVENTS]);
        for (index, event) in events.iter().enumerate() {
            relation.0[index] = u32::from(is(event)) << index;
        }
        relation
    };
    let (reads, writes) = (only(&|e| e.kind.is_read()), only(&|e| e.kind.is_write()));
    let updates = only(&|e| e.kind.is_rmw_write());
    let po = pairs(&|a, b| a.pos.thread == b.pos.thread && a.pos.index < b.pos.index);
    let loc = pairs(&|a, b| a.location.is_some() && a.location == b.location);
    let rmw = (po - po * po) * updates;
    let ranks_below = loc & pairs(&|a, b| a.rank < b.rank);
    let rf = writes * (loc & pairs(&|a, b| a.rank == b.rank)) * reads;
    let (co, fr) = (writes * ranks_below * writes, reads * ranks_below * writes);
    // What all four ask: atomicity, SC for each location, and no values out of thin air.
    if !((rmw & (fr * co)).is_empty()
        && ((po & loc) | rf | co | fr).is_acyclic()
        && (po | rf).is_acyclic())
    {
        return [None; 4];
    }

    let (id, all) = (only(&|_| true), pairs(&|_, _| true));
    let fences = only(&|e| e.kind == Kind::Fence);
    let atomic = only(&|e| e.ordering != Ordering::NotAtomic);
    let sc = only(&|e| e.ordering == Ordering::SeqCst);
    let release = only(&|e| e.ordering.releases()) * (id | (fences * po));
    let acquire = (id | (po * fences)) * only(&|e| e.ordering.acquires());
    let sequence = (writes & atomic) * (id | (rf * rmw).closure());
    let sw = release * sequence * rf * atomic * acquire;
    let eco = (rf | co | fr).closure();
    let conflicts = (loc & ((writes * all) | (all * writes))) - atomic * all * atomic - id;
    Model::ALL.map(|model| {
        let hb = match model {
            Model::Sc | Model::Tso => (po | rf).closure(),
            Model::Ra | Model::Rc11 => (po | sw).closure(),
        };
        let is_allowed = match model {
            Model::Sc => (po | rf | co | fr).is_acyclic(),
            Model::Tso => {
                let ppo = (po - writes * po * reads) | (updates * po) | (sc * po * sc);
                (ppo | (rf - po) | co | fr).is_acyclic()
            }
            Model::Ra => (hb * (id | eco)).is_irreflexive(),
            Model::Rc11 => {
                let scb = po | ((po - loc) * hb * (po - loc)) | (hb & loc) | co | fr;
                let sc_fences = sc & fences;
                let base = (sc | (sc_fences * hb)) * scb * (sc | (hb * sc_fences));
                let fenced = sc_fences * (hb | (hb * eco * hb)) * sc_fences;
                (hb * (id | eco)).is_irreflexive() && (base | fenced).is_acyclic()
            }
        };
        let is_race = |a, b| conflicts.has(a, b) && !hb.has(a, b) && !hb.has(b, a);
        is_allowed.then(|| (0..events.len()).any(|a| (0..a).any(|b| is_race(a, b))))
    })
}
