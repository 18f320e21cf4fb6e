//! Embeds the adapter and the recorder's sources, so that an installed program needs no checkout.
//! What only the readers of traces use is left out, since all of this goes into GenMC's tree.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};
use toml::{Table, Value};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RECORDER_CRATES: [&str; 3] = ["proto", "trace", "shim"];
/// The one feature that GenMC's build turns on.
const RECORDER_FEATURE: &str = "bridge";

fn main() -> Result<()> {
    let workspace = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut list = String::from("&[\n");
    let mut embed =
        |source: &Path, name: &Path| writeln!(list, "({name:?}, include_str!({source:?})),");

    let crates = RECORDER_CRATES.map(|name| (name, Path::new("rust").join(name)));
    for (source, target) in [&crates[..], &[("genmc-patch/adapter", PathBuf::new())]].concat() {
        let root = workspace.join(source);
        println!("cargo::rerun-if-changed={}", root.display());
        for file in used_files(&root)? {
            embed(&file, &target.join(file.strip_prefix(&root)?))?;
        }
    }

    let read = |name: &str| -> Result<Table> {
        println!("cargo::rerun-if-changed=../{name}");
        Ok(fs::read_to_string(workspace.join(name))?.parse()?)
    };
    let (mut manifest, mut lock) = (read("Cargo.toml")?, read("Cargo.lock")?);
    let packages = prune_lock(&mut lock).ok_or("Cargo.lock lists no packages")?;
    prune_manifest(&mut manifest, &packages).ok_or("Cargo.toml has no workspace")?;
    for (name, content) in [("Cargo.toml", manifest), ("Cargo.lock", lock)] {
        fs::write(out.join(name), content.to_string())?;
        embed(&out.join(name), &Path::new("rust").join(name))?;
    }
    Ok(fs::write(out.join("files.rs"), list + "]")?)
}

/// A folder's files, less its tests and the modules that the recorder is built without.
fn used_files(root: &Path) -> Result<Vec<PathBuf>> {
    let is_needed =
        |name: &str| !["tests", "fuzz", "target"].contains(&name) && !name.starts_with('.');
    let walk = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let (mut files, mut unused) = (Vec::new(), Vec::new());
    for entry in walk.filter_entry(|entry| entry.file_name().to_str().is_some_and(is_needed)) {
        let file = entry?.into_path();
        if file.is_file() {
            unused.extend(gated_modules(&file)?);
            files.push(file);
        }
    }
    let is_in = |file: &Path, module: &PathBuf| {
        file.starts_with(module) || file == module.with_extension("rs")
    };
    files.retain(|file| !unused.iter().any(|module| is_in(file, module)));
    Ok(files)
}

/// The paths, without `.rs`, of the modules that `file` declares only for tests or another feature.
fn gated_modules(file: &Path) -> Result<Vec<PathBuf>> {
    let folder = match file.ends_with("lib.rs") || file.ends_with("mod.rs") {
        true => file.with_file_name(""),
        false => file.with_extension(""),
    };
    let is_gate = |line: &str| {
        line == "#[cfg(test)]"
            || line.starts_with("#[cfg(feature = ") && !line.contains(RECORDER_FEATURE)
    };
    let text = fs::read_to_string(file)?;
    let pairs = text.lines().zip(text.lines().skip(1));
    let names = pairs
        .filter(|(attribute, _)| is_gate(attribute))
        .filter_map(|(_, item)| item.split_once("mod ")?.1.strip_suffix(';'));
    Ok(names.map(|name| folder.join(name)).collect())
}

/// Keeps the packages that the recorder can depend on, and returns their names.
fn prune_lock(lock: &mut Table) -> Option<BTreeSet<String>> {
    let packages = lock.get_mut("package")?.as_array_mut()?;
    let name = |package: &Value| package["name"].as_str().unwrap_or_default().to_owned();
    let (mut used, mut pending) = (BTreeSet::new(), vec!["genmc-trace-shim"]);
    while let Some(next) = pending.pop() {
        if used.insert(next.to_owned()) {
            let versions = packages.iter().filter(|package| name(package) == next);
            let lists = versions.filter_map(|package| package.get("dependencies")?.as_array());
            // An entry is a name, which a version may follow.
            pending.extend(
                lists
                    .flatten()
                    .filter_map(|entry| entry.as_str()?.split(' ').next()),
            );
        }
    }
    packages.retain(|package| used.contains(&name(package)));
    Some(used)
}

/// Makes the recorder's crates the only members, and optimises them as a whole.
fn prune_manifest(manifest: &mut Table, packages: &BTreeSet<String>) -> Option<()> {
    let workspace = manifest.get_mut("workspace")?;
    workspace["members"] = RECORDER_CRATES.to_vec().into();
    let dependencies = workspace.get_mut("dependencies")?.as_table_mut()?;
    dependencies.retain(|name, dependency| {
        let package = dependency.get("package").and_then(Value::as_str);
        packages.contains(package.unwrap_or(name))
    });
    let profile = toml::toml! {
        [release]
        lto = true
        codegen-units = 1
    };
    manifest.insert("profile".into(), profile.into());
    Some(())
}
