//! Facts about the current graph, kept up step by step, so that a leaf costs no scan of its graph.

use super::blocked::{Site, site};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use trace::{Cursor, Event, EventId, Graph, Kind, Link, Name, StepId, Tables, Tree};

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
    cursor: Cursor,
    overwrites: Vec<i32>,
    objects: Vec<Object>,
    /// For each site that has any, the number of its objects that are not freed.
    unfreed: FxHashMap<u32, i32>,
    /// What was counted on the way down, and the length of that log before each step of the path.
    log: Vec<(Entry, i32)>,
    marks: Vec<usize>,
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
}

impl<'p> Census<'p> {
    pub fn new(plan: &'p CensusPlan) -> Self {
        Self {
            plan,
            cursor: Cursor::default(),
            overwrites: vec![0; plan.slots],
            objects: vec![Object::default(); plan.objects],
            unfreed: FxHashMap::default(),
            log: Vec::new(),
            marks: Vec::new(),
        }
    }

    /// Moves to a child of the current step or of one of its ancestors.
    pub fn enter(&mut self, tree: &Tree, step: StepId) {
        self.cursor.seek(tree, step);
        let above = self.cursor.depth().saturating_sub(1);
        if let Some(&mark) = self.marks.get(above) {
            self.marks.truncate(above);
            while self.log.len() > mark
                && let Some((entry, change)) = self.log.pop()
            {
                self.count(entry, -change);
            }
        }
        self.marks.push(self.log.len());
        for index in 0..self.cursor.changed().len() {
            let (pos, old) = self.cursor.changed()[index];
            for (id, change) in [(old, -1), (self.graph(tree).id_at(pos), 1)] {
                let entry = id.map_or(Entry::Nothing, |id| self.plan.entries[id.index()]);
                if !matches!(entry, Entry::Nothing | Entry::Reads(_)) {
                    self.count(entry, change);
                    self.log.push((entry, change));
                }
            }
        }
    }

    pub fn graph<'a>(&'a self, tree: &'a Tree) -> Graph<'a> {
        self.cursor.graph(tree)
    }

    /// Whether a write follows the one that this read of the current graph reads.
    pub fn is_stale(&self, tree: &Tree, read: &Event) -> bool {
        let id = self.graph(tree).id_at(read.pos);
        let entry = id.map(|id| self.plan.entries[id.index()]);
        matches!(entry, Some(Entry::Reads(slot)) if self.overwrites[slot as usize] > 0)
    }

    /// The sites with an allocation that the current graph does not free.
    pub fn leaking_sites(&self) -> impl Iterator<Item = Site> + '_ {
        self.unfreed
            .keys()
            .map(|&site| self.plan.sites[site as usize])
    }

    fn count(&mut self, entry: Entry, change: i32) {
        let (index, site) = match entry {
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
