//! Takes a frame apart. This is the inner loop of all reading, so steps get a short way through it,
//! and the entries of tables stay encoded until they are used.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost::{DecodeError, Message};
use proto::{Anchor, latest};
use std::mem::take;
use std::ops::Range;

/// The tables that chunks append to, each with its field in `Chunk`.
#[derive(Debug, Clone, Copy)]
pub enum Table {
    Names,
    Frames,
    Events,
    Deltas,
}

const TABLE_FIELDS: [u32; 4] = [6, 15, 5, 4];

/// The bytes that precede the numbers of fields 1 to 3.
const STEP_KEY: u8 = 1 << 3;
const BACKTRACK_KEY: u8 = 2 << 3;
const END_KEY: u8 = 3 << 3;

/// In `Chunk`, and in `Anchor`.
const ANCHOR_FIELD: u32 = 7;
const BASE_EVENTS_FIELD: u32 = 4;

/// What a parser may leave out.
#[derive(Clone, Copy, PartialEq)]
enum Unwanted {
    Tables,
    Bases,
    BasesAndSteps,
}

/// What one chunk appends to the tables.
#[derive(Debug, Clone, Default)]
pub struct Entries {
    bytes: Vec<u8>,
    spans: [Vec<Range<u32>>; 4],
}

impl Entries {
    pub fn count(&self, table: Table) -> usize {
        self.spans[table as usize].len()
    }

    pub fn get(&self, table: Table, index: usize) -> &[u8] {
        let span = &self.spans[table as usize][index];
        &self.bytes[span.start as usize..span.end as usize]
    }

    fn push(&mut self, table: usize, entry: &[u8]) {
        let start = self.bytes.len() as u32;
        self.bytes.extend(entry);
        self.spans[table].push(start..self.bytes.len() as u32);
    }

    pub fn memory(&self) -> usize {
        let spans = self.spans.iter().map(|spans| size_of_val(&spans[..]));
        self.bytes.len() + spans.sum::<usize>()
    }
}

#[derive(Debug, Default)]
pub struct Chunk {
    pub steps: Vec<u32>,
    pub backtracks: Vec<u32>,
    pub ends: Vec<u64>,
    /// All but those and the tables.
    pub records: latest::Chunk,
    pub entries: Entries,
}

pub type ChunkParser = fn(&[u8]) -> Result<Chunk, DecodeError>;

#[derive(Debug, Default)]
pub struct FrameContent {
    pub chunks: Vec<Chunk>,
    /// All but the chunks.
    pub rest: latest::Trace,
}

impl FrameContent {
    pub fn parse(mut message: &[u8], parse_chunk: ChunkParser) -> Result<Self, DecodeError> {
        let mut frame = Self::default();
        while !message.is_empty() {
            match decode_key(&mut message)? {
                (field @ 2, WireType::LengthDelimited) => {
                    let fields = take_delimited(field, &mut message)?;
                    frame.chunks.push(parse_chunk(fields)?);
                }
                (field, kind) => {
                    (frame.rest).merge_field(field, kind, &mut message, DecodeContext::default())?
                }
            }
        }
        Ok(frame)
    }
}

impl Chunk {
    /// For the making of an index.
    pub fn parse_without_tables(fields: &[u8]) -> Result<Self, DecodeError> {
        Self::with_room_for(fields).take_fields(fields, Unwanted::Tables)
    }

    /// Anchors get no base events. Only the making of an index needs those, and with several
    /// workers they are a good part of a chunk.
    pub fn parse_without_bases(fields: &[u8]) -> Result<Self, DecodeError> {
        Self::with_room_for(fields).take_fields(fields, Unwanted::Bases)
    }

    /// For its tables and its heading. Most steps, backtracks and ends are left out.
    pub fn parse_without_steps(fields: &[u8]) -> Result<Self, DecodeError> {
        Self::default().take_fields(fields, Unwanted::BasesAndSteps)
    }

    fn with_room_for(fields: &[u8]) -> Self {
        // A field takes two bytes or more, and a leaf comes with two steps or more, as a rule.
        Self {
            steps: Vec::with_capacity(fields.len() / 2),
            backtracks: Vec::with_capacity(fields.len() / 8),
            ends: Vec::with_capacity(fields.len() / 8),
            ..Self::default()
        }
    }

