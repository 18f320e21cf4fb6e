//! Finds the index at the end of a trace, or in the file that keeps it beside the trace.

use super::Index;
use crate::file::FileWriter;
use crate::file::bytes::{FileBytes, next_frame};
use crate::file::chunk::Chunk;
use crate::{Error, Run, Warning};
use prost::Message;
use proto::Piece;
use proto::latest::{self, flaw::Kind};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The last frame holds only the end record and the index's offset, so it lies within these bytes.
const LAST_FRAME_BYTES: u64 = 128;

/// The checksums of a file up to this size take some 20 ms, so they are all tested when it is opened.
/// Damage to a larger one is noticed when its block is decoded.
const TESTED_WHOLE_BYTES: u64 = 32 << 20;

/// All that is known of a trace file before any block is decoded.
pub struct Indexed {
    pub run: Run,
    pub index: Index,
    pub warnings: Vec<Warning>,
}

/// Where the index of this trace is kept, if the trace has none of its own.
pub fn kept_index_path(trace: &Path) -> PathBuf {
    trace.with_added_extension("index")
}

impl Indexed {
    pub fn new(mut run: Run, stored: latest::Index) -> Result<Self, Error> {
        run.sample = stored.sample;
        let warnings = stored.flaws.iter().map(warning).collect();
        Ok(Self {
            run,
            warnings,
            index: Index::new(stored)?,
        })
    }
    /// `None` if no index is stored, or if there is any reason to doubt it. A scan then makes
    /// another, and names what is wrong with the file.
    pub fn find(trace: &FileBytes, path: Option<&Path>) -> Option<Self> {
        let kept = || {
            let file = std::fs::File::open(kept_index_path(path?)).ok()?;
            let kept = Self::read(&FileBytes::new(file).ok()?)?;
            (kept.index.stored.fingerprint? == trace.fingerprint(trace.length).ok()?)
                .then_some(kept)
        };
        let own = || Self::read(trace).filter(|own| own.index.stored.fingerprint.is_none());
        kept()
            .or_else(own)
            .filter(|found| trace.length > TESTED_WHOLE_BYTES || found.knows_all_damage(trace))
    }

    fn read(file: &FileBytes) -> Option<Self> {
        let mut frames = file
            .frames(file.length.saturating_sub(LAST_FRAME_BYTES)..file.length)
            .ok()?;
        let mut index_offset = 0;
        loop {
            match next_frame(&mut frames, Chunk::parse_without_steps).ok()? {
                Piece::Frame { content, .. } => index_offset = content.rest.index_offset,
                Piece::Damage(_) => index_offset = 0,
                Piece::End { .. } => break,
            }
        }
        let (mut run, mut encoded) = (Run::default(), Vec::new());
        // Takes frames up to the first chunk, and says whether they were all sound.
        let mut read = |offsets: std::ops::Range<u64>| {
            let mut frames = file.frames(offsets).ok()?;
            loop {
                match next_frame(&mut frames, Chunk::parse_without_steps).ok()? {
                    Piece::Frame { mut content, .. } if content.chunks.is_empty() => {
                        run.take_in(&mut content.rest);
                        encoded.extend(content.rest.index.concat());
                    }
                    Piece::Frame { .. } | Piece::End { leftover: 0, .. } => return Some(()),
                    _ => return None,
                }
            }
        };
        (index_offset > 0).then_some(())?;
        read(index_offset..file.length)?;
        read(0..index_offset)?;
        let index = latest::Index::decode(encoded.as_slice()).ok()?;
        Self::new(run, index).ok()
    }

    fn knows_all_damage(&self, trace: &FileBytes) -> bool {
        let Ok(mut frames) = trace.frames(0..trace.length) else {
            return false;
        };
        loop {
            match frames.skip_piece() {
                Ok(Piece::Frame { .. }) => {}
                Ok(Piece::Damage(damage))
                    if self
                        .index
                        .stored
                        .flaws
                        .iter()
                        .any(|flaw| flaw.start == damage.start) => {}
                piece => return matches!(piece, Ok(Piece::End { .. })),
            }
        }
    }
}

/// Writes an index to keep beside its trace, which has this fingerprint. It takes the form of a
/// trace file without chunks.
pub fn keep_index(run: &Run, index: &Index, fingerprint: u64, out: impl Write) -> io::Result<()> {
    let index = latest::Index {
        fingerprint: Some(fingerprint),
        ..index.stored.clone()
    };
    let mut writer = FileWriter::new(out, u64::MAX)?;
    writer.open(&run.header, &run.files)?;
    writer.finish_with(Some(&index), run.end)
}

fn warning(flaw @ &latest::Flaw { start, end, .. }: &latest::Flaw) -> Warning {
    match flaw.kind() {
        Kind::Damage => Warning::Damage(start..end),
        Kind::MissingChunk => Warning::MissingChunk { offset: start },
        Kind::Cut => Warning::Cut { offset: start },
        Kind::DamagedIndex => Warning::Note(format!(
            "the trace's index is damaged between offset {start} and offset {end}, and is not used; \
             no step is lost"
        )),
    }
}
