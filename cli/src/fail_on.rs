//! `--fail-on`, which turns findings into an exit status.

use crate::output;
use analysis::findings::{Explanation, FindingKind};
use clap::builder::PossibleValuesParser;

const KINDS: [FindingKind; 5] = [
    FindingKind::Error,
    FindingKind::Deadlock,
    FindingKind::Vacuous,
    FindingKind::Leak,
    FindingKind::Warning,
];

#[derive(clap::Args)]
pub struct FailOn {
    /// Exit with 1 if there is a finding of one of these kinds, such as error,deadlock,vacuous
    #[arg(
        long = "fail-on",
        value_name = "KINDS",
        value_delimiter = ',',
        ignore_case = true,
        value_parser = PossibleValuesParser::new(KINDS.map(FindingKind::name))
    )]
    kinds: Vec<String>,
}

impl FailOn {
    pub fn is_given(&self) -> bool {
        !self.kinds.is_empty()
    }

    pub fn includes(&self, kind: FindingKind) -> bool {
        (self.kinds.iter()).any(|name| name.eq_ignore_ascii_case(kind.name()))
    }

    /// The exit status. If it is not 0, standard error says why.
    pub fn status(&self, findings: &[Explanation]) -> u8 {
        let Some(finding) = findings.iter().find(|finding| self.includes(finding.kind)) else {
            return 0;
        };
        let (kind, message) = (finding.kind.name(), &finding.message);
        output::remark("failed", format_args!("--fail-on {kind}: {message}"));
        1
    }
}
