//! The words of each row, which both forms of a picture show.

use std::borrow::Cow;

use analysis::{Line, ShortLine};
use rustc_hash::FxHashMap;
use trace::{Graph, Pos, StackId, Trace};

use super::detail::Detail;
use super::focus::{Annotation, Failure, Focus};
use super::folding::{Folder, before};
use super::tile_kind::TileKind;
use super::view::{Item, Words};
use crate::graph::rows::{label, role_note};
use crate::text;

/// A gap names this many of the functions called in it.
const FUNCTIONS_NAMED: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct RowText {
    pub thread: u32,
    pub kind: TileKind,
    /// One, or two for a read-modify-write. A fence to add and a failed assertion have no item.
    pub labels: Vec<(Option<Item>, String)>,
    /// The numbers of its marks.
    pub numbers: Vec<usize>,
    /// Such as `lock.h:30`.
    pub site: Option<String>,
    /// Such as `in lock() from main.c:12`. Only a row of the focus has one.
    pub callers: Option<String>,
    pub source: Option<String>,
    pub notes: Vec<String>,
    pub fixes: Vec<String>,
}

impl RowText {
    pub fn keep_only(&mut self, words: Words) {
        if words != Words::All {
            (self.source, self.callers) = (None, None);
        }
        if words == Words::OnlyLabels {
            (self.site, self.notes, self.fixes) = Default::default();
        }
    }

    /// Its events, each with the index of the label that stands for it.
    pub fn events(&self) -> impl Iterator<Item = (Pos, usize)> + '_ {
        let items = self.labels.iter().enumerate();
        items.flat_map(|(line, (item, _))| {
            let events = item.iter().flat_map(Item::events);
            events.map(move |&event| (event, line))
        })
    }
}

pub struct RowWriter<'a> {
    trace: &'a Trace,
    graph: Graph<'a>,
    focus: &'a Focus,
    folder: &'a Folder<'a>,
    detail: Detail,
    /// The lines of each source file that was needed so far.
    files: FxHashMap<String, Vec<String>>,
}

impl<'a> RowWriter<'a> {
    pub fn new(
        trace: &'a Trace,
        graph: Graph<'a>,
        focus: &'a Focus,
        folder: &'a Folder,
        detail: Detail,
    ) -> Self {
        RowWriter {
            trace,
            graph,
            focus,
            folder,
            detail,
            files: FxHashMap::default(),
        }
    }

    /// A row for each item, but one for both halves of a read-modify-write, and one for each fence
    /// to add. `has_arrow` says whether an arrow shows a read's write, so that its label need not.
    pub fn rows(&mut self, items: &[Item], has_arrow: impl Fn(Pos) -> bool) -> Vec<RowText> {
        let graph = self.graph;
        let are_halves = |a: &Item, b: &Item| match (a, b) {
            (&Item::Event(read), &Item::Event(write)) => {
                let kind = |event| graph.get(event).map(|event| event.kind);
                read == before(write)
                    && kind(read).is_some_and(|kind| kind.is_read())
                    && kind(write).is_some_and(|kind| kind.is_rmw_write())
            }
            _ => false,
        };
        let mut rows = Vec::new();
        for group in items.chunk_by(are_halves) {
            match &group[0] {
                Item::Event(_) => self.add_events(group, &has_arrow, &mut rows),
                item => rows.push(self.folded_row(item)),
            }
        }
        rows
    }

    fn add_events(
        &mut self,
        items: &[Item],
        has_arrow: impl Fn(Pos) -> bool,
        rows: &mut Vec<RowText>,
    ) {
        let (graph, tables, focus) = (self.graph, self.graph.tables(), self.focus);
        let events = || items.iter().flat_map(Item::events).copied();
        let ids: Vec<_> = events().filter_map(|event| graph.id_at(event)).collect();
        let annotations: Vec<_> = events().filter_map(|at| focus.events.get(&at)).collect();
        let (thread, site) = (tables.event(ids[0]).pos.thread, tables.site(ids[0]));
        let mut row = self.row_at(thread, site);
        for &id in &ids {
            let event = tables.event(id);
            let mut words = label(tables, id, !has_arrow(event.pos)).to_string();
            words.extend(role_note(tables, id).map(|note| format!(" {note}")));
            row.labels.push((Some(Item::Event(event.pos)), words));
        }
        for annotation in &annotations {
            row.kind = row.kind.max(annotation.kind);
            row.numbers.extend(&annotation.numbers);
            row.notes.extend(annotation.notes.iter().cloned());
            row.fixes.extend(annotation.fixes.iter().cloned());
        }
        row.fixes.dedup();
        row.callers = self
            .detail
            .shows_context(row.kind)
            .then(|| self.callers(site))
            .flatten();
        if !self.detail.shows_notes(row.kind) {
            row.notes.clear();
        }
        let fence = |side: fn(&Annotation) -> Option<&str>| {
            let order = annotations.iter().find_map(|at| side(at))?;
            Some(RowText {
                thread,
                kind: TileKind::Fix,
                labels: vec![(None, format!("fix: add {order} fence"))],
                ..RowText::default()
            })
        };
        rows.extend(fence(|annotation| annotation.fence_before));
        rows.push(row);
        rows.extend(fence(|annotation| annotation.fence_after));
    }

