// Generated from ../include/genmc_trace_record.h by tests/tests/bindings.rs.

#[repr(u8)]
/// What an event does.
#[derive(
    Debug,
    Copy,
    Clone,
    Hash,
    PartialOrd,
    Ord,
    PartialEq,
    Eq,
    strum::FromRepr,
    strum::VariantArray
)]
pub enum Kind {
    /// Known by its spelling alone.
    Other = 0,
    /// A load.
    Read = 1,
    /// The read of an exchange or a fetch-and-op.
    RmwRead = 2,
    /// The read of a compare-exchange, which a write follows if it succeeds.
    CasRead = 3,
    /// The read of taking a mutex.
    LockRead = 4,
    /// The read of trying to take a mutex.
    TrylockRead = 5,
    /// The read of counting a thread in at a barrier.
    BarrierArriveRead = 6,
    /// The read that waits for the rest of a barrier round.
    BarrierWait = 7,
    /// The read that waits on a condition variable.
    CondWait = 8,
    /// A store.
    Write = 9,
    /// The write of an exchange or a fetch-and-op.
    RmwWrite = 10,
    /// The write of a compare-exchange.
    CasWrite = 11,
    /// The write of taking a mutex.
    LockWrite = 12,
    /// The write of a try that took the mutex.
    TrylockWrite = 13,
    /// The write that releases a mutex.
    Unlock = 14,
    /// The write of counting a thread in at a barrier.
    BarrierArriveWrite = 15,
    /// Initialises a condition variable.
    CondInit = 16,
    /// Wakes a waiter on a condition variable.
    CondSignal = 17,
    /// Wakes all its waiters.
    CondBroadcast = 18,
    /// Destroys a condition variable.
    CondDestroy = 19,
    /// A thread fence.
    Fence = 20,
    /// Allocates on the heap.
    Malloc = 21,
    /// Frees heap memory.
    Free = 22,
    /// Makes room for a local variable.
    StackAlloc = 23,
    /// Ends a local variable's life.
    StackFree = 24,
    /// Frees memory once no hazard pointer protects it.
    Retire = 25,
    /// Creates a thread.
    ThreadCreate = 26,
    /// A created thread's event 0.
    ThreadStart = 27,
    /// Joins a thread that has ended.
    ThreadJoin = 28,
    /// A thread's last event.
    ThreadEnd = 29,
    /// The thread was cut off, as by `-unroll`.
    ThreadKill = 30,
    /// Waits to join a thread.
    BlockJoin = 31,
    /// Follows a spinning read; GenMC also uses it for a mutex that is held.
    BlockSpin = 32,
    /// Follows the read of a mutex that is held.
    BlockLock = 33,
    /// Waits at a barrier.
    BlockBarrier = 34,
    /// An assumption failed.
    BlockAssume = 35,
    /// Stands for a lock or compare-exchange that is put off until its location is written.
    BlockRead = 36,
    /// Blocked for the reason that its spelling gives.
    BlockOther = 37,
    /// Enters or skips an optional block.
    Optional = 38,
    /// Comes before a loop that may spin.
    LoopBegin = 39,
    /// Starts an iteration of such a loop.
    SpinStart = 40,
}
#[repr(u8)]
#[derive(
    Debug,
    Copy,
    Clone,
    Hash,
    PartialOrd,
    Ord,
    PartialEq,
    Eq,
    strum::FromRepr,
    strum::VariantArray
)]
pub enum Ordering {
    NotAtomic = 0,
    Relaxed = 1,
    Acquire = 2,
    Release = 3,
    AcqRel = 4,
    SeqCst = 5,
}
#[repr(u8)]
/// How a step came from its parent.
#[derive(
    Debug,
    Copy,
    Clone,
    Hash,
    PartialOrd,
    Ord,
    PartialEq,
    Eq,
    strum::FromRepr,
    strum::VariantArray
)]
pub enum StepKind {
    /// Adds one event.
    Extension = 0,
    /// A forward revisit that gives a read another write.
    ForwardRead = 1,
    /// A forward revisit that gives a write another place in coherence.
    ForwardWrite = 2,
    /// A revisit that makes an earlier read read from a new write.
    Backward = 3,
    /// A forward revisit that enters an optional block.
    Optional = 4,
    /// A revisit known by its name alone.
    OtherRevisit = 5,
    /// A whole graph below the root; the steps that led to it are not known.
    Whole = 6,
}
#[repr(u8)]
/// How a leaf ended.
#[derive(
    Debug,
    Copy,
    Clone,
    Hash,
    PartialOrd,
    Ord,
    PartialEq,
    Eq,
    strum::FromRepr,
    strum::VariantArray
)]
pub enum End {
    /// Every thread ran to its end.
    Complete = 1,
    /// A thread cannot go on.
    Blocked = 2,
    /// Given up by the explorer.
    Moot = 3,
    /// A revisit that the explorer rejected.
    Inconsistent = 4,
    /// Blocked, and taken back by an optional revisit.
    Superseded = 5,
}
#[repr(u8)]
#[derive(
    Debug,
    Copy,
    Clone,
    Hash,
    PartialOrd,
    Ord,
    PartialEq,
    Eq,
    strum::FromRepr,
    strum::VariantArray
)]
pub enum LinkKind {
    None = 0,
    Init = 1,
    Event = 2,
}
#[repr(u8)]
/// A pointer's value is the id of the name of what it points to.
#[derive(
    Debug,
    Copy,
    Clone,
    Hash,
    PartialOrd,
    Ord,
    PartialEq,
    Eq,
    strum::FromRepr,
    strum::VariantArray
)]
pub enum ValueKind {
    None = 0,
    Signed = 1,
    Unsigned = 2,
    Pointer = 3,
}
/// A thread, and an index in its program order.
#[repr(C)]
#[derive(Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq)]
pub struct Pos {
    pub thread: u32,
    pub index: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Pos"][::std::mem::size_of::<Pos>() - 8usize];
    ["Alignment of Pos"][::std::mem::align_of::<Pos>() - 4usize];
    ["Offset of field: Pos::thread"][::std::mem::offset_of!(Pos, thread) - 0usize];
    ["Offset of field: Pos::index"][::std::mem::offset_of!(Pos, index) - 4usize];
};
/// One event. Names and sources are ids that the session gave out, or 0 for none.
#[repr(C)]
#[derive(Debug, Copy, Clone, Hash, PartialOrd, Ord, PartialEq, Eq)]
pub struct EventRecord {
    /// Also an allocation's size, and the thread that is created, joined or waited for.
    pub value: u64,
    pub pos: Pos,
    /// A read's rf, a write's immediate co predecessor, or the creation of a starting thread.
    pub link: Pos,
    pub location: u32,
    /// The variable or allocation that holds the location.
    pub object: u32,
    pub source: u32,
    /// How the kind is printed, if not in the usual way.
    pub spelling: u32,
    pub kind: Kind,
    pub ordering: Ordering,
    pub link_kind: LinkKind,
    /// A pointer's value is the id of the name of what it points to.
    pub value_kind: ValueKind,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of EventRecord"][::std::mem::size_of::<EventRecord>() - 48usize];
    ["Alignment of EventRecord"][::std::mem::align_of::<EventRecord>() - 8usize];
    [
        "Offset of field: EventRecord::value",
    ][::std::mem::offset_of!(EventRecord, value) - 0usize];
    [
        "Offset of field: EventRecord::pos",
    ][::std::mem::offset_of!(EventRecord, pos) - 8usize];
    [
        "Offset of field: EventRecord::link",
    ][::std::mem::offset_of!(EventRecord, link) - 16usize];
    [
        "Offset of field: EventRecord::location",
    ][::std::mem::offset_of!(EventRecord, location) - 24usize];
    [
        "Offset of field: EventRecord::object",
    ][::std::mem::offset_of!(EventRecord, object) - 28usize];
    [
        "Offset of field: EventRecord::source",
    ][::std::mem::offset_of!(EventRecord, source) - 32usize];
    [
        "Offset of field: EventRecord::spelling",
    ][::std::mem::offset_of!(EventRecord, spelling) - 36usize];
    [
        "Offset of field: EventRecord::kind",
    ][::std::mem::offset_of!(EventRecord, kind) - 40usize];
    [
        "Offset of field: EventRecord::ordering",
    ][::std::mem::offset_of!(EventRecord, ordering) - 41usize];
    [
        "Offset of field: EventRecord::link_kind",
    ][::std::mem::offset_of!(EventRecord, link_kind) - 42usize];
    [
        "Offset of field: EventRecord::value_kind",
    ][::std::mem::offset_of!(EventRecord, value_kind) - 43usize];
};
