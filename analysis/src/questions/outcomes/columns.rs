//! What an outcome has values for, and how to read them off a graph.

use super::Observe;
use crate::questions::Line;
use crate::questions::variables::Selection;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use trace::{Event, EventId, Graph, Link, Name, Pos, Source, Tables, Value};

/// One thread's reads of a variable on one line, or a variable's final value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    /// Such as `T1 sb.c:10 y` or `final x`. No other column has it.
    pub name: String,
    /// `None` for a final value.
    pub thread: Option<u32>,
    /// `thread 2`, `P1` in a litmus test, or `final`.
    pub reader: String,
    pub line: Option<Line>,
    pub variable: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    reader: Option<u32>,
    source: Source,
    location: Name,
}

impl Key {
    fn of(event: &Event, observe: &Observe) -> Option<Self> {
        let (reader, source) = if event.kind.is_read() && !observe.ignore_reads {
            let function = Name::EMPTY;
            let line = Source {
                function,
                ..event.source
            };
            let line = Some(line).filter(|line| line.is_known());
            (Some(event.pos.thread), line.unwrap_or_default())
        } else if event.kind.is_write() && event.link != Link::None && !observe.ignore_final_values
        {
            (None, Source::default())
        } else {
            return None;
        };
        Some(Self {
            reader,
            source,
            location: event.location,
        })
    }

    fn column(self, tables: &Tables, with_folders: bool) -> Column {
        let (variable, line) = (tables.name(self.location), Line::of(tables, self.source));
        let name = match (self.reader, &line) {
            (None, _) => format!("final {variable}"),
            (Some(thread), None) => format!("T{thread} {variable}"),
            (Some(thread), Some(Line { file, line })) if with_folders => {
                format!("T{thread} {file}:{line} {variable}")
            }
            (Some(thread), Some(line)) => format!("T{thread} {line} {variable}"),
        };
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

#[derive(Debug, Clone)]
pub struct Layout {
    pub columns: Vec<Column>,
    event_columns: Vec<Option<u32>>,
    /// By column of a final value, where some read shows what the variable starts with.
    initial_values: IndexMap<usize, Value, FxBuildHasher>,
}

impl Layout {
    pub fn new(tables: &Tables, observe: &Observe, selection: &Selection) -> Self {
        let events = || tables.events().map(|(_, event)| event);
        let key_of = |event| Key::of(event, observe).filter(|key| selection.contains(key.location));
        let keys: FxHashSet<_> = events().filter_map(key_of).collect();
        let mut keys = Vec::from_iter(keys);
        keys.sort_unstable_by_key(|key| {
            let line = (tables.name(key.source.file), key.source.line);
            let name = tables.name(key.location);
            (key.reader.is_none(), key.reader, line, name)
        });
        let columns = |with_folders| -> Vec<_> {
            let column = |key: &Key| key.column(tables, with_folders);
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
        Self {
            columns: columns(names.len() < keys.len()),
            event_columns: events().map(|e| Some(numbers[&key_of(e)?])).collect(),
            initial_values: initial_values.collect(),
        }
    }

    pub fn column_of(&self, event: EventId) -> Option<usize> {
        Some((*self.event_columns.get(event.index())?)? as usize)
    }

    pub fn initial_value(&self, column: usize) -> Option<Value> {
        self.initial_values.get(&column).copied()
    }

    pub fn values(&self, graph: Graph) -> Vec<(usize, Value)> {
        let overwritten: FxHashSet<_> = graph.events().filter_map(Event::co_predecessor).collect();
        let mut final_values = self.initial_values.clone();
        let mut values = Vec::new();
        for id in graph.ids() {
            let event = graph.tables().event(id);
            match self.column_of(id) {
                Some(column) if event.kind.is_read() => values.push((column, event.value)),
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
