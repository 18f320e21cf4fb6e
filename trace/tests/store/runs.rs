//! Random runs, written as several workers would write them, with the tree that each part of the
//! file must give. That tree is built without any reader: siblings stand in the order of the file.

use fastrand::Rng;
use genmc_trace_model::file::{Base, ChunkSink, Encoder, FileWriter};
use genmc_trace_model::{
    Change, Delta, DeltaId, End, Event, EventId, Header, Kind, Leaf, Pos, Replay, Report, RunEnd,
    StepId, StepKind, StopReason, Tables, Tree, TreeBuilder, Value,
};
use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::rc::Rc;

struct Node {
    parent: usize,
    children: Vec<usize>,
    /// Its whole graph, whose last event is its own.
    events: Vec<EventId>,
    delta: DeltaId,
}

#[derive(Clone)]
enum Fact {
    Step(usize),
    End(usize, Leaf),
    Report(usize, Report),
}

pub struct Recorded {
    pub bytes: Vec<u8>,
    tables: Tables,
    nodes: Vec<Node>,
    /// Each with the offset at which its frame ends.
    facts: Vec<(usize, Fact)>,
}

impl Recorded {
    /// The tree of the file's first `length` bytes.
    pub fn tree(&self, length: usize) -> Tree {
        let facts = || {
            self.facts
                .iter()
                .filter(|(end, _)| *end <= length)
                .map(|(_, fact)| fact)
        };
        let steps = facts().filter_map(|fact| match fact {
            Fact::Step(node) => Some(*node),
            _ => None,
        });
        let mut order: Vec<_> = std::iter::once(0).chain(steps).collect();
        let written = order.len();
        for at in 1..written {
            let parent = self.nodes[order[at]].parent;
            if !order.contains(&parent) {
                order.push(parent);
            }
        }
        let ids: HashMap<_, _> = order
            .iter()
            .zip(0..)
            .map(|(&node, id)| (node, StepId(id)))
            .collect();
        let mut builder = TreeBuilder::default();
        builder.tables = self.tables.clone();
        for &node in &order[1..written] {
            builder
                .push(ids[&self.nodes[node].parent], self.nodes[node].delta)
                .unwrap();
        }
        for &missing in &order[written..] {
            let changes = self.nodes[missing]
                .events
                .iter()
                .copied()
                .map(Change::Put)
                .collect();
            let whole = builder.tables.intern_delta(&Delta {
                changes,
                ..Delta::new(StepKind::Whole, Pos::new(0, 0))
            });
            builder.push(StepId::ROOT, whole).unwrap();
        }
        for fact in facts() {
            match fact {
                Fact::Step(_) => {}
                Fact::End(node, leaf) => builder.set_leaf(ids[node], *leaf),
                Fact::Report(node, report) => builder.report(ids[node], report.clone()),
            }
        }
        builder.finish().unwrap()
    }
}

fn random_tree(rng: &mut Rng, tables: &mut Tables) -> Vec<Node> {
    let root = Node {
        parent: 0,
        children: Vec::new(),
        events: Vec::new(),
        delta: DeltaId::default(),
    };
    let (mut nodes, bushiness) = (vec![root], rng.u32(1..8));
    for node in 1..rng.usize(1..300) {
        let parent = match rng.u32(..10) {
            0 => rng.usize(..node),
            dice if dice < bushiness => nodes[node - 1].parent,
            _ => node - 1,
        };
        let mut events = nodes[parent].events.clone();
        let pos = Pos::new(1, events.len() as u32 + 1);
        let event = Event {
            value: Value::Unsigned(rng.u64(..50)),
            location: tables.intern_name("x"),
            ..Event::new(pos, Kind::Write)
        };
        events.push(tables.intern_event(event));
        let changes = vec![Change::Put(events[events.len() - 1])];
        let delta = tables.intern_delta(&Delta {
            changes,
            ..Delta::new(StepKind::Extension, pos)
        });
        nodes[parent].children.push(node);
        nodes.push(Node {
            parent,
            children: Vec::new(),
            events,
            delta,
        });
    }
    nodes
}

