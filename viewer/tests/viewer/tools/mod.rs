//! The tools below the tree.

mod export;
mod follow;
mod litmus;
mod questions;
mod run;
mod trial;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::{Message, Notice, State};

use crate::session::{Window, wait};

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn opening(path: impl Into<PathBuf>) -> Message {
    let (path, step) = (path.into(), None);
    Message::Open { path, step }
}

fn errors(state: &State) -> String {
    let errors = state.notices.iter().filter_map(|notice| match notice {
        Notice::Error(reason) => Some(reason.as_str()),
        _ => None,
    });
    errors.collect()
}

/// Clicks, and waits for the work that it starts.
fn choose(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.remove_cursor();
    wait(window);
}

/// Types over what a field holds.
fn fill(window: &mut Window, label: &str, text: &str) {
    window.get_by_label(label).focus();
    window.step();
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.get_by_label(label).type_text(text);
    wait(window);
}

/// For work that does not end by itself. The deadline only turns a hang into a failure.
pub fn until<T>(subject: &mut T, advance: fn(&mut T), is_reached: impl Fn(&T) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    advance(subject);
    while !is_reached(subject) {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
        advance(subject);
    }
}

fn steps(state: &State) -> u64 {
    (state.document.as_ref()).map_or(0, |document| document.reading.summary.steps)
}
