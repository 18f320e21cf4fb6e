//! Takes each file's flags from a `compile_commands.json`.
//!
//! Only flags that decide what the source means are kept. The others may be for another compiler,
//! and optimisation would move and merge the accesses that GenMC is to check.

use super::Unit;
use crate::{Error, Update};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Flags whose value, joined or next, is a folder or a file.
const PATH_FLAGS: [&str; 6] = [
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
];
const VALUE_FLAGS: [&str; 3] = ["-D", "-U", "-x"];
/// The beginnings of flags that choose a dialect or the layout of types.
const DIALECT_FLAGS: [&str; 19] = [
    "-std=",
    "--std=",
    "-ansi",
    "-fsigned-char",
    "-funsigned-char",
    "-fshort-enums",
    "-fshort-wchar",
    "-fpack-struct",
    "-fwrapv",
    "-fcommon",
    "-fgnu89-inline",
    "-fms-extensions",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-threadsafe-statics",
    "-fchar8_t",
    "-fno-char8_t",
    "-fno-operator-names",
    "-mcx16",
];
/// Flags whose value is the next word, which is no flag of its own whatever it looks like.
const SKIPPED_WITH_VALUE: [&str; 6] = ["-o", "-MF", "-MT", "-MQ", "-Xlinker", "-include-pch"];

pub struct CompileCommands {
    path: PathBuf,
    entries: Vec<Entry>,
}

#[derive(serde::Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl CompileCommands {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let path = match path.is_dir() {
            true => path.join("compile_commands.json"),
            false => path.into(),
        };
        let text = std::fs::read_to_string(&path).map_err(Error::at(&path))?;
        let parsed = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let mut entries: Vec<Entry> = parsed.map_err(|error| {
            let path = path.display();
            Error::Job(format!("{path} is no list of compile commands: {error}"))
        })?;
        for entry in &mut entries {
            entry.directory = path.with_file_name("").join(&entry.directory);
        }
        Ok(Self { path, entries })
    }

    /// A file that the build does not have, as a client written for GenMC, gets the flags of the
    /// first one that it has.
    pub fn give_flags(
        &self,
        units: &mut [Unit],
        update: &mut dyn FnMut(Update),
    ) -> Result<(), Error> {
        let path = self.path.display();
        let Some(first) = units
            .iter()
            .find_map(|unit| self.entries_of(&unit.file).next())
        else {
            let file = units[0].file.display();
            let others = if units.len() > 1 {
                ", nor for the other files"
            } else {
                ""
            };
            return Err(Error::Job(format!(
                "{path} has no command for {file}{others}"
            )));
        };
        for Unit { file, flags } in units {
            let name = file.display();
            let choices = self.entries_of(file).map(|entry| self.flags(entry));
            let choices = choices.collect::<Result<Vec<_>, _>>()?;
            if let Some(chosen) = choices.first() {
                flags.clone_from(chosen);
                if choices.iter().any(|other| other != chosen) {
                    let note = format!("{path} compiles {name} in several ways; the first is used");
                    update(Update::Note(note));
                }
            } else {
                *flags = self.flags(first)?;
                if file.extension() != first.file.extension() {
                    flags.retain(|flag| !chooses_language(&flag.to_string_lossy()));
                }
                update(Update::Note(format!(
                    "{path} has no command for {name}, which gets the flags of {}",
                    first.file.display()
                )));
            }
        }
        Ok(())
    }

    fn entries_of(&self, file: &Path) -> impl Iterator<Item = &Entry> {
        (self.entries.iter())
            .filter(move |entry| safe_file::is_same(&entry.directory.join(&entry.file), file))
    }

    fn flags(&self, entry: &Entry) -> Result<Vec<OsString>, Error> {
        let unreadable = || {
            let (path, file) = (self.path.display(), entry.file.display());
            Error::Job(format!(
                "{path}: the command for {file} is missing, or has an open quote"
            ))
        };
        let words = (entry.arguments.clone()).or_else(|| shlex::split(entry.command.as_ref()?));
        let mut expanded = Vec::new();
        for word in words.ok_or_else(unreadable)? {
            match word
                .strip_prefix('@')
                .map(|name| entry.directory.join(name))
            {
                // Module maps do not exist until the build has run, and say nothing to keep.
                Some(file) if file.extension().is_some_and(|ending| ending == "modmap") => {}
                Some(file) => {
                    let text = std::fs::read_to_string(&file).map_err(Error::at(&file))?;
                    expanded.extend(shlex::split(&text).ok_or_else(unreadable)?);
                }
                None => expanded.push(word),
            }
        }
        Ok(meaningful_flags(&expanded, &entry.directory))
    }
}

fn chooses_language(flag: &str) -> bool {
    ["-std=", "--std=", "-ansi", "-x"]
        .iter()
        .any(|start| flag.starts_with(start))
}

/// The flags to keep, with paths that hold outside `directory`, where the command ran.
fn meaningful_flags(words: &[String], directory: &Path) -> Vec<OsString> {
    let mut kept = Vec::<OsString>::new();
    let mut words = words
        .iter()
        .map(String::as_str)
        .filter(|&word| word != "-Xclang");
    while let Some(word) = words.next() {
        if SKIPPED_WITH_VALUE.contains(&word) {
            words.next();
        } else if DIALECT_FLAGS.iter().any(|start| word.starts_with(start)) {
            kept.push(word.into());
        } else if let Some((flag, value)) = with_value(&VALUE_FLAGS, word, &mut words) {
            kept.push(format!("{flag}{value}").into());
        } else if let Some((flag, value)) = with_value(&PATH_FLAGS, word, &mut words) {
            // What `-include` does not find in that directory, it looks for as a header.
            let path = directory.join(value).canonicalize();
            let is_header = ["-include", "-imacros"].contains(&flag);
            if let Some(path) = path.ok().or_else(|| is_header.then(|| value.into())) {
                kept.extend([flag.into(), path.into()]);
            }
        }
    }
    kept
}

fn with_value<'a>(
    flags: &[&'static str],
    word: &'a str,
    rest: &mut impl Iterator<Item = &'a str>,
) -> Option<(&'static str, &'a str)> {
    let flag = flags.iter().find(|&flag| word.starts_with(flag))?;
    match &word[flag.len()..] {
        "" => Some((flag, rest.next()?)),
        joined => Some((flag, joined)),
    }
}