    fn take_fields(mut self, mut fields: &[u8], unwanted: Unwanted) -> Result<Self, DecodeError> {
        loop {
            fields = match unwanted {
                Unwanted::BasesAndSteps => skip_short_numbers(fields),
                _ => self.take_short_numbers(fields),
            };
            if fields.is_empty() {
                return Ok(self);
            }
            let ((field, kind), context) = (decode_key(&mut fields)?, DecodeContext::default());
            let is_message = kind == WireType::LengthDelimited;
            if field <= 3 {
                let mut numbers = Vec::new();
                prost::encoding::uint64::merge_repeated(kind, &mut numbers, &mut fields, context)?;
                // No table or path is so long that the greatest number would be right.
                let narrowed = numbers
                    .iter()
                    .map(|&number| number.try_into().unwrap_or(u32::MAX));
                match field {
                    1 => self.steps.extend(narrowed),
                    2 => self.backtracks.extend(narrowed),
                    _ => self.ends.extend(numbers),
                }
            } else if let Some(table) = TABLE_FIELDS.iter().position(|&known| known == field)
                && is_message
            {
                let entry = take_delimited(field, &mut fields)?;
                if unwanted != Unwanted::Tables {
                    self.entries.push(table, entry);
                }
            } else if field == ANCHOR_FIELD && is_message && unwanted != Unwanted::Tables {
                let anchor = anchor_without_base(take_delimited(field, &mut fields)?)?;
                self.records.anchors.push(anchor);
            } else {
                (self.records).merge_field(field, kind, &mut fields, context)?;
            }
        }
    }

    /// Takes steps, backtracks and ends of up to three bytes, and returns the fields from the first
    /// other one on.
    #[inline(never)]
    fn take_short_numbers<'a>(&mut self, mut fields: &'a [u8]) -> &'a [u8] {
        // As local variables, their lengths can stay in registers.
        let (mut steps, mut backtracks, mut ends) = (
            take(&mut self.steps),
            take(&mut self.backtracks),
            take(&mut self.ends),
        );
        while let Some((key, number, rest)) = short_number(fields) {
            match key {
                STEP_KEY => steps.push(number),
                BACKTRACK_KEY => backtracks.push(number),
                END_KEY => ends.push(number.into()),
                _ => break,
            }
            fields = rest;
        }
        (self.steps, self.backtracks, self.ends) = (steps, backtracks, ends);
        fields
    }
}

fn skip_short_numbers(mut fields: &[u8]) -> &[u8] {
    while let Some((STEP_KEY | BACKTRACK_KEY | END_KEY, _, rest)) = short_number(fields) {
        fields = rest;
    }
    fields
}

fn anchor_without_base(mut fields: &[u8]) -> Result<Anchor, DecodeError> {
    let mut anchor = Anchor::default();
    while !fields.is_empty() {
        let ((field, kind), context) = (decode_key(&mut fields)?, DecodeContext::default());
        match field {
            BASE_EVENTS_FIELD => skip_field(kind, field, &mut fields, context)?,
            _ => anchor.merge_field(field, kind, &mut fields, context)?,
        }
    }
    Ok(anchor)
}

/// The first byte, the varint of up to three bytes that follows it, and the rest.
#[inline(always)]
fn short_number(fields: &[u8]) -> Option<(u8, u32, &[u8])> {
    let &[key, low, middle, high] = fields.first_chunk()?;
    let [low, middle, high] = [low, middle, high].map(u32::from);
    if low < 0x80 {
        Some((key, low, &fields[2..]))
    } else if middle < 0x80 {
        Some((key, low & 0x7f | middle << 7, &fields[3..]))
    } else {
        (high < 0x80).then(|| {
            (
                key,
                low & 0x7f | (middle & 0x7f) << 7 | high << 14,
                &fields[4..],
            )
        })
    }
}

/// The content of a field that starts with its length.
fn take_delimited<'a>(field: u32, fields: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let mut whole = *fields;
    skip_field(
        WireType::LengthDelimited,
        field,
        fields,
        DecodeContext::default(),
    )?;
    let length = decode_varint(&mut whole)?;
    Ok(&whole[..length as usize])
}
