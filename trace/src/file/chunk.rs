//! Takes a frame apart. This is the inner loop of all reading, so steps get a short way through it,
//! and the entries of tables stay encoded until they are used.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost::{DecodeError, Message};
use proto::latest;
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

    pub fn memory(&self) -> usize {
        let spans = self.spans.iter().map(|spans| size_of_val(&spans[..]));
        self.bytes.len() + spans.sum::<usize>()
    }
}

#[derive(Debug, Default)]
pub struct Chunk {
    /// All but the tables.
    pub records: latest::Chunk,
    pub entries: Entries,
}

#[derive(Debug, Default)]
pub struct FrameContent {
    pub chunks: Vec<Chunk>,
    /// All but the chunks.
    pub rest: latest::Trace,
}

impl FrameContent {
    pub fn parse(mut message: &[u8]) -> Result<Self, DecodeError> {
        let mut frame = Self::default();
        while !message.is_empty() {
            match decode_key(&mut message)? {
                (field @ 2, WireType::LengthDelimited) => {
                    let fields = take_delimited(field, &mut message)?;
                    frame.chunks.push(Chunk::parse(fields)?);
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
    pub fn parse(mut fields: &[u8]) -> Result<Self, DecodeError> {
        let mut chunk = Self::default();
        // Steps, backtracks and ends: fields 1 to 3.
        let mut numbers: [Vec<u64>; 3] = Default::default();
        loop {
            while let [key @ (8 | 16 | 24), low, high, ..] = *fields
                && low & high < 0x80
            {
                // Whether a number takes one byte or two is hard to predict, so there is no branch on it.
                let is_long = low >> 7;
                let number = u64::from(low & 0x7f) | u64::from(high * is_long) << 7;
                numbers[usize::from(key >> 3) - 1].push(number);
                fields = &fields[2 + usize::from(is_long)..];
            }
            if fields.is_empty() {
                let records = &mut chunk.records;
                [records.steps, records.backtracks, records.ends] = numbers;
                return Ok(chunk);
            }
            let ((field, kind), context) = (decode_key(&mut fields)?, DecodeContext::default());
            if let Some(numbers) = numbers.get_mut(field as usize - 1) {
                prost::encoding::uint64::merge_repeated(kind, numbers, &mut fields, context)?;
            } else if let Some(table) = TABLE_FIELDS.iter().position(|&known| known == field)
                && kind == WireType::LengthDelimited
            {
                let Entries { bytes, spans } = &mut chunk.entries;
                let start = bytes.len() as u32;
                bytes.extend(take_delimited(field, &mut fields)?);
                spans[table].push(start..bytes.len() as u32);
            } else {
                (chunk.records).merge_field(field, kind, &mut fields, context)?;
            }
        }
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
