//! What the recorder's process does: it reads the host's messages and journals, and writes the trace.
//!
//! It holds every signal back, so it outlasts a Ctrl-C, and a closed pipe or a limit on the size of
//! files is an error like any other.

use super::channel::{Channel, Message, Request, TEXT_PIECE_BYTES};
use super::entries::Reader;
use super::ffi::ReportInfo;
use super::frames::frame_record;
use super::process::{PATIENCE, WARNING};
use crate::{Options, Session};
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Release;
use std::time::Duration;
use trace::{Header, Report, SourceFile};

/// A host that is slow, stuck or stopped fills no journal, and is read this often all the same.
const TICK: Duration = Duration::from_millis(250);

/// What is to be recorded, and where.
pub struct Job {
    pub file: File,
    pub header: Header,
    pub sources: Vec<SourceFile>,
    pub max_steps: Option<u64>,
    pub host_id: u32,
}

pub fn serve(job: Job, channel: Channel, socket: UnixStream) {
    // The session's one warning stands for the panic message.
    std::panic::set_hook(Box::new(|_| {}));
    // SAFETY: the default action needs no handler. The host's must not run if we abort.
    unsafe { libc::signal(libc::SIGABRT, libc::SIG_DFL) };
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    grow_heap_in_huge_pages();
    if !job.file.metadata().is_ok_and(|file| file.is_file()) {
        std::thread::spawn(move || give_up_after(job.host_id));
    }
    let options = Options {
        max_steps: job.max_steps,
        warn,
        ..Options::default()
    };
    let session = match Session::new(job.file, &job.header, &job.sources, options) {
        Ok(session) => session,
        Err(error) => return warn(&error.to_string()),
    };
    let mut service = Service {
        session,
        channel,
        readers: channel.journals.iter().map(|_| None).collect(),
        texts: Vec::new(),
        text_ends: Vec::new(),
    };
    if let Err(payload) = catch_unwind(AssertUnwindSafe(|| service.run(&socket))) {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref().copied());
        let text = text.unwrap_or("no reason given");
        service
            .session
            .fail(format!("the recorder panicked: {text}"));
    }
    // The host is waiting, and the process ends anyway.
    std::mem::forget(service);
}

/// In a short run, page faults would be a third of this process's time. Any of these calls may fail.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn grow_heap_in_huge_pages() {
    const HUGE_PAGE: usize = 2 << 20;
    const BYTES: usize = 32 << 20;
    // SAFETY: the block is ours until it is freed, and the advice changes no content.
    unsafe {
        // Blocks of any size come from the one heap, which keeps what is freed.
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
        let block = libc::memalign(HUGE_PAGE, BYTES);
        if !block.is_null() {
            libc::madvise(block, BYTES, libc::MADV_HUGEPAGE);
            libc::free(block);
        }
    }
}

/// In one write, so that the host's own output cannot split it.
fn warn(cause: &str) {
    let _ = std::io::stderr().write_all(format!("{WARNING}{cause}\n").as_bytes());
}

/// A write to a pipe can wait for ever, which must not keep this process long after a killed host.
fn give_up_after(host_id: u32) {
    while std::os::unix::process::parent_id() == host_id {
        std::thread::sleep(TICK);
    }
    std::thread::sleep(PATIENCE);
    // SAFETY: this only ends the process.
    unsafe { libc::_exit(1) };
}

struct Service {
    session: Session,
    channel: Channel,
    /// For each journal that is open.
    readers: Vec<Option<Reader>>,
    /// The texts for the next message, joined, and where each ends.
    texts: Vec<u8>,
    text_ends: Vec<usize>,
}

