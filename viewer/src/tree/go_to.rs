//! Goes to a step by its number or its graph's hash.

use std::sync::Arc;

use figure::text::grouped;
use trace::{StepId, Trace, printable};

use super::{Document, TreeMessage};
use crate::follow::growth;
use crate::outbox::Outbox;
use crate::task::Task;
use crate::{Message, Notice};

/// A hash takes a search, which is returned.
pub fn typed(text: &str, document: &Document, out: &mut Outbox) -> Option<Task> {
    let (text, trace) = (text.trim(), document.trace.clone());
    let Some(number) = parse(text) else {
        let text = printable(text);
        let hint = format!("`{text}` is neither a step number nor a hash");
        out.send(Notice::Hint(hint));
        return None;
    };
    match trace.tree.step(number) {
        Some(step) => out.send(TreeMessage::Select(step)),
        None if u32::try_from(number).is_ok() => {
            out.send(Notice::Hint(no_such_step(&trace, number)));
        }
        None => {
            let search = Task::start(format!("Looking for the hash {number}"), out, move |_| {
                let step = trace.tree.find_hash(number);
                let step = step.ok_or_else(|| format!("no graph has the hash {number}"))?;
                Ok(Some(Message::GoToStepOf(trace, step)))
            });
            return Some(search.about(document));
        }
    }
    None
}

fn parse(text: &str) -> Option<u64> {
    let digits = text.trim_start_matches("Hash:").trim_start_matches('#');
    let digits = digits.trim().replace([',', '_'], "");
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}

/// `earlier` is a reading of the document's trace, which may have grown since.
pub fn step_of(earlier: &Arc<Trace>, step: StepId, document: &Document, out: &mut Outbox) {
    let step = match Arc::ptr_eq(earlier, &document.trace) {
        true => Some(step),
        false => growth::same_step(&earlier.tree, &document.trace.tree, step),
    };
    match step {
        Some(step) => out.send(TreeMessage::Select(step)),
        None => out.send(Notice::hint("that step has moved; try again")),
    }
}

pub fn no_such_step(trace: &Trace, number: u64) -> String {
    format!(
        "there is no step {}: the last is {}",
        grouped(number),
        grouped(trace.tree.step_count() as u64 - 1)
    )
}
