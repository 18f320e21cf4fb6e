//! Says which call an event belongs to, where one helper serves several callers.

use crate::ShortLine;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use trace::{Name, StackId, Tables};

/// A stack's files and lines, innermost first.
type Lines = Vec<(Name, u32)>;

/// Tells apart the sites that share a line, by as few of their callers as will do.
#[derive(Debug, Clone, Default)]
pub struct Callers {
    /// Sites that differ only in columns have one entry here.
    paths: IndexSet<Lines, FxBuildHasher>,
    path_of_site: FxHashMap<StackId, usize>,
    /// For each path, the calls in which it differs from others of its line, innermost first.
    distinctions: Vec<Vec<ShortLine>>,
}

impl Callers {
    /// `sites` are those to tell apart, each as [`Tables::site`] gives it.
    pub fn new(tables: &Tables, sites: impl IntoIterator<Item = StackId>) -> Self {
        let (mut paths, mut path_of_site) = (IndexSet::default(), FxHashMap::default());
        for site in sites {
            path_of_site.entry(site).or_insert_with(|| {
                let lines = tables.frames(site).map(|frame| (frame.file, frame.line));
                paths.insert_full(lines.collect::<Lines>()).0
            });
        }
        // Each group holds the paths that agree in their first `depth` frames.
        let mut distinctions = vec![Vec::new(); paths.len()];
        let mut groups = vec![(Vec::from_iter(0..paths.len()), 0)];
        while let Some((mut group, depth)) = groups.pop() {
            let frame = |&path: &usize| paths[path].get(depth).copied();
            group.sort_unstable_by_key(frame);
            for part in group.chunk_by(|a, b| frame(a) == frame(b)) {
                if let Some((file, line)) = frame(&part[0])
                    && depth > 0
                    && part.len() < group.len()
                {
                    let file = tables.name(file).into();
                    let call = ShortLine { file, line };
                    part.iter()
                        .for_each(|&path| distinctions[path].push(call.clone()));
                }
                groups.extend((part.len() > 1).then(|| (part.to_vec(), depth + 1)));
            }
        }
        Self {
            paths,
            path_of_site,
            distinctions,
        }
    }

    /// The calls that set a site apart, innermost first. None, if its line has only one caller.
    pub fn of(&self, site: StackId) -> &[ShortLine] {
        self.path_of_site
            .get(&site)
            .map_or(&[], |&path| &self.distinctions[path])
    }

    /// Such as `from main.c:12`.
    pub fn text(&self, site: StackId) -> Option<String> {
        called_from(self.of(site))
    }

    /// The same number for two sites if their stacks have the same lines.
    pub(crate) fn path_number(&self, site: StackId) -> Option<usize> {
        self.path_of_site.get(&site).copied()
    }

    /// The lines of a numbered path, innermost first, and the calls that set it apart.
    pub(crate) fn path(&self, number: usize) -> (&[(Name, u32)], &[ShortLine]) {
        (&self.paths[number], &self.distinctions[number])
    }
}

/// Such as `from queue.c:30 from main.c:12`, unless there are no calls.
pub fn called_from(calls: &[ShortLine]) -> Option<String> {
    let calls: Vec<_> = calls.iter().map(|call| format!("from {call}")).collect();
    (!calls.is_empty()).then(|| calls.join(" "))
}
