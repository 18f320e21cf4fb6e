//! The program's files, the line on show, and what stands in each line's margin.

mod editor;
mod highlight;
pub(crate) mod panel;
mod partner;
pub(crate) mod search;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use analysis::findings::{Explanation, Line};
use rustc_hash::{FxHashMap, FxHashSet};
use trace::{Event, Graph, Pos, Run, Tables, Trace, Tree, printable};

pub use self::editor::ExternalEditor;
use self::highlight::{SourceLine, highlight};
pub use self::partner::Sides;
use crate::stack::StackMessage;
use crate::stepping::Execution;
use crate::{Debugger, Document, Notice};

#[derive(Clone, Debug, PartialEq)]
pub enum SourceMessage {
    Toggle,
    ShowFile(String),
    /// With its column, or 0.
    ShowLine(Line, u32),
    /// Selects the next event of a line of the file on show.
    PickLine(u32),
    /// Turns the second half of the pane to this partner of the selected event.
    ShowPartner(Pos),
    /// Opens the current line in the user's editor.
    Edit,
}

#[derive(Debug)]
pub struct Listing {
    pub path: String,
    /// `None` if the trace does not embed the file.
    pub lines: Option<Vec<SourceLine>>,
    /// The lines that are the site of an event in some execution.
    pub sites: FxHashSet<u32>,
    /// The lines in the call stack of such an event, its site among them.
    pub frames: FxHashSet<u32>,
}

#[derive(Debug, Default)]
pub struct Margin {
    /// The number of the line's events in the selected execution.
    pub events: usize,
    /// Indices into the open finding's marks.
    pub marks: Vec<usize>,
    /// While stepping, the threads that stand at this line.
    pub threads: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Source {
    /// The current line of the file on show.
    pub line: Option<u32>,
    /// Where on that line the event or the call is, in bytes from 1; 0 if unknown.
    pub column: u32,
    pub margins: BTreeMap<u32, Margin>,
    /// Set while the selected event has a partner.
    pub sides: Option<Sides>,
    /// Counts the jumps to a line, so that the pane scrolls once for each.
    pub jumps: u64,
    /// A finding or an event has called for the pane.
    pub(crate) is_wanted: bool,
    /// What the user chose, which overrules that.
    pub(crate) user_choice: Option<bool>,
    path: Option<String>,
    listings: FxHashMap<String, Listing>,
    /// All the events of a large run, once the scan for findings has them.
    run_events: Option<Arc<Tables>>,
    /// A line that was clicked, whose events are in steps that are not loaded.
    pub(crate) sought: Option<Line>,
}

impl Source {
    pub fn is_shown(&self) -> bool {
        self.user_choice.unwrap_or(
            self.is_wanted
                && self
                    .listing()
                    .is_some_and(|listing| listing.lines.is_some()),
        )
    }

    pub fn listing(&self) -> Option<&Listing> {
        self.listings.get(self.path.as_ref()?)
    }

    pub fn partner_listing(&self) -> Option<&Listing> {
        self.listings.get(&self.sides.as_ref()?.line.file)
    }

    /// Keeps to the thread of the partner on show, if it has a partner of `event` too.
    pub(crate) fn show_sides(&mut self, trace: &Trace, graph: Graph, event: Option<Pos>) {
        let thread = self.sides.as_ref().map(|sides| sides.shown.thread);
        self.sides = event.and_then(|event| Sides::of(graph, event, thread));
        if let Some(Sides { line, .. }) = &self.sides {
            (self.listings.entry(line.file.clone()))
                .or_insert_with(|| Listing::new(trace, self.run_events.as_deref(), &line.file));
        }
    }

    pub(crate) fn toggle(&mut self) {
        self.user_choice = Some(!self.is_shown());
        self.jumps += 1;
    }

    pub(crate) fn load(&mut self, trace: &Trace, is_new_document: bool) {
        self.listings.clear();
        self.run_events = None;
        self.sides = None;
        if is_new_document {
            (self.path, self.line) = (None, None);
        }
        let (files, program) = (&trace.run.files, &trace.run.header.program);
        let main = files
            .iter()
            .find(|file| file.path == *program)
            .or(files.first());
        if let Some(path) = self.path.clone().or(main.map(|file| file.path.clone())) {
            self.open(trace, &path);
        }
    }

    /// Marks the lines of these events too. They are of the same reading as those known so far.
    pub(crate) fn add_events(&mut self, tables: &Tables) {
        (self.listings.values_mut()).for_each(|listing| listing.add_events(tables));
    }

    pub(crate) fn set_run_events(&mut self, events: &Arc<Tables>) {
        if self.run_events.replace(events.clone()).is_none() {
            self.add_events(events);
        }
    }

    pub(crate) fn open(&mut self, trace: &Trace, path: &str) {
        if self.path.as_deref() != Some(path) {
            (self.path, self.line) = (Some(path.into()), None);
        }
        self.listings
            .entry(path.into())
            .or_insert_with(|| Listing::new(trace, self.run_events.as_deref(), path));
    }

    pub(crate) fn show(&mut self, trace: &Trace, line: Option<&Line>, column: u32) {
        if let Some(line) = line {
            self.open(trace, &line.file);
        }
        (self.line, self.column) = (line.map(|line| line.line), column);
        self.jumps += 1;
    }

