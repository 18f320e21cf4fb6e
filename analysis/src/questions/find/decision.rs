//! A formula as a list of tests, each of which says where to go next. It is evaluated for every
//! execution, and this is several times quicker than descending the formula.

use super::query::Formula;

/// Any place past the tests ends the evaluation.
const HOLDS: usize = usize::MAX;
const FAILS: usize = usize::MAX - 1;

/// Each test with the places to go to if it fails, and if it holds.
pub struct Decision<T>(Vec<(T, [usize; 2])>);

impl<T> Decision<T> {
    /// Makes the tests in the order in which their conditions were written.
    pub fn new<C, E>(
        formula: &Formula<C>,
        mut test: impl FnMut(&C) -> Result<T, E>,
    ) -> Result<Self, E> {
        let mut decision = Self(Vec::new());
        decision.add(formula, [FAILS, HOLDS], &mut test)?;
        Ok(decision)
    }

    fn add<C, E>(
        &mut self,
        formula: &Formula<C>,
        [fails, holds]: [usize; 2],
        test: &mut impl FnMut(&C) -> Result<T, E>,
    ) -> Result<(), E> {
        match formula {
            Formula::Holds(condition) => self.0.push((test(condition)?, [fails, holds])),
            Formula::Not(formula) => self.add(formula, [holds, fails], test)?,
            Formula::All(parts) | Formula::Any(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let next = self.0.len() + conditions(part);
                    let places = match formula {
                        _ if index + 1 == parts.len() => [fails, holds],
                        Formula::All(_) => [fails, next],
                        _ => [next, holds],
                    };
                    self.add(part, places, test)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn evaluate(&self, holds: impl Fn(&T) -> bool) -> bool {
        let mut place = 0;
        while let Some((test, next)) = self.0.get(place) {
            place = next[usize::from(holds(test))];
        }
        place == HOLDS
    }
}

fn conditions<C>(formula: &Formula<C>) -> usize {
    match formula {
        Formula::Holds(_) => 1,
        Formula::Not(formula) => conditions(formula),
        Formula::All(parts) | Formula::Any(parts) => parts.iter().map(conditions).sum(),
    }
}
