//! A test's final condition, which prints as herd prints it.

use crate::program::Value;
use std::fmt;

/// Registers sort before locations, as in herd's final states.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable {
    Register {
        thread: usize,
        name: String,
        index: usize,
    },
    Location {
        name: String,
        index: usize,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantifier {
    Exists,
    NotExists,
    Forall,
}

#[derive(Debug, Clone)]
pub enum Proposition {
    Constant(bool),
    Equals(Variable, Value),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Implies(Box<[Self; 2]>),
}

#[derive(Debug, Clone)]
pub struct Condition {
    pub quantifier: Quantifier,
    pub proposition: Proposition,
}

impl Proposition {
    pub fn holds(&self, value_of: &impl Fn(&Variable) -> Value) -> bool {
        match self {
            Self::Constant(truth) => *truth,
            Self::Equals(variable, value) => value_of(variable) == *value,
            Self::Not(inner) => !inner.holds(value_of),
            Self::And(parts) => parts.iter().all(|part| part.holds(value_of)),
            Self::Or(parts) => parts.iter().any(|part| part.holds(value_of)),
            Self::Implies(parts) => !parts[0].holds(value_of) || parts[1].holds(value_of),
        }
    }

    /// Whether `part` is written in brackets. Around and within `=>` they are always shown, since
    /// herd's precedence surprises most readers.
    fn brackets(&self, part: &Self) -> bool {
        matches!(
            (self, part),
            (_, Self::Implies(_))
                | (Self::Implies(_), Self::And(_) | Self::Or(_))
                | (Self::And(_), Self::Or(_))
        )
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Register { thread, name, .. } => write!(f, "{thread}:{name}"),
            Self::Location { name, .. } => write!(f, "[{name}]"),
        }
    }
}

impl fmt::Display for Proposition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (parts, connective) = match self {
            Self::Constant(truth) => return write!(f, "{truth}"),
            Self::Equals(variable, value) => return write!(f, "{variable}={value}"),
            Self::Not(inner) => return write!(f, "not ({inner})"),
            Self::And(parts) => (&parts[..], " /\\ "),
            Self::Or(parts) => (&parts[..], " \\/ "),
            Self::Implies(parts) => (&parts[..], " => "),
        };
        for (index, part) in parts.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { connective })?;
            if self.brackets(part) {
                write!(f, "({part})")?;
            } else {
                part.fmt(f)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quantifier = match self.quantifier {
            Quantifier::Exists => "exists",
            Quantifier::NotExists => "~exists",
            Quantifier::Forall => "forall",
        };
        write!(f, "{quantifier} ({})", self.proposition)
    }
}
