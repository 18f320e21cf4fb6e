//! Work that would freeze the window.

use std::thread::JoinHandle;

use trace::Progress;

use crate::message::Message;

/// A thread that ends in a message. Dropping the task cancels it and discards the message.
#[derive(Debug)]
pub struct Task {
    /// Such as `Loading run.gtrace`.
    pub description: String,
    pub progress: Progress,
    thread: Option<JoinHandle<Option<Message>>>,
}

impl Task {
    pub fn start(
        description: String,
        work: impl FnOnce(&Progress) -> Option<Message> + Send + 'static,
    ) -> Task {
        let progress = Progress::default();
        let shared = progress.clone();
        Task {
            description,
            progress,
            thread: Some(std::thread::spawn(move || work(&shared))),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the end.
    pub fn join(mut self) -> Option<Message> {
        let crashed = |_| {
            Some(Message::Fail(format!(
                "{} failed with an internal error",
                self.description
            )))
        };
        self.thread.take()?.join().unwrap_or_else(crashed)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
