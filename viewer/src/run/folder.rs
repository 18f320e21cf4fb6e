//! The temporary folder that holds a run's trace.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Removed when it is dropped, and also when the viewer is killed or loses its display.
///
/// No code of the viewer's runs then, so a shell does the removing. It waits for the end of its
/// standard input, which the system closes however the viewer ends.
#[derive(Debug)]
pub struct TraceFolder {
    path: PathBuf,
    remover: Child,
}

impl TraceFolder {
    pub fn new() -> io::Result<TraceFolder> {
        let folder = runner::scratch_folder().map_err(io::Error::other)?;
        let remover = Command::new("/bin/sh")
            .args(["-c", r#"trap '' HUP INT TERM; read -r _; rm -rf -- "$0""#])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Ctrl-C and `timeout` signal the viewer's whole group.
            .process_group(0)
            .spawn()?;
        Ok(TraceFolder {
            path: folder.keep(),
            remover,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TraceFolder {
    fn drop(&mut self) {
        // Waiting closes the shell's standard input first.
        let _ = self.remover.wait();
    }
}
