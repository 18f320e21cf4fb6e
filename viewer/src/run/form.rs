//! What to run, and how.

use std::path::Path;

use trace::MemoryModel;

use crate::files;

/// A run as it is typed. Lists are split into words as a shell would.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Form {
    pub program: String,
    /// Without it, GenMC's default or one among the arguments.
    pub model: Option<MemoryModel>,
    pub defines: String,
    pub include_dirs: String,
    pub arguments: String,
    pub genmc: String,
}

impl Form {
    pub(super) fn job(&self, folder: &Path) -> Result<runner::Job, String> {
        let words = |text: &str, field: &str, flag: &str| {
            let words =
                shlex::split(text).ok_or(format!("a quote in the {field} is not closed"))?;
            let bare = words
                .iter()
                .map(|word| word.strip_prefix(flag).unwrap_or(word));
            let bare = bare.filter(|word| !word.is_empty()).map(String::from);
            Ok::<Vec<_>, String>(bare.collect())
        };
        if self.program.trim().is_empty() {
            return Err("name a program to run".into());
        }
        let include_dirs = words(&self.include_dirs, "include paths", "-I")?;
        let program = files::typed(&self.program);
        let name = program.file_name().unwrap_or("run".as_ref());
        Ok(runner::Job {
            output: folder.join(name).with_extension("gtrace"),
            program,
            model: self.model.map(|model| model.lowercase_name().into()),
            defines: words(&self.defines, "defines", "-D")?,
            include_dirs: include_dirs.iter().map(|dir| files::typed(dir)).collect(),
            genmc: (!self.genmc.trim().is_empty()).then(|| files::typed(&self.genmc)),
            genmc_args: words(&self.arguments, "arguments", "")?,
            ..runner::Job::default()
        })
    }
}
