//! Explores a test into a trace.

use crate::recording::Recording;
use crate::{Model, Test, trust};
use shim::Session;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;
use trace::file::Counts;
use trace::{Header, Report, SourceFile, StopReason};

#[derive(Debug, Clone, Copy)]
pub struct Settings<'a> {
    /// What the trace calls the test's file.
    pub file: &'a str,
    pub model: Model,
    pub omit_source: bool,
    /// Recording, but not exploring, stops at this many steps.
    pub max_steps: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// With the final states and the verdict, as herd prints them.
    Finished(String),
    Stopped,
    /// The test did something undefined, which the last report describes.
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Explored {
    pub ending: Ending,
    /// What the trace holds.
    pub counts: Counts,
    /// Whether `max_steps` cut the trace short.
    pub is_truncated: bool,
    /// Races and errors; each message names its lines.
    pub reports: Vec<Report>,
    /// A write that continues a release sequence in the RC11 of 2017, but not here or in GenMC.
    pub lapsed_release_line: Option<u32>,
}

/// Explores a test into the trace at `output`. `poll` is called often, and may stop it.
pub fn record(
    test: &Test,
    settings: Settings,
    output: &Path,
    poll: &mut dyn FnMut(Counts) -> ControlFlow<()>,
) -> io::Result<Explored> {
    let create = |header: &_, files: &_, options| Session::create(output, header, files, options);
    explore(test, settings, open(test, settings, create)?, poll)
}

/// As [`record`], into any sink.
pub fn record_into(
    test: &Test,
    settings: Settings,
    sink: impl Write + Send + 'static,
    poll: &mut dyn FnMut(Counts) -> ControlFlow<()>,
) -> io::Result<Explored> {
    let create = |header: &_, files: &_, options| Session::new(sink, header, files, options);
    explore(test, settings, open(test, settings, create)?, poll)
}

fn explore(
    test: &Test,
    settings: Settings,
    session: Session,
    poll: &mut dyn FnMut(Counts) -> ControlFlow<()>,
) -> io::Result<Explored> {
    let mut recording = Recording::new(test, settings.file, &session, poll);
    let ending = trust::explore(test, settings.model.into(), &mut recording).err();
    let explored = recording.finish(ending);
    let reason = match explored.ending {
        Ending::Stopped => StopReason::Cancelled,
        _ => StopReason::Finished,
    };
    session.finish(reason, 0).map_err(io::Error::other)?;
    Ok(explored)
}

fn open(
    test: &Test,
    settings: Settings,
    create: impl FnOnce(&Header, &[SourceFile], shim::Options) -> io::Result<Session>,
) -> io::Result<Session> {
    let header = Header {
        tool: "genmc-trace".into(),
        version: env!("CARGO_PKG_VERSION").into(),
        model: settings.model.name().into(),
        program: settings.file.into(),
        workers: 1,
        condition: test.condition.to_string(),
        ..Header::default()
    };
    let folder = std::env::current_dir().unwrap_or_default();
    let file = SourceFile {
        path: settings.file.into(),
        directory: folder.to_string_lossy().into(),
        content: (!settings.omit_source).then(|| test.text.clone().into()),
    };
    let options = shim::Options {
        max_steps: settings.max_steps,
        ..shim::Options::default()
    };
    create(&header, &[file], options)
}
