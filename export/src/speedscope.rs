//! A profile's call tree in the file format of speedscope, which draws it as a flame graph.

use analysis::questions::{CallNode, CallTree};
use serde_json::json;
use std::io::{self, Write};

/// Each node is a frame, and each site a sample that weighs its part of the executions.
pub fn write_speedscope(calls: &CallTree, name: &str, out: &mut dyn Write) -> io::Result<()> {
    let frame = |node: &CallNode| {
        let mut frame = json!({ "name": node.name });
        if let Some(line) = &node.line {
            (frame["file"], frame["line"]) = (json!(line.file), json!(line.line));
        }
        if node.column > 0 {
            frame["col"] = json!(node.column);
        }
        frame
    };
    let sample = |site| {
        let mut frames: Vec<_> = calls.path(site).collect();
        frames.reverse();
        frames
    };
    let weights: Vec<_> = calls.sites().map(|site| calls.nodes[site].weight).collect();
    let file = json!({
        // speedscope recognises its format by this value.
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": concat!("genmc-trace ", env!("CARGO_PKG_VERSION")),
        "name": name,
        "shared": { "frames": calls.nodes.iter().map(frame).collect::<Vec<_>>() },
        "profiles": [{
            "type": "sampled",
            "name": format!("Executions of {name}"),
            "unit": "none",
            "startValue": 0,
            "endValue": weights.iter().fold(0.0, |sum, weight| sum + weight),
            "samples": calls.sites().map(sample).collect::<Vec<_>>(),
            "weights": weights,
        }],
    });
    writeln!(out, "{file}")
}
