//! What GenMC says of the run as a whole: its banner, tips, stages and totals.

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
    pub is_random: bool,
    pub is_finished: bool,
    pub complete: Option<u64>,
    pub blocked: u64,
    pub has_unnamed_locations: bool,
    /// The banner came before any graph, as it does if standard output is not buffered.
    is_in_order: bool,
}

const STAGES: [&str; 3] = ["Estimation ", "Verification ", "Random exploration "];

/// Where words such as `*** Verification complete.` begin in a line.
pub fn stage(line: &str) -> Option<usize> {
    let at = line.rfind("*** ")?;
    let words = &line[at + "*** ".len()..];
    let verdict = STAGES.iter().find_map(|stage| words.strip_prefix(stage))?;
    // Some releases spell it "unsuccesful".
    (verdict.starts_with("complete") || verdict.starts_with("unsucces")).then_some(at)
}

impl Remarks {
    /// `graphs` is the number of executions that were printed before this line.
    pub fn add_line(&mut self, line: &str, graphs: usize) -> Result<(), String> {
        let word_after = |words| {
            let word = line.split_once(words)?.1.split_whitespace().next()?;
            Some(word.trim_end_matches('.'))
        };
        let number_after = |words| word_after(words)?.parse().ok();
        if let Some(version) = word_after("GenMC v").filter(|_| line.contains("(LLVM ")) {
            if !self.version.is_empty() {
                return Err("a second run of GenMC begins here, and a file holds one run".into());
            }
            self.version = version.into();
            self.has_standard_output = true;
            self.is_in_order = graphs == 0 && !self.estimates;
        } else if let Some(model) = word_after("Automatically adjusting memory model to ") {
            self.model = model.into();
        } else if line.contains("Tip: Estimating state-space size") {
            self.estimates = true;
        } else if let Some(at) = stage(line) {
            self.add_stage(&line[at..], graphs);
        } else if let Some(count) = number_after("Number of complete executions explored: ") {
            self.complete = Some(count);
            (self.has_standard_output, self.is_finished) = (true, true);
        } else if let Some(count) = number_after("Number of blocked executions seen: ") {
            self.blocked = count;
        }
        Ok(())
    }

    fn add_stage(&mut self, words: &str, graphs: usize) {
        self.has_standard_output = true;
        if words.contains("Estimation") {
            self.estimates = true;
            self.estimation_failed = !words.contains("complete");
            self.is_finished = self.estimation_failed;
            // With no graph so far, this may be all of standard output ahead of standard error.
            self.samples = (self.is_in_order && graphs > 0).then_some(graphs);
        } else {
            self.is_finished = true;
            self.is_random = words.contains("Random");
        }
    }
}
