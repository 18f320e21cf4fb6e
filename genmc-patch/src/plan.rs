//! Works out every change first, and then makes all of them or none.

use crate::Error;
use crate::insert::{insert, strip};
use crate::releases::{RELEASES, Release};
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const OUR_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
/// Every release of the patch puts this file into our folder. A folder of that name without it
/// belongs to someone else, and is never touched.
const IDENTIFYING_FILE: &str = "hooks.hpp";

/// A file's content before and after; `None` where it does not exist.
#[derive(Debug, Default)]
struct Edit {
    old: Option<String>,
    new: Option<String>,
}

#[derive(Debug)]
pub struct Plan {
    root: PathBuf,
    /// Our own, below the root.
    folder: &'static str,
    edits: BTreeMap<PathBuf, Edit>,
    was_patched: bool,
}

impl Plan {
    /// Also brings a tree that another release of ours patched up to date.
    pub fn install(root: &Path) -> Result<Self, Error> {
        let version = version_of(root)?;
        let release = release_for(root, version.as_deref());
        let (mut plan, mut missing) = Self::unpatching(root, release)?;
        missing.splice(0..0, missing_version(release, version.as_deref()));
        for (file, hooks) in release.hooks {
            let Some(Edit {
                new: Some(text), ..
            }) = plan.edits.get_mut(Path::new(file))
            else {
                continue;
            };
            match insert(text, if file.ends_with(".txt") { "#" } else { "//" }, hooks) {
                Ok(patched) => *text = patched,
                Err(places) => {
                    missing.extend(places.iter().map(|place| format!("{place}, in {file}")))
                }
            }
        }
        for (name, content) in OUR_FILES {
            plan.edits
                .entry(Path::new(release.folder).join(name))
                .or_default()
                .new = Some((*content).into());
        }
        plan.finish(missing)
    }

    pub fn revert(root: &Path) -> Result<Self, Error> {
        let release = release_for(root, version_of(root)?.as_deref());
        let (plan, missing) = Self::unpatching(root, release)?;
        let missing = if plan.was_patched {
            Vec::new()
        } else {
            missing
        };
        plan.finish(missing)
    }

    /// Whether the tree has a patch now, from this release of genmc-trace or another.
    pub fn was_patched(&self) -> bool {
        self.was_patched
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// A unified diff of GenMC's files, after a list of our own files that come or go.
    pub fn diff(&self) -> String {
        let (mut list, mut diff) = (String::new(), String::new());
        for (path, Edit { old, new }) in &self.edits {
            let name = path.display();
            match (old, new) {
                (Some(old), Some(new)) => {
                    let lines = similar::TextDiff::from_lines(old, new);
                    diff += &lines
                        .unified_diff()
                        .header(&format!("a/{name}"), &format!("b/{name}"))
                        .to_string();
                }
                (None, _) => list += &format!("# adds {name}\n"),
                (_, None) => list += &format!("# removes {name}\n"),
            }
        }
        list + &diff
    }

    pub fn apply(&self) -> Result<(), Error> {
        let mut done = Vec::new();
        let result = self.edits.iter().try_for_each(|(path, edit)| {
            let path = self.root.join(path);
            write(&path, edit.new.as_deref()).map_err(io_error(&path))?;
            done.push((path, edit.old.as_deref()));
            Ok(())
        });
        if result.is_err() {
            // Undo what was done. If that fails too, the first failure is still the one to report.
            done.iter().for_each(|(path, old)| drop(write(path, *old)));
        }
        // `remove_dir` fails on all but empty folders, so this removes only those.
        let ours = walkdir::WalkDir::new(self.root.join(self.folder)).contents_first(true);
        ours.into_iter()
            .flatten()
            .for_each(|entry| drop(fs::remove_dir(entry.path())));
        result
    }

    /// A plan that takes any patch out, and a list of the files that GenMC should have and lacks.
    fn unpatching(root: &Path, release: &Release) -> Result<(Self, Vec<String>), Error> {
        let (mut edits, mut missing) = (BTreeMap::new(), Vec::new());
        for (file, _) in release.hooks {
            match read(&root.join(file))? {
                Some(old) => drop(edits.insert(
                    file.into(),
                    Edit {
                        new: Some(strip(&old)),
                        old: Some(old),
                    },
                )),
                None => missing.push(format!("the file {file}")),
            }
        }
        let folder = root.join(release.folder);
        if folder.exists() && !folder.join(IDENTIFYING_FILE).exists() {
            return Err(Error::InTheWay(folder));
        }
        for entry in walkdir::WalkDir::new(&folder)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
            edits.insert(
                path.into(),
                Edit {
                    old: read(entry.path())?,
                    new: None,
                },
            );
        }
        let was_patched = edits.values().any(|edit| edit.old != edit.new);
        Ok((
            Self {
                root: root.into(),
                folder: release.folder,
                edits,
                was_patched,
            },
            missing,
        ))
    }

    /// Refuses the plan if the tree lacks anything, and otherwise drops the edits that change nothing.
    fn finish(mut self, missing: Vec<String>) -> Result<Self, Error> {
        if !missing.is_empty() {
            return Err(Error::UnknownTree {
                root: self.root,
                missing,
            });
        }
        self.edits.retain(|_, edit| edit.old != edit.new);
        Ok(self)
    }
}

fn version_of(root: &Path) -> Result<Option<String>, Error> {
    fs::read_dir(root).map_err(io_error(root))?;
    let build = read(&root.join("CMakeLists.txt"))?.unwrap_or_default();
    let project = build
        .split_once("project(")
        .and_then(|(_, rest)| rest.split_once(')'));
    let version = project.and_then(|(words, _)| {
        words
            .split_whitespace()
            .skip_while(|&word| word != "VERSION")
            .nth(1)
    });
    Ok(version.map(str::to_owned))
}

/// For another version, the release that has most of the tree's files, to say what else is missing.
fn release_for(root: &Path, version: Option<&str>) -> &'static Release {
    let fit = |release: &&Release| {
        let files = release.hooks.iter();
        let is_named = version.is_some_and(|version| release.versions.contains(&version));
        let present = files.filter(|(file, _)| root.join(file).exists()).count();
        (is_named, present)
    };
    // Of releases that fit equally, as for a folder that is no GenMC at all, the oldest is taken.
    RELEASES.iter().rev().max_by_key(fit).expect("a release")
}

/// An entry for the list of what the tree lacks, unless it has one of the release's versions.
fn missing_version(release: &Release, version: Option<&str>) -> Option<String> {
    match version {
        Some(version) if release.versions.contains(&version) => None,
        Some(version) => Some(format!(
            "a supported version in CMakeLists.txt, which says {}",
            version.escape_debug()
        )),
        None => Some("GenMC's version, in CMakeLists.txt".into()),
    }
}

fn io_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        path: path.into(),
        cause,
    }
}

fn read(path: &Path) -> Result<Option<String>, Error> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(io_error(path)),
    }
}

fn write(path: &Path, content: Option<&str>) -> io::Result<()> {
    let Some(content) = content else {
        return fs::remove_file(path);
    };
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    safe_file::write(path, |out| out.write_all(content.as_bytes()))
}
