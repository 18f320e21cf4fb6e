//! The words for an explorer's runs, and which of our notions apply to them.

/// The nouns are in lower case. Those without a plural of their own add an s.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vocabulary {
    pub explorer: &'static str,
    pub thread: &'static str,
    pub event: &'static str,
    pub execution: &'static str,
    /// What an event's [`location`](crate::Event::location) is.
    pub location: &'static str,
    /// The edge from a write or a send to what takes its value.
    pub link: &'static str,
    pub links: &'static str,
    /// The order that [`Relations`](crate::relations::Relations) gives.
    pub order: &'static str,
    /// What an event is called for which the explorer chooses a link.
    pub choice: &'static str,
    /// Whether there are values, memory orders, co and fr.
    pub has_memory: bool,
    /// Whether the order holds all of program order.
    pub has_program_order: bool,
    /// Whether the events are [operations](crate::Operation), which are known by their lines and
    /// joined by ties, and which the explorer adds in an order of its own.
    pub has_operations: bool,
    /// Whether every blocked execution is a deadlock.
    pub blocks_only_in_deadlock: bool,
    /// Whether the run's text is a log of the explorer's own. Such a log is written an execution at
    /// a time, and names its source files without holding them.
    pub has_own_log: bool,
    pub(crate) advice: &'static [(Topic<'static>, &'static str)],
}

/// What an explorer's users may need advice on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic<'a> {
    /// A [`Report`](crate::Report) of this kind.
    Report(&'a str),
    /// A failure that another match of a choice avoids.
    Choice,
    /// A deadlock in which each thread waits in a send.
    SendCycle,
    /// A deadlock in which each thread waits in a receive.
    ReceiveCycle,
    /// A deadlock in which threads wait in different collectives.
    CollectiveOrder,
    /// A collective that all members have reached, and that does not go ahead.
    Disagreement,
    /// A message that is left when all threads have ended.
    Unreceived,
}

impl Default for &Vocabulary {
    fn default() -> Self {
        &Vocabulary::SHARED_MEMORY
    }
}

impl Vocabulary {
    pub const SHARED_MEMORY: Self = Self {
        explorer: "GenMC",
        thread: "thread",
        event: "event",
        execution: "execution",
        location: "variable",
        link: "rf",
        links: "rf",
        order: "happens-before",
        choice: "read",
        has_memory: true,
        has_program_order: true,
        has_operations: false,
        blocks_only_in_deadlock: false,
        has_own_log: false,
        advice: &[],
    };

    /// For the `tool` of a header.
    pub fn of_explorer(name: &str) -> &'static Self {
        const OTHERS: [&Vocabulary; 1] = [&crate::isp::VOCABULARY];
        let known = OTHERS.into_iter().find(|words| words.explorer == name);
        known.unwrap_or(&Self::SHARED_MEMORY)
    }

    pub fn advice(&self, topic: Topic) -> Option<&'static str> {
        let entry = self.advice.iter().find(|(known, _)| *known == topic);
        entry.map(|&(_, advice)| advice)
    }
}
