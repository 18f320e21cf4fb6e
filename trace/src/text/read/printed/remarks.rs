//! What GenMC says of the run as a whole: its banner, tips, stages and totals.

use super::errors::error_message;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
}

#[derive(Default)]
pub struct Remarks {
    pub version: String,
    pub model: String,
    pub has_standard_output: bool,
    pub estimates: bool,
    /// The number of samples, where the order of the lines shows it.
    pub samples: Option<usize>,
    /// Estimation found an error, so there was no verification.
    pub estimation_failed: bool,
    /// The run was one of `-mode=estimate`.
    pub only_estimates: bool,
    pub is_random: bool,
    pub is_finished: bool,
    pub verdict: Option<Verdict>,
    pub complete: Option<u64>,
    pub blocked: u64,
    pub has_unnamed_locations: bool,
    /// The first line that only an error's report has, such as `Assertion violation: x == 1`.
    pub error_message: Option<String>,
    /// The first line in which GenMC or its compiler gives up.
    pub last_words: Option<String>,
    /// The banner came before any graph, as it does if standard output is not buffered.
    is_in_order: bool,
}

const STAGES: [&str; 3] = ["Estimation ", "Verification ", "Random exploration "];
const NO_ERRORS: &str = "No errors were detected.";
const COMPLETE_TOTAL: &str = "Number of complete executions explored: ";
const INTERNAL_FAULTS: [&str; 2] = ["BUG: Failure at ", "INTERNAL FAILURE: "];
const SECOND_RUN: &str = "a second run of GenMC shows here, and a file holds one run";

/// Where words such as `*** Verification complete.` begin in a line.
fn stage(line: &str) -> Option<usize> {
    let at = line.rfind("*** ")?;
    let words = &line[at + "*** ".len()..];
    let verdict = STAGES.iter().find_map(|stage| words.strip_prefix(stage))?;
    // Some releases spell it "unsuccesful".
    (verdict.starts_with("complete") || verdict.starts_with("unsucces")).then_some(at)
}

/// Where the words that end a stage begin in a line. Releases before v0.10 have only totals.
pub fn closing_words(line: &str) -> Option<usize> {
    let others = [NO_ERRORS, COMPLETE_TOTAL];
    (stage(line).or_else(|| others.iter().find_map(|words| line.find(words))))
        .or_else(|| internal_fault(line))
}

/// Where GenMC begins to say that one of its own checks has failed.
fn internal_fault(line: &str) -> Option<usize> {
    INTERNAL_FAULTS.iter().find_map(|words| line.find(words))
}

impl Remarks {
    pub fn is_from_genmc(&self) -> bool {
        let has_crashed = |words: &String| internal_fault(words) == Some(0);
        self.has_standard_output || self.last_words.as_ref().is_some_and(has_crashed)
    }

    /// `graphs` is the number of executions that were printed before this line.
    pub fn add_line(&mut self, line: &str, graphs: usize) -> Result<(), String> {
        let word_after = |words| {
            let word = line.split_once(words)?.1.split_whitespace().next()?;
            Some(word.trim_end_matches('.'))
        };
        let number_after = |words| word_after(words)?.parse().ok();
        if let Some(message) = error_message(line) {
            self.error_message.get_or_insert_with(|| message.into());
        }
        if let Some(version) = word_after("GenMC v").filter(|_| line.contains("(LLVM ")) {
            if !self.version.is_empty() {
                return Err(SECOND_RUN.into());
            }
            self.version = version.into();
            self.has_standard_output = true;
            self.is_in_order = graphs == 0 && !self.estimates;
        } else if let Some(model) = word_after("Automatically adjusting memory model to ") {
            self.model = model.into();
        } else if line.contains("WARNING: LKMM support") {
            self.model = "LKMM".into();
        } else if line.contains("Tip: Estimating state-space size") {
            self.estimates = true;
        } else if line.contains("WARNING: Helper mode is not supported in --mode=random") {
            // It comes first, so it is all that tells a random run that was stopped.
            self.is_random = true;
        } else if line.contains("Total wall-clock time: ") && self.estimates && !self.is_finished {
            (self.only_estimates, self.is_finished) = (true, true);
        } else if let Some(at) = stage(line) {
            self.add_stage(&line[at..], graphs);
        } else if line.ends_with(NO_ERRORS) {
            self.verdict.get_or_insert(Verdict::Passed);
        } else if let Some(count) = number_after(COMPLETE_TOTAL) {
            if self.complete.replace(count).is_some() {
                return Err(SECOND_RUN.into());
            }
            (self.has_standard_output, self.is_finished) = (true, true);
        } else if let Some(count) = number_after("Number of blocked executions seen: ") {
            self.blocked = count;
        } else if let Some(at) = internal_fault(line) {
            self.last_words = Some(line[at..].into());
        } else if ["ERROR: ", " error: "].iter().any(|at| line.contains(at)) {
            self.last_words.get_or_insert_with(|| line.into());
        }
        Ok(())
    }

    fn add_stage(&mut self, words: &str, graphs: usize) {
        self.has_standard_output = true;
        let has_failed = words.contains("unsucces");
        if has_failed {
            self.verdict = Some(Verdict::Failed);
        }
        if words.contains("Estimation") {
            self.estimates = true;
            (self.estimation_failed, self.is_finished) = (has_failed, has_failed);
            // With no graph so far, this may be all of standard output ahead of standard error.
            self.samples = (self.is_in_order && graphs > 0).then_some(graphs);
        } else {
            self.is_finished = true;
            self.is_random = words.contains("Random");
            self.verdict.get_or_insert(Verdict::Passed);
        }
    }
}
