//! The one job that the user is waiting for. It has a progress bar, and ends in a message.

use crate::job::{Job, JobContext};
use crate::outbox::Outbox;
use crate::{Document, Message};

#[derive(Debug)]
pub struct Task {
    /// Such as `Loading run.gtrace`.
    pub description: String,
    pub(crate) job: Job<Option<Message>>,
    /// The id of the document that it asks about, if any.
    document: Option<u64>,
}

impl Task {
    pub(crate) fn start(
        description: String,
        out: &Outbox,
        work: impl FnOnce(&JobContext<()>) -> Result<Option<Message>, String> + Send + 'static,
    ) -> Task {
        Task {
            description,
            job: Job::start(&out.waker, work),
            document: None,
        }
    }

    /// The result will be dropped if another document is on show by then.
    pub(crate) fn about(self, document: &Document) -> Task {
        Task {
            document: Some(document.id),
            ..self
        }
    }

    /// Returns whether the task is over.
    pub(crate) fn poll(&self, on_show: Option<&Document>, out: &mut Outbox) -> bool {
        let Some(result) = self.job.poll().1 else {
            return false;
        };
        if self.document.is_none() || self.document == on_show.map(|document| document.id) {
            match result {
                Ok(message) => out.messages.extend(message),
                Err(reason) => out.fail(&reason),
            }
        }
        true
    }
}
