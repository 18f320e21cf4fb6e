//! What release 0.1.0 of `trace` offers.

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;
use std::path::Path;
use trace::file::wire::{CUT, PUT, REMOVE, pack_link, pack_pos, unpack_link, unpack_pos};
use trace::file::{
    Base, ChunkSink as _, Counts, Encoder, Follower, MAX_RESTART_DEPTH, RESTART_STEPS, save,
    save_restarting_every, write_opening,
};
use trace::limits::{
    MAX_DEPTH, MAX_EVENTS, MAX_EVENTS_OF_ALL_WORKERS, MAX_FRAME_BYTES as _, MAX_LINE_BYTES,
    MAX_SOURCE_BYTES, MAX_STEPS, MAX_THREADS, MAX_WORKERS, past_the_limit,
};
use trace::relations::{Edge, EdgeKind, Model, Relations};
use trace::text::{PrintedReader, TextWriter};
use trace::{
    Change, Cursor, Delta, DeltaId, End, Error, Event, EventId, EventRecord, Fault, Graph,
    Header as _, Input, Kind, Leaf, Link, LinkKind, Mark, Name, Ordering, Origin as _, Pos,
    Progress, Replay, Report, Role, Run, RunEnd as _, Source, SourceFile as _, StepId, StepKind,
    StopReason as _, Summary, Tables, Tally, Trace, Tree, TreeBuilder, Value, ValueKind, Visit,
    Warning, check, load, stream,
};

structs! {
    Base { worker: u32, step: u64, events: Vec<EventId> }
    Counts { steps: u64, complete: u64, blocked: u64 }
    Edge { kind: EdgeKind, from: Pos, to: Pos, lacks_release: bool, lacks_acquire: bool }
    Fault { step: StepId, reason: String }
    Delta { kind: StepKind, kind_name: Name, event: Pos, cause: Link, changes: Vec<Change> }
    Event {
        pos: Pos, kind: Kind, ordering: Ordering, location: Name, object: Name, value: Value, link: Link,
        source: Source, spelling: Name,
    }
    Source { file: Name, line: u32, function: Name }
    Leaf { end: End, halted: bool, witness: bool }
    Tally {
        complete: u64, blocked: u64, moot: u64, inconsistent: u64, superseded: u64, failing: u64,
        witnesses: u64,
    }
    Summary { run: Run, steps: u64, tally: Tally, reports: Vec<(u64, Report)>, warnings: Vec<Warning> }
    Visit { depth: usize, delta: &Delta, graph: Graph }
    EventRecord {
        value: u64, pos: Pos, link: Pos, location: u32, object: u32, source: u32, spelling: u32,
        kind: Kind, ordering: Ordering, link_kind: LinkKind, value_kind: ValueKind,
    }
    Pos { thread: u32, index: u32 }
    Report {
        is_error: bool, kind: String, message: String, event: Option<Pos>, conflicting: Option<Pos>,
        line: Option<(String, u32)>,
    }
    Run { header: proto::Header, files: Vec<proto::SourceFile>, sample: bool, end: Option<proto::RunEnd> }
    StepId { 0: u32 }
}

some_fields! {
    OwnEncoder { sink: OwnSink }
    TreeBuilder { tables: Tables }
    Trace { tree: Tree, run: Run, warnings: Vec<Warning> }
}

enums! {
    EdgeKind { Po, Rf, Create, Join }
    Model { EveryRead, ReleaseAcquire }
    Change { Put(EventId), Remove(Pos), Cut(Pos) }
    Error {
        Io(std::io::Error), Frame(proto::FrameError), Line { line: u64, reason: String }, Content(String),
    }
    Warning {
        Cut { offset: u64 }, Damage(Range<u64>), MissingChunk { offset: u64 }, CutBlock { line: u64 },
        Note(String),
    }
    Link { None, Init, Event(Pos) }
    Value { None, Negative(i64), Unsigned(u64), Pointer(Name) }
    Role { Bookkeeping, Read, Write, Fence }
    End { Complete, Blocked, Moot, Inconsistent, Superseded }
    Kind {
        Other, Read, RmwRead, CasRead, LockRead, TrylockRead, BarrierArriveRead, BarrierWait, CondWait,
        Write, RmwWrite, CasWrite, LockWrite, TrylockWrite, Unlock, BarrierArriveWrite, CondInit,
        CondSignal, CondBroadcast, CondDestroy, Fence, Malloc, Free, StackAlloc, StackFree, Retire,
        ThreadCreate, ThreadStart, ThreadJoin, ThreadEnd, ThreadKill, BlockJoin, BlockSpin, BlockLock,
        BlockBarrier, BlockAssume, BlockRead, BlockOther, Optional, LoopBegin, SpinStart,
    }
    LinkKind { None, Init, Event }
    Ordering { NotAtomic, Relaxed, Acquire, Release, AcqRel, SeqCst }
    StepKind { Extension, ForwardRead, ForwardWrite, Backward, Optional, OtherRevisit, Whole }
    ValueKind { None, Signed, Unsigned, Pointer }
}

