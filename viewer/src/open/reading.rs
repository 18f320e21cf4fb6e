//! A run as it was read at one time, and the part of it that is in memory.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use figure::Folding;
use trace::{Error, Exploration, Input, Progress, Store, StoreOptions, Summary};
use trace::{Tables, Trace, Wanted, Wrappers};

/// How much of a run is held in memory. Tests make these tiny.
#[derive(Clone, Debug)]
pub struct Limits {
    pub store: StoreOptions,
    /// A run of up to this many steps is loaded whole.
    pub whole_run: u64,
    /// A placeholder for up to this many steps is loaded whole, once any of it is needed.
    pub whole_placeholder: u64,
    /// Past this many loaded steps, those that are not on show are dropped.
    pub loaded_steps: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            store: StoreOptions::default(),
            whole_run: 1_000_000,
            whole_placeholder: 500,
            loaded_steps: 200_000,
        }
    }
}

/// Step numbers hold within one reading. A trace that grows gets a new one.
#[derive(Debug)]
pub struct Reading {
    /// Answers questions. It holds a small run in memory, where that outlasts its file.
    pub store: Store,
    /// Relates this reading to later ones of the file.
    pub(crate) file: Store,
    pub summary: Summary,
    /// Every event of a large run. The scan for findings fills it in.
    pub(crate) events: OnceLock<Arc<Tables>>,
    pub(crate) limits: Limits,
}

/// A reading, with some or all of its steps.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub reading: Arc<Reading>,
    pub trace: Arc<Trace>,
}

impl From<Arc<Trace>> for Loaded {
    fn from(trace: Arc<Trace>) -> Loaded {
        Loaded::new(Store::from(trace.clone()), trace, Limits::default())
    }
}

impl Loaded {
    pub(crate) fn new(file: Store, trace: Arc<Trace>, limits: Limits) -> Loaded {
        let store = match trace.tree.unloaded_parts() {
            [] => Store::from(trace.clone()),
            _ => file.clone(),
        };
        let reading = Arc::new(Reading {
            summary: store.summary(),
            events: OnceLock::new(),
            store,
            file,
            limits,
        });
        Loaded { reading, trace }
    }

    /// Reads what the first picture shows, with `step` in it if there is such a step.
    pub(crate) fn open(
        path: &Path,
        step: Option<u64>,
        limits: &Limits,
        progress: &Progress,
    ) -> Result<Loaded, String> {
        let mut limits = limits.clone();
        loop {
            let file = Input::open(path, progress);
            let file = file.and_then(|input| Store::open(input, &limits.store));
            let file = file.map_err(|error| cannot_read(path, &error))?;
            match Loaded::first_picture(&file, step, &limits) {
                Err(_) if file.has_stale_index() && limits.store.use_index => {
                    limits.store.use_index = false;
                }
                result => return result.map_err(|error| cannot_read(path, &error)),
            }
        }
    }

    fn first_picture(file: &Store, step: Option<u64>, limits: &Limits) -> Result<Loaded, Error> {
        let step = step.filter(|&number| number < file.step_count());
        let Loaded { reading, mut trace } = Loaded::paths(file, step.as_slice(), limits)?;
        loop {
            let (tree, folding) = (&trace.tree, Folding::readable(&trace.tree));
            if !folding.is_expanding() {
                return Ok(Loaded { reading, trace });
            }
            let awaited = folding.awaited(tree).into_iter();
            let awaited: Vec<_> = awaited.map(|step| tree.number(step)).collect();
            trace = reading.open_placeholders(&trace, &awaited)?;
        }
    }

    /// All of a small run. Of a large one, the paths to these steps and to its first error.
    pub(crate) fn paths(file: &Store, numbers: &[u64], limits: &Limits) -> Result<Loaded, Error> {
        let trace = match file.step_count() <= limits.whole_run {
            true => file.load_all()?,
            false => file.load_paths(numbers)?,
        };
        Loaded::new(file.clone(), trace, limits.clone()).with_first_error()
    }

    /// A tree opens with the path to that error on show.
    pub(crate) fn with_first_error(mut self) -> Result<Loaded, Error> {
        let mut reports = self.reading.summary.reports.iter();
        if let Some(&(number, _)) = reports.find(|(_, report)| report.is_error)
            && self.trace.tree.step(number).is_none()
        {
            self.trace = self.reading.add_path(&self.trace, number)?;
        }
        Ok(self)
    }

    pub(crate) fn with_wrappers(&self, wrappers: &Wrappers) -> Loaded {
        let mut trace = Trace::clone(&self.trace);
        trace.tree.set_wrappers(wrappers);
        let Reading { file, limits, .. } = &*self.reading;
        Loaded::new(file.with_wrappers(wrappers), trace.into(), limits.clone())
    }
}

impl Reading {
    /// Whether going through all of it is long work, which shows its progress.
    pub fn is_large(&self) -> bool {
        self.summary.steps > self.limits.whole_run
    }

    /// Call this before going through all of it, which takes every core. For a large run, frames
    /// and loading then go before this thread and those that it starts.
    pub(crate) fn give_way(&self) {
        // Elsewhere, `nice` would slow the whole process.
        if cfg!(target_os = "linux") && self.is_large() {
            // SAFETY: it takes no pointers, and only changes the priority of this thread.
            unsafe { libc::nice(10) };
        }
    }

    /// `numbers` has one number of each placeholder.
    pub(crate) fn open_placeholders(
        &self,
        trace: &Trace,
        numbers: &[u64],
    ) -> Result<Arc<Trace>, Error> {
        let mut wanted = Wanted::default();
        (wanted.open, wanted.whole_up_to) = (numbers.into(), self.limits.whole_placeholder);
        self.store.load_more(trace, &wanted)
    }

    pub(crate) fn add_path(&self, trace: &Trace, number: u64) -> Result<Arc<Trace>, Error> {
        let mut wanted = Wanted::default();
        wanted.paths.push(number);
        self.store.load_more(trace, &wanted)
    }
}

pub(crate) fn cannot_read(path: &Path, error: &Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

/// For a failure in the trace that is on show.
pub(crate) fn unreadable(error: Error) -> String {
    format!("cannot read the trace: {error}")
}
