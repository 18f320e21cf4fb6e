//! The two skippable frames: the preamble that opens a file, and the marker before each zstd frame.

use xxhash_rust::xxh64::xxh64;

/// Major and minor. A reader refuses a newer major version.
pub const FORMAT_VERSION: (u16, u16) = (1, 0);

/// The most that one frame may hold, before or after compression.
pub const MAX_FRAME_BYTES: usize = 8 << 20;

/// Preamble and marker have one shape: magic, size, eight bytes of content, their checksum.
pub(crate) const SKIPPABLE_BYTES: usize = 24;
pub(crate) const PREAMBLE_MAGIC: [u8; 4] = 0x184D_2A5E_u32.to_le_bytes();
pub(crate) const MARKER_MAGIC: [u8; 4] = 0x184D_2A5D_u32.to_le_bytes();
pub(crate) const TAG: [u8; 4] = *b"GTRC";

pub(crate) fn skippable(magic: [u8; 4], first: [u8; 4], second: [u8; 4]) -> [u8; SKIPPABLE_BYTES] {
    let mut frame = [0; SKIPPABLE_BYTES];
    frame[..4].copy_from_slice(&magic);
    frame[4] = SKIPPABLE_BYTES as u8 - 8;
    frame[8..12].copy_from_slice(&first);
    frame[12..16].copy_from_slice(&second);
    let checksum = xxh64(&frame[..16], 0);
    frame[16..].copy_from_slice(&checksum.to_le_bytes());
    frame
}

/// The two words of content, if `bytes` start with an intact frame of this magic.
pub(crate) fn parse_skippable(magic: [u8; 4], bytes: &[u8]) -> Option<([u8; 4], [u8; 4])> {
    let frame = bytes
        .get(..SKIPPABLE_BYTES)
        .filter(|frame| frame[..4] == magic)?;
    let (first, second) = (*frame[8..].first_chunk()?, *frame[12..].first_chunk()?);
    (skippable(magic, first, second) == frame).then_some((first, second))
}

/// Whether a file that starts with these bytes is a trace, be it cut or have one byte damaged.
pub fn starts_like_trace(start: &[u8]) -> bool {
    let magic = &start[..start.len().min(4)];
    (!magic.is_empty() && PREAMBLE_MAGIC.starts_with(magic)) || start.get(8..12) == Some(&TAG)
}