#[derive(Clone, Default)]
struct SharedBytes(Rc<RefCell<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
struct Fields(Vec<u8>);

impl ChunkSink for Fields {
    fn append(&mut self, fields: &[u8]) -> io::Result<()> {
        self.0.write_all(fields)
    }

    fn end_chunk(&mut self) -> io::Result<()> {
        assert!(self.0.is_empty(), "a worker flushes before it restarts");
        Ok(())
    }
}

struct Worker {
    encoder: Encoder<Fields>,
    unwritten: Vec<Fact>,
    chunks: u64,
    latest_step: u64,
    base: Base,
    base_depth: usize,
    needs_anchor: bool,
    path: Vec<usize>,
    to_visit: Vec<usize>,
    blocked: Vec<usize>,
}

struct Simulation {
    rng: Rng,
    run: Recorded,
    file: SharedBytes,
    writer: FileWriter<SharedBytes>,
    workers: Vec<Worker>,
    /// The worker and the number of each step that has been made.
    names: HashMap<usize, (u32, u64)>,
    tasks: VecDeque<usize>,
}

/// Without pauses, a file of several workers is like one of release 0.1.
pub fn record(seed: u64, workers: u32, has_pauses: bool) -> Recorded {
    let (mut rng, mut tables, file) = (
        Rng::with_seed(seed),
        Tables::default(),
        SharedBytes::default(),
    );
    let nodes = random_tree(&mut rng, &mut tables);
    let worker = |_| Worker {
        encoder: Encoder::new(Fields::default()),
        unwritten: Vec::new(),
        chunks: 0,
        latest_step: 0,
        base: Base::default(),
        base_depth: 0,
        needs_anchor: false,
        path: Vec::new(),
        to_visit: Vec::new(),
        blocked: Vec::new(),
    };
    let mut this = Simulation {
        writer: FileWriter::new(file.clone(), rng.u64(1..30)).unwrap(),
        workers: (0..workers).map(worker).collect(),
        run: Recorded {
            bytes: Vec::new(),
            tables,
            nodes,
            facts: Vec::new(),
        },
        names: [(0, (0, 0))].into(),
        tasks: VecDeque::new(),
        rng,
        file,
    };
    this.writer
        .open(
            &Header {
                workers,
                ..Header::default()
            },
            &[],
        )
        .unwrap();
    if has_pauses {
        this.pause();
    }
    this.workers[0]
        .to_visit
        .extend(this.run.nodes[0].children.iter().rev());
    while !this.tasks.is_empty()
        || this
            .workers
            .iter()
            .any(|worker| !worker.to_visit.is_empty())
    {
        let worker = this.rng.usize(..workers as usize);
        this.work(worker);
        if has_pauses && this.writer.wants_pause() {
            this.pause();
        }
    }
    (0..workers as usize).for_each(|worker| this.flush(worker));
    this.writer
        .finish(RunEnd {
            reason: StopReason::Finished.into(),
            code: 0,
        })
        .unwrap();
    Recorded {
        bytes: this.file.0.take(),
        ..this.run
    }
}

impl Simulation {
    fn work(&mut self, index: usize) {
        let can_hand_over = self.workers.len() > 1;
        let (worker, nodes) = (&mut self.workers[index], &self.run.nodes);
        match worker.to_visit.pop() {
            Some(node) if can_hand_over && self.rng.u32(..5) == 0 => self.tasks.push_back(node),
            Some(node) => self.visit(index, node),
            None => {
                if let Some(node) = self.tasks.pop_front() {
                    let (parent, (base_worker, step)) =
                        (&nodes[nodes[node].parent], self.names[&nodes[node].parent]);
                    worker.base = Base {
                        worker: base_worker,
                        step,
                        events: parent.events.clone(),
                    };
                    (worker.base_depth, worker.needs_anchor) = (parent.events.len(), true);
                    worker.path.clear();
                    worker.to_visit.push(node);
                }
            }
        }
    }

    fn visit(&mut self, index: usize, node: usize) {
        if self.rng.u32(..12) == 0 {
            self.flush(index);
            self.workers[index].encoder.restart().unwrap();
            self.workers[index].needs_anchor = true;
        }
        let (worker, Recorded { nodes, tables, .. }) = (&mut self.workers[index], &self.run);
        let above = nodes[node].events.len() - 1 - worker.base_depth;
        let mut backtrack = worker.path.drain(above..).len();
        worker.latest_step += 1;
        let step = worker.latest_step;
        if std::mem::take(&mut worker.needs_anchor) {
            let path = worker
                .path
                .iter()
                .map(|node| (self.names[node].1, nodes[*node].delta));
            worker
                .encoder
                .anchor(tables, step, &worker.base, path)
                .unwrap();
            backtrack = 0;
        }
        worker
            .encoder
            .step(tables, nodes[node].delta, backtrack as u64)
            .unwrap();
        let mut graph = Replay::default();
        graph.replace_all(tables, &nodes[node].events);
        worker.encoder.check(step, graph.graph(tables).hash());
        worker.unwritten.push(Fact::Step(node));
        worker.path.push(node);
        worker.to_visit.extend(nodes[node].children.iter().rev());
        self.names.insert(node, (index as u32, step));
        // What is said of a step may come in a later chunk than the step.
        if self.rng.u32(..6) == 0 {
            self.flush(index);
        }
        self.annotate(index, node, step);
    }

    fn annotate(&mut self, index: usize, node: usize, step: u64) {
        let (worker, rng) = (&mut self.workers[index], &mut self.rng);
        if rng.u32(..40) == 0 {
            let report = Report {
                is_error: rng.bool(),
                kind: format!("at node {node}"),
                ..Report::default()
            };
            worker.encoder.report(step, &report);
            worker.unwritten.push(Fact::Report(node, report));
        }
        if rng.u32(..15) == 0 && !worker.blocked.is_empty() {
            let leaf = worker.blocked.remove(rng.usize(..worker.blocked.len()));
            worker.encoder.supersede(self.names[&leaf].1);
            worker
                .unwritten
                .push(Fact::End(leaf, End::Superseded.into()));
        }
        if self.run.nodes[node].children.is_empty() {
            let end = [End::Complete, End::Blocked, End::Moot, End::Inconsistent][rng.usize(..4)];
            let leaf = Leaf {
                end,
                halted: rng.u32(..9) == 0,
                witness: end == End::Complete && rng.u32(..4) == 0,
            };
            worker.encoder.end(step, leaf);
            worker.unwritten.push(Fact::End(node, leaf));
            worker.blocked.extend((end == End::Blocked).then_some(node));
        }
    }

    fn flush(&mut self, index: usize) {
        let worker = &mut self.workers[index];
        worker.encoder.commit().unwrap();
        let fields = std::mem::take(&mut worker.encoder.sink.0);
        if !fields.is_empty() {
            self.writer
                .chunk(index as u32, worker.chunks, &fields)
                .unwrap();
            worker.chunks += 1;
            let end = self.file.0.borrow().len();
            self.run
                .facts
                .extend(worker.unwritten.drain(..).map(|fact| (end, fact)));
        }
    }

    fn pause(&mut self) {
        (0..self.workers.len()).for_each(|worker| self.flush(worker));
        let waiting = self
            .tasks
            .iter()
            .map(|&node| self.names[&self.run.nodes[node].parent]);
        let running = self
            .workers
            .iter()
            .map(|worker| (worker.base.worker, worker.base.step));
        self.writer.pause(waiting.chain(running)).unwrap();
    }
}
