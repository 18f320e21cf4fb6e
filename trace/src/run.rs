//! What is known of a run beside its steps.

use crate::{
    Header, Kind, MemoryModel, Origin, Pos, RunEnd, Sampling, SourceFile, StackId, StopReason,
    Tables, Vocabulary,
};

/// An error or a warning of the explorer.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    /// An error halts the run; a warning does not.
    pub is_error: bool,
    /// GenMC's words, such as "Safety violation".
    pub kind: String,
    pub message: String,
    /// For a failed assertion, the last event of its thread.
    pub event: Option<Pos>,
    pub conflicting: Option<Pos>,
    /// The file and line of an error that has no event of its own, such as a failed assertion.
    pub line: Option<(String, u32)>,
}

const LEAKED: &str = "Leaked ";

impl Report {
    /// The kind of a report that an object, such as a "request", is never released.
    pub fn leak_kind(object: &str) -> String {
        format!("{LEAKED}{object}")
    }

    pub fn leaked_object(&self) -> Option<&str> {
        self.kind.strip_prefix(LEAKED)
    }

    pub fn severity(&self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }

    /// Sets `line` to the site of `stack`, unless that is empty.
    pub(crate) fn point_at_site(&mut self, tables: &Tables, stack: StackId) {
        let site = tables.frame(tables.site_of(stack, Kind::Other));
        if site.line != 0 {
            self.line = Some((tables.name(site.file).into(), site.line));
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    pub header: Header,
    pub files: Vec<SourceFile>,
    /// The steps are random executions, such as estimation's, not an exploration.
    pub sample: bool,
    /// `None` if the file was cut short.
    pub end: Option<RunEnd>,
}

impl Run {
    /// A finished run of which nothing more is known.
    pub fn from_origin(origin: Origin) -> Self {
        Self {
            header: Header {
                workers: 1,
                origin: origin.into(),
                ..Header::default()
            },
            end: Some(RunEnd {
                reason: StopReason::Finished.into(),
                code: 0,
            }),
            ..Self::default()
        }
    }

    /// Takes what a frame of a file says of the run.
    pub(crate) fn take_in(&mut self, frame: &mut proto::latest::Trace) {
        if let Some(header) = frame.header.take() {
            self.header = header;
        }
        self.files.append(&mut frame.files);
        self.end = frame.end.or(self.end);
    }

    /// The model that the run was explored under; GenMC's default if the header names none that we know.
    pub fn model(&self) -> MemoryModel {
        MemoryModel::from_name(&self.header.model).unwrap_or_default()
    }

    pub fn vocabulary(&self) -> &'static Vocabulary {
        Vocabulary::of_explorer(&self.header.tool)
    }

    /// Whether leaves say how they ended. Those of a text log do not.
    pub fn has_ends(&self) -> bool {
        self.header.origin() != Origin::TextLog
    }

    /// False for a flat list of printed executions.
    pub fn has_tree(&self) -> bool {
        self.header.origin() != Origin::Printed
    }

    /// How the run came to be a [`sample`](Self::sample), if it is one.
    pub fn sampling(&self) -> Option<Sampling> {
        let requested = || Sampling::from_arguments(&self.header.arguments);
        (self.sample).then(|| requested().unwrap_or(Sampling::BeforeVerification))
    }

    pub fn is_finished(&self) -> bool {
        self.end
            .is_some_and(|end| end.reason() == StopReason::Finished)
    }

    /// Why a sound trace holds less than the whole exploration, if it does.
    pub fn why_unfinished(&self) -> Option<String> {
        let end = self.end?;
        Some(match end.reason() {
            StopReason::Finished => return None,
            StopReason::Exit => format!("the run exited midway with status {}", end.code),
            StopReason::Signal => format!("the run was ended by {}", signal_name(end.code)),
            StopReason::StepLimit => "recording stopped at the step limit".into(),
            StopReason::RecorderFailed => "the recorder failed midway".into(),
            StopReason::Salvaged => "the trace is what survived of a cut or damaged one".into(),
            StopReason::Cancelled => "the run was stopped".into(),
            StopReason::Unknown => "the run ended early".into(),
        })
    }

    /// The embedded text of the file that events call `path`.
    pub fn source_text(&self, path: &str) -> Option<std::borrow::Cow<'_, str>> {
        let file = self.files.iter().find(|file| file.path == path)?;
        file.content.as_deref().map(String::from_utf8_lossy)
    }
}

/// Names the signals whose numbers are the same on every system.
fn signal_name(number: i32) -> String {
    let name = match number {
        1 => "SIGHUP",
        2 => "SIGINT",
        3 => "SIGQUIT",
        4 => "SIGILL",
        6 => "SIGABRT",
        8 => "SIGFPE",
        11 => "SIGSEGV",
        13 => "SIGPIPE",
        15 => "SIGTERM",
        _ => return format!("signal {number}"),
    };
    format!("{name} (signal {number})")
}
