//! A run and its findings as one HTML page that needs no network and no scripts.
//!
//! The modules here gather plain text, and the templates beside them escape it.

mod excerpts;
mod finding;
mod inline_svg;
mod pictures;
mod profile;

use analysis::findings::{Explanation, FindingKind};
use analysis::questions::{counted, profile_run, summary_rows};
use askama::Template;
use excerpts::Sources;
use figure::text::grouped;
use finding::FindingSection;
use inline_svg::Palette;
use profile::ProfileSection;
use trace::{Error, Exploration, Progress, Summary, printable};

/// Further findings are only named, to keep the page small.
const MAX_DETAILED: usize = 12;

#[derive(Template)]
#[template(path = "page.html")]
struct ReportPage<'a> {
    title: String,
    /// Such as `1 error, 2 warnings`.
    verdict: String,
    /// The gravest kind of finding, which colours the verdict.
    verdict_kind: &'static str,
    /// The model and the counts, in one line.
    scope: String,
    facts: Vec<(&'static str, String)>,
    warnings: Vec<String>,
    findings: Vec<FindingSection<'a>>,
    further_findings: &'a [Explanation],
    blocked: &'a [Explanation],
    /// A flat list of executions has no choices to count.
    profile: Option<ProfileSection>,
    palette: Palette,
    /// The most marked lines that one finding has. Each needs a rule in the style sheet.
    max_marked_lines: usize,
}

/// `findings` are those of [`explain_run`](analysis::findings::explain_run), gravest first. `name` is the
/// title if the trace does not name its program.
pub fn html_report(
    run: &impl Exploration,
    findings: &[Explanation],
    name: &str,
    progress: &Progress,
) -> Result<String, Error> {
    let (faults, blocked) =
        findings.split_at(findings.partition_point(|at| at.kind < FindingKind::Blocked));
    let (detailed, further_findings) = faults.split_at(faults.len().min(MAX_DETAILED));
    let steps: Vec<_> = detailed.iter().map(|finding| finding.step).collect();
    let (summary, trace) = (run.summary(), run.paths_to(&steps)?);
    let profile = summary.run.has_tree().then(|| profile_run(run, progress));
    let profile = profile.transpose()?;
    let (sources, mut palette) = (Sources::new(&trace.run), Palette::default());
    let findings: Vec<_> = (detailed.iter().zip(1..))
        .filter_map(|(finding, number)| {
            FindingSection::new(&trace, finding, number, &sources, &mut palette)
        })
        .collect();
    let program = &trace.run.header.program;
    let facts = summary_rows(&summary).into_iter();
    let page = ReportPage {
        title: printable(if program.is_empty() { name } else { program }).into(),
        verdict: verdict(faults),
        verdict_kind: faults.first().map_or("none", |gravest| gravest.kind.name()),
        scope: scope(&summary),
        facts: facts
            .map(|(label, text)| (label, printable(&text).into()))
            .collect(),
        warnings: (summary.warnings.iter())
            .map(|at| printable(&at.to_string()).into())
            .collect(),
        max_marked_lines: findings.iter().map(|at| at.marked_lines).max().unwrap_or(0),
        findings,
        further_findings,
        blocked,
        profile: profile.map(|profile| ProfileSection::new(&profile, &summary.run, &mut palette)),
        palette,
    };
    Ok(page.to_string())
}

fn verdict(faults: &[Explanation]) -> String {
    let count = |kind: &[Explanation]| match kind[0].kind {
        FindingKind::Vacuous => "inconclusive".into(),
        _ => counted(kind.len() as u64, kind[0].kind.name(), grouped),
    };
    let counts: Vec<_> = faults
        .chunk_by(|a, b| a.kind == b.kind)
        .map(count)
        .collect();
    match counts.is_empty() {
        true => "No findings".into(),
        false => counts.join(", "),
    }
}

fn scope(Summary { run, tally, .. }: &Summary) -> String {
    let (complete, blocked) = (grouped(tally.complete), grouped(tally.blocked));
    let has_counts = run.has_ends() && run.has_tree();
    let counts = has_counts.then(|| {
        format!(
            "{}s: {complete} complete, {blocked} blocked",
            run.vocabulary().execution
        )
    });
    let model = (!run.header.model.is_empty()).then(|| printable(&run.header.model).into_owned());
    model
        .into_iter()
        .chain(counts)
        .collect::<Vec<_>>()
        .join(" · ")
}
