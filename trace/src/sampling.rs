//! The ways in which an explorer runs random executions instead of exploring them all.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampling {
    /// The run ended during the estimation that comes before verification.
    BeforeVerification,
    /// `-mode=estimate`.
    Estimate,
    /// `-mode=random`.
    Random,
    /// `-mode=random` with `-max-graph-size`, which makes GenMC forget a graph's earlier events.
    Pruned,
    /// ISP's `-e random` or `-e left_most`.
    SomeMatches,
}

impl Sampling {
    /// What an explorer's arguments ask for, if it is not verification.
    pub fn from_arguments(arguments: &[String]) -> Option<Self> {
        let choice = flag_value(arguments, "e").or(flag_value(arguments, "exp-mode"));
        if choice.is_some_and(|choice| !["all", "0"].contains(&choice)) {
            return Some(Self::SomeMatches);
        }
        match flag_value(arguments, "mode")? {
            "estimate" => Some(Self::Estimate),
            "random" if flag_value(arguments, "max-graph-size").is_some() => Some(Self::Pruned),
            "random" => Some(Self::Random),
            _ => None,
        }
    }

    /// The flags that ask for it, less any number.
    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::BeforeVerification => &[],
            Self::Estimate => &["-mode=estimate"],
            Self::Random => &["-mode=random"],
            Self::Pruned => &["-mode=random", "-max-graph-size"],
            Self::SomeMatches => &["-e"],
        }
    }

    /// What the trace holds.
    pub fn contents(self) -> &'static str {
        match self {
            Self::BeforeVerification => "one random execution from estimation",
            Self::Estimate => "the random executions behind a size estimate (-mode=estimate)",
            Self::Random => "random executions (-mode=random)",
            Self::Pruned => "parts of random executions (-mode=random -max-graph-size)",
            Self::SomeMatches => "one choice of match for each wildcard (-e)",
        }
    }

    /// A clause for whoever might take the trace for the whole exploration.
    pub fn caveat(self) -> String {
        format!("the trace holds {}, not an exploration", self.contents())
    }
}

/// What follows `-name=` or `-name` among GenMC's own arguments, which end at `--`.
pub fn flag_value<'a>(arguments: &'a [String], name: &str) -> Option<&'a str> {
    let mut own = (arguments.iter().map(String::as_str)).take_while(|&argument| argument != "--");
    let rest = own.find_map(|argument| {
        let rest = argument
            .strip_prefix('-')?
            .trim_start_matches('-')
            .strip_prefix(name)?;
        (rest.is_empty() || rest.starts_with('=')).then_some(rest)
    })?;
    Some(rest.strip_prefix('=').or_else(|| own.next()).unwrap_or(""))
}
