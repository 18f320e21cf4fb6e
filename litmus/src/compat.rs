//! The part of [`MemoryModel`] that the explorer has, as the type of its own that callers match on.

use std::fmt;
use trace::MemoryModel;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Model {
    Sc,
    Tso,
    Ra,
    #[default]
    Rc11,
}

impl From<Model> for MemoryModel {
    fn from(model: Model) -> Self {
        match model {
            Model::Sc => Self::Sc,
            Model::Tso => Self::Tso,
            Model::Ra => Self::Ra,
            Model::Rc11 => Self::Rc11,
        }
    }
}

impl Model {
    pub const ALL: [Self; 4] = [Self::Sc, Self::Tso, Self::Ra, Self::Rc11];

    pub fn name(self) -> &'static str {
        MemoryModel::from(self).name()
    }

    /// In either case.
    pub fn from_name(name: &str) -> Option<Self> {
        let is_named = |model: &Self| model.name().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(is_named)
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
