//! Generates the messages twice: with the fields of release 0.1, and with all of them.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

/// Each message that has grown since release 0.1, with the number of its last field then.
/// A new field would break the programs that write out such a struct in full.
const GROWN: [(&str, i32); 4] = [("Trace", 4), ("Chunk", 14), ("Event", 14), ("Report", 8)];
/// This message and all that follow it are newer than that release.
const FIRST_ADDED: &str = "Frame";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=trace.proto");
    let whole = protox::compile(["trace.proto"], ["."])?;
    let mut released = whole.clone();
    let file = &mut released.file[0];
    // Comments are attached by index, so only what comes last in its list may be taken out.
    let messages = file.message_type.iter();
    let count = messages
        .take_while(|message| message.name() != FIRST_ADDED)
        .count();
    file.message_type.truncate(count);

    let mut latest = prost_build::Config::new();
    let mut share = |name: &str| {
        latest.extern_path(format!(".genmc_trace.{name}"), format!("crate::{name}"));
    };
    file.enum_type.iter().for_each(|kind| share(kind.name()));
    for message in &mut file.message_type {
        match GROWN.iter().find(|(name, _)| *name == message.name()) {
            Some(&(_, last)) => message.field.retain(|field| field.number() <= last),
            None => share(message.name()),
        }
    }

    let folder = PathBuf::from(env::var("OUT_DIR")?).join("latest");
    fs::create_dir_all(&folder)?;
    latest.out_dir(folder).compile_fds(whole)?;
    Ok(prost_build::compile_fds(released)?)
}
