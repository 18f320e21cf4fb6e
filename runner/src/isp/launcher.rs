//! The script that ISP starts as each rank, and that becomes the user's program.
//!
//! ISP puts six arguments of its own before a rank's, and takes them out again in `MPI_Init`. That
//! crashes a program which calls `MPI_Init(NULL, NULL)`, and misleads one which reads its arguments
//! first. A rank also takes these settings from the environment, so the script moves them there.
//! ISP's flag `-s` does the same, but with an option that only some MPIs have.

use crate::Error;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::Path;

const NAME: &str = "./rank";
const START: &str = r#"#!/bin/sh
[ $# = 0 ] || export ISP_USE_ENV=1 ISP_UNIX_SOCKETS="$1" ISP_HOSTNAME="$2" ISP_NUMPROCS="$3" ISP_SENDBLOCK="$5"
echo "$2" >socket
cd "#;

/// Returns the script's path from `folder`. The program runs in our own working folder.
pub fn write(folder: &Path, program: &Path, arguments: &[String]) -> Result<&'static str, Error> {
    let refuse = |error| Error::Job(format!("cannot pass the program's arguments: {error}"));
    let here = std::env::current_dir()?;
    let here = shlex::bytes::try_quote(here.as_os_str().as_bytes()).map_err(refuse)?;
    let words = [program.as_os_str().as_bytes()].into_iter();
    let words = words.chain(arguments.iter().map(String::as_bytes));
    let command = shlex::bytes::try_join(words).map_err(refuse)?;
    let text = [START.as_bytes(), &here, b" && exec ", &command, b"\n"].concat();
    let path = folder.join(NAME);
    std::fs::write(&path, text)
        .and_then(|()| std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)))
        .map_err(Error::at(&path))?;
    Ok(NAME)
}

/// An ISP that is stopped leaves its socket in `/tmp`. The script has noted where.
pub fn remove_socket(folder: &Path) {
    let noted = std::fs::read_to_string(folder.join("socket")).unwrap_or_default();
    let socket = Path::new(noted.trim_end());
    if socket.metadata().is_ok_and(|it| it.file_type().is_socket()) {
        let _ = std::fs::remove_file(socket);
    }
}
