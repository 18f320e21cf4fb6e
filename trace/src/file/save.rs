//! Writes a whole run as a one-worker trace file.

use super::FileWriter;
use super::encode::{Base, ChunkSink, Encoder, MAX_RESTART_DEPTH, RESTART_STEPS};
use crate::{
    Cursor, Error, Exploration, Header, Progress, Run, RunEnd, Slice, StepId, StopReason, Tables,
    Trace, Warning,
};
use rustc_hash::FxHashMap;
use std::io::{self, Write};

const CHUNK_BYTES: usize = 512 << 10;

/// The result is a sound file even if the trace came from a cut or damaged one.
pub fn save(trace: &Trace, out: impl Write) -> io::Result<()> {
    save_restarting_every(RESTART_STEPS, trace, out)
}

pub fn save_restarting_every(steps: u64, trace: &Trace, out: impl Write) -> io::Result<()> {
    let mut saver = Saver::new(steps, &trace.run, out)?;
    saver.add(trace.into())?;
    saver.finish(&trace.run, &trace.warnings)
}

/// Like [`save`], for steps of any number, and with `run` for their header and sources. The outer
/// error is one of reading, and the inner one of writing.
pub fn save_as(
    run: &Run,
    steps: &impl Exploration,
    progress: &Progress,
    out: impl Write,
) -> Result<io::Result<()>, Error> {
    let mut saver = match Saver::new(RESTART_STEPS, run, out) {
        Ok(saver) => saver,
        Err(error) => return Ok(Err(error)),
    };
    let written = steps.for_each_slice(progress, |slice| saver.add(slice))?;
    Ok(written.and_then(|()| saver.finish(run, &steps.summary().warnings)))
}

struct Saver<W> {
    encoder: Encoder<Chunks<W>>,
    restart_steps: u64,
    /// What the file has used since its last restart. Each slice has tables of its own.
    tables: Tables,
    /// That of the latest step.
    depth: usize,
}

impl<W: Write> Saver<W> {
    fn new(restart_steps: u64, run: &Run, out: W) -> io::Result<Self> {
        let mut writer = FileWriter::new(out, restart_steps)?;
        writer.open(
            &Header {
                workers: 1,
                ..run.header.clone()
            },
            &run.files,
        )?;
        let mut encoder = Encoder::new(Chunks {
            writer,
            fields: Vec::new(),
            index: 0,
        });
        if run.sample {
            encoder.mark_as_sample();
        }
        Ok(Self {
            encoder,
            restart_steps,
            tables: Tables::default(),
            depth: 0,
        })
    }

    fn add(&mut self, slice: Slice) -> io::Result<()> {
        let (tree, encoder, tables) = (&slice.trace.tree, &mut self.encoder, &mut self.tables);
        tables.set_wrappers(tree.tables().wrappers());
        let (mut cursor, mut imported) = (Cursor::default(), FxHashMap::default());
        for step in slice.own_steps() {
            let (number, hash) = (tree.number(step), cursor.seek(tree, step).hash());
            if step != StepId::ROOT {
                let restarts =
                    number % self.restart_steps == 0 && cursor.depth() < MAX_RESTART_DEPTH;
                if restarts {
                    (*tables, imported) = Default::default();
                    tables.set_wrappers(tree.tables().wrappers());
                    let ancestors = cursor.path().take(cursor.depth() - 1);
                    let import = |step| {
                        (
                            tree.number(step),
                            tables.import_delta(tree.tables(), tree.delta_id(step)),
                        )
                    };
                    let path: Vec<_> = ancestors.map(import).collect();
                    self.depth = path.len();
                    encoder.restart()?;
                    encoder.anchor(tables, number, &Base::default(), path.into_iter())?;
                }
                let delta = imported.entry(tree.delta_id(step));
                let delta =
                    *delta.or_insert_with_key(|&delta| tables.import_delta(tree.tables(), delta));
                let backtrack =
                    std::mem::replace(&mut self.depth, cursor.depth()) + 1 - cursor.depth();
                encoder.step(tables, delta, backtrack as u64)?;
                // Release 0.1 leaves operations out of the hash, and would take the file for damaged.
                let can_state_hash = !slice.trace.run.vocabulary().has_operations;
                if can_state_hash && (restarts || number == 1 || encoder.sink.fields.is_empty()) {
                    encoder.check(number, hash);
                }
            }
            if let Some(leaf) = tree.leaf(step) {
                encoder.end(number, leaf);
            }
            for report in tree.reports_at(step) {
                let stack = tables.import_stack(tree.tables(), tree.report_stack(step, report));
                encoder.report_at(tables, number, report, stack)?;
            }
            encoder.commit()?;
        }
        Ok(())
    }

    fn finish(self, run: &Run, warnings: &[Warning]) -> io::Result<()> {
        let mut chunks = self.encoder.sink;
        chunks.end_chunk()?;
        let is_whole = !warnings.iter().any(Warning::is_loss);
        let salvaged = RunEnd {
            reason: StopReason::Salvaged.into(),
            code: 0,
        };
        chunks
            .writer
            .finish(run.end.filter(|_| is_whole).unwrap_or(salvaged))
    }
}

struct Chunks<W> {
    writer: FileWriter<W>,
    fields: Vec<u8>,
    index: u64,
}

impl<W: Write> ChunkSink for Chunks<W> {
    fn append(&mut self, fields: &[u8]) -> io::Result<()> {
        self.fields.extend_from_slice(fields);
        if self.fields.len() >= CHUNK_BYTES {
            self.end_chunk()
        } else {
            Ok(())
        }
    }

    fn end_chunk(&mut self) -> io::Result<()> {
        if !self.fields.is_empty() {
            self.writer.chunk(0, self.index, &self.fields)?;
            self.fields.clear();
            self.index += 1;
        }
        Ok(())
    }
}
