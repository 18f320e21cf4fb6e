//! The C++ interface. No panic crosses it: one stops the recording, and the host goes on.

mod entries;
mod frames;
mod heap;
mod journal;
mod process;
mod signals;

use crate::{Options, Recorder, Session};
use cxx::{CxxString, ExternType, kind::Trivial, type_id};
use frames::frame_id;
use journal::Journal;
use signals::HeldBack;
use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use trace::limits::MAX_SOURCE_BYTES;
use trace::{Header, Report, SourceFile, StopReason};

/// Lets cxx pass a type of the C header. The wrapper is needed as the type is another crate's.
macro_rules! from_c_header {
    ($($name:ident = $c_name:literal, $inner:ty;)*) => {$(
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
    #[derive(Clone, Copy)]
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
        type Session;
        type Journal;

        /// Creates the file, and takes over the signals that would otherwise lose its end.
        fn open_session(path: &CxxString, run: &RunInfo) -> Result<Box<Session>>;
        fn name_id(session: &Session, text: &CxxString) -> u32;
        fn source_id(session: &Session, file: &CxxString, line: u32, function: &CxxString) -> u32;
        /// Like `source_id`, for a frame inside those of the source `caller`, which may be 0.
        fn frame_id(
            session: &Session,
            caller: u32,
            file: &CxxString,
            function: &CxxString,
            frame: &FrameInfo,
        ) -> u32;
        fn shape_id(session: &Session, event: &GtEventRecord) -> u32;
        fn is_recording(self: &Session) -> bool;
        fn finish_session(session: &Session);

        /// The address of memory near the journals, aligned to a cache line, that is never freed.
        fn lasting_memory(bytes: usize) -> usize;

        /// A negative worker records samples. `window` is the address of a `Window` that outlives the journal.
        unsafe fn open_journal(session: &Session, worker: i32, window: usize) -> Box<Journal>;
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

        // Each of these first reads the journal, and empties it.
        /// Returns whether recording goes on.
        fn read_journal(journal: &Journal) -> bool;
        fn start_sample(journal: &Journal);
        fn close_step(journal: &Journal);
        fn hand_over(journal: &Journal, token: u64);
        fn take_over(journal: &Journal, token: u64);
        fn hash(journal: &Journal) -> u64;
        fn parent_hash(journal: &Journal) -> u64;
    }
}

fn open_session(path: &CxxString, run: &ffi::RunInfo) -> std::io::Result<Box<Session>> {
    let path = Path::new(OsStr::from_bytes(path.as_bytes()));
    if path == Path::new("-") {
        return Err(std::io::Error::other("GenMC prints there; name a file"));
    }
    let locations = run
        .files
        .iter()
        .map(|file| Path::new(&file.directory).join(&file.path));
    // Opening a named pipe to compare it would wait for a writer.
    let is_output = |input: PathBuf| {
        path.is_file() && input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)
    };
    if locations.chain([run.program.clone().into()]).any(is_output) {
        return Err(std::io::Error::other("it is a file of the checked program"));
    }
    let header = Header {
        tool: run.tool.clone(),
        version: run.version.clone(),
        arguments: run.arguments.clone(),
        model: run.model.clone(),
        program: run.program.clone(),
        workers: run.workers,
        unroll: run.unroll.try_into().ok(),
        ..Header::default()
    };
    let files: Vec<_> = run
        .files
        .iter()
        .map(|file| source_file(file, run.embed_sources))
        .collect();
    let options = Options {
        max_steps: (run.max_steps > 0).then_some(run.max_steps),
        warn: |cause| {
            use std::io::Write;
            let _ = writeln!(
                std::io::stderr(),
                "warning: recording has stopped, and verification goes on: {cause}"
            );
        },
        ..Options::default()
    };
    // The session's one warning stands for the panic message.
    std::panic::set_hook(Box::new(|_| {}));
    process::survive_full_file();
    let session = Session::create(path, &header, &files, options)?;
    process::guard(&session);
    Ok(Box::new(session))
}

/// A file that is gone, as it may be for LLVM IR, or too large is named but not embedded.
fn source_file(file: &ffi::ProgramFile, embed: bool) -> SourceFile {
    let read = || {
        let mut content = Vec::new();
        let opened = std::fs::File::open(Path::new(&file.directory).join(&file.path)).ok()?;
        let size = opened
            .take(MAX_SOURCE_BYTES + 1)
            .read_to_end(&mut content)
            .ok()?;
        (size as u64 <= MAX_SOURCE_BYTES).then_some(content)
    };
    SourceFile {
        path: file.path.clone(),
        directory: file.directory.clone(),
        content: embed.then(read).flatten(),
    }
}

