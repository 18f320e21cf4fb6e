//! What release 0.1.0 of `proto` offers.

use proto::event::Value;
use proto::{
    Anchor, Check, Chunk, Compressor, Delta, Event, FORMAT_VERSION, FrameError, FrameReader,
    Header, MAX_FRAME_BYTES, Origin, Piece, Report, RunEnd, SourceFile, StopReason, Trace,
    chunk_prefix, preamble, starts_like_trace, write_uncompressed,
};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;

structs! {
    Trace { header: Option<Header>, chunks: Vec<Chunk>, end: Option<RunEnd>, files: Vec<SourceFile> }
    Header {
        tool: String, version: String, arguments: Vec<String>, model: String, program: String,
        workers: u32, origin: i32, unroll: Option<u32>, condition: String,
    }
    SourceFile { path: String, directory: String, content: Option<Vec<u8>> }
    RunEnd { reason: i32, code: i32 }
    Chunk {
        steps: Vec<u64>, backtracks: Vec<u64>, ends: Vec<u64>, deltas: Vec<Delta>, events: Vec<Event>,
        names: Vec<String>, anchors: Vec<Anchor>, checks: Vec<Check>, reports: Vec<Report>,
        superseded: Vec<u64>, worker: u32, index: u64, restart: bool, sample: bool,
    }
    Delta { kind: u32, event: u32, cause: u64, changes: Vec<u64>, kind_name: u32 }
    Event {
        position: u32, kind: u32, spelling: u32, ordering: u32, link: u64, location: u32, object: u32,
        file: u32, function: u32, line: u32, role: u32, value: Option<Value>,
    }
    Anchor {
        next_step: u64, base_worker: u32, base_step: u64, base_events: Vec<u32>, path_gaps: Vec<u64>,
        path_deltas: Vec<u32>,
    }
    Check { step: u64, hash: u64 }
    Report {
        step: u64, error: bool, kind: String, message: String, event: Option<u32>,
        conflicting: Option<u32>, file: String, line: u32,
    }
}

enums! {
    FrameError {
        Io(std::io::Error), Version { major: u16, minor: u16 }, TooLarge { offset: u64 },
        Malformed { offset: u64, reason: String },
    }
    Piece {
        Frame { offset: u64, content: Box<Trace> }, Damage(Range<u64>),
        End { offset: u64, leftover: usize },
    }
    Value { Signed(i64), Unsigned(u64), Pointer(u32) }
    Origin { Recorded, TextLog, Printed }
    StopReason { Unknown, Finished, Exit, Signal, StepLimit, RecorderFailed, Salvaged, Cancelled }
}

methods! {
    FrameReader<std::fs::File> {
        new(std::fs::File) -> std::io::Result<FrameReader<std::fs::File>>,
        next_piece(&mut FrameReader<std::fs::File>) -> Result<Piece, FrameError>,
    }
    Compressor {
        new() -> std::io::Result<Compressor>,
        write(&mut Compressor, &mut Vec<u8>, &[&[u8]]) -> std::io::Result<()>,
    }
    Value { encoded_len(&Value) -> usize }
    Header { origin(&Header) -> Origin, set_origin(&mut Header, Origin) -> (), unroll(&Header) -> u32 }
    SourceFile { content(&SourceFile) -> &[u8] }
    RunEnd { reason(&RunEnd) -> StopReason, set_reason(&mut RunEnd, StopReason) -> () }
    Report { event(&Report) -> u32, conflicting(&Report) -> u32 }
    Origin {
        is_valid(i32) -> bool, from_i32(i32) -> Option<Origin>, as_str_name(&Origin) -> &'static str,
        from_str_name(&str) -> Option<Origin>,
    }
    StopReason {
        is_valid(i32) -> bool, from_i32(i32) -> Option<StopReason>,
        as_str_name(&StopReason) -> &'static str, from_str_name(&str) -> Option<StopReason>,
    }
}

functions! {
    starts_like_trace(&[u8]) -> bool,
    chunk_prefix(&mut [u8; 32], u32, u64, usize) -> &[u8],
    preamble() -> _,
    write_uncompressed(&mut Vec<u8>, &[&[u8]]) -> std::io::Result<()>,
}

constants! {
    FORMAT_VERSION: (u16, u16),
    MAX_FRAME_BYTES: usize,
}

traits! {
    FrameError: Send, Sync, Debug, std::error::Error, Display, From<std::io::Error>;
    FrameReader<std::fs::File>: Send, Sync;
    Piece: Send, Sync, Debug, PartialEq;
    Compressor: Send, Sync;
    Value: Send, Sync, Clone, Copy, PartialEq, Eq, Hash, Debug;
    Trace: Send, Sync, Clone, PartialEq, prost::Message, Default, Debug;
    Header: Send, Sync, Clone, PartialEq, Eq, Hash, prost::Message, Default, Debug;
    SourceFile: Send, Sync, Clone, PartialEq, Eq, Hash, prost::Message, Default, Debug;
    RunEnd: Send, Sync, Clone, Copy, PartialEq, Eq, Hash, prost::Message, Default, Debug;
    Chunk: Send, Sync, Clone, PartialEq, prost::Message, Default, Debug;
    Delta: Send, Sync, Clone, PartialEq, Eq, Hash, prost::Message, Default, Debug;
    Event: Send, Sync, Clone, Copy, PartialEq, Eq, Hash, prost::Message, Default, Debug;
    Anchor: Send, Sync, Clone, PartialEq, Eq, Hash, prost::Message, Default, Debug;
    Check: Send, Sync, Clone, Copy, PartialEq, Eq, Hash, prost::Message, Default, Debug;
    Report: Send, Sync, Clone, PartialEq, Eq, Hash, prost::Message, Default, Debug;
    i32: From<Origin>;
    Origin: Send, Sync, Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Default, TryFrom<i32>;
    i32: From<StopReason>;
    StopReason: Send, Sync, Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Default, TryFrom<i32>;
}
