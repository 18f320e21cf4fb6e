//! Records with a GenMC that has no hooks, from the graphs that it prints.

use super::command::{Input, invocation};
use crate::files::LateOutput;
use crate::watch::supervise;
use crate::{Error, Job, Outcome, Stop, Update, Verdict};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use trace::limits::{MAX_LINE_BYTES, MAX_SOURCE_BYTES};
use trace::text::PrintedReader;
use trace::{MemoryModel, RunEnd, Sampling, SourceFile, StopReason, Trace, flag_value};

const PRINTING_FLAGS: [&str; 2] = ["print-exec-graphs", "print-blocked-execs"];
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(
    genmc: &Path,
    job: &Job,
    input: Input,
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> Result<Outcome, Error> {
    if flag_value(&job.genmc_args, "nthreads").is_some_and(|workers| workers != "1") {
        return Err(Error::Job(format!(
            "{} is not patched, and with -nthreads its workers print their graphs into each \
             other; leave that flag out",
            genmc.display()
        )));
    }
    let output = LateOutput::claim(&job.output)?;
    update(Update::Note(format!(
        "{} is not patched, so the trace is a flat list of executions: it has no tree, revisits \
         or moot executions, only the names that GenMC prints, and source lines only in reports. \
         `genmc-trace patch DIR` adds the recorder to GenMC's source tree.",
        genmc.display()
    )));
    let missing = PRINTING_FLAGS
        .iter()
        .filter(|name| flag_value(&job.genmc_args, name).is_none());
    let flags: Vec<_> = missing.map(|name| format!("-{name}").into()).collect();
    let mut output_reader = OutputReader::new(job, flags.len() < PRINTING_FLAGS.len())?;
    let mut invocation = invocation(genmc, job, input, flags)?;
    let command = &mut invocation.command;
    let status = supervise(command, None, stop, &mut |line| {
        output_reader.take(line, update)
    })?;
    // When GenMC gives up, its message ends without a line break.
    if !output_reader.pending.is_empty() {
        output_reader.pending.push(b'\n');
        output_reader.end_line(update);
    }
    if Verdict::from_status(status) == Verdict::FoundError {
        output_reader.reader.expect_error();
    }
    let reached_limit = output_reader.is_full();
    let Some(mut trace) = output_reader.finish()? else {
        return Ok(Outcome {
            status,
            wrote_trace: false,
        });
    };
    let early_end = match Verdict::from_status(status) {
        _ if reached_limit => Some((StopReason::StepLimit, 0)),
        verdict if verdict.is_conclusive() => None,
        _ if stop.is_requested() => Some((StopReason::Cancelled, 0)),
        Verdict::Signal(signal) => Some((StopReason::Signal, signal)),
        _ => Some((StopReason::Exit, status)),
    };
    // The first warning, that there is no tree, was given above. After an early end the others
    // only say that totals are missing or a graph is cut, which the user knows.
    let warnings = std::mem::take(&mut trace.warnings).into_iter().skip(1);
    for warning in warnings.filter(|_| early_end.is_none() || job.estimate) {
        update(Update::Note(warning.to_string()));
    }
    if let Some((reason, code)) = early_end {
        let reason = reason.into();
        trace.run.end = Some(RunEnd { reason, code });
    }
    describe(&mut trace, job, command);
    update(Update::Progress(output.save(&trace)?));
    Ok(Outcome {
        status,
        wrote_trace: true,
    })
}

/// Adds what the job knows and GenMC does not print.
fn describe(trace: &mut Trace, job: &Job, command: &Command) {
    let header = &mut trace.run.header;
    let arguments = command
        .get_args()
        .map(|argument| argument.to_string_lossy().into());
    header.arguments = arguments.collect();
    let flag = |name| flag_value(&header.arguments, name);
    header.unroll = flag("unroll").and_then(|bound| bound.parse().ok());
    if header.model.is_empty() {
        let model = MemoryModel::ALL
            .iter()
            .copied()
            .find(|model| flag(model.lowercase_name()).is_some());
        header.model = model.unwrap_or_default().name().into();
    }
    // A run that was stopped has not printed the words that show this.
    trace.run.sample |= Sampling::from_arguments(&header.arguments).is_some();
    let is_small = |file: std::fs::Metadata| file.len() <= MAX_SOURCE_BYTES;
    let embeds = !job.omit_sources && job.program.metadata().is_ok_and(is_small);
    trace.run.files = vec![SourceFile {
        path: header.program.clone(),
        content: embeds.then(|| std::fs::read(&job.program).ok()).flatten(),
        ..SourceFile::default()
    }];
}

/// Reads the graphs as they come, and passes on everything else.
struct OutputReader {
    reader: PrintedReader,
    lines: u64,
    /// The pieces of a long line so far.
    pending: Vec<u8>,
    /// Read after the run: it is another pipe, so its lines arrive in the middle of graphs.
    standard_output: BufWriter<File>,
    shows_graphs: bool,
    max_steps: u64,
    reported_at: Instant,
    failure: Option<trace::Error>,
}

impl OutputReader {
    fn new(job: &Job, shows_graphs: bool) -> io::Result<Self> {
        Ok(Self {
            reader: PrintedReader::for_program(&job.program.to_string_lossy())
                .keeping_at_most(job.max_steps.unwrap_or(u64::MAX)),
            lines: 0,
            pending: Vec::new(),
            standard_output: BufWriter::new(tempfile::tempfile()?),
            shows_graphs,
            max_steps: job.max_steps.unwrap_or(u64::MAX),
            reported_at: Instant::now(),
            failure: None,
        })
    }

    fn is_full(&self) -> bool {
        self.reader.counts().steps > self.max_steps
    }

    fn take(&mut self, printed: Update, update: &mut dyn FnMut(Update)) {
        match printed {
            Update::Stdout(line) => {
                if let Err(error) = self.standard_output.write_all(&line) {
                    self.failure.get_or_insert(error.into());
                }
                update(Update::Stdout(line));
            }
            Update::Stderr(piece) => {
                self.pending.extend(piece);
                if self.pending.ends_with(b"\n") || self.pending.len() > MAX_LINE_BYTES {
                    self.end_line(update);
                }
            }
            other => update(other),
        }
        if self.reported_at.elapsed() >= PROGRESS_INTERVAL {
            self.reported_at = Instant::now();
            update(Update::Progress(self.reader.counts()));
        }
    }

    fn end_line(&mut self, update: &mut dyn FnMut(Update)) {
        let line = std::mem::take(&mut self.pending);
        let rest = self.read_line(&line);
        if let Some(text) = if self.shows_graphs { Some(line) } else { rest } {
            update(Update::Stderr(text));
        }
    }

    /// Returns what is no part of a graph.
    fn read_line(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        self.lines += 1;
        match self.reader.line(self.lines, &String::from_utf8_lossy(line)) {
            Ok(rest) => rest.map(|rest| rest.into()),
            Err(error) => {
                self.failure.get_or_insert(error);
                None
            }
        }
    }

    /// `None` if GenMC ended before it printed a graph.
    fn finish(mut self) -> Result<Option<Trace>, Error> {
        self.standard_output.rewind()?;
        let standard_output = BufReader::new(self.standard_output.get_ref().try_clone()?);
        for line in standard_output.split(b'\n') {
            self.read_line(&line?);
        }
        let has_graphs = self.reader.has_graphs();
        match self
            .failure
            .map_or_else(|| self.reader.finish(self.lines), Err)
        {
            Ok(trace) => Ok(Some(trace)),
            Err(_) if !has_graphs => Ok(None),
            Err(error) => Err(Error::Job(format!("cannot read GenMC's graphs: {error}"))),
        }
    }
}
