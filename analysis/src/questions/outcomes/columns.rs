//! What an outcome has values for, and how to read them off a graph.

use super::{Observe, Unnamed};
use crate::Callers;
use crate::questions::Line;
use crate::questions::variables::Selection;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use trace::{EventId, Link, Name, Pos, Tables, Value};

/// One thread's reads of a variable on one line in one call, or a variable's final value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    /// Such as `T1 sb.c:10 y`, `T1 stack.h:8 top from main.c:12` or `final x`. No other column has it.
    pub name: String,
    /// `None` for a final value.
    pub thread: Option<u32>,
    /// `thread 2`, `P1` in a litmus test, or `final`.
    pub reader: String,
    pub line: Option<Line>,
    pub variable: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ColumnKey {
    reader: Option<u32>,
    /// For a read, the number that its thread's [`Callers`] give to the lines of its stack.
    path: Option<usize>,
    location: Name,
}

/// Among operations, a choice that has its match stands for a read, with the sender as its value.
pub(super) fn is_read(tables: &Tables, id: EventId) -> bool {
    let event = tables.event(id);
    let is_choice = || tables.operation(id).is_some_and(|own| own.is_choice);
    event.kind.is_read() || (event.link != Link::None && is_choice())
}

/// For each thread, tells apart the calls in which it reads.
struct CallersByThread(FxHashMap<u32, Callers>);

impl CallersByThread {
    fn new(tables: &Tables) -> Self {
        let mut sites = FxHashMap::<u32, Vec<_>>::default();
        for (id, read) in tables.events().filter(|&(id, _)| is_read(tables, id)) {
            sites
                .entry(read.pos.thread)
                .or_default()
                .push(tables.site(id));
        }
        let of_thread = |(thread, sites)| (thread, Callers::new(tables, sites));
        Self(sites.into_iter().map(of_thread).collect())
    }

    /// The lines of a key's stack, innermost first, and the calls that set it apart.
    fn path(&self, key: ColumnKey) -> (&[(Name, u32)], &[Line]) {
        let path = key.reader.zip(key.path);
        path.map_or((&[], &[]), |(thread, path)| self.0[&thread].path(path))
    }
}

impl ColumnKey {
    fn of(
        tables: &Tables,
        id: EventId,
        observe: &Observe,
        callers: &CallersByThread,
        unnamed: &Unnamed,
    ) -> Option<Self> {
        let (event, thread) = (tables.event(id), tables.event(id).pos.thread);
        let has_final_value = event.link != Link::None && unnamed.has_final_value(event.location);
        let (reader, path, location) = if is_read(tables, id) && !observe.ignore_reads {
            let path = callers.0[&thread].path_number(tables.site(id));
            let path = path.filter(|_| event.source.is_known());
            (Some(thread), path, unnamed.column_of_read(event.location))
        } else if event.kind.is_write() && has_final_value && !observe.ignore_final_values {
            (None, None, event.location)
        } else {
            return None;
        };
        Some(Self {
            reader,
            path,
            location,
        })
    }

    fn column(self, tables: &Tables, callers: &CallersByThread, with_folders: bool) -> Column {
        let variable = match self.location {
            Name::EMPTY => "unnamed",
            location => tables.name(location),
        };
        let (lines, calls) = callers.path(self);
        let line = lines.first().map(|&(file, line)| Line {
            file: tables.name(file).into(),
            line,
        });
        let place = |line: &Line| match with_folders {
            true => format!("{}:{}", line.file, line.line),
            false => line.to_string(),
        };
        let letter = tables.vocabulary().thread[..1].to_uppercase();
        let mut name = match (self.reader, &line) {
            (None, _) => format!("final {variable}"),
            (Some(thread), None) => format!("{letter}{thread} {variable}"),
            (Some(thread), Some(line)) => format!("{letter}{thread} {} {variable}", place(line)),
        };
        name.extend(calls.iter().map(|call| format!(" from {}", place(call))));
        let title = |thread| {
            let mut events = tables.events().map(|(_, event)| event);
            tables.thread_title(
                thread,
                events.find(|event| event.pos == Pos::new(thread, 0)),
            )
        };
        Column {
            name,
            reader: self.reader.map_or("final".into(), title),
            thread: self.reader,
            line,
            variable: variable.into(),
        }
    }
}

