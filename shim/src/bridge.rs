//! The C++ interface.
//!
//! The host only gives out ids and writes to shared memory. A process of the recorder's own, forked
//! when the session opens, makes the trace from that. Whichever of the two fails, the other goes on.

mod channel;
mod entries;
mod frames;
mod host;
mod layout;
mod opening;
mod process;
mod ring;
mod service;
mod signals;

use channel::Request;
use cxx::{CxxString, ExternType, kind::Trivial, type_id};
use ffi::{FrameInfo, ReportInfo, Window};
use host::{Host, Journal};
use opening::open_session;
use trace::StopReason;

/// Lets cxx pass a type of the C header. The wrapper is needed as the type is another crate's.
macro_rules! from_c_header {
    ($($name:ident = $c_name:literal, $inner:ty;)*) => {$(
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name($inner);

        // SAFETY: bindgen made the inner type from this very C type.
        unsafe impl ExternType for $name {
            type Id = type_id!($c_name);
            type Kind = Trivial;
        }
    )*};
}

from_c_header! {
    GtEventRecord = "GtEventRecord", trace::EventRecord;
    GtPos = "GtPos", trace::Pos;
}

#[cxx::bridge(namespace = "genmc_trace")]
mod ffi {
    #[namespace = ""]
    extern "C++" {
        include!("genmc_trace_record.h");
        type GtEventRecord = super::GtEventRecord;
        type GtPos = super::GtPos;
    }

    /// A journal entry's first word has one of these in its top four bits, and an operand below.
    /// The methods of `genmc_trace_recorder.hpp` that write them say what they mean.
    enum Op {
        Place,
        Extend,
        Queue,
        End,
        /// Followed by the token and the cause.
        Revisit,
        /// Followed by as many packed events as the operand says.
        Tails,
        RevisitDone,
        NameRevisit,
        Report,
        Cut,
        Remove,
        Sampled,
    }

    /// The numbers that C++ writes a journal by. Both compilers check their own side against them.
    #[repr(u32)]
    enum Layout {
        /// The two links that are no shape.
        Unlinked = 0,
        Init = 1,
        /// Where a packed event's word has its link.
        LinkShift = 32,
        RecordBytes = 48,
        /// Where an entry's first word has its `Op`.
        OpShift = 60,
        /// A position is packed as its index times this, plus its thread.
        Threads = 4096,
        JournalWords = 65536,
    }

    /// Word `n` of a journal lies at `words[n % JournalWords]`.
    struct Window {
        words: *mut u64,
        /// The host raises this count, atomically, when an entry is whole.
        written: *mut u64,
    }

    struct ProgramFile {
        path: String,
        directory: String,
    }

    struct RunInfo {
        tool: String,
        version: String,
        arguments: Vec<String>,
        model: String,
        program: String,
        workers: u32,
        /// Negative for none.
        unroll: i64,
        files: Vec<ProgramFile>,
        embed_sources: bool,
        /// 0 for no limit.
        max_steps: u64,
    }

    #[derive(Clone, Copy)]
    struct ReportInfo {
        is_error: bool,
        /// None, the event, or the event and the one that it conflicts with.
        event_count: u8,
        event: GtPos,
        conflicting: GtPos,
        /// Where an error without an event of its own arose; 0 for nowhere.
        line: u32,
    }

    /// `trace::Facts` says what each of these means.
    #[derive(Clone, Copy, Default)]
    struct FunctionFacts {
        in_system_header: bool,
        only_fences: bool,
        only_calls_library: bool,
        forwards_allocation: bool,
        one_given_location: bool,
        picks_field: bool,
        several_accesses: bool,
        given_value: bool,
        own_value: bool,
        given_order: bool,
    }

    #[derive(Clone, Copy, Default)]
    struct FrameInfo {
        line: u32,
        column: u32,
        facts: FunctionFacts,
        /// The `GtOrdering` that a compare-exchange has when it fails; 0 for anything else.
        failure_ordering: u8,
        /// The innermost spin loop around the frame or its callers, or 0, and how many there are.
        spin_loop: u32,
        spin_depth: u32,
        loop_carries_value: bool,
    }

