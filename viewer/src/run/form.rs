//! What to run, and how.

use std::path::{Path, PathBuf};

use trace::MemoryModel;

use crate::files;

/// A run as it is typed. Lists are split into words as a shell would.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Form {
    pub program: String,
    pub more_files: String,
    pub compile_commands: String,
    /// Without it, GenMC's default or one among the arguments.
    pub model: Option<MemoryModel>,
    pub defines: String,
    pub include_dirs: String,
    pub arguments: String,
    pub genmc: String,
    /// The program is for MPI, and ISP explores it.
    pub uses_isp: bool,
    pub isp: Box<IspForm>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IspForm {
    pub path: String,
    pub ranks: String,
    pub unbuffered: bool,
    pub barriers: bool,
    pub program_arguments: String,
}

fn named(text: &str) -> Option<PathBuf> {
    (!text.trim().is_empty()).then(|| files::typed(text))
}

/// `flag` may stand before each word, as on a command line.
fn words(text: &str, field: &str, flag: &str) -> Result<Vec<String>, String> {
    let words = shlex::split(text).ok_or(format!("a quote in the {field} is not closed"))?;
    let bare = (words.iter()).map(|word| word.strip_prefix(flag).unwrap_or(word));
    let bare = bare.filter(|word| !word.is_empty());
    Ok(bare.map(String::from).collect())
}

pub fn is_compile_commands(file: &Path) -> bool {
    file.ends_with("compile_commands.json")
}

impl Form {
    /// Puts each file in its field. Returns whether there is a program to run.
    pub(super) fn take_files(&mut self, files: Vec<PathBuf>) -> bool {
        let (databases, sources): (Vec<_>, Vec<_>) =
            (files.into_iter()).partition(|file| is_compile_commands(file));
        if let Some(database) = databases.last() {
            self.compile_commands = database.to_string_lossy().into();
        }
        if let [first, more @ ..] = &sources[..] {
            (self.program, self.more_files) = (first.to_string_lossy().into(), files::listed(more));
        }
        !self.program.trim().is_empty()
    }

    pub(super) fn isp(&self) -> Result<Option<runner::Isp>, String> {
        if !self.uses_isp {
            return Ok(None);
        }
        let (form, mut isp) = (&self.isp, runner::Isp::default());
        isp.path = named(&form.path);
        isp.ranks = match (form.ranks.trim(), form.ranks.trim().parse()) {
            ("", _) => None,
            (_, Ok(ranks @ 1..)) => Some(ranks),
            (text, _) => return Err(format!("the number of ranks is 1 or more, not `{text}`")),
        };
        (isp.unbuffered, isp.finds_irrelevant_barriers) = (form.unbuffered, form.barriers);
        isp.program_args = words(&form.program_arguments, "program's arguments", "")?;
        Ok(Some(isp))
    }

    pub(super) fn job(&self, folder: &Path) -> Result<(runner::Job, runner::Build), String> {
        if self.program.trim().is_empty() {
            return Err("name a program to run".into());
        }
        let include_dirs = words(&self.include_dirs, "include paths", "-I")?;
        let program = files::typed(&self.program);
        let name = program.file_name().unwrap_or("run".as_ref());
        let mut build = runner::Build::default();
        let more_files = words(&self.more_files, "list of files", "")?;
        build.more_files = more_files.iter().map(|file| files::typed(file)).collect();
        build.compile_commands = named(&self.compile_commands);
        let job = runner::Job {
            output: folder.join(name).with_extension("gtrace"),
            program,
            model: self.model.map(|model| model.lowercase_name().into()),
            defines: words(&self.defines, "defines", "-D")?,
            include_dirs: include_dirs.iter().map(|dir| files::typed(dir)).collect(),
            genmc: named(&self.genmc),
            genmc_args: words(&self.arguments, "arguments", "")?,
            ..runner::Job::default()
        };
        Ok((job, build))
    }
}
