//! The user's word on which files and functions are wrappers.

use crate::Tables;
use glob::Pattern;

/// Rules that overrule the automatic choice of sites. The default has none.
///
/// A glob matches a function's name, a file's path or its last parts, or a folder above the file.
/// Where several match, a function's beats a file's, a longer a shorter, and a later an earlier.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Wrappers {
    rules: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Rule {
    glob: Pattern,
    is_wrapper: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{glob}` is not a valid glob: {reason}")]
pub struct BadGlob {
    glob: String,
    reason: &'static str,
}

impl Wrappers {
    /// Says that the files and functions that match `glob` are wrappers, or that they are not.
    pub fn add(&mut self, glob: &str, is_wrapper: bool) -> Result<(), BadGlob> {
        let trimmed = glob.trim_start_matches("./").trim_end_matches('/');
        let glob = Pattern::new(trimmed).map_err(|error| BadGlob {
            glob: glob.into(),
            reason: error.msg,
        })?;
        self.rules.retain(|rule| rule.glob != glob);
        self.rules.push(Rule { glob, is_wrapper });
        Ok(())
    }

    /// Like [`add`](Self::add), for the exact name of a function or a file.
    pub fn add_name(&mut self, name: &str, is_wrapper: bool) {
        self.add(&Pattern::escape(name), is_wrapper)
            .expect("an escaped name is a valid glob");
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Each glob, and whether it names wrappers.
    pub fn rules(&self) -> impl Iterator<Item = (&str, bool)> {
        let rules = self.rules.iter();
        rules.map(|rule| (rule.glob.as_str(), rule.is_wrapper))
    }

    /// The globs that match no frame in `tables`, which are probably mistyped.
    pub fn unmatched<'a>(&'a self, tables: &'a Tables) -> impl Iterator<Item = &'a str> {
        let matches_a_frame = |rule: &Rule| {
            tables.stacks().any(|stack| {
                let frame = tables.frame(stack);
                rule.rank(tables.name(frame.file), tables.name(frame.function))
                    .is_some()
            })
        };
        let rules = self.rules.iter().filter(move |rule| !matches_a_frame(rule));
        rules.map(|rule| rule.glob.as_str())
    }

    /// Whether a function is a wrapper, if any rule says.
    pub fn verdict(&self, file: &str, function: &str) -> Option<bool> {
        let matching = self.rules.iter();
        let matching = matching.filter_map(|rule| Some((rule.rank(file, function)?, rule)));
        let (_, best) = matching.max_by_key(|&(rank, _)| rank)?;
        Some(best.is_wrapper)
    }
}

impl Rule {
    /// How closely the rule names a function; `None` if it does not match.
    fn rank(&self, file: &str, function: &str) -> Option<(bool, usize)> {
        let length = self.glob.as_str().chars().filter(|&c| c != '*').count();
        if self.glob.matches(function) {
            return Some((length > 0, length));
        }
        self.matches_file(file).then_some((false, length))
    }

    fn matches_file(&self, file: &str) -> bool {
        let file = file.trim_start_matches("./");
        let slashes = || file.match_indices('/').map(|(at, _)| at);
        let mut starts = slashes().map(|at| at + 1).chain([0]);
        let matches_from = |start: usize| {
            let mut ends = slashes().chain([file.len()]).filter(|&end| end > start);
            ends.any(|end| self.glob.matches(&file[start..end]))
        };
        // The compiler shortens paths below its working directory, and a user may give the whole one.
        let above = self.glob.as_str().strip_suffix(file);
        starts.any(matches_from)
            || above.is_some_and(|above| above.starts_with('/') && above.ends_with('/'))
    }
}