    extern "Rust" {
        #[cxx_name = "Session"]
        type Host;
        type Journal;

        /// Creates the file, forks, and takes over the signals that would otherwise lose the trace's end.
        fn open_session(path: &CxxString, run: &RunInfo) -> Result<Box<Host>>;
        fn name_id(session: &Host, text: &CxxString) -> u32;
        fn source_id(session: &Host, file: &CxxString, line: u32, function: &CxxString) -> u32;
        /// Like `source_id`, for a frame inside those of the source `caller`, which may be 0.
        fn frame_id(
            session: &Host,
            caller: u32,
            file: &CxxString,
            function: &CxxString,
            frame: &FrameInfo,
        ) -> u32;
        fn shape_id(session: &Host, event: &GtEventRecord) -> u32;
        fn is_recording(self: &Host) -> bool;
        /// Returns when the trace is whole.
        fn finish_session(session: &Host);

        /// The address of memory, aligned to a cache line, that is never freed.
        fn lasting_memory(bytes: usize) -> usize;

        /// A negative worker records samples. Call it on the thread that will write the journal.
        fn open_journal(session: &Host, worker: i32) -> Box<Journal>;
        fn window(journal: &Journal) -> Window;
        /// Has the journal read until half of it is free. Returns whether recording goes on.
        fn read_journal(journal: &Journal) -> bool;
        fn close_journal(journal: Box<Journal>);

        /// Holds a report until the journal's next `Op::Report`.
        fn prepare_report(
            journal: &Journal,
            info: &ReportInfo,
            kind: &CxxString,
            message: &CxxString,
            file: &CxxString,
        );
        fn prepare_report_at(
            journal: &Journal,
            info: &ReportInfo,
            kind: &CxxString,
            message: &CxxString,
            source: u32,
        );

        // Each of these takes effect after the entries that the journal has now.
        fn start_sample(journal: &Journal);
        fn close_step(journal: &Journal);
        fn hand_over(journal: &Journal, token: u64);
        fn take_over(journal: &Journal, token: u64);
        fn hash(journal: &Journal) -> u64;
        fn parent_hash(journal: &Journal) -> u64;
    }
}

fn name_id(session: &Host, text: &CxxString) -> u32 {
    session.name(&text.to_string_lossy())
}

fn source_id(session: &Host, file: &CxxString, line: u32, function: &CxxString) -> u32 {
    let frame = FrameInfo {
        line,
        ..FrameInfo::default()
    };
    frame_id(session, 0, file, function, &frame)
}

fn frame_id(
    session: &Host,
    caller: u32,
    file: &CxxString,
    function: &CxxString,
    frame: &FrameInfo,
) -> u32 {
    let (file, function) = (file.to_string_lossy(), function.to_string_lossy());
    session.frame(caller, &file, &function, *frame)
}

fn shape_id(session: &Host, event: &GtEventRecord) -> u32 {
    session.shape(&event.0)
}

fn finish_session(session: &Host) {
    session.link.finish(StopReason::Finished, 0);
}

fn lasting_memory(bytes: usize) -> usize {
    const LINE: usize = 64;
    let memory = Box::leak(Box::<[u8]>::new_uninit_slice(bytes + LINE));
    let address = memory.as_mut_ptr().expose_provenance();
    address.next_multiple_of(LINE)
}

fn open_journal(session: &Host, worker: i32) -> Box<Journal> {
    signals::guard_worker();
    Box::new(session.open_journal(worker))
}

fn window(journal: &Journal) -> Window {
    let (words, written) = journal.ring().addresses();
    Window { words, written }
}

fn read_journal(journal: &Journal) -> bool {
    journal.make_room()
}

#[expect(clippy::boxed_local, reason = "C++ gives up its box")]
fn close_journal(journal: Box<Journal>) {
    journal.request(&[], Request::Close);
}

fn prepare_report(
    journal: &Journal,
    &info: &ReportInfo,
    kind: &CxxString,
    message: &CxxString,
    file: &CxxString,
) {
    let [kind, message, file] = [kind, message, file].map(CxxString::to_string_lossy);
    let request = Request::PrepareReport { info, source: 0 };
    journal.request(&[&kind, &message, &file], request);
}

fn prepare_report_at(
    journal: &Journal,
    &info: &ReportInfo,
    kind: &CxxString,
    message: &CxxString,
    source: u32,
) {
    let [kind, message] = [kind, message].map(CxxString::to_string_lossy);
    let info = ReportInfo { line: 0, ..info };
    journal.request(&[&kind, &message], Request::PrepareReport { info, source });
}

fn start_sample(journal: &Journal) {
    journal.request(&[], Request::StartSample);
}

fn close_step(journal: &Journal) {
    journal.request(&[], Request::CloseStep);
}

fn hand_over(journal: &Journal, token: u64) {
    journal.request(&[], Request::HandOver(token));
}

fn take_over(journal: &Journal, token: u64) {
    journal.request(&[], Request::TakeOver(token));
}

fn hash(journal: &Journal) -> u64 {
    journal.ask(Request::Hash)
}

fn parent_hash(journal: &Journal) -> u64 {
    journal.ask(Request::ParentHash)
}
