//! Embeds the adapter and the recorder's sources, so that an installed program needs no checkout.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const RECORDER_CRATES: [&str; 3] = ["proto", "trace", "shim"];

fn main() -> Result<(), Box<dyn Error>> {
    let workspace = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut list = String::from("&[\n");
    let mut embed =
        |source: &Path, name: &Path| writeln!(list, "({name:?}, include_str!({source:?})),");

    let crates = RECORDER_CRATES
        .into_iter()
        .chain(["Cargo.lock"])
        .map(|name| (name, Path::new("rust").join(name)));
    for (source, target) in crates.chain([("genmc-patch/adapter", PathBuf::new())]) {
        let root = workspace.join(source);
        println!("cargo::rerun-if-changed={}", root.display());
        let walk = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
        let is_needed =
            |name: &str| !["tests", "fuzz", "target"].contains(&name) && !name.starts_with('.');
        for entry in walk.filter_entry(|entry| entry.file_name().to_str().is_some_and(is_needed)) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name: PathBuf = target
                    .join(entry.path().strip_prefix(&root)?)
                    .components()
                    .collect();
                embed(entry.path(), &name)?;
            }
        }
    }

    println!("cargo::rerun-if-changed=../Cargo.toml");
    fs::write(
        out.join("Cargo.toml"),
        recorder_manifest(&fs::read_to_string(workspace.join("Cargo.toml"))?),
    )?;
    embed(&out.join("Cargo.toml"), Path::new("rust/Cargo.toml"))?;
    Ok(fs::write(out.join("files.rs"), list + "]")?)
}

/// The workspace's manifest with the recorder's crates as its only members, optimised as a whole.
fn recorder_manifest(manifest: &str) -> String {
    let shared = manifest
        .lines()
        .take_while(|line| !line.starts_with("[profile"));
    let members = format!("members = {RECORDER_CRATES:?}");
    let lines: Vec<_> = shared
        .map(|line| {
            if line.starts_with("members") {
                &members
            } else {
                line
            }
        })
        .collect();
    lines.join("\n") + "\n[profile.release]\nlto = true\ncodegen-units = 1\n"
}