/// The columns of a trace, and the one that each event belongs to.
#[derive(Debug, Clone)]
pub struct ColumnSet {
    pub columns: Vec<Column>,
    /// For the name of each column, the calls that set it apart.
    pub calls: FxHashMap<String, Vec<Line>>,
    event_columns: Vec<Option<u32>>,
    /// For the columns of final values: the variable's initial value, if some read of INIT shows it.
    initial_values: IndexMap<usize, Value, FxBuildHasher>,
}

impl ColumnSet {
    pub fn new(
        tables: &Tables,
        observe: &Observe,
        selection: &Selection,
        unnamed: &Unnamed,
    ) -> Self {
        let events = || tables.events().map(|(_, event)| event);
        let callers = CallersByThread::new(tables);
        let key_of = |(id, _)| {
            ColumnKey::of(tables, id, observe, &callers, unnamed)
                .filter(|key| selection.contains(key.location))
        };
        let keys: FxHashSet<_> = tables.events().filter_map(key_of).collect();
        let mut keys = Vec::from_iter(keys);
        keys.sort_by_cached_key(|&key| {
            // From the thread's own function inwards, which is close to program order.
            let lines = callers.path(key).0.iter().rev();
            let lines: Vec<_> = lines
                .map(|&(file, line)| (tables.name(file), line))
                .collect();
            (
                key.reader.is_none(),
                key.reader,
                lines,
                tables.name(key.location),
            )
        });
        let columns = |with_folders| -> Vec<_> {
            let column = |key: &ColumnKey| key.column(tables, &callers, with_folders);
            keys.iter().map(column).collect()
        };
        let names: FxHashSet<_> = columns(false).into_iter().map(|c| c.name).collect();
        let numbers: FxHashMap<_, _> = keys.iter().copied().zip(0..).collect();

        let starts: FxHashMap<_, _> = events()
            .filter(|read| read.kind.is_read() && read.link == Link::Init)
            .filter(|read| read.value != Value::None)
            .map(|read| (read.location, read.value))
            .collect();
        let initial_values = (keys.iter().enumerate())
            .filter(|(_, key)| key.reader.is_none())
            .filter_map(|(column, key)| Some((column, *starts.get(&key.location)?)));
        let columns = columns(names.len() < keys.len());
        let calls = |(column, &key): (&Column, &ColumnKey)| {
            (column.name.clone(), callers.path(key).1.to_vec())
        };
        Self {
            calls: columns.iter().zip(&keys).map(calls).collect(),
            columns,
            event_columns: tables
                .events()
                .map(|e| Some(numbers[&key_of(e)?]))
                .collect(),
            initial_values: initial_values.collect(),
        }
    }

    pub fn column_of(&self, event: EventId) -> Option<usize> {
        Some((*self.event_columns.get(event.index())?)? as usize)
    }

    pub fn initial_value(&self, column: usize) -> Option<Value> {
        self.initial_values.get(&column).copied()
    }

    /// The values in a graph of the events that the columns were made from, each with the index of
    /// its column. They are sorted by column, and within one in program order.
    pub fn values(&self, tables: &Tables, graph: &[EventId]) -> Vec<(usize, Value)> {
        let predecessor = |&id| tables.event(id).co_predecessor();
        let overwritten: FxHashSet<_> = graph.iter().filter_map(predecessor).collect();
        let mut final_values = self.initial_values.clone();
        let mut values = Vec::new();
        for &id in graph {
            let event = tables.event(id);
            match self.column_of(id) {
                Some(column) if is_read(tables, id) => values.push((column, event.value)),
                Some(column) if !overwritten.contains(&event.pos) => {
                    final_values.insert(column, event.value);
                }
                _ => {}
            }
        }
        values.extend(final_values);
        values.sort_by_key(|&(column, _)| column);
        values
    }
}
