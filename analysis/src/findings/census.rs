//! Facts about the current graph, kept up as events come and go, so that a leaf costs no scan of its graph.

use super::blocked::{Site, site};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use trace::{Event, EventId, Graph, Kind, Link, Name, Tables};

/// What an event counts towards; each number is an index into a column of the census.
#[derive(Clone, Copy)]
enum Entry {
    Nothing,
    /// Reads the write with this slot.
    Reads(u32),
    /// Follows the write with this slot in coherence.
    Overwrites(u32),
    Allocates {
        object: u32,
        site: u32,
    },
    Frees {
        object: u32,
    },
}

#[derive(Clone, Copy, Default)]
struct Object {
    allocations: i32,
    frees: i32,
    site: u32,
}

impl Object {
    fn leaks(self) -> bool {
        self.allocations > 0 && self.frees <= 0
    }
}

/// What each event of a run counts towards.
pub struct CensusPlan {
    entries: Vec<Entry>,
    slots: usize,
    objects: usize,
    sites: IndexSet<Site, FxBuildHasher>,
}

pub struct Census<'a> {
    plan: &'a CensusPlan,
    overwrites: Vec<i32>,
    objects: Vec<Object>,
    /// For each site that has any, the number of its objects that are not freed.
    unfreed: FxHashMap<u32, i32>,
}

pub fn is_free(event: &Event) -> bool {
    matches!(event.kind, Kind::Free | Kind::Retire)
}

impl CensusPlan {
    pub fn new(tables: &Tables) -> Self {
        let mut slots = IndexSet::<(Name, Link), FxBuildHasher>::default();
        let mut objects = IndexSet::<Name, FxBuildHasher>::default();
        let mut sites = IndexSet::default();
        let entry = |(_, event): (EventId, &Event)| {
            let mut slot = || slots.insert_full((event.location, event.link)).0 as u32;
            let mut object = || objects.insert_full(event.object).0 as u32;
            match event.kind {
                Kind::Malloc if event.object != Name::EMPTY => Entry::Allocates {
                    object: object(),
                    site: sites.insert_full(site(event)).0 as u32,
                },
                _ if is_free(event) => Entry::Frees { object: object() },
                _ if event.link == Link::None => Entry::Nothing,
                kind if kind.is_read() => Entry::Reads(slot()),
                kind if kind.is_write() => Entry::Overwrites(slot()),
                _ => Entry::Nothing,
            }
        };
        Self {
            entries: tables.events().map(entry).collect(),
            slots: slots.len(),
            objects: objects.len(),
            sites,
        }
    }

    /// Whether the census needs to hear of this event. Only a thread that is blocked has a read
    /// that may be stale.
    pub fn counts(&self, event: EventId, has_blocked: bool) -> bool {
        match self.entries[event.index()] {
            Entry::Nothing | Entry::Reads(_) => false,
            Entry::Overwrites(_) => has_blocked,
            Entry::Allocates { .. } | Entry::Frees { .. } => true,
        }
    }
}

impl<'p> Census<'p> {
    pub fn new(plan: &'p CensusPlan) -> Self {
        Self {
            plan,
            overwrites: vec![0; plan.slots],
            objects: vec![Object::default(); plan.objects],
            unfreed: FxHashMap::default(),
        }
    }

    /// Whether a write follows the one that this read of the current graph reads.
    pub fn is_stale(&self, graph: Graph, read: &Event) -> bool {
        let entry = graph
            .id_at(read.pos)
            .map(|id| self.plan.entries[id.index()]);
        matches!(entry, Some(Entry::Reads(slot)) if self.overwrites[slot as usize] > 0)
    }

    /// The sites with an allocation that the current graph does not free.
    pub fn leaking_sites(&self) -> impl Iterator<Item = Site> + '_ {
        self.unfreed
            .keys()
            .map(|&site| self.plan.sites[site as usize])
    }

    /// `change` is 1 for an event that joins the graph, and -1 for one that leaves it.
    #[inline]
    pub fn count(&mut self, event: EventId, change: i32) {
        let (index, site) = match self.plan.entries[event.index()] {
            Entry::Nothing | Entry::Reads(_) => return,
            Entry::Overwrites(slot) => return self.overwrites[slot as usize] += change,
            Entry::Allocates { object, site } => (object, Some(site)),
            Entry::Frees { object } => (object, None),
        };
        let object = &mut self.objects[index as usize];
        let before = *object;
        match site {
            Some(site) => {
                object.allocations += change;
                // One step may put the same name at another site before it takes the old one away.
                object.site = if change > 0 { site } else { object.site };
            }
            None => object.frees += change,
        }
        for (object, change) in [(before, -1), (*object, 1)] {
            if object.leaks() {
                let unfreed = self.unfreed.entry(object.site).or_default();
                *unfreed += change;
                if *unfreed == 0 {
                    self.unfreed.remove(&object.site);
                }
            }
        }
    }
}
