//! Writes a stream of steps as a text log.

use super::BLOCK_START;
use super::printable;
use crate::{Error, Graph, Role, Visit};
use rustc_hash::FxHashMap;
use std::io::Write;

const BUFFER_BYTES: usize = 128 << 10;
const ROOT_HASH: u64 = 1;

/// A step on the path from the root.
#[derive(Clone, Copy)]
struct Ancestor {
    hash: u64,
    /// The depth of the step whose block stands for it: its own, unless it was folded.
    block_depth: usize,
    /// A descendant's block has the same hash, so a further child could not name this one.
    is_shadowed: bool,
}

pub struct TextWriter<W> {
    out: W,
    buffer: Vec<u8>,
    all_events: bool,
    path: Vec<Ancestor>,
    /// The depth of the latest block on the path with each hash.
    blocks_on_path: FxHashMap<u64, usize>,
    /// The latest coherence section, which most steps leave as it is, and the hash of its writes.
    coherence: (Vec<u8>, u64),
}

impl<W: Write> TextWriter<W> {
    /// With `all_events`, bookkeeping events and the steps that add them are kept.
    pub fn new(out: W, all_events: bool) -> Self {
        Self {
            out,
            buffer: format!("{BLOCK_START}\nHash: {ROOT_HASH}\nParentHash: 0\n").into(),
            all_events,
            path: vec![Ancestor {
                hash: ROOT_HASH,
                block_depth: 0,
                is_shadowed: false,
            }],
            blocks_on_path: FxHashMap::from_iter([(ROOT_HASH, 0)]),
            coherence: (Vec::new(), ROOT_HASH),
        }
    }

    /// Takes the steps below the root in preorder.
    pub fn step(
        &mut self,
        Visit {
            depth,
            delta,
            graph,
        }: Visit,
    ) -> Result<(), Error> {
        for left in self.path.drain(depth..) {
            if left.block_depth >= depth {
                self.blocks_on_path.remove(&left.hash);
            }
        }
        let parent = self.path[depth - 1];
        let hash = if self.all_events {
            graph.hash_of_all_events()
        } else {
            graph.hash()
        };
        if hash == parent.hash {
            self.path.push(parent);
            return Ok(());
        }
        if self.path[parent.block_depth].is_shadowed {
            return Err(Error::Content(format!(
                "the text format cannot hold this tree: the graph with hash {} recurs below itself",
                parent.hash
            )));
        }
        if let Some(earlier) = self.blocks_on_path.insert(hash, depth) {
            self.path[earlier].is_shadowed = true;
        }
        self.path.push(Ancestor {
            hash,
            block_depth: depth,
            is_shadowed: false,
        });
        self.write_graph(graph);
        let mut digits = itoa::Buffer::new();
        for (field, hash) in [("Hash: ", hash), ("ParentHash: ", parent.hash)] {
            push_line(&mut self.buffer, &[field, digits.format(hash)]);
        }
        if delta.kind.is_revisit() {
            push_line(&mut self.buffer, &["Revisit"]);
        }
        if self.buffer.len() >= BUFFER_BYTES {
            self.out.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.out.write_all(&self.buffer)?;
        Ok(self.out.flush()?)
    }

    fn write_graph(&mut self, graph: Graph) {
        let tables = graph.tables();
        push_line(&mut self.buffer, &[BLOCK_START]);
        graph.ids().for_each(|id| {
            if self.all_events || tables.digest(id).role != Role::Bookkeeping {
                push_line(&mut self.buffer, &[tables.line(id)]);
            }
        });
        let writes = graph.hash_of(&[Role::Write]);
        if self.coherence.1 != writes {
            self.coherence.1 = writes;
            write_coherence(&mut self.coherence.0, graph);
        }
        self.buffer.extend_from_slice(&self.coherence.0);
    }
}

#[inline]
fn push_line(buffer: &mut Vec<u8>, parts: &[&str]) {
    parts
        .iter()
        .for_each(|part| buffer.extend_from_slice(part.as_bytes()));
    buffer.push(b'\n');
}

fn write_coherence(section: &mut Vec<u8>, graph: Graph) {
    section.clear();
    let tables = graph.tables();
    for (location, order) in graph.orders_of_at_least(2) {
        if section.is_empty() {
            push_line(section, &["Coherence:"]);
        }
        section.extend_from_slice(printable(tables.name(location)).as_bytes());
        section.extend_from_slice(b": [ ");
        // A write's line starts with its position, which spares spelling the numbers again.
        for id in order.into_iter().filter_map(|write| graph.id_at(write)) {
            section.extend(tables.line(id).bytes().take_while(|&byte| byte != b':'));
            section.push(b' ');
        }
        push_line(section, &["]"]);
    }
}
