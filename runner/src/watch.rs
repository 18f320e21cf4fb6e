//! Follows a child process, and the trace that it writes.

use crate::{Stop, Update};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant, SystemTime};
use trace::file::{Counts, Follower};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a child that was asked to end may take.
const GRACE: Duration = Duration::from_secs(5);

/// Counts the steps of an output file, but not those of an older run that is still there.
pub struct OutputWatcher {
    path: PathBuf,
    modified_before: Option<SystemTime>,
    follower: Option<Follower<File>>,
    counts: Counts,
}

impl OutputWatcher {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            modified_before: modified(path),
            follower: None,
            counts: Counts::default(),
        }
    }

    pub fn is_written(&self) -> bool {
        modified(&self.path) != self.modified_before
    }

    /// The counts, if they have changed. Whoever opens the trace reports what is wrong with it.
    pub fn poll(&mut self) -> Option<Counts> {
        if self.follower.is_none() && self.is_written() {
            self.follower = Follower::new(File::open(&self.path).ok()?).ok();
        }
        let counts = self.follower.as_mut()?.catch_up().ok()?;
        (std::mem::replace(&mut self.counts, counts) != counts).then_some(counts)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata()
        .ok()
        .filter(|metadata| metadata.is_file())?
        .modified()
        .ok()
}

/// A command for a program that starts others and does not end them. They all get a process group,
/// led by a shell that sends the group SIGTERM when it gets that itself, or when the program ends.
pub fn in_own_group(program: &Path) -> Command {
    // A background job would get no standard input, so that is handed over by another number.
    const LEADER: &str = r#"end() { trap '' TERM; kill -s TERM -- -$$; wait; exit "$1"; }
trap 'end 143' TERM; exec 3<&0; "$0" "$@" <&3 3<&- & wait $!; end $?"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", LEADER]).arg(program);
    // Outside the terminal's own group, reading from the terminal would suspend the program.
    command.stdin(Stdio::null()).process_group(0);
    command
}

/// All that a child has printed.
#[derive(Default)]
pub struct Printed {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Printed {
    pub fn add(&mut self, update: Update) {
        match update {
            Update::Stdout(line) => self.stdout.extend(line),
            Update::Stderr(line) => self.stderr.extend(line),
            _ => {}
        }
    }
}

/// Runs a command to its end, and returns its status as a shell would.
pub fn supervise(
    command: &mut Command,
    mut watcher: Option<&mut OutputWatcher>,
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> io::Result<i32> {
    end_with_this_thread(command);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (sender, lines) = mpsc::sync_channel(1024);
    forward_lines(child.stdout.take(), sender.clone(), Update::Stdout);
    forward_lines(child.stderr.take(), sender, Update::Stderr);
    let (mut polled_at, mut stopped_at) = (Instant::now(), None);
    let mut poll = |update: &mut dyn FnMut(Update)| {
        if let Some(counts) = watcher.as_mut().and_then(|watcher| watcher.poll()) {
            update(Update::Progress(counts));
        }
    };
    loop {
        match lines.recv_timeout(POLL_INTERVAL) {
            Ok(line) => update(line),
            // The child's own children may keep its pipes open after it has ended.
            Err(RecvTimeoutError::Timeout)
                if stopped_at.is_some() && child.try_wait()?.is_some() =>
            {
                break;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) if child.try_wait()?.is_some() => break,
            // It is most likely exiting. But it may have closed its pipes, and must still be stoppable.
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(Duration::from_millis(1)),
        }
        if polled_at.elapsed() >= POLL_INTERVAL {
            polled_at = Instant::now();
            poll(update);
        }
        match stopped_at {
            None if stop.is_requested() => {
                terminate(&child);
                stopped_at = Some(Instant::now());
            }
            Some(time) if time.elapsed() > GRACE => {
                // SAFETY: the child has not been waited for, so a group of this id is its own.
                unsafe { libc::kill(-(child.id() as libc::pid_t), libc::SIGKILL) };
                child.kill()?;
                break;
            }
            _ => {}
        }
    }
    let status = child.wait()?;
    poll(update);
    Ok(status
        .code()
        .unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
}

/// Asks `work` to stop when `stop` is requested or the time is up. Also returns whether it was asked.
pub fn within_time_limit<T>(
    limit: Duration,
    stop: &Stop,
    work: impl FnOnce(&Stop) -> T,
) -> (T, bool) {
    let (own, started) = (&Stop::default(), Instant::now());
    let result = std::thread::scope(|scope| {
        let (_is_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if stop.is_requested() || started.elapsed() > limit {
                    own.request();
                }
            }
        });
        work(own)
    });
    (result, own.is_requested())
}

/// Has the kernel send the child SIGTERM when the thread that starts it is gone, even by SIGKILL.
#[cfg(target_os = "linux")]
fn end_with_this_thread(command: &mut Command) {
    use std::os::unix::process::parent_id;
    let parent = std::process::id();
    let request_signal = move || {
        // SAFETY: this request takes one number, and touches no memory.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM as libc::c_ulong) };
        // No signal comes if the parent died just before the request.
        match parent_id() == parent {
            true => Ok(()),
            false => Err(io::ErrorKind::Interrupted.into()),
        }
    };
    // SAFETY: the closure only makes system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(request_signal) };
}

#[cfg(not(target_os = "linux"))]
fn end_with_this_thread(_: &mut Command) {}

/// SIGTERM lets the recorder finish the file. SIGINT would too, but a shell makes the programs that
/// it starts in the background ignore it.
fn terminate(child: &Child) {
    // SAFETY: the child has not been waited for, so the id is still its own.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGTERM) };
}

fn forward_lines(
    pipe: Option<impl Read + Send + 'static>,
    sender: SyncSender<Update>,
    wrap: fn(Vec<u8>) -> Update,
) {
    const MAX_PIECE_BYTES: u64 = 64 << 10;
    let Some(mut reader) = pipe.map(BufReader::new) else {
        return;
    };
    std::thread::spawn(move || {
        loop {
            let mut line = Vec::new();
            let read = (&mut reader)
                .take(MAX_PIECE_BYTES)
                .read_until(b'\n', &mut line);
            if !matches!(read, Ok(1..)) || sender.send(wrap(line)).is_err() {
                return;
            }
        }
    });
}