    fn folded_row(&mut self, item: &Item) -> RowText {
        let events = item.events();
        let count = text::counted(events.len() as u64, self.graph.tables().vocabulary().event);
        let (kind, stack, words) = match item {
            Item::Call {
                function, depth, ..
            } => {
                let call = self.folder.call(events[0], *depth);
                let stack = call.map_or(StackId::EMPTY, |(_, stack, _)| stack);
                (TileKind::Call, stack, format!("{function}() · {count}"))
            }
            _ => (TileKind::Gap, StackId::EMPTY, count + &self.calls(events)),
        };
        RowText {
            kind,
            labels: vec![(Some(item.clone()), words)],
            ..self.row_at(events[0].thread, stack)
        }
    }

    /// Such as `: lock(), unlock()`.
    fn calls(&self, events: &[Pos]) -> String {
        let mut calls = Vec::new();
        let name = |&at: &Pos| match self.graph.operation(at) {
            Some(_) => Some(self.graph.tables().name(self.graph.get(at)?.spelling)),
            None => self.folder.function_at(at, 1),
        };
        for function in events.iter().filter_map(name) {
            if calls.len() <= FUNCTIONS_NAMED && !calls.contains(&function) {
                calls.push(function);
            }
        }
        let call = |(rank, function)| match rank {
            0 => format!(": {function}()"),
            FUNCTIONS_NAMED => ", …".into(),
            _ => format!(", {function}()"),
        };
        calls.into_iter().enumerate().map(call).collect()
    }

    pub fn failure_row(&mut self, failure: &Failure) -> RowText {
        let row = RowText {
            thread: failure.thread,
            kind: TileKind::Failure,
            labels: vec![(None, "fails".into())],
            numbers: vec![failure.number],
            notes: vec![failure.words.clone()],
            ..RowText::default()
        };
        match failure.line.clone() {
            Some(Line { file, line }) => self.with_line(row, ShortLine { file, line }),
            None => row,
        }
    }

    fn row_at(&mut self, thread: u32, stack: StackId) -> RowText {
        let tables = self.graph.tables();
        let row = RowText {
            thread,
            ..RowText::default()
        };
        match ShortLine::of(tables, tables.frame(stack).source()) {
            Some(line) => self.with_line(row, line),
            None => row,
        }
    }

    fn with_line(&mut self, row: RowText, line: ShortLine) -> RowText {
        let site = Some(line.to_string());
        let lines = self.files.entry(line.file).or_insert_with_key(|file| {
            let text = self
                .trace
                .run
                .source_text(file)
                .unwrap_or(Cow::Borrowed(""));
            let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
            text.lines().map(words).collect()
        });
        let source = lines.get((line.line as usize).wrapping_sub(1)).cloned();
        RowText {
            site,
            source,
            ..row
        }
    }

    fn callers(&self, site: StackId) -> Option<String> {
        let tables = self.graph.tables();
        let callers = tables.frames(tables.caller(site));
        let mut callers = callers.filter_map(|frame| ShortLine::of(tables, frame.source()));
        let function = tables.name(tables.frame(site).function);
        let nearest = callers.next()?;
        // The nearest caller and the thread's own line say the most about which call it was.
        Some(match &Vec::from_iter(callers)[..] {
            [] => format!("in {function}() from {nearest}"),
            [outermost] => format!("in {function}() from {nearest} from {outermost}"),
            [.., outermost] => format!("in {function}() from {nearest} … from {outermost}"),
        })
    }
}
