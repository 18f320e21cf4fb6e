//! A program that a test signals, and that may neither hang nor leave a process behind.

use crate::Ran;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Only a program that hangs takes this long.
const DEADLINE: Duration = Duration::from_secs(120);

/// A program in a process group of its own, which is killed if the test fails.
pub struct Group(Option<Child>);

impl Group {
    pub fn start(command: &mut Command) -> Self {
        let heed_signals = || {
            // A shell starts its background jobs with these ignored.
            for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGHUP] {
                // SAFETY: the default action needs no handler.
                unsafe { libc::signal(signal, libc::SIG_DFL) };
            }
            Ok(())
        };
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        // SAFETY: signal may be called between fork and exec.
        let command = unsafe { command.process_group(0).pre_exec(heed_signals) };
        Self(Some(command.spawn().unwrap()))
    }

    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn await_output(&mut self, bytes: usize) {
        let stdout = self.child().stdout.as_mut().unwrap();
        stdout.read_exact(&mut vec![0; bytes]).unwrap();
    }

    /// What is printed right after it may be lost.
    pub fn await_line(&mut self, wanted: &str) {
        let mut lines = BufReader::new(self.child().stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == wanted), "no {wanted}");
    }

    /// Signals the program alone, or all of its processes as Ctrl-C does.
    pub fn signal(&mut self, signal: i32, whole_group: bool) {
        let id = self.child().id() as i32;
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(if whole_group { -id } else { id }, signal) };
    }

    /// Waits for the program, which must be the last of its group to end.
    pub fn wait(mut self) -> Ran {
        let (id, started) = (self.child().id() as i32, Instant::now());
        let mut stdout = self.child().stdout.take().unwrap();
        let printed = std::thread::spawn(move || std::io::read_to_string(&mut stdout).unwrap());
        while self.child().try_wait().unwrap().is_none() {
            assert!(started.elapsed() < DEADLINE, "the program hangs");
            std::thread::sleep(Duration::from_micros(200));
        }
        // SAFETY: signal 0 only asks whether there is such a group.
        let has_members = unsafe { libc::kill(-id, 0) } == 0;
        let ran = self.wait_for_all();
        assert!(!has_members, "a process outlived the program: {ran:?}");
        Ran {
            stdout: printed.join().unwrap(),
            ..ran
        }
    }

    /// Waits until no process holds the program's output open.
    pub fn wait_for_all(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if self.0.is_some() {
            self.signal(libc::SIGKILL, true);
            let _ = self.child().wait();
        }
    }
}
