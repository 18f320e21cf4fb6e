//! The part of the recorder that runs in the host: it gives out ids, and sends messages.

use super::channel::{Channel, JournalRing, Message, MessageRing, Request, TEXT_PIECE_BYTES};
use super::ffi::FrameInfo;
use super::frames::frame_record;
use super::process::Process;
use super::ring::Ring;
use crate::output::lock;
use crate::vocabulary::Vocabulary;
use std::sync::atomic::Ordering::Acquire;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use trace::{Error, EventRecord, StopReason};

/// A host that must wait for the recorder looks again after this long.
const PAUSE: Duration = Duration::from_millis(1);

/// All that a signal handler may use.
pub struct Link {
    pub channel: Channel,
    pub process: Process,
}

impl Link {
    /// Ends the recording, and waits until the trace is whole.
    pub fn finish(&self, reason: StopReason, code: i32) {
        self.channel.end(reason, code);
        self.process.wake();
        while !self.process.ends_within(Duration::from_secs(1)) {}
    }

    /// Waits until a ring has at most `unread` items. Returns whether recording goes on.
    fn drain<T: Copy, const SLOTS: usize>(&self, ring: &Ring<T, SLOTS>, unread: u64) -> bool {
        self.process.wake();
        while ring.unread() > unread && !self.process.ends_within(PAUSE) {}
        !self.process.ends_within(Duration::ZERO)
    }
}

/// The host's `Session`.
#[derive(Clone)]
pub struct Host {
    pub link: &'static Link,
    sender: Arc<Mutex<Sender>>,
}

/// The one writer of messages.
struct Sender {
    link: &'static Link,
    /// The recorder's process hears of each new entry in the same order, and so has the same ids.
    vocabulary: Vocabulary,
}

impl Sender {
    fn push(&mut self, message: Message) {
        let ring = self.link.channel.messages;
        if ring.written().is_multiple_of(MessageRing::HALF) {
            self.link.drain(ring, MessageRing::HALF);
        }
        // SAFETY: there is one sender, and it has made room for this half.
        unsafe { ring.push(message) };
    }

    fn send(&mut self, texts: &[&str], message: Message) {
        for text in texts {
            let mut rest = text.as_bytes();
            while let Some((piece, later)) = rest.split_first_chunk() {
                self.push(Message::Text(*piece, TEXT_PIECE_BYTES as u8));
                rest = later;
            }
            let mut last = [0; TEXT_PIECE_BYTES];
            last[..rest.len()].copy_from_slice(rest);
            self.push(Message::Text(last, rest.len() as u8));
        }
        self.push(message);
    }
}

impl Host {
    pub fn new(link: &'static Link) -> Self {
        let vocabulary = Vocabulary::default();
        let sender = Arc::new(Mutex::new(Sender { link, vocabulary }));
        Self { link, sender }
    }

    pub fn is_recording(&self) -> bool {
        !self.link.process.has_ended()
    }

    pub fn name(&self, text: &str) -> u32 {
        self.intern(&[text], Message::Name, |known| Ok(known.name(text)))
    }

    pub fn frame(&self, caller: u32, file: &str, function: &str, info: FrameInfo) -> u32 {
        let message = Message::Frame { caller, info };
        self.intern(&[file, function], message, |known| {
            known.frame(caller, frame_record(file, function, info))
        })
    }

    pub fn shape(&self, record: &EventRecord) -> u32 {
        self.intern(&[], Message::Shape(*record), |known| known.shape(record))
    }

    /// What fails here is sent too: it fails again in the recorder's process, which then warns.
    fn intern(
        &self,
        texts: &[&str],
        message: Message,
        find: impl FnOnce(&mut Vocabulary) -> Result<u32, Error>,
    ) -> u32 {
        let mut sender = lock(&self.sender);
        let entries = sender.vocabulary.entries();
        let id = find(&mut sender.vocabulary);
        if id.is_err() || sender.vocabulary.entries() > entries {
            sender.send(texts, message);
        }
        id.unwrap_or(0)
    }

    /// A worker that the header lacks borrows the journal of samples, and stops the recording.
    pub fn open_journal(&self, worker: i32) -> Journal {
        let samples = self.link.channel.journals.len() - 1;
        let journal = Journal {
            host: self.clone(),
            index: usize::try_from(worker).map_or(samples, |worker| worker.min(samples)),
        };
        journal.request(&[], Request::Open { worker });
        journal
    }
}

/// One worker's ring of words, which `genmc_trace_recorder.hpp` writes.
pub struct Journal {
    host: Host,
    index: usize,
}

impl Journal {
    pub fn ring(&self) -> &'static JournalRing {
        &self.host.link.channel.journals[self.index]
    }

    /// Waits until half of the ring is free. Returns whether recording goes on.
    pub fn make_room(&self) -> bool {
        self.host.link.drain(self.ring(), JournalRing::HALF)
    }

    /// Does not wait. All workers' requests are met in the order in which they were made.
    pub fn request(&self, texts: &[&str], request: Request) {
        lock(&self.host.sender).send(texts, self.message(request));
    }

    /// Waits for the answer, which is 0 if recording has stopped.
    pub fn ask(&self, request: Request) -> u64 {
        let (link, mut sender) = (self.host.link, lock(&self.host.sender));
        sender.push(self.message(request));
        match link.drain(link.channel.messages, 0) {
            true => link.channel.answer.load(Acquire),
            false => 0,
        }
    }

    fn message(&self, request: Request) -> Message {
        Message::Request {
            journal: self.index,
            after_words: self.ring().written(),
            request,
        }
    }
}
