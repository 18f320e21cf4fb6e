//! Which lines and calls make the run big.

use super::inline_svg::{InlineSvg, Palette, Pointed};
use analysis::questions::RunProfile;
use askama::Template;
use figure::text::grouped;
use figure::{Flame, Subject};
use trace::{Run, printable};

const FLAME_WIDTH: f64 = 1180.0;
const MAX_SHAPES: usize = 1500;
const MAX_ROWS: usize = 10;

#[derive(Template)]
#[template(path = "profile.html")]
pub struct ProfileSection {
    remarks: Vec<String>,
    flame: Option<InlineSvg>,
    headings: Vec<String>,
    numeric_columns: usize,
    rows: Vec<Vec<String>>,
    more_rows: usize,
    /// The explorer's word for one.
    execution: &'static str,
}

impl ProfileSection {
    pub fn new(profile: &RunProfile, run: &Run, palette: &mut Palette) -> Self {
        let calls = &profile.calls;
        let shown = |text: &String| printable(text).into_owned();
        let mut remarks = vec![profile.summary(run, grouped) + "."];
        remarks.extend(profile.stop_remark().map(|(remark, _)| remark));
        let pointed = |subject: &Subject| {
            let &Subject::Call(index) = subject else {
                return None;
            };
            let node = &calls.nodes[index];
            let factor = node.cost.factor_text(calls.executions, grouped);
            let tooltip = format!("{} {factor}", shown(&node.name));
            Some(Pointed {
                tooltip,
                marked_line: None,
            })
        };
        let flame = (!calls.nodes.is_empty()).then(|| Flame::new(calls, None, FLAME_WIDTH));
        let description = "The calls that make choices, as a flame graph";
        let table = profile.line_table(run, grouped);
        let row = |index| table.row(index).cells.iter().map(shown).collect();
        Self {
            remarks: remarks.iter().map(shown).collect(),
            flame: flame.and_then(|flame| {
                InlineSvg::new(flame.drawing(), description, MAX_SHAPES, palette, pointed)
            }),
            rows: (0..table.row_count.min(MAX_ROWS)).map(row).collect(),
            more_rows: table.row_count.saturating_sub(MAX_ROWS),
            execution: run.vocabulary().execution,
            numeric_columns: table.numeric_columns,
            headings: table.headings,
        }
    }
}