    pub(crate) fn margins_for(
        &self,
        tree: &Tree,
        execution: Option<&Execution>,
        finding: Option<&Explanation>,
    ) -> BTreeMap<u32, Margin> {
        let mut margins = BTreeMap::<u32, Margin>::new();
        let Some(path) = &self.path else {
            return margins;
        };
        for (index, mark) in finding
            .iter()
            .flat_map(|finding| &finding.marks)
            .enumerate()
        {
            if let Some(line) = mark.line.as_ref().filter(|line| line.file == *path) {
                margins.entry(line.line).or_default().marks.push(index);
            }
        }
        let Some(execution) = execution else {
            return margins;
        };
        let (graph, file) = (execution.graph(tree), tree.tables().find_name(path));
        let is_here = |event: &&Event| Some(event.source.file) == file;
        for event in graph.events().filter(is_here) {
            margins.entry(event.source.line).or_default().events += 1;
        }
        let latest_events = execution.latest_events.values();
        for event in latest_events
            .filter_map(|&event| graph.get(event))
            .filter(is_here)
        {
            margins
                .entry(event.source.line)
                .or_default()
                .threads
                .push(event.pos.thread);
        }
        margins
    }

    /// Where the file on show was when it was recorded, or else where it is from here.
    pub(crate) fn path_on_disk(&self, run: &Run) -> Result<PathBuf, String> {
        let path = self.path.as_ref().ok_or("the trace names no source file")?;
        let file = run.files.iter().find(|file| file.path == *path);
        let recorded = Path::new(file.map_or("", |file| &file.directory)).join(path);
        let found = [recorded.as_path(), Path::new(path)]
            .into_iter()
            .find(|path| path.is_file());
        found
            .and_then(|path| path.canonicalize().ok())
            .ok_or_else(|| {
                format!(
                    "cannot open {}: there is no such file on this computer",
                    printable(&recorded.to_string_lossy())
                )
            })
    }
}

impl Listing {
    fn new(trace: &Trace, run_events: Option<&Tables>, path: &str) -> Listing {
        let run = &trace.run;
        let is_litmus = !run.header.condition.is_empty() || path.ends_with(".litmus");
        let mut listing = Listing {
            path: path.into(),
            lines: (run.source_text(path)).map(|text| highlight(&text, is_litmus)),
            sites: FxHashSet::default(),
            frames: FxHashSet::default(),
        };
        listing.add_events(run_events.unwrap_or(trace.tree.tables()));
        listing
    }

    fn add_events(&mut self, tables: &Tables) {
        let file = tables.find_name(&self.path);
        let sources = tables.events().map(|(_, event)| event.source);
        let sources = sources.filter(|source| Some(source.file) == file);
        self.sites.extend(sources.map(|source| source.line));
        let frames = tables.stacks().map(|stack| tables.frame(stack));
        let frames = frames.filter(|frame| Some(frame.file) == file);
        self.frames.extend(frames.map(|frame| frame.line));
    }
}

impl Debugger {
    pub(crate) fn update_source(
        &mut self,
        document: &mut Document,
        message: SourceMessage,
    ) -> Result<(), Notice> {
        match message {
            SourceMessage::Toggle => self.source.toggle(),
            SourceMessage::ShowFile(path) => self.source.open(&document.trace, &path),
            SourceMessage::ShowLine(line, column) => {
                self.source.is_wanted = true;
                self.source.show(&document.trace, Some(&line), column);
            }
            SourceMessage::PickLine(line) => self.pick_line(document, line)?,
            SourceMessage::ShowPartner(partner) => {
                if let Some(sides) = &mut self.source.sides {
                    sides.shown = partner;
                }
                self.show_line(document);
            }
            SourceMessage::Edit => {
                let (path, line) = (
                    self.source.path_on_disk(&document.trace.run),
                    self.source.line.unwrap_or(1),
                );
                path.and_then(|path| self.editor.open(&path, line))
                    .map_err(Notice::Error)?;
            }
        }
        Ok(())
    }

    /// Goes round the events of this execution that have the line in their call stacks. If there
    /// are none, goes to a step that has one.
    fn pick_line(&mut self, document: &mut Document, line: u32) -> Result<(), Notice> {
        let trace = document.trace.clone();
        let (tree, Some(listing)) = (&trace.tree, self.source.listing()) else {
            return Ok(());
        };
        let place = Line {
            file: listing.path.clone(),
            line,
        };
        let is_in_run = listing.frames.contains(&line) && document.reading.is_large();
        let is_here = search::is_at(tree.tables(), &place);
        let next = |state: &Debugger| state.execution.as_ref()?.next_where(tree, is_here);
        if next(self).is_none() {
            match search::first_step_at(tree, &place) {
                Some(step) => self.select_step(document, step)?,
                None => self.source.sought = is_in_run.then(|| place.clone()),
            }
        }
        self.select_event(document, next(self));
        let mut frames = self.stack.calls.frames.iter();
        let frame = frames.position(|frame| frame.file == place.file && frame.line == line);
        match frame.filter(|_| self.event().is_some()) {
            Some(frame) => self.update_stack(document, StackMessage::Select(frame))?,
            None => self.source.show(&trace, Some(&place), 0),
        }
        Ok(())
    }
}
