//! The tabs for profile, outcomes and find, and how any answer is shown.

use eframe::egui::{Label, ProgressBar, RichText, ScrollArea, Ui};
use figure::Ink;
use figure::text::counted;
use trace::printable;

use super::{Answered, Mistake, ProfileForm, Question, QuestionMessage, StepOf, flame, table};
use crate::tools::Tool;
use crate::widgets::{View, field, tinted};

const PROFILE_FORMS: [(ProfileForm, &str); 4] = [
    (ProfileForm::Flame, "Flame graph"),
    (ProfileForm::Calls, "By call"),
    (ProfileForm::Lines, "By line"),
    (ProfileForm::Variables, "By variable"),
];
const PROFILE_KEY: &str = "\
executions: those below any of the row's choices, so rows overlap
factor: how many times smaller the run would be without those choices
weight: its part of the run, if each execution is split among its choices
rf, co: those below a choice of that kind
last: those whose last choice it made
step: its costliest choice";
const QUERY_KEY: &str = "\
Join conditions with and, or, not and brackets:
  complete, blocked, moot, inconsistent, error, warning, witness
  read x = 0 and read y = 0
  blocked and not thread 2 write flag
  line 16 from thread 1 line 9
  read x from init
  complete and final count != 3";
const OPERATION_QUERY_KEY: &str = "\
Join conditions with and, or, not and brackets:
  complete, blocked, error, warning
  send, receive, probe, collective, wait, wildcard, pending, or a call's name
  blocked and wildcard line 11 from rank 2
  rank 1 Isend tag 5";

pub fn show(ui: &mut Ui, view: &mut View, tool: Tool) {
    ui.horizontal_wrapped(|ui| form(ui, view, tool));
    answer(ui, view, tool, None);
}

pub fn form(ui: &mut Ui, view: &mut View, tool: Tool) {
    let questions = &view.state.questions;
    let Some(asked) = questions.question(tool) else {
        return;
    };
    let mut question = asked.clone();
    let has_memory = view.state.vocabulary().has_memory;
    let narrow = |ui: &mut Ui, variables| {
        has_memory.then(|| field(ui, variables, "Variables", "all variables, or: x, y", 220.0))
    };
    match &mut question {
        Question::Profile(chosen) => {
            for (form, label) in PROFILE_FORMS {
                ui.selectable_value(chosen, form, view.say(label));
            }
            let key = PROFILE_KEY
                .lines()
                .filter(|line| has_memory || !line.starts_with("rf, co"));
            let key = view.say(&Vec::from_iter(key).join("\n"));
            ui.weak("What the figures mean").on_hover_text(key);
        }
        Question::Outcomes { .. } if !has_memory => {}
        Question::Outcomes {
            variables,
            reads,
            final_values,
        } => {
            narrow(ui, variables);
            ui.checkbox(reads, "Values read");
            ui.checkbox(final_values, "Final values");
        }
        Question::Find { query } => {
            let width = (ui.available_width() - 120.0).min(640.0);
            let example = if has_memory {
                "read x = 0 and not blocked"
            } else {
                "wildcard from rank 2"
            };
            field(ui, query, "Query", example, width);
        }
        Question::Diff { variables } => drop(narrow(ui, variables)),
    }
    if question != asked {
        view.send(QuestionMessage::Ask(question));
    }
    progress(ui, view, tool);
}

fn progress(ui: &mut Ui, view: &mut View, tool: Tool) {
    let (questions, document) = (&view.state.questions, view.state.document.as_ref());
    let again = QuestionMessage::Repeat(tool);
    if let Some(done) = questions.scanned() {
        let bar = ProgressBar::new(done)
            .desired_width(160.0)
            .show_percentage();
        ui.add(bar).accessible_name("Progress of the answer");
        view.button(ui, "Stop", "Give up this answer", QuestionMessage::Stop);
    } else if questions.is_busy() {
        ui.weak("Working…");
    } else if let Some((answered, document)) = questions.answered(tool).zip(document) {
        let steps = answered.input.reading.summary.steps;
        if answered.is_stopped {
            ui.weak("Stopped.");
            view.button(ui, "Start again", "Work out the answer", again);
        } else if steps != document.reading.summary.steps && document.reading.is_large() {
            ui.weak(format!("Of the first {}.", counted(steps, "step")));
            view.button(ui, "Update", "Answer for all that has been explored", again);
        }
    }
}

/// `marked` is the row to mark if none has been clicked.
pub fn answer(ui: &mut Ui, view: &mut View, tool: Tool, marked: Option<StepOf>) {
    let Some(
        answered @ Answered {
            input,
            result,
            chosen,
            zoomed,
            is_stopped: false,
            ..
        },
    ) = view.state.questions.answered(tool)
    else {
        return;
    };
    let query = match &input.question {
        Question::Find { query } => Some(query.as_str()),
        _ => None,
    };
    let answer = match result {
        Ok(answer) if query.is_none_or(|query| !query.trim().is_empty()) => answer,
        _ => {
            ScrollArea::both().auto_shrink(false).show(ui, |ui| {
                if let Err(mistake) = result {
                    point_at(ui, view, query.unwrap_or_default(), mistake);
                }
                if query.is_some() {
                    let key = if view.state.vocabulary().has_memory {
                        QUERY_KEY
                    } else {
                        OPERATION_QUERY_KEY
                    };
                    ui.add(Label::new(RichText::new(key).monospace().weak()).extend());
                }
            });
            return;
        }
    };
    ui.add(Label::new(printable(&answer.summary)).truncate());
    if let Some((remark, step)) = &answer.remark
        && ui.link(printable(remark)).clicked()
    {
        view.send(QuestionMessage::Choose(tool, StepOf::ThisRun(*step)));
    }
    for note in &answer.notes {
        ui.add(Label::new(tinted(view, &format!("Note: {note}"), Ink::Blocked)).truncate());
    }
    if let Some(calls) = &answer.calls {
        flame::show(ui, view, calls, *zoomed);
    } else if let Some(target) = table::show(ui, answered, chosen.or(marked)) {
        view.send(QuestionMessage::Choose(tool, target));
    }
}

fn point_at(ui: &mut Ui, view: &View, query: &str, mistake: &Mistake) {
    if let Some(span) = &mistake.span {
        let width = |bytes| {
            query
                .get(bytes)
                .map_or(0, |text| printable(text).chars().count())
        };
        let (before, within) = (width(0..span.start), width(span.clone()).max(1));
        let carets = format!("{}{}", " ".repeat(before), "^".repeat(within));
        ui.add(Label::new(RichText::new(printable(query)).monospace()).extend());
        ui.add(Label::new(tinted(view, &carets, Ink::Error).monospace()).extend());
    }
    ui.label(tinted(view, &mistake.message, Ink::Error));
}
