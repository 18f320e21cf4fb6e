//! Loads, in the background, the steps that a document is about to show, and drops the others.

use std::sync::Arc;
use std::time::{Duration, Instant};

use figure::Node;
use runner::Stop;
use trace::{Error, StepId, Store, Trace};

use super::navigation::LeafSearch;
use super::{Document, TreeMessage};
use crate::Message;
use crate::follow::{PAUSE_FACTOR, growth::Growth};
use crate::job::{Job, Waker};
use crate::open::reading::{Loaded, unreadable};

/// Placeholders on show are replaced about this often, while there are many to load.
const BATCH_TIME: Duration = Duration::from_millis(60);

/// What has to be read before the user's last message can be carried out.
#[derive(Clone, Debug)]
pub(crate) enum Errand {
    /// The path to the step with this number. Then the message is applied again.
    Path(u64, Message),
    /// Likewise, the placeholder that has this number.
    Placeholder(u64, Message),
    /// The leaf that the search finds, which is then selected.
    Leaf(LeafSearch),
}

#[derive(Debug)]
enum Arrival {
    /// Other steps of the same reading, and the message that was waiting for them.
    Steps(Arc<Trace>, Option<Message>),
    /// Only the steps on show.
    Trimmed(Arc<Trace>),
    Grown(Growth, Duration),
}

/// One job runs at a time, since each makes a new tree out of the last. The user's errand comes
/// first, then the placeholders on show, and then what nobody is waiting for.
#[derive(Debug, Default)]
pub(super) struct Loader {
    job: Option<Job<Arrival>>,
    errand: Option<Errand>,
    /// The job's tree has only the boxes that were on show when it began.
    keeps_only_boxes: bool,
    /// A later reading of the file.
    grown: Option<Store>,
    /// It came after the job began to load an earlier one.
    has_grown_again: bool,
    /// Leaves the processor to the run that is being followed.
    pause: Option<Job<()>>,
    /// The placeholders that the layout is waiting for.
    awaited: Vec<StepId>,
    /// How many steps were left when some were last dropped.
    trimmed_to: usize,
    /// Nothing more is tried until the user acts.
    has_failed: bool,
}

impl Document {
    pub fn is_loading(&self) -> bool {
        self.loader.job.is_some() || self.is_catching_up()
    }

    /// Whether a later reading of the file is yet to be shown.
    pub(crate) fn is_catching_up(&self) -> bool {
        self.loader.grown.is_some()
    }

    /// The nodes whose summaries stand for steps that are being loaded.
    pub fn loading_nodes(&self) -> impl Iterator<Item = &Node> {
        let errand = match self.loader.errand {
            Some(Errand::Path(number, _) | Errand::Placeholder(number, _)) => Some(number),
            Some(Errand::Leaf(search)) => Some(search.likely_in),
            None => None,
        };
        let errand = errand.and_then(|number| self.trace.tree.step_or_placeholder(number));
        let steps = self.loader.awaited.iter().copied().chain(errand);
        (steps.filter(|_| !self.loader.has_failed)).filter_map(|step| self.layout.node_of(step))
    }

    /// Whether a read has found that the file is not what its index says.
    pub(crate) fn must_be_reopened(&self) -> bool {
        self.path.is_some() && self.reading.store.has_stale_index()
    }

    /// The step that the user has asked for last, whether it could be read or not.
    pub(crate) fn wanted_number(&self) -> Option<u64> {
        match self.loader.errand {
            Some(Errand::Path(number, _)) => Some(number),
            _ => self.selected_number(),
        }
    }

    pub(super) fn has_errand(&self) -> bool {
        self.loader.errand.is_some()
    }

    /// Replaces what the user was waiting for before.
    pub(crate) fn set_errand(&mut self, errand: Option<Errand>) {
        if errand.is_some() || self.loader.errand.is_some() {
            self.loader.job = None;
        }
        (self.loader.errand, self.loader.has_failed) = (errand, false);
    }

    pub(crate) fn grow(&mut self, file: Store) {
        let loader = &mut self.loader;
        (loader.grown, loader.has_grown_again, loader.has_failed) = (Some(file), true, false);
    }

    pub(super) fn restart_loading(&mut self) {
        self.loader.job = None;
    }

    pub(super) fn retry_loading(&mut self) {
        if self.loader.has_failed {
            self.set_errand(None);
        }
    }

    /// Follows each new layout.
    pub(super) fn note_placeholders(&mut self) {
        let on_show = self.layout.nodes.iter().filter(|node| node.is_awaited);
        let mut awaited = self.folding.awaited(&self.trace.tree);
        awaited.extend(on_show.map(|node| node.span.first));
        awaited.sort_unstable();
        awaited.dedup();
        self.loader.awaited = awaited;
        self.loader.job.take_if(|_| self.loader.keeps_only_boxes);
    }

