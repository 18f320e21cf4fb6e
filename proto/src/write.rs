//! Turns encoded `Trace` messages into frames.

use crate::frame::{FORMAT_VERSION, MARKER_MAGIC, MAX_FRAME_BYTES, PREAMBLE_MAGIC, TAG, skippable};
use prost::encoding::{WireType, encode_key, encode_varint, uint32, uint64};
use std::io::{self, Write};
use xxhash_rust::xxh64::{Xxh64, xxh64};
use zstd::zstd_safe::CParameter;

/// The bytes that open a file.
pub fn preamble() -> impl AsRef<[u8]> {
    let ([a, b], [c, d]) = (
        FORMAT_VERSION.0.to_le_bytes(),
        FORMAT_VERSION.1.to_le_bytes(),
    );
    skippable(PREAMBLE_MAGIC, TAG, [a, b, c, d])
}

fn marker(length: usize, checksum: u64) -> impl AsRef<[u8]> {
    skippable(
        MARKER_MAGIC,
        (length as u32).to_le_bytes(),
        (checksum as u32).to_le_bytes(),
    )
}

/// The bytes that, put before `length` bytes of `Chunk` fields, make a `Trace` of that one chunk.
pub fn chunk_prefix(buffer: &mut [u8; 32], worker: u32, index: u64, length: usize) -> &[u8] {
    let own_fields = uint32::encoded_len(11, &worker) + uint64::encoded_len(12, &index);
    let mut rest = &mut buffer[..];
    encode_key(2, WireType::LengthDelimited, &mut rest);
    encode_varint((own_fields + length) as u64, &mut rest);
    uint32::encode(11, &worker, &mut rest);
    uint64::encode(12, &index, &mut rest);
    let used = 32 - rest.len();
    &buffer[..used]
}

/// Writes compressed frames, reusing its memory.
pub struct Compressor {
    context: zstd::bulk::Compressor<'static>,
    plain: Vec<u8>,
    packed: Vec<u8>,
}

impl Compressor {
    pub fn new() -> io::Result<Self> {
        let mut context = zstd::bulk::Compressor::new(1)?;
        context.set_parameter(CParameter::ChecksumFlag(true))?;
        Ok(Self {
            context,
            plain: Vec::new(),
            packed: Vec::new(),
        })
    }

    /// Writes one frame that holds `parts` joined, which must be an encoded `Trace`.
    pub fn write(&mut self, out: &mut impl Write, parts: &[&[u8]]) -> io::Result<()> {
        self.plain.clear();
        parts
            .iter()
            .for_each(|part| self.plain.extend_from_slice(part));
        let bound = zstd::compress_bound(self.plain.len());
        if bound > MAX_FRAME_BYTES {
            return Err(io::Error::other(format!(
                "a record is past the limit of {MAX_FRAME_BYTES} bytes for one frame"
            )));
        }
        self.packed.clear();
        self.packed.reserve(bound);
        self.context
            .compress_to_buffer(&self.plain, &mut self.packed)?;
        out.write_all(marker(self.packed.len(), xxh64(&self.packed, 0)).as_ref())?;
        out.write_all(&self.packed)
    }
}

/// Like [`Compressor::write`], but as raw blocks (RFC 8878, 3.1.1.2). That takes no zstd, which
/// uses the C allocator, so a signal handler may call it.
pub fn write_uncompressed(out: &mut impl Write, parts: &[&[u8]]) -> io::Result<()> {
    let (mut length, mut checksum) = (0, Xxh64::new(0));
    raw_frame(parts, |bytes| {
        length += bytes.len();
        checksum.update(bytes);
        Ok(())
    })?;
    out.write_all(marker(length, checksum.digest()).as_ref())?;
    raw_frame(parts, |bytes| out.write_all(bytes))
}

fn raw_frame(parts: &[&[u8]], mut emit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    const MAGIC: u32 = 0xFD2F_B528;
    const ONE_SEGMENT_WITH_SIZE_AND_CHECKSUM: u8 = 0b1010_0100;
    const MAX_BLOCK_BYTES: usize = 128 << 10;

    let mut left: usize = parts.iter().map(|part| part.len()).sum();
    emit(&MAGIC.to_le_bytes())?;
    emit(&[ONE_SEGMENT_WITH_SIZE_AND_CHECKSUM])?;
    emit(&(left as u32).to_le_bytes())?;
    let mut checksum = Xxh64::new(0);
    for block in parts.iter().flat_map(|part| part.chunks(MAX_BLOCK_BYTES)) {
        left -= block.len();
        let header = (block.len() as u32) << 3 | u32::from(left == 0);
        emit(&header.to_le_bytes()[..3])?;
        emit(block)?;
        checksum.update(block);
    }
    emit(&(checksum.digest() as u32).to_le_bytes())
}
