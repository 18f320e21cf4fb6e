//! Runs the program as it would be with a fix, and leaves its source as it is.

use std::path::{Path, PathBuf};

use analysis::findings::Explanation;
use orders::TriedFix;
use runner::{Build, Ending, Job, Stop, Update};
use trace::Trace;

use super::Form;
use crate::Loaded;

/// One fix of one finding, with the run that has the finding.
#[derive(Clone, Debug)]
pub struct Trial {
    /// As [`Document`](crate::Document) has them.
    pub name: String,
    pub path: Option<PathBuf>,
    /// It has the finding's step.
    pub loaded: Loaded,
    pub finding: Explanation,
    pub fix: usize,
}

impl Trial {
    pub fn advice(&self) -> impl Iterator<Item = &str> {
        let changes = &self.finding.fixes[self.fix].changes;
        changes.iter().map(|change| change.advice.as_str())
    }
}

/// All that is needed to make a run again.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub form: Form,
    /// The text of the form's program, if that is a litmus test, which may never have been saved.
    litmus: Option<String>,
    /// Each was found in the run with those before it.
    pub trials: Vec<Trial>,
    pub(super) step: Option<u64>,
}

impl Recipe {
    pub(super) fn new(form: Form, step: Option<u64>) -> Recipe {
        Recipe {
            form,
            step,
            ..Recipe::default()
        }
    }

    pub(super) fn of_litmus_trace(trace: &Trace) -> Option<Recipe> {
        let program = &trace.run.header.program;
        let text =
            (trace.run.source_text(program)).filter(|_| runner::is_litmus(program.as_ref()))?;
        let form = Form {
            program: program.clone(),
            model: Some(trace.run.model()),
            ..Form::default()
        };
        Some(Recipe {
            litmus: Some(text.into()),
            ..Recipe::new(form, None)
        })
    }

    pub(super) fn with(mut self, trial: Trial) -> Recipe {
        self.trials.push(trial);
        Recipe { step: None, ..self }
    }

    pub(super) fn job(&self, folder: &Path) -> Result<(Job, Build), String> {
        let (mut job, build) = self.form.job(folder)?;
        if let Some(text) = &self.litmus {
            job.program = job.output.with_extension("litmus");
            crate::files::write(&job.program, |file| file.write_all(text.as_bytes()))?;
        }
        Ok((job, build))
    }

    pub(super) fn run(
        &self,
        (job, build): &(Job, Build),
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<Ending, runner::Error> {
        if let Some(isp) = self.form.isp().map_err(runner::Error::Job)? {
            return isp.run(job, build, stop, update);
        }
        if self.trials.is_empty() {
            return runner::run_with(job, build, stop, update).map(Ending::from);
        }
        let fixes = self.trials.iter().map(|trial| TriedFix {
            trace: &trial.loaded.trace,
            finding: &trial.finding,
            fix: trial.fix,
        });
        orders::try_fixes(job, build, &Vec::from_iter(fixes), stop, update).map(Ending::from)
    }
}

impl Form {
    /// The form that repeats the command line of a recorded run. It keeps this one's GenMC.
    pub(super) fn repeating(&self, trace: &Trace) -> Result<Form, String> {
        let (header, advice) = (&trace.run.header, "open the program itself to try a fix");
        let arguments = header.arguments.iter().map(String::as_str);
        // The last argument is GenMC's input. `run` gives it linked IR for several files.
        let mut arguments: Vec<_> = arguments.collect();
        if header.program.is_empty() || arguments.pop() != Some(&header.program) {
            return Err(format!(
                "this trace does not say how to build its program; {advice}"
            ));
        }
        if !Path::new(&header.program).is_file() {
            let mut sources = trace.run.files.iter();
            let source = sources.find(|file| file.path == header.program);
            let folder = source.map(|file| file.directory.as_str());
            let folder = folder.filter(|folder| folder.starts_with('/'));
            let folder = folder.unwrap_or("the folder where the trace was recorded");
            let program = &header.program;
            return Err(format!(
                "{program} is not here; start the viewer in {folder}, or {advice}"
            ));
        }
        let split = arguments.iter().position(|&word| word == "--");
        let (own, compilers) = arguments.split_at(split.unwrap_or(arguments.len()));
        let own = own
            .iter()
            .filter(|word| !word.trim_start_matches('-').starts_with("trace-"));
        let own = own.map(|word| shlex::try_quote(word).unwrap_or_default());
        // GenMC hands the compiler's flags to a shell, so they are quoted already.
        let words: Vec<_> = own
            .chain(compilers.iter().map(|&word| word.into()))
            .collect();
        Ok(Form {
            program: header.program.clone(),
            arguments: words.join(" "),
            genmc: self.genmc.clone(),
            ..Form::default()
        })
    }
}