    pub(crate) fn start_loading(&mut self, waker: &Waker) {
        let loader = &self.loader;
        if loader.job.is_some() || loader.has_failed {
            return;
        }
        let (before, tree) = (self.loaded(), &self.trace.tree);
        let is_too_large = tree.step_count() > self.reading.limits.loaded_steps
            && tree.step_count() > 2 * loader.trimmed_to
            && self.reading.is_large();
        let keeps_only_boxes = loader.errand.is_none() && loader.awaited.is_empty();
        let job = if let Some(errand) = loader.errand.clone() {
            Job::start(waker, move |_| run(errand, &before).map_err(unreadable))
        } else if !loader.awaited.is_empty() {
            let numbers = self.awaited_nearest_first();
            Job::start(waker, move |context| {
                let trace = open_some(before, &numbers, &context.stop).map_err(unreadable)?;
                Ok(Arrival::Steps(trace, None))
            })
        } else if let Some(file) = loader.grown.clone().filter(|_| loader.pause.is_none()) {
            let kept = self.steps_to_keep();
            self.loader.has_grown_again = false;
            Job::start(waker, move |context| {
                let began = Instant::now();
                let growth = Growth::new(&before, &kept, &file, &context.stop);
                Ok(Arrival::Grown(growth.map_err(unreadable)?, began.elapsed()))
            })
        } else if is_too_large {
            let kept = self.steps_to_keep();
            Job::start(waker, move |_| {
                let trace = before.reading.store.keep_only(&before.trace, &kept);
                Ok(Arrival::Trimmed(trace.map_err(unreadable)?))
            })
        } else {
            return;
        };
        (self.loader.job, self.loader.keeps_only_boxes) = (Some(job), keeps_only_boxes);
    }

    /// Takes in what has been read. Returns the message that was waiting for it.
    pub(crate) fn poll(&mut self, waker: &Waker) -> Result<Option<Message>, String> {
        let loader = &mut self.loader;
        loader.pause.take_if(|pause| pause.poll().1.is_some());
        let Some(result) = loader.job.as_ref().and_then(|job| job.poll().1) else {
            return Ok(None);
        };
        (loader.job, loader.has_failed) = (None, result.is_err());
        loader.errand.take_if(|_| result.is_ok());
        loader.grown.take_if(|_| result.is_err());
        match result? {
            Arrival::Steps(trace, then) => {
                self.carry_over(trace);
                return Ok(then);
            }
            Arrival::Trimmed(trace) => {
                loader.trimmed_to = trace.tree.step_count();
                self.carry_over(trace);
            }
            Arrival::Grown(growth, took) => {
                loader.grown.take_if(|_| !loader.has_grown_again);
                loader.pause = Some(Job::start(waker, move |_| {
                    std::thread::sleep(took * PAUSE_FACTOR);
                    Ok(())
                }));
                self.take_growth(growth);
            }
        }
        Ok(None)
    }

    fn awaited_nearest_first(&self) -> Vec<u64> {
        let distance = |step| {
            let node = self.layout.node_of(step);
            node.map_or(0.0, |node| {
                (node.extent.center() - self.camera.center).length()
            })
        };
        let awaited = self.loader.awaited.iter();
        let mut awaited: Vec<_> = awaited.map(|&step| (distance(step), step)).collect();
        awaited.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let numbers = awaited
            .into_iter()
            .map(|(_, step)| self.trace.tree.number(step));
        numbers.collect()
    }

    /// With their ancestors, these are all the steps that the window shows or offers.
    fn steps_to_keep(&self) -> Vec<StepId> {
        let tree = &self.trace.tree;
        let boxes = self.layout.nodes.iter().filter(|node| !node.is_stub);
        let mut kept: Vec<_> = boxes.map(|node| node.span.last).collect();
        kept.extend(tree.failing_steps().first());
        kept.extend(self.selected);
        if self.reading.is_large() {
            // The other choices of the selected execution's reads are among these.
            let path = std::iter::successors(self.selected, |&step| tree.parent(step));
            let others = path.skip(1).flat_map(|parent| tree.children(parent));
            kept.extend(others.filter(|&step| tree.unloaded(step).is_none()));
        }
        kept.sort_unstable();
        kept.dedup();
        kept
    }
}

fn run(errand: Errand, Loaded { reading, trace }: &Loaded) -> Result<Arrival, Error> {
    let (trace, then) = match errand {
        Errand::Path(number, then) => (reading.add_path(trace, number)?, then),
        Errand::Placeholder(number, then) => (reading.open_placeholders(trace, &[number])?, then),
        Errand::Leaf(search) => match search.run(reading)? {
            Some(number) => (
                reading.add_path(trace, number)?,
                TreeMessage::SelectNumber(number).into(),
            ),
            None => (trace.clone(), search.failure().into()),
        },
    };
    Ok(Arrival::Steps(trace, Some(then)))
}

/// Opens the first placeholders, and as many more as [`BATCH_TIME`] allows.
fn open_some(before: Loaded, mut numbers: &[u64], stop: &Stop) -> Result<Arc<Trace>, Error> {
    let (Loaded { reading, mut trace }, began) = (before, Instant::now());
    let mut count = 2;
    // Each call copies the tree, so the batches grow.
    while let Some(batch) = numbers.split_off(..count.min(numbers.len())) {
        trace = reading.open_placeholders(&trace, batch)?;
        if numbers.is_empty() || began.elapsed() > BATCH_TIME / 2 || stop.is_requested() {
            break;
        }
        count *= 2;
    }
    Ok(trace)
}
