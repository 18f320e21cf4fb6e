//! The clang and the headers that a GenMC compiles with.

use super::{BuildError, Unit};
use crate::watch::supervise;
use crate::{Error, Genmc, Stop, Update, Verdict, scratch_file};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::NamedTempFile;

/// GenMC's passes need unoptimised code that they may still transform, and its names.
const GENMC_FLAGS: [&str; 4] = [
    "-fno-discard-value-names",
    "-Xclang",
    "-disable-O0-optnone",
    "-g",
];

#[derive(Debug, Clone)]
pub struct Compiler {
    clang: PathBuf,
    /// The folders with GenMC's own `pthread.h`, `stdatomic.h` and others.
    include_dirs: Vec<PathBuf>,
}

impl Compiler {
    /// GenMC has no flag that prints these. So it is made to compile a file with `-v`, and clang
    /// tells. The file has an error, so that GenMC goes no further.
    pub fn of(genmc: &Genmc, stop: &Stop) -> Result<Self, BuildError> {
        let probe = file_with("#error\n", ".c")?;
        let mut command = Command::new(genmc.path());
        command.args(["--", "-v"]).arg(probe.path());
        let mut printed = Vec::new();
        let status = supervise(&mut command, None, stop, &mut |heard| {
            if let Update::Stderr(line) = heard {
                printed.extend(line);
            }
        });
        let status = status.map_err(Error::Io)?;
        let printed = String::from_utf8_lossy(&printed);
        match printed.lines().find_map(Self::from_command_line) {
            Some(compiler) => Ok(compiler),
            None if stop.is_requested() => Err(BuildError::Failed(Verdict::from_status(status))),
            None => Err(BuildError::Other(Error::Job(format!(
                "cannot tell which clang {} compiles with. Given `-- -v`, it printed:\n{}",
                genmc.path().display(),
                printed.trim_end()
            )))),
        }
    }

    fn from_command_line(line: &str) -> Option<Self> {
        let words = shlex::split(line).filter(|words| words.get(1).is_some_and(|w| w == "-cc1"))?;
        let folders = words.windows(2).filter(|pair| pair[0] == "-I");
        Some(Self {
            clang: words[0].clone().into(),
            include_dirs: folders.map(|pair| pair[1].clone().into()).collect(),
        })
    }

    /// The whole program as LLVM IR in text. Every file's errors are shown, not only the first's.
    pub fn build(
        &self,
        units: &[Unit],
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<String, BuildError> {
        let modules: Vec<_> = (units.iter())
            .map(|unit| self.compile(unit, stop, update))
            .collect();
        let modules = modules.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.link(
            &modules.iter().map(String::as_str).collect::<Vec<_>>(),
            stop,
            update,
        )
    }

    /// One file as LLVM IR in text.
    pub fn compile(
        &self,
        unit: &Unit,
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<String, BuildError> {
        if unit.file.extension().is_some_and(|ending| ending == "ll") {
            return Ok(read(&unit.file)?);
        }
        let mut command = Command::new(&self.clang);
        command.args(GENMC_FLAGS).args(&unit.flags);
        for folder in &self.include_dirs {
            command.arg("-I").arg(folder);
        }
        command.arg("-emit-llvm").arg(operand(&unit.file));
        produce(command, stop, update)
    }

    pub fn link(
        &self,
        modules: &[&str],
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<String, BuildError> {
        if let &[only] = modules {
            return Ok(only.into());
        }
        let files = modules.iter().map(|module| file_with(module, ".ll"));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        let mut command = Command::new(self.clang.with_file_name("llvm-link"));
        command.args(files.iter().map(NamedTempFile::path));
        produce(command, stop, update)
    }

    /// Inlines and simplifies, and drops debug information and the names of values. Two functions
    /// that do the same in different words then mostly have one text.
    pub fn optimise(
        &self,
        module: &str,
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<String, BuildError> {
        let file = file_with(module, ".ll")?;
        let mut command = Command::new(self.clang.with_file_name("opt"));
        command
            .args(["-passes=globaldce,strip,always-inline,default<O1>,strip"])
            .arg(file.path());
        produce(command, stop, update)
    }
}

/// Runs one of LLVM's tools, and returns the IR that it writes.
fn produce(
    mut command: Command,
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> Result<String, BuildError> {
    // A folder, since clang writes to a file beside its output first.
    let folder = crate::scratch_folder()?;
    let output = folder.path().join("module.ll");
    let status = supervise(command.args(["-S", "-o"]).arg(&output), None, stop, update);
    match Verdict::from_status(status.map_err(Error::at(command.get_program().as_ref()))?) {
        Verdict::Verified => Ok(read(&output)?),
        stopped @ Verdict::Signal(_) if stop.is_requested() => Err(BuildError::Failed(stopped)),
        _ => Err(BuildError::Failed(Verdict::DidNotCompile)),
    }
}

/// Keeps a file's name from being taken for a flag.
pub fn operand(file: &Path) -> OsString {
    match file.to_string_lossy().starts_with(['-', '@']) {
        true => Path::new(".").join(file).into(),
        false => file.into(),
    }
}

fn read(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(Error::at(path))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn file_with(text: &str, ending: &str) -> Result<NamedTempFile, Error> {
    let mut file = scratch_file(ending)?;
    (file.write_all(text.as_bytes())).map_err(Error::at(file.path()))?;
    Ok(file)
}