impl Service {
    fn run(&mut self, mut socket: &UnixStream) {
        socket.set_read_timeout(Some(TICK)).expect("a timeout");
        while self.session.is_recording() {
            let is_host_gone = match socket.read(&mut [0; 64]) {
                Ok(count) => count == 0,
                Err(error) => {
                    !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
                }
            };
            let ending = self.channel.ending();
            self.catch_up();
            let readers = self.readers.iter_mut().flatten();
            if is_host_gone || ending.is_some() {
                readers.for_each(Reader::finish);
                return self.session.close(ending);
            }
            readers.for_each(|reader| reader.recorder.flush_if_stale());
        }
    }

    /// The host may be writing meanwhile. A word can rely on any message that was sent before it,
    /// so the words are counted first and read last.
    fn catch_up(&mut self) {
        let (journals, messages) = (self.channel.journals, self.channel.messages);
        let counts: Vec<_> = journals.iter().map(|ring| ring.written()).collect();
        messages.read_up_to(messages.written(), |messages| {
            messages.iter().for_each(|message| self.take(message));
        });
        for (journal, words) in counts.into_iter().enumerate() {
            self.read_journal(journal, words);
        }
    }

    fn read_journal(&mut self, journal: usize, words: u64) {
        if let Some(reader) = &mut self.readers[journal] {
            self.channel.journals[journal].read_up_to(words, |words| reader.read(words));
        }
    }

    fn take(&mut self, message: &Message) {
        match *message {
            _ if !self.session.is_recording() => {}
            Message::Text(ref bytes, length) => {
                self.texts.extend_from_slice(&bytes[..length.into()]);
                if usize::from(length) < TEXT_PIECE_BYTES {
                    self.text_ends.push(self.texts.len());
                }
                return;
            }
            Message::Name => _ = self.session.name(self.text(0)),
            Message::Frame { caller, info } => {
                let frame = frame_record(self.text(0), self.text(1), info);
                self.session.frame(caller, frame);
            }
            Message::Shape(record) => _ = self.session.shape(&record),
            Message::Request {
                journal,
                after_words,
                request,
            } => {
                self.read_journal(journal, after_words);
                self.meet(journal, request);
            }
        }
        self.texts.clear();
        self.text_ends.clear();
    }

    fn text(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |last| self.text_ends[last]);
        str::from_utf8(&self.texts[start..self.text_ends[index]]).expect("a whole text")
    }

    fn meet(&mut self, journal: usize, request: Request) {
        let (session, answer) = (self.session.clone(), self.channel.answer);
        match request {
            Request::Open { worker } => {
                let recorder = u32::try_from(worker).map_or_else(
                    |_| session.sample_recorder(),
                    |worker| session.recorder(worker),
                );
                self.readers[journal] = Some(Reader::new(recorder));
            }
            Request::Close => self.readers[journal] = None,
            Request::PrepareReport { info, source } => {
                let report = self.report(info);
                self.reader(journal).reports.push_back((report, source));
            }
            Request::StartSample => {
                let recorder = &mut self.reader(journal).recorder;
                recorder.close_step();
                recorder.publish();
                *recorder = session.sample_recorder();
            }
            Request::CloseStep => {
                let recorder = &mut self.reader(journal).recorder;
                recorder.close_step();
                recorder.publish();
            }
            Request::HandOver(token) => self.reader(journal).recorder.hand_over(token),
            Request::TakeOver(token) => self.reader(journal).recorder.take_over(token),
            Request::Hash => answer.store(self.reader(journal).recorder.hash(), Release),
            Request::ParentHash => {
                answer.store(self.reader(journal).recorder.parent_hash(), Release)
            }
        }
    }

    fn reader(&mut self, journal: usize) -> &mut Reader {
        self.readers[journal].as_mut().expect("an open journal")
    }

    fn report(&self, info: ReportInfo) -> Report {
        Report {
            is_error: info.is_error,
            kind: self.text(0).into(),
            message: self.text(1).into(),
            event: (info.event_count > 0).then_some(info.event.0),
            conflicting: (info.event_count > 1).then_some(info.conflicting.0),
            line: (info.line > 0).then(|| (self.text(2).into(), info.line)),
        }
    }
}
