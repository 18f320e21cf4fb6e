//! What release 0.1.0 of `shim` offers.

use shim::{Cell, Options, Recorder, Session};
use std::fmt::Debug;
use std::hash::Hash;
use std::path::Path;

structs! {
    Options { max_steps: Option<u64>, restart_steps: u64, warn: fn(&str) }
}

methods! {
    Cell { new(u32, u32) -> Cell, shape(Cell) -> u32, link(Cell) -> u32 }
    Recorder {
        put(&mut Recorder, &trace::EventRecord) -> (), remove(&mut Recorder, trace::Pos) -> (),
        cut(&mut Recorder, trace::Pos) -> (), extend_by(&mut Recorder, Cell) -> (),
        place(&mut Recorder, Cell) -> (), end_threads_in(&mut Recorder, &[Cell]) -> (),
        hand_over(&mut Recorder, u64) -> (), take_over(&mut Recorder, u64) -> (),
        session(&Recorder) -> &Session, extend(&mut Recorder, trace::Pos) -> (),
        queue_revisit(&mut Recorder, u64) -> (),
        take_revisit(&mut Recorder, u64, trace::StepKind, trace::Pos, trace::Link) -> (),
        take_revisit_from_parent(&mut Recorder, u64, trace::StepKind, trace::Pos, trace::Link) -> (),
        name_revisit(&mut Recorder, u32) -> (), end(&mut Recorder, trace::Leaf) -> (),
        report(&mut Recorder, trace::Report) -> (), close_step(&mut Recorder) -> (),
        hash(&mut Recorder) -> u64, parent_hash(&mut Recorder) -> u64,
    }
    Session {
        create(&Path, &proto::Header, &[proto::SourceFile], Options) -> std::io::Result<Session>,
        name(&Session, &str) -> u32, source(&Session, &str, u32, &str) -> u32,
        shape(&Session, &trace::EventRecord) -> u32, recorder(&Session, u32) -> Recorder,
        sample_recorder(&Session) -> Recorder, is_recording(&Session) -> bool,
        finish(&Session, proto::StopReason, i32) -> Result<(), String>,
    }
}

constants! {
    Cell::UNLINKED: u32,
    Cell::AS_RECORDED: u32,
}

traits! {
    Cell: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Hash;
    Recorder: Send, Sync;
    Options: Send, Sync, Debug, Clone, Copy, Default;
    Session: Send, Sync, Clone;
}
