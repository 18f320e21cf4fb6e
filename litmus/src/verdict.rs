//! Gathers the final states, and prints them with the verdict as herd does.

use crate::Test;
use crate::condition::{Quantifier, Variable};
use crate::graph::Graph;
use crate::program::Value;
use crate::thread::Machine;
use std::collections::BTreeSet;
use std::fmt;

pub struct Verdict<'a> {
    test: &'a Test,
    /// The values of the test's observed variables.
    states: BTreeSet<Vec<Value>>,
    /// Executions in which the proposition holds, and in which it does not.
    positive: u64,
    negative: u64,
    /// Some execution has a data race.
    pub is_undefined: bool,
}

impl<'a> Verdict<'a> {
    pub fn new(test: &'a Test) -> Self {
        Self {
            test,
            states: BTreeSet::new(),
            positive: 0,
            negative: 0,
            is_undefined: false,
        }
    }

    /// Counts a complete execution, and says whether the proposition holds in it.
    pub fn count(&mut self, graph: &Graph, machine: &mut Machine) -> bool {
        let (test, mut last_run) = (self.test, None);
        let final_value = |variable: &Variable| match *variable {
            Variable::Register { thread, index, .. } => {
                if last_run.replace(thread) != Some(thread) {
                    let ran = machine.run(test, graph, thread);
                    debug_assert!(ran.is_ok(), "the execution is complete");
                }
                machine.registers[index]
            }
            Variable::Location { index, .. } => {
                let last = graph.writes(Some(index)).next_back();
                last.map_or(test.locations[index], |write| graph[write].value)
            }
        };
        let state: Vec<_> = test.observed.iter().map(final_value).collect();
        let value_of = |variable: &_| state[test.observed.partition_point(|v| v < variable)];
        let holds = test.condition.proposition.holds(&value_of);
        self.positive += u64::from(holds);
        self.negative += u64::from(!holds);
        self.states.insert(state);
        holds
    }
}

impl fmt::Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (test, positive, negative) = (self.test, self.positive, self.negative);
        let name = trace::printable(&test.name);
        let (claim, is_met, witnesses) = match test.condition.quantifier {
            Quantifier::Exists => ("Allowed", positive > 0, (positive, negative)),
            Quantifier::NotExists => ("Forbidden", positive == 0, (negative, positive)),
            Quantifier::Forall => ("Required", negative == 0, (positive, negative)),
        };
        writeln!(f, "Test {name} {claim}\nStates {}", self.states.len())?;
        for state in &self.states {
            let pairs = test.observed.iter().zip(state);
            let pairs: Vec<_> = pairs.map(|(at, value)| format!("{at}={value};")).collect();
            writeln!(f, "{}", pairs.join(" "))?;
        }
        let answer = match (self.is_undefined, is_met) {
            (true, _) => "Undef",
            (_, true) => "Ok",
            (_, false) => "No",
        };
        writeln!(f, "{answer}\nWitnesses")?;
        writeln!(f, "Positive: {} Negative: {}", witnesses.0, witnesses.1)?;
        if self.is_undefined {
            writeln!(f, "Flag *undef*")?;
        }
        let frequency = match (positive, negative) {
            (0, _) => "Never",
            (_, 0) => "Always",
            _ => "Sometimes",
        };
        writeln!(f, "Condition {}", test.condition)?;
        writeln!(f, "Observation {name} {frequency} {positive} {negative}")
    }
}
