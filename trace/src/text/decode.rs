//! Turns a file's bytes into text, for every reader: compression, encoding and colours.

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, Read};

/// Undoes gzip or zstd, and passes anything else through.
pub fn decompressed<'a>(mut reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    // The library refuses input that is shorter than the five bytes that it looks at.
    const SIGNATURE_BYTES: u64 = 5;
    let mut start = Vec::new();
    let length = (&mut reader)
        .take(SIGNATURE_BYTES)
        .read_to_end(&mut start)?;
    let whole = Box::new(io::Cursor::new(start).chain(reader));
    if (length as u64) < SIGNATURE_BYTES {
        return Ok(whole);
    }
    match niffler::get_reader(whole) {
        Ok((reader, _)) => Ok(reader),
        Err(niffler::Error::IOError(error)) => Err(error),
        Err(_) => Err(io::Error::other(
            "it is compressed with bzip2 or xz, and only gzip and zstd are read; unpack it first",
        )),
    }
}

/// Drops a byte-order mark, and turns UTF-16 into UTF-8.
pub fn as_utf8<R: Read>(reader: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(reader)
}

/// Appends the text without the codes that colour it or steer a terminal.
pub fn push_uncoloured(text: &mut String, bytes: &[u8]) {
    text.extend(anstream::adapter::strip_str(&String::from_utf8_lossy(
        bytes,
    )));
}

/// The text of a small file, however it was compressed, encoded or coloured. Its lines end in LF.
/// `None` if it is longer than `max_bytes`.
pub fn read_to_string(reader: impl Read, max_bytes: usize) -> io::Result<Option<String>> {
    let (mut bytes, mut text) = (Vec::new(), String::new());
    let decoded = as_utf8(decompressed(reader)?);
    decoded.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    push_uncoloured(&mut text, &bytes);
    Ok((bytes.len() <= max_bytes).then(|| text.replace("\r\n", "\n").replace('\r', "\n")))
}
