//! The memory models that a program can be explored under.

use std::fmt;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryModel {
    /// Sequential consistency.
    Sc,
    /// Total store order. As in GenMC, every fence is a full one.
    Tso,
    /// Release-acquire: RC11 without its axiom for SC accesses and fences.
    Ra,
    /// Lahav, Vafeiadis, Kang, Hur and Dreyer, PLDI 2017, with the release sequences of C++20.
    /// GenMC's default.
    #[default]
    Rc11,
    /// The intermediate memory model, which orders by dependencies and so allows load buffering.
    Imm,
    /// ARMv8 as GenMC has it from v0.20. It orders by dependencies too.
    Arm8,
}

impl MemoryModel {
    pub const ALL: &[Self] = &[
        Self::Sc,
        Self::Tso,
        Self::Ra,
        Self::Rc11,
        Self::Imm,
        Self::Arm8,
    ];

    /// As a trace's header spells it: `RC11`.
    pub fn name(self) -> &'static str {
        self.spellings().0
    }

    /// As command lines spell it: `rc11`.
    pub fn lowercase_name(self) -> &'static str {
        &self.genmc_flag()[1..]
    }

    /// The flag that makes GenMC use this model: `-rc11`.
    pub fn genmc_flag(self) -> &'static str {
        self.spellings().1
    }

    /// Takes the name in either case.
    pub fn from_name(name: &str) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|model| model.name().eq_ignore_ascii_case(name))
    }

    /// Whether the model orders events by their dependencies. A graph lacks those, so it cannot
    /// show that such a model allows it.
    pub fn tracks_dependencies(self) -> bool {
        matches!(self, Self::Imm | Self::Arm8)
    }

    fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Self::Sc => ("SC", "-sc"),
            Self::Tso => ("TSO", "-tso"),
            Self::Ra => ("RA", "-ra"),
            Self::Rc11 => ("RC11", "-rc11"),
            Self::Imm => ("IMM", "-imm"),
            Self::Arm8 => ("ARM8", "-arm8"),
        }
    }
}

impl fmt::Display for MemoryModel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}
