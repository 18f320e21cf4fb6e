//! Phrases about events.

use super::operations::phrases;
use super::{Line, failed_cas};
use trace::{Event, Graph, Kind, Link, Name, Ordering, Pos, Value, printable};

pub fn quoted(graph: Graph, name: Name) -> String {
    match graph.tables().name(name) {
        "" => "an unnamed location".into(),
        name => format!("`{}`", printable(name)),
    }
}

pub fn location(graph: Graph, event: &Event) -> String {
    quoted(graph, event.location)
}

pub fn value(graph: Graph, event: &Event) -> String {
    graph.tables().value_text(event.value)
}

/// `stack.c:31`, or the position where the line is not known.
pub fn place(graph: Graph, event: &Event) -> String {
    Line::of(graph, event).map_or_else(|| event.pos.to_string(), |line| line.to_string())
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn capitalised(text: &str) -> String {
    let mut rest = text.chars();
    let first = rest.next().map(|first| first.to_ascii_uppercase());
    first.into_iter().chain(rest).collect()
}

pub fn ordering(ordering: Ordering) -> &'static str {
    match ordering {
        Ordering::NotAtomic => "non-atomic",
        Ordering::Relaxed => "relaxed",
        Ordering::Acquire => "acquire",
        Ordering::Release => "release",
        Ordering::AcqRel => "acq_rel",
        Ordering::SeqCst => "seq_cst",
    }
}

/// What the source calls the operation that an event belongs to.
pub fn noun(event: &Event) -> &'static str {
    use Kind::*;
    match event.kind {
        CasRead | CasWrite => "CAS",
        RmwRead | RmwWrite => "read-modify-write",
        LockRead | LockWrite => "lock",
        TrylockRead | TrylockWrite => "trylock",
        Unlock => "unlock",
        Malloc | StackAlloc => "allocation",
        Free | StackFree | Retire => "free",
        Fence => "fence",
        kind if kind.is_read() => "read",
        kind if kind.is_write() => "write",
        _ => "event",
    }
}

/// "the write (1, 2)".
pub fn named(event: &Event) -> String {
    format!("the {} {}", noun(event), event.pos)
}

/// "a, b and c".
pub fn list(mut items: Vec<String>) -> String {
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// The write that a read saw, or that a write follows.
pub fn write(graph: Graph, link: Link) -> String {
    match link {
        Link::None => "no write".into(),
        Link::Init => "the initial value".into(),
        Link::Event(pos) => {
            let noun = graph.get(pos).map_or("write", noun);
            format!("{}'s {noun} {pos}", graph.thread_title(pos.thread))
        }
    }
}

/// "thread 1 writes 42 to `x`".
pub fn clause(graph: Graph, event: &Event) -> String {
    format!(
        "{} {}",
        graph.thread_title(event.pos.thread),
        action(graph, event)
    )
}

/// "thread 1 writes 42 to `x` (relaxed)".
pub fn with_ordering(graph: Graph, event: &Event) -> String {
    let clause = clause(graph, event);
    if !event.kind.is_access() {
        return clause;
    }
    let order = ordering(failed_cas::written_ordering(graph, event));
    match failed_cas::has_failed(graph, event) && event.link != Link::None {
        true => format!("{clause} (a CAS that fails, {order})"),
        false => format!("{clause} ({order})"),
    }
}

pub fn action(graph: Graph, event: &Event) -> String {
    use Kind::*;
    let (at, value) = (location(graph, event), value(graph, event));
    let child = match event.child() {
        Some(child) => format!("thread {child}"),
        None => "a thread".into(),
    };
    let is_free = event.value == Value::Unsigned(0);
    match event.kind {
        LockRead | TrylockRead if event.link == Link::None => format!("tries to lock {at}"),
        LockRead | TrylockRead if is_free => format!("finds the mutex {at} free"),
        LockRead | TrylockRead => format!("finds the mutex {at} taken"),
        LockWrite | TrylockWrite => format!("locks {at}"),
        Unlock => format!("unlocks {at}"),
        BarrierArriveRead => format!("arrives at the barrier {at}"),
        BarrierArriveWrite => format!("counts itself in at the barrier {at}"),
        BarrierWait => format!("checks whether all have reached the barrier {at}"),
        CondWait => format!("waits for a signal on {at}"),
        CondInit => format!("initialises the condition variable {at}"),
        CondSignal => format!("signals {at}"),
        CondBroadcast => format!("broadcasts on {at}"),
        CondDestroy => format!("destroys the condition variable {at}"),
        Read | RmwRead | CasRead if event.link == Link::None || event.value == Value::None => {
            format!("reads {at}")
        }
        Read | RmwRead | CasRead => format!("reads {value} from {at}"),
        Write | RmwWrite | CasWrite => format!("writes {value} to {at}"),
        Fence => format!("passes a fence ({})", ordering(event.ordering)),
        Malloc => format!("allocates {at}"),
        StackAlloc => format!("allocates {at} on its stack"),
        Free => format!("frees {at}"),
        StackFree => format!("leaves the scope of {at}"),
        Retire => format!("retires {at}"),
        ThreadCreate => format!("creates {child}"),
        ThreadStart => "starts".into(),
        ThreadJoin => format!("joins {child}"),
        ThreadEnd => "ends".into(),
        ThreadKill => "is cut off".into(),
        BlockJoin => format!("waits to join {child}"),
        BlockSpin | BlockLock if follows_lock(graph, event) => "waits for the mutex".into(),
        BlockSpin => "is blocked in a loop that would only repeat itself".into(),
        BlockLock => "waits for a mutex".into(),
        BlockBarrier => "waits at the barrier".into(),
        BlockAssume => "is blocked by an assumption that fails".into(),
        BlockRead => format!("is put off until {at} is written"),
        BlockOther => "is blocked".into(),
        Optional => "comes to an optional block".into(),
        LoopBegin => "enters a loop".into(),
        SpinStart => "begins a round of a loop".into(),
        Other => phrases::action(graph, event)
            .unwrap_or_else(|| format!("adds the event {}", quoted(graph, event.spelling))),
    }
}

pub fn previous<'a>(graph: Graph<'a>, event: &Event) -> Option<&'a Event> {
    graph.get(Pos::new(event.pos.thread, event.pos.index.checked_sub(1)?))
}

pub fn next<'a>(graph: Graph<'a>, event: &Event) -> Option<&'a Event> {
    graph.get(Pos::new(event.pos.thread, event.pos.index + 1))
}

fn follows_lock(graph: Graph, block: &Event) -> bool {
    previous(graph, block).is_some_and(|read| read.kind == Kind::LockRead)
}

/// The event that stands for a whole operation: the read of a read-modify-write.
pub fn operation<'a>(graph: Graph<'a>, event: &'a Event) -> &'a Event {
    let read =
        previous(graph, event).filter(|read| event.kind.is_rmw_write() && read.kind.is_read());
    read.unwrap_or(event)
}
