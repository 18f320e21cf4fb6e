//! Builds a program with ISP's compilers, which route its MPI calls to ISP.

use crate::build::operand;
use crate::files::{CPP, ends_in, is_executable};
use crate::genmc::split_arguments;
use crate::watch::{in_own_group, supervise};
use crate::{Build, BuildError, Error, Job, Stop, Update, Verdict};
use std::ffi::OsString;
use std::io::{Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub fn check_sources(job: &Job, build: &Build) -> Result<(), Error> {
    let is_source = |file: &Path| ends_in(file, &["c"]) || ends_in(file, &CPP);
    match (build.files(job)).find(|file| file.is_file() && !is_source(file)) {
        Some(file) => Err(Error::Job(format!(
            "{} is not for ISP, which takes files of C or C++, or one program that ispcc has built",
            file.display()
        ))),
        None => build.check_files(job),
    }
}

pub fn check_built(job: &Job, build: &Build) -> Result<(), Error> {
    let refuse = |why: &str| Err(Error::Job(format!("{} {why}", job.program.display())));
    let has_flags = job.defines.len() + job.include_dirs.len() + split_arguments(job).1.len() > 0;
    if safe_file::is_same(&job.program, &job.output) {
        refuse("is the program; name another output")
    } else if has_flags || *build != Build::default() {
        refuse("is built already, so it takes no other files and no flags for the compiler")
    } else {
        Ok(())
    }
}

/// Returns the program, which is in `folder`. Every file's errors are shown, not only the first's.
pub fn build(
    isp: &Path,
    job: &Job,
    build: &Build,
    folder: &Path,
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> Result<PathBuf, BuildError> {
    let units = build.units(job, update)?;
    let (mut objects, mut compiled) = (Vec::<OsString>::new(), Ok(()));
    for (number, unit) in units.iter().enumerate() {
        let object = folder.join(format!("{number}.o"));
        let mut arguments = unit.flags.clone();
        arguments.extend(["-c".into(), operand(&unit.file)]);
        let compiler = compiler(isp, ends_in(&unit.file, &CPP))?;
        compiled = compiled.and(produce(&compiler, arguments, &object, stop, update));
        objects.push(object.into());
    }
    compiled?;
    // The user's flags may name libraries.
    objects.extend(split_arguments(job).1.iter().map(OsString::from));
    objects.push("-lm".into());
    let linker = compiler(isp, units.iter().any(|unit| ends_in(&unit.file, &CPP)))?;
    let program = folder.join("built");
    produce(&linker, objects, &program, stop, update).map(|()| program)
}

fn compiler(isp: &Path, is_cpp: bool) -> Result<PathBuf, Error> {
    let path = isp.with_file_name(if is_cpp { "ispcxx" } else { "ispcc" });
    match is_executable(&path) {
        true => Ok(path),
        false => Err(Error::Job(format!(
            "cannot find ISP's compiler {}; name the `isp` in the folder where ISP is installed",
            path.display()
        ))),
    }
}

/// ISP's compilers are scripts that split their arguments at spaces and expand `*` in them. So the
/// arguments go in a response file, which only the real compiler reads.
fn produce(
    compiler: &Path,
    mut arguments: Vec<OsString>,
    output: &Path,
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> Result<(), BuildError> {
    arguments.extend(["-o".into(), output.into()]);
    let mut run = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(&response_file(&arguments))?;
        file.rewind()?;
        let mut command = in_own_group(compiler);
        supervise(command.arg("@/dev/stdin").stdin(file), None, stop, update)
    };
    match Verdict::from_status(run().map_err(Error::at(compiler))?) {
        Verdict::Verified => Ok(()),
        stopped @ Verdict::Signal(_) if stop.is_requested() => Err(BuildError::Failed(stopped)),
        _ => Err(BuildError::Failed(Verdict::DidNotCompile)),
    }
}

fn response_file(arguments: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for argument in arguments {
        for &byte in argument.as_bytes() {
            if byte.is_ascii_whitespace() || b"\\'\"".contains(&byte) {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.push(b'\n');
    }
    text
}
