//! Decides which events get a row of their own, and which share one as a gap or a call.

use rustc_hash::{FxHashMap, FxHashSet};
use trace::relations::Relations;
use trace::{Event, Graph, Kind, Name, Pos, StackId};

use super::detail::Detail;
use super::focus::Focus;
use super::view::{ExecutionView, Item};

/// One call in one thread: the stack that makes it, and the function called.
type Call = (u32, StackId, Name);

pub struct Folder<'a> {
    graph: Graph<'a>,
    view: &'a ExecutionView,
    has_gaps: bool,
    /// The events that always get their own row.
    pinned: FxHashSet<Pos>,
    shown: FxHashSet<Pos>,
    /// The events that get rows, if there is no room for all.
    pub stretch: Option<FxHashSet<Pos>>,
    /// For each site of the graph, its stacks from the thread's function inwards.
    paths: FxHashMap<StackId, Vec<StackId>>,
    /// How many events the filter leaves out.
    pub filtered_out: usize,
}

impl<'a> Folder<'a> {
    pub fn new(
        graph: Graph<'a>,
        relations: &Relations,
        focus: &Focus,
        view: &'a ExecutionView,
        detail: Detail,
    ) -> Folder<'a> {
        let mut pinned: FxHashSet<_> = focus.events().collect();
        if detail == Detail::Least {
            pinned.retain(|event| !focus.minor.contains(event));
        }
        // What a wildcard of the focus could have matched is half of the story.
        let others = view.other_matches.iter();
        let others = others.filter(|(_, wildcard)| {
            focus
                .events
                .get(wildcard)
                .is_some_and(|it| !it.numbers.is_empty())
        });
        pinned.extend(others.map(|&(send, _)| send));
        pinned.extend(&view.overlay.events);
        for write in graph.events().filter(|event| event.kind.is_rmw_write()) {
            let halves = [before(write.pos), write.pos];
            if halves.iter().any(|half| pinned.contains(half)) {
                pinned.extend(halves);
            }
        }
        let is_wanted =
            |event: &Event| pinned.contains(&event.pos) || focus.events.contains_key(&event.pos);
        let (style, passes) = (&view.style, view.filter.predicate(graph, relations));
        let (shown, filtered_out): (Vec<&Event>, Vec<_>) = (graph.events())
            .filter(|event| !style.hidden_threads.contains(&event.pos.thread))
            .filter(|event| style.bookkeeping || matters(graph, event) || is_wanted(event))
            .partition(|event| passes(event) || is_wanted(event));
        let (tables, mut paths) = (graph.tables(), FxHashMap::default());
        for site in graph.ids().map(|id| tables.site(id)) {
            paths.entry(site).or_insert_with(|| {
                let mut path: Vec<_> = tables.stack_and_callers(site).collect();
                path.reverse();
                path
            });
        }
        Folder {
            graph,
            view,
            has_gaps: view.only_focus && !focus.is_empty(),
            pinned,
            shown: shown.iter().map(|event| event.pos).collect(),
            stretch: None,
            paths,
            filtered_out: filtered_out.len(),
        }
    }

    /// Keeps to a stretch of `order`, if more events would get a row than the view allows.
    pub fn limit_to_stretch(&mut self, order: &[Pos]) {
        let most = self.view.most_rows;
        let has_row = |event: &&Pos| self.shown.contains(event) && !self.is_in_gap(event);
        if order.len() <= most {
            return;
        }
        let rows: Vec<Pos> = order.iter().filter(has_row).copied().collect();
        if rows.len() > most {
            let middle = rows.iter().position(|&row| Some(row) == self.view.middle);
            let first = (middle.unwrap_or(0).saturating_sub(most / 2)).min(rows.len() - most);
            self.stretch = Some(rows[first..first + most].iter().copied().collect());
        }
    }

    fn is_in_gap(&self, event: &Pos) -> bool {
        let is_left_out = match &self.stretch {
            Some(stretch) => !stretch.contains(event),
            None => self.has_gaps && !self.view.opened.contains_key(event),
        };
        is_left_out && !self.pinned.contains(event)
    }

    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    /// `events` are those of one thread, or those of all in an interleaving.
    pub fn fold(&self, events: impl IntoIterator<Item = Pos>) -> Vec<Item> {
        let events = events.into_iter();
        let events: Vec<_> = events.filter(|event| self.shown.contains(event)).collect();
        let is_in_gap = |event: &Pos| self.is_in_gap(event);
        let mut items = Vec::new();
        for run in events.chunk_by(|a, b| is_in_gap(a) == is_in_gap(b)) {
            match is_in_gap(&run[0]) {
                true => items.push(Item::Gap { events: run.into() }),
                false => self.fold_calls(run, &mut items),
            }
        }
        items
    }

    fn fold_calls(&self, events: &[Pos], items: &mut Vec<Item>) {
        let view = self.view;
        if !view.fold_calls && view.folded_functions.is_empty() {
            return items.extend(events.iter().copied().map(Item::Event));
        }
        // Each run's events share their call at its depth. The first run is on top.
        let mut pending = vec![(events, 0)];
        while let Some((run, depth)) = pending.pop() {
            if depth > 0 {
                let Some(function) = self.function_at(run[0], depth) else {
                    items.extend(run.iter().copied().map(Item::Event));
                    continue;
                };
                let is_open = |event: &Pos| {
                    self.pinned.contains(event) || view.opened.get(event) >= Some(&depth)
                };
                let is_chosen = view.fold_calls || view.folded_functions.contains(function);
                if is_chosen && !run.iter().any(is_open) {
                    items.push(Item::Call {
                        function: function.into(),
                        depth,
                        events: run.into(),
                    });
                    continue;
                }
            }
            let inner = run.chunk_by(|&a, &b| self.call(a, depth + 1) == self.call(b, depth + 1));
            pending.extend(inner.rev().map(|run| (run, depth + 1)));
        }
    }

    /// The call that an event lies in, `depth` calls below its thread's function. Wrappers are none.
    pub fn call(&self, event: Pos, depth: usize) -> Option<Call> {
        let tables = self.graph.tables();
        let path = &self.paths[&tables.site(self.graph.id_at(event)?)];
        let function = tables.frame(*path.get(depth)?).function;
        Some((event.thread, path[depth - 1], function))
    }

    pub fn function_at(&self, event: Pos, depth: usize) -> Option<&'a str> {
        let (_, _, function) = self.call(event, depth)?;
        Some(self.graph.tables().name(function))
    }
}

/// The position before this one in its thread.
pub fn before(event: Pos) -> Pos {
    Pos::new(event.thread, event.index.saturating_sub(1))
}

/// Whether an event is shown without the other bookkeeping.
fn matters(graph: Graph, event: &Event) -> bool {
    match event.kind {
        Kind::Malloc | Kind::Free | Kind::Retire | Kind::ThreadKill => true,
        Kind::BlockJoin => false,
        Kind::Other => graph.operation(event.pos).is_some(),
        kind => kind.is_block() || !kind.is_bookkeeping(),
    }
}
