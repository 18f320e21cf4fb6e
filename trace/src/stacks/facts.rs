//! What the recorder found out about a function, and what that says about its being a wrapper.

use crate::Kind;

bitflags::bitflags! {
    /// What a function does to shared memory, itself or through the functions that it calls.
    /// The numbers are stored in traces, and docs/format.md lists them.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Facts: u32 {
        /// It is defined in a header of the system, as `std::atomic` is.
        const IN_SYSTEM_HEADER = 1 << 0;
        /// It has a fence, and no other operation.
        const ONLY_FENCES = 1 << 1;
        /// Its one operation is a call of the C library, such as `free`, a lock or `assert`.
        const ONLY_CALLS_LIBRARY = 1 << 2;
        /// It returns an allocation whose size it was given, or frees a `void *` that it was given.
        const FORWARDS_ALLOCATION = 1 << 3;
        /// Apart from fences, it only accesses one location, which it reaches through a parameter.
        const ONE_GIVEN_LOCATION = 1 << 4;
        /// That location is a field of a data structure, and not all of an atomic type.
        const PICKS_FIELD = 1 << 5;
        /// It accesses the location in more than one way, as a load and then a compare-exchange.
        const SEVERAL_ACCESSES = 1 << 6;
        /// What it writes or expects comes from a parameter.
        const GIVEN_VALUE = 1 << 7;
        /// It writes, expects or masks with a constant, which only an algorithm gives a meaning.
        const OWN_VALUE = 1 << 8;
        /// The memory order comes from a parameter.
        const GIVEN_ORDER = 1 << 9;
    }
}

impl Facts {
    /// Whether the function's caller, and not the function, decides on an event of this kind.
    pub(crate) fn suggest_wrapper(self, kind: Kind) -> bool {
        let is_heap = matches!(kind, Kind::Malloc | Kind::Free | Kind::Retire);
        self.intersects(Self::IN_SYSTEM_HEADER | Self::ONLY_FENCES | Self::ONLY_CALLS_LIBRARY)
            || (is_heap && self.contains(Self::FORWARDS_ALLOCATION))
            || self.wraps_access()
    }

    fn wraps_access(self) -> bool {
        let is_algorithm = self.intersects(Self::PICKS_FIELD | Self::OWN_VALUE)
            || (self.contains(Self::SEVERAL_ACCESSES) && !self.contains(Self::GIVEN_VALUE));
        self.contains(Self::ONE_GIVEN_LOCATION)
            && (self.contains(Self::GIVEN_ORDER) || !is_algorithm)
    }
}