methods! {
    OwnEncoder {
        new(OwnSink) -> OwnEncoder,
        commit(&mut OwnEncoder) -> std::io::Result<()>,
        restart(&mut OwnEncoder) -> std::io::Result<()>,
        anchor(&mut OwnEncoder, &Tables, u64, &Base, std::vec::IntoIter<(u64, DeltaId)>) -> std::io::Result<()>,
        step(&mut OwnEncoder, &Tables, DeltaId, u64) -> std::io::Result<()>,
        end(&mut OwnEncoder, u64, Leaf) -> (),
        check(&mut OwnEncoder, u64, u64) -> (),
        supersede(&mut OwnEncoder, u64) -> (),
        mark_as_sample(&mut OwnEncoder) -> (),
        report(&mut OwnEncoder, u64, &Report) -> (),
    }
    Follower<std::fs::File> {
        new(std::fs::File) -> Result<Follower<std::fs::File>, Error>,
        catch_up(&mut Follower<std::fs::File>) -> Result<Counts, Error>,
    }
    Edge { is_weak(&Edge) -> bool }
    EdgeKind { name(EdgeKind) -> &'static str }
    Model { named(&str) -> Model }
    Relations {
        chain(&Relations, fn(Pos) -> bool, Pos) -> Option<Vec<Edge>>,
        happens_before(&Relations, Pos, Pos) -> bool, before(&Relations, Pos) -> Vec<Pos>,
        after(&Relations, Pos) -> Vec<Pos>, clock(&Relations, Pos, u32) -> Option<u32>,
        sw_edges(&Relations) -> Vec<(Pos, Pos)>, causal_order(&Relations) -> Vec<Pos>,
        is_interleaving(&Relations) -> bool, cycle_through(&Relations, Pos) -> Option<Vec<Pos>>,
        new(Graph, Model) -> Relations, fr_edges(&Relations) -> Vec<(Pos, Pos)>,
        newer_writes(&Relations, Pos) -> _,
    }
    PrintedReader {
        for_program(&str) -> PrintedReader, keeping_at_most(PrintedReader, u64) -> PrintedReader,
        has_graphs(&PrintedReader) -> bool, is_genmc_output(&PrintedReader) -> bool,
        counts(&PrintedReader) -> Counts,
        line(&mut PrintedReader, u64, &str) -> Result<Option<&str>, Error>,
        finish(PrintedReader, u64) -> Result<Trace, Error>,
    }
    TextWriter<std::fs::File> {
        new(std::fs::File, bool) -> TextWriter<std::fs::File>,
        step(&mut TextWriter<std::fs::File>, Visit) -> Result<(), Error>,
        finish(TextWriter<std::fs::File>) -> Result<(), Error>,
    }
    TreeBuilder {
        push(&mut TreeBuilder, StepId, DeltaId) -> Result<StepId, Error>,
        set_leaf(&mut TreeBuilder, StepId, Leaf) -> (), report(&mut TreeBuilder, StepId, Report) -> (),
        finish(TreeBuilder) -> Result<Tree, Error>,
    }
    Cursor {
        step(&Cursor) -> StepId, depth(&Cursor) -> usize, path(&Cursor) -> _,
        graph(&Cursor, &Tree) -> Graph, changed(&Cursor) -> &[(Pos, Option<EventId>)],
        seek(&mut Cursor, &Tree, StepId) -> Graph,
    }
    Delta { new(StepKind, Pos) -> Delta, puts(&Delta) -> _, in_place(&Delta, &Tables) -> _ }
    Error { is_damage(&Error) -> bool }
    Warning { is_loss(&Warning) -> bool }
    Event {
        new(Pos, Kind) -> Event, rf(&Event) -> Option<Pos>, co_predecessor(&Event) -> Option<Pos>,
        child(&Event) -> Option<u32>,
    }
    Link { pos(Link) -> Option<Pos> }
    Source { is_known(Source) -> bool }
    Value { number(i64) -> Value }
    Graph {
        tables(Graph) -> &Tables, hash(Graph) -> u64, hash_of_all_events(Graph) -> u64,
        id_at(Graph, Pos) -> Option<EventId>, get(Graph, Pos) -> Option<&Event>, threads(Graph) -> _,
        thread_ids(Graph, u32) -> _, thread(Graph, u32) -> _, ids(Graph) -> _, events(Graph) -> _,
        thread_name(Graph, u32) -> Option<&str>, thread_title(Graph, u32) -> String,
        coherence(Graph) -> Vec<(Name, Vec<Pos>)>,
    }
    Input { open(&Path, &Progress) -> Result<Input, Error>, from_reader(std::fs::File) -> Input }
    Progress { fraction(&Progress) -> Option<f32>, cancel(&Progress) -> () }
    Tally { count(&mut Tally, Leaf) -> () }
    Trace {
        new(Tree, Run) -> Trace, read(Input) -> Result<Trace, Error>,
        stream(Trace, fn(Visit) -> Result<(), Error>) -> Result<Summary, Error>,
    }
    End { name(End) -> &'static str, from_repr(u8) -> Option<End> }
    Kind {
        role(Kind) -> Role, is_read(Kind) -> bool, is_write(Kind) -> bool, is_bookkeeping(Kind) -> bool,
        is_rmw_write(Kind) -> bool, is_block(Kind) -> bool, spelling(Kind) -> &'static str,
        from_repr(u8) -> Option<Kind>,
    }
    LinkKind { from_repr(u8) -> Option<LinkKind> }
    Ordering {
        spelling(Ordering) -> &'static str, acquires(Ordering) -> bool, releases(Ordering) -> bool,
        from_repr(u8) -> Option<Ordering>,
    }
    Pos { new(u32, u32) -> Pos }
    StepKind {
        is_revisit(StepKind) -> bool, name(StepKind) -> &'static str, from_repr(u8) -> Option<StepKind>,
    }
    ValueKind { from_repr(u8) -> Option<ValueKind> }
    Replay {
        graph(&Replay, &Tables) -> Graph, mark(&Replay) -> Mark,
        edits_since(&Replay, Mark) -> &[(Pos, Option<EventId>)], put(&mut Replay, &Tables, EventId) -> (),
        remove(&mut Replay, &Tables, Pos) -> (), cut(&mut Replay, &Tables, Pos) -> (),
        change(&mut Replay, &Tables, Change) -> (), apply(&mut Replay, &Tables, &Delta) -> (),
        replace_all(&mut Replay, &Tables, &[EventId]) -> (), rewind(&mut Replay, &Tables, Mark) -> (),
        net_changes(&mut Replay, Mark, &mut Vec<Change>) -> (),
    }
    Run {
        from_origin(proto::Origin) -> Run, has_ends(&Run) -> bool, has_tree(&Run) -> bool,
        is_finished(&Run) -> bool, why_unfinished(&Run) -> Option<String>,
        source_text(&Run, &str) -> Option<Cow<str>>,
    }
    DeltaId { index(DeltaId) -> usize }
    EventId { index(EventId) -> usize }
    Name { index(Name) -> usize }
    Tables {
        name(&Tables, Name) -> &str, find_name(&Tables, &str) -> Option<Name>,
        event(&Tables, EventId) -> &Event, events(&Tables) -> _, delta(&Tables, DeltaId) -> &Delta,
        deltas(&Tables) -> _, line(&Tables, EventId) -> &str, label(&Tables, EventId) -> &str,
        value_text(&Tables, Value) -> String, thread_title(&Tables, u32, Option<&Event>) -> String,
        bytes(&Tables) -> usize, intern_name(&mut Tables, &str) -> Name,
        intern_event(&mut Tables, Event) -> EventId, check_limits(&Tables) -> Result<usize, Error>,
        intern_delta(&mut Tables, &Delta) -> DeltaId,
        import_event(&mut Tables, &Tables, EventId) -> EventId,
        import_delta(&mut Tables, &Tables, DeltaId) -> DeltaId,
    }
    StepId { index(StepId) -> usize }
    Tree {
        tables(&Tree) -> &Tables, step_count(&Tree) -> usize, steps(&Tree) -> _,
        step(&Tree, u64) -> Option<StepId>, parent(&Tree, StepId) -> Option<StepId>,
        children(&Tree, StepId) -> _, subtree(&Tree, StepId) -> Range<u32>,
        is_leaf(&Tree, StepId) -> bool, delta_id(&Tree, StepId) -> DeltaId,
        delta(&Tree, StepId) -> &Delta, leaf(&Tree, StepId) -> Option<Leaf>,
        end(&Tree, StepId) -> Option<End>, ran_to_completion(&Tree, StepId) -> bool,
        reports(&Tree) -> &[(StepId, Report)], reports_at(&Tree, StepId) -> _,
        failing_steps(&Tree) -> &[StepId], is_failing(&Tree, StepId) -> bool,
        tally(&Tree, Range<u32>) -> Tally, total(&Tree) -> Tally,
        for_each_graph(&Tree, fn(StepId) -> bool, fn(StepId, Graph)) -> (),
        find_hash(&Tree, u64) -> Option<StepId>,
    }
}

functions! {
    pack_pos(Pos) -> u32,
    unpack_pos(u32) -> Pos,
    pack_link(Link) -> u64,
    unpack_link(u64) -> Option<Link>,
    save(&Trace, Vec<u8>) -> std::io::Result<()>,
    save_restarting_every(u64, &Trace, Vec<u8>) -> std::io::Result<()>,
    write_opening(&mut Vec<u8>, &mut proto::Compressor, &proto::Header, &[proto::SourceFile]) -> std::io::Result<()>,
    past_the_limit(Pos) -> String,
    trace::text::printable(&str) -> Cow<str>,
    check(&Trace, usize) -> Vec<Fault>,
    load(&Path, &Progress) -> Result<Trace, Error>,
    stream(Input, fn(Visit) -> Result<(), Error>) -> Result<Summary, Error>,
    trace::printable(&str) -> Cow<str>,
}

constants! {
    PUT: u64,
    REMOVE: u64,
    CUT: u64,
    MAX_RESTART_DEPTH: usize,
    RESTART_STEPS: u64,
    MAX_THREADS: u32,
    MAX_EVENTS: u32,
    MAX_WORKERS: u32,
    MAX_EVENTS_OF_ALL_WORKERS: usize,
    MAX_DEPTH: usize,
    MAX_STEPS: usize,
    MAX_LINE_BYTES: usize,
    MAX_SOURCE_BYTES: u64,
    Name::EMPTY: Name,
    StepId::ROOT: StepId,
}

traits! {
    Base: Send, Sync, Debug, Clone, Default;
    OwnEncoder: Send, Sync;
    Counts: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq;
    Follower<std::fs::File>: Send, Sync;
    Edge: Send, Sync, Debug, Clone, Copy, PartialEq, Eq;
    EdgeKind: Send, Sync, Debug, Clone, Copy, PartialEq, Eq;
    Model: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq;
    Relations: Send, Sync, Debug, Clone;
    PrintedReader: Send, Sync, Default;
    TextWriter<std::fs::File>: Send, Sync;
    TreeBuilder: Send, Sync, Debug, Clone, Default;
    Fault: Send, Sync, Debug, Clone, PartialEq, Eq, std::error::Error, Display;
    Cursor: Send, Sync, Debug, Clone, Default;
    Change: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, Hash;
    Delta: Send, Sync, Debug, Clone, PartialEq, Eq, Hash;
    Error: Send, Sync, Debug, std::error::Error, Display, From<std::io::Error>, From<proto::FrameError>;
    Warning: Send, Sync, Debug, Clone, PartialEq, Eq, std::error::Error, Display;
    Event: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, Hash;
    Link: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Display;
    Source: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord;
    Value: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord;
    Graph: Send, Sync, Debug, Clone, Copy;
    Input: std::io::Read;
    Progress: Send, Sync, Debug, Clone, Default;
    Role: Send, Sync, Debug, Clone, Copy, PartialEq, Eq;
    Leaf: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, From<End>;
    Tally: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, std::ops::Add, std::ops::Sub;
    Summary: Send, Sync, Debug, Clone, Default;
    Trace: Send, Sync, Debug, Clone;
    Visit: Send, Sync, Debug, Clone, Copy;
    Leaf: From<End>;
    End: Send, Sync, Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq;
    EventRecord: Send, Sync, Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq;
    Kind: Send, Sync, Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq;
    LinkKind: Send, Sync, Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq;
    Ordering: Send, Sync, Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq;
    Pos: Send, Sync, Display, Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq;
    StepKind: Send, Sync, Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq;
    ValueKind: Send, Sync, Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq;
    Mark: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq;
    Replay: Send, Sync, Debug, Clone, Default;
    Report: Send, Sync, Debug, Clone, Default, PartialEq, Eq;
    Run: Send, Sync, Debug, Clone, Default, PartialEq;
    DeltaId: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord;
    EventId: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord;
    Name: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord;
    Tables: Send, Sync, Debug, Clone, Default;
    StepId: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Display;
    Tree: Send, Sync, Debug, Clone;
}

type OwnEncoder = Encoder<OwnSink>;

struct OwnSink;

impl trace::file::ChunkSink for OwnSink {
    fn append(&mut self, _: &[u8]) -> std::io::Result<()> {
        Ok(())
    }

    fn end_chunk(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
