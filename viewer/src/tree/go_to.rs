//! Goes to a step by its number or its graph's hash.

use std::sync::Arc;

use figure::text::grouped;
use trace::printable;

use super::{Document, TreeMessage};
use crate::open::reading::{Reading, unreadable};
use crate::outbox::Outbox;
use crate::task::Task;
use crate::{Message, Notice};

/// A smaller number past the last step is taken for a mistake. One hash in a million is smaller.
const SMALLEST_HASH: u64 = 1 << 44;

/// A hash takes a search, which is returned.
pub fn typed(text: &str, document: &Document, out: &mut Outbox) -> Option<Task> {
    let (text, reading) = (text.trim(), document.reading.clone());
    let Some(number) = parse(text) else {
        let text = printable(text);
        let hint = format!("`{text}` is neither a step number nor a hash");
        out.send(Notice::Hint(hint));
        return None;
    };
    if number < SMALLEST_HASH.max(reading.summary.steps) {
        out.send(TreeMessage::SelectNumber(number));
        return None;
    }
    let description = format!("Looking for the hash {number}");
    let search = Task::start(description, out, move |context| {
        reading.give_way();
        let step = reading.store.find_hash(number, &context.progress);
        let step = step.map_err(unreadable)?;
        let step = step.ok_or_else(|| format!("no graph has the hash {number}"))?;
        Ok(Some(Message::GoToStepOf(reading, step)))
    });
    Some(search.about(document))
}

fn parse(text: &str) -> Option<u64> {
    let digits = text.trim_start_matches("Hash:").trim_start_matches('#');
    let digits = digits.trim().replace([',', '_'], "");
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}

/// `earlier` is a reading of the document's trace. If that has grown since, and several workers
/// may have renumbered its steps, this returns the search for the step.
pub fn step_of(
    earlier: Arc<Reading>,
    number: u64,
    document: &Document,
    out: &mut Outbox,
) -> Option<Task> {
    let latest = document.reading.clone();
    if latest.summary.run.header.workers <= 1 || latest.summary.steps == earlier.summary.steps {
        out.send(TreeMessage::SelectNumber(number));
        return None;
    }
    let search = Task::start("Looking for the step".into(), out, move |_| {
        let moved = latest.file.same_step(&earlier.file, number);
        Ok(Some(match moved.map_err(unreadable)? {
            Some(number) => Message::GoToStepOf(latest, number),
            None => Notice::hint("that step has moved; try again").into(),
        }))
    });
    Some(search.about(document))
}

pub fn no_such_step(reading: &Reading, number: u64) -> String {
    format!(
        "there is no step {}: the last is {}",
        grouped(number),
        grouped(reading.summary.steps - 1)
    )
}
