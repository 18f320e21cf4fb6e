//! The C++ interface. No panic crosses it: one stops the recording, and the host goes on.

use crate::interner::link;
use crate::{Options, Recorder, Session, process};
use cxx::{CxxString, ExternType, kind::Trivial, type_id};
use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use trace::limits::MAX_SOURCE_BYTES;
use trace::{Header, Leaf, Report, SourceFile, StopReason};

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
    GtStepKind = "GtStepKind", trace::StepKind;
    GtLinkKind = "GtLinkKind", trace::LinkKind;
    GtEnd = "GtEnd", trace::End;
}

#[cxx::bridge(namespace = "genmc_trace")]
mod ffi {
    #[namespace = ""]
    extern "C++" {
        include!("genmc_trace_record.h");
        type GtEventRecord = super::GtEventRecord;
        type GtPos = super::GtPos;
        type GtStepKind = super::GtStepKind;
        type GtLinkKind = super::GtLinkKind;
        type GtEnd = super::GtEnd;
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
        kind: String,
        message: String,
        /// None, the event, or the event and the one that it conflicts with.
        event_count: u8,
        event: GtPos,
        conflicting: GtPos,
        /// Where an error without an event of its own arose; line 0 for none.
        file: String,
        line: u32,
    }

    extern "Rust" {
        type Session;
        type Recorder;

        /// Creates the file, and takes over the signals that would otherwise lose its end.
        fn open_session(path: &CxxString, run: &RunInfo) -> Result<Box<Session>>;
        fn name_id(session: &Session, text: &CxxString) -> u32;
        fn source_id(session: &Session, file: &CxxString, line: u32, function: &CxxString) -> u32;
        fn new_recorder(session: &Session, worker: u32) -> Box<Recorder>;
        fn new_sample_recorder(session: &Session) -> Box<Recorder>;
        fn drop_recorder(recorder: Box<Recorder>);
        fn is_recording(self: &Session) -> bool;
        fn finish_session(session: &Session);

        fn extend(recorder: &mut Recorder, event: &GtPos);
        fn put(recorder: &mut Recorder, event: &GtEventRecord);
        fn remove(recorder: &mut Recorder, pos: &GtPos);
        fn cut(recorder: &mut Recorder, from: &GtPos);
        fn queue_revisit(recorder: &mut Recorder, token: u64);
        fn take_revisit(
            recorder: &mut Recorder,
            token: u64,
            kind: &GtStepKind,
            event: &GtPos,
            cause_kind: &GtLinkKind,
            cause: &GtPos,
        );
        fn name_revisit(recorder: &mut Recorder, name: u32);
        fn end(recorder: &mut Recorder, how: &GtEnd, halted: bool);
        fn report(recorder: &mut Recorder, report: &ReportInfo);
        fn close_step(recorder: &mut Recorder);
        fn hand_over(recorder: &mut Recorder, token: u64);
        fn take_over(recorder: &mut Recorder, token: u64);
        fn hash(self: &Recorder) -> u64;
        fn parent_hash(self: &Recorder) -> u64;
    }
}

fn open_session(path: &CxxString, run: &ffi::RunInfo) -> std::io::Result<Box<Session>> {
    let path = Path::new(OsStr::from_bytes(path.as_bytes()));
    let locations = run
        .files
        .iter()
        .map(|file| Path::new(&file.directory).join(&file.path));
    if locations
        .chain([run.program.clone().into()])
        .any(|input| same_file::is_same_file(input, path).unwrap_or(false))
    {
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

#[cold]
fn fail_on_panic(session: &Session, payload: Box<dyn std::any::Any + Send>) {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(payload.downcast_ref().copied());
    session.fail(format!(
        "the recorder panicked: {}",
        text.unwrap_or("no reason given")
    ));
}

fn shielded<T>(session: &Session, action: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(action))
        .map_err(|payload| fail_on_panic(session, payload))
        .ok()
}

#[inline]
fn hook(recorder: &mut Recorder, action: impl FnOnce(&mut Recorder)) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(|| action(recorder))) {
        fail_on_panic(recorder.session(), payload);
    }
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

/// A worker that the header does not have panics; its stand-in records nothing, as recording has stopped.
fn new_recorder(session: &Session, worker: u32) -> Box<Recorder> {
    Box::new(shielded(session, || session.recorder(worker)).unwrap_or_else(|| session.recorder(0)))
}

fn new_sample_recorder(session: &Session) -> Box<Recorder> {
    Box::new(session.sample_recorder())
}

fn drop_recorder(recorder: Box<Recorder>) {
    shielded(&recorder.session().clone(), || drop(recorder));
}

fn finish_session(session: &Session) {
    shielded(session, || session.stop(StopReason::Finished, 0));
}

fn extend(recorder: &mut Recorder, event: &GtPos) {
    hook(recorder, |recorder| recorder.extend(event.0));
}

fn put(recorder: &mut Recorder, event: &GtEventRecord) {
    hook(recorder, |recorder| recorder.put(&event.0));
}

fn remove(recorder: &mut Recorder, pos: &GtPos) {
    hook(recorder, |recorder| recorder.remove(pos.0));
}

fn cut(recorder: &mut Recorder, from: &GtPos) {
    hook(recorder, |recorder| recorder.cut(from.0));
}

fn queue_revisit(recorder: &mut Recorder, token: u64) {
    hook(recorder, |recorder| recorder.queue_revisit(token));
}

fn take_revisit(
    recorder: &mut Recorder,
    token: u64,
    kind: &GtStepKind,
    event: &GtPos,
    cause_kind: &GtLinkKind,
    cause: &GtPos,
) {
    hook(recorder, |recorder| {
        recorder.take_revisit(token, kind.0, event.0, link(cause_kind.0, cause.0))
    });
}

fn name_revisit(recorder: &mut Recorder, name: u32) {
    hook(recorder, |recorder| recorder.name_revisit(name));
}

fn end(recorder: &mut Recorder, how: &GtEnd, halted: bool) {
    hook(recorder, |recorder| {
        recorder.end(Leaf {
            halted,
            ..how.0.into()
        })
    });
}

fn report(recorder: &mut Recorder, info: &ffi::ReportInfo) {
    let report = Report {
        is_error: info.is_error,
        kind: info.kind.clone(),
        message: info.message.clone(),
        event: (info.event_count > 0).then_some(info.event.0),
        conflicting: (info.event_count > 1).then_some(info.conflicting.0),
        line: (info.line > 0).then(|| (info.file.clone(), info.line)),
    };
    hook(recorder, |recorder| recorder.report(report));
}

fn close_step(recorder: &mut Recorder) {
    hook(recorder, Recorder::close_step);
}

fn hand_over(recorder: &mut Recorder, token: u64) {
    hook(recorder, |recorder| recorder.hand_over(token));
}

fn take_over(recorder: &mut Recorder, token: u64) {
    hook(recorder, |recorder| recorder.take_over(token));
}
