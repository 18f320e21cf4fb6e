//! Writes a whole tree as a one-worker trace file.

use super::encode::{Base, ChunkSink, Encoder, MAX_RESTART_DEPTH, RESTART_STEPS};
use super::write_opening;
use crate::{Cursor, Header, RunEnd, StepId, StopReason, Trace};
use prost::Message;
use proto::Compressor;
use std::io::{self, Write};

const CHUNK_BYTES: usize = 512 << 10;

/// The result is a sound file even if the trace came from a cut or damaged one.
pub fn save(trace: &Trace, out: impl Write) -> io::Result<()> {
    save_restarting_every(RESTART_STEPS, trace, out)
}

pub fn save_restarting_every(steps: u64, trace: &Trace, mut out: impl Write) -> io::Result<()> {
    let Trace { tree, run, .. } = trace;
    let mut compressor = Compressor::new()?;
    write_opening(
        &mut out,
        &mut compressor,
        &Header {
            workers: 1,
            ..run.header.clone()
        },
        &run.files,
    )?;
    let mut encoder = Encoder::new(Chunks {
        out,
        compressor,
        fields: Vec::new(),
        index: 0,
    });
    if run.sample {
        encoder.mark_as_sample();
    }
    let mut cursor = Cursor::default();
    for step in tree.steps() {
        let (number, depth_before) = (u64::from(step.0), cursor.depth());
        let hash = cursor.seek(tree, step).hash();
        if step != StepId::ROOT {
            let mut backtrack = depth_before + 1 - cursor.depth();
            let restarts = number % steps == 0 && cursor.depth() < MAX_RESTART_DEPTH;
            if restarts {
                let ancestors = cursor.path().take(cursor.depth() - 1);
                let path = ancestors.map(|step| (step.0.into(), tree.delta_id(step)));
                encoder.restart()?;
                encoder.anchor(tree.tables(), number, &Base::default(), path)?;
                backtrack = 0;
            }
            encoder.step(tree.tables(), tree.delta_id(step), backtrack as u64)?;
            // Release 0.1 leaves operations out of the hash, and would take the file for damaged.
            let can_state_hash = run.vocabulary().has_memory;
            if can_state_hash && (restarts || number == 1 || encoder.sink.fields.is_empty()) {
                encoder.check(number, hash);
            }
        }
        if let Some(leaf) = tree.leaf(step) {
            encoder.end(number, leaf);
        }
        for report in tree.reports_at(step) {
            let stack = tree.report_stack(step, report);
            encoder.report_at(tree.tables(), number, report, stack)?;
        }
        encoder.commit()?;
    }
    let mut chunks = encoder.sink;
    chunks.end_chunk()?;
    let is_whole = !trace.warnings.iter().any(|warning| warning.is_loss());
    let salvaged = RunEnd {
        reason: StopReason::Salvaged.into(),
        code: 0,
    };
    let end = Some(run.end.filter(|_| is_whole).unwrap_or(salvaged));
    let end = proto::Trace {
        end,
        ..Default::default()
    }
    .encode_to_vec();
    chunks.compressor.write(&mut chunks.out, &[&end])?;
    chunks.out.flush()
}

struct Chunks<W> {
    out: W,
    compressor: Compressor,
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
            let mut prefix = [0; 32];
            let prefix = proto::chunk_prefix(&mut prefix, 0, self.index, self.fields.len());
            self.compressor
                .write(&mut self.out, &[prefix, &self.fields])?;
            self.fields.clear();
            self.index += 1;
        }
        Ok(())
    }
}