/// Runs our own code, during which neither a signal handler nor a panic may reach the host's.
fn shielded<T>(session: &Session, action: impl FnOnce() -> T) -> Option<T> {
    let _held_back = HeldBack::new();
    let fail = |payload: Box<dyn std::any::Any + Send>| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref().copied());
        session.fail(format!(
            "the recorder panicked: {}",
            text.unwrap_or("no reason given")
        ));
    };
    catch_unwind(AssertUnwindSafe(action)).map_err(fail).ok()
}

fn name_id(session: &Session, text: &CxxString) -> u32 {
    shielded(session, || session.name(&text.to_string_lossy())).unwrap_or(0)
}

fn source_id(session: &Session, file: &CxxString, line: u32, function: &CxxString) -> u32 {
    shielded(session, || {
        session.source(&file.to_string_lossy(), line, &function.to_string_lossy())
    })
    .unwrap_or(0)
}

fn shape_id(session: &Session, event: &GtEventRecord) -> u32 {
    shielded(session, || session.shape(&event.0)).unwrap_or(0)
}

fn lasting_memory(bytes: usize) -> usize {
    const LINE: usize = 64;
    let _held_back = HeldBack::new();
    let memory = Box::leak(Box::<[u8]>::new_uninit_slice(bytes + LINE));
    memory
        .as_mut_ptr()
        .expose_provenance()
        .next_multiple_of(LINE)
}

fn finish_session(session: &Session) {
    shielded(session, || session.stop(StopReason::Finished, 0));
}

/// A worker that the header does not have panics; its stand-in records nothing, as recording has stopped.
unsafe fn open_journal(session: &Session, worker: i32, window: usize) -> Box<Journal> {
    let _held_back = HeldBack::new();
    let recorder = shielded(session, || match worker.try_into() {
        Ok(worker) => session.recorder(worker),
        Err(_) => session.sample_recorder(),
    });
    // SAFETY: the caller keeps the window for as long as the journal.
    let window = unsafe { &*std::ptr::with_exposed_provenance(window) };
    Box::new(Journal::new(
        recorder.unwrap_or_else(|| session.recorder(0)),
        window,
    ))
}

fn close_journal(journal: Box<Journal>) {
    read_journal(&journal);
    shielded(&journal.session().clone(), || drop(journal));
}

fn read_journal(journal: &Journal) -> bool {
    journal.read_then(Recorder::flush_if_stale);
    journal.session().is_recording()
}

fn start_sample(journal: &Journal) {
    journal.read_then(|recorder| {
        recorder.close_step();
        recorder.publish();
        *recorder = recorder.session().sample_recorder();
    });
}

fn prepare_report(
    journal: &Journal,
    info: &ffi::ReportInfo,
    kind: &CxxString,
    message: &CxxString,
    file: &CxxString,
) {
    shielded(journal.session(), || {
        let mut report = report(info, kind, message);
        report.line = (info.line > 0).then(|| (file.to_string_lossy().into(), info.line));
        journal.prepare(report, 0);
    });
}

fn prepare_report_at(
    journal: &Journal,
    info: &ffi::ReportInfo,
    kind: &CxxString,
    message: &CxxString,
    source: u32,
) {
    shielded(journal.session(), || {
        journal.prepare(report(info, kind, message), source)
    });
}

fn report(info: &ffi::ReportInfo, kind: &CxxString, message: &CxxString) -> Report {
    Report {
        is_error: info.is_error,
        kind: kind.to_string_lossy().into(),
        message: message.to_string_lossy().into(),
        event: (info.event_count > 0).then_some(info.event.0),
        conflicting: (info.event_count > 1).then_some(info.conflicting.0),
        line: None,
    }
}

fn close_step(journal: &Journal) {
    journal.read_then(|recorder| {
        recorder.close_step();
        recorder.publish();
    });
}

fn hand_over(journal: &Journal, token: u64) {
    journal.read_then(|recorder| recorder.hand_over(token));
}

fn take_over(journal: &Journal, token: u64) {
    journal.read_then(|recorder| recorder.take_over(token));
}

fn hash(journal: &Journal) -> u64 {
    journal.read_then(Recorder::hash).unwrap_or(0)
}

fn parent_hash(journal: &Journal) -> u64 {
    journal.read_then(Recorder::parent_hash).unwrap_or(0)
}
