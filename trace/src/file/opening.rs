//! The start of a trace file: its preamble, header and source files.

use crate::{Header, SourceFile};
use prost::Message;
use proto::Compressor;
use std::io::{self, Write};

/// Writes what precedes the first chunk.
pub fn write_opening(
    out: &mut impl Write,
    compressor: &mut Compressor,
    header: &Header,
    files: &[SourceFile],
) -> io::Result<()> {
    out.write_all(proto::preamble().as_ref())?;
    let header = proto::Trace {
        header: Some(header.clone()),
        ..Default::default()
    };
    let files = files.iter().map(|file| proto::Trace {
        files: vec![file.clone()],
        ..Default::default()
    });
    std::iter::once(header)
        .chain(files)
        .try_for_each(|message| compressor.write(out, &[&message.encode_to_vec()]))
}
