//! The form that starts GenMC or ISP, and its console.

use eframe::egui::{Frame, Grid, Label, Margin, Panel, RichText, ScrollArea, TextStyle, Ui};
use figure::Ink;
use figure::text::counted;
use trace::MemoryModel;

use super::{Console, Form, RunMessage, Runs, Stream};
use crate::Message;
use crate::widgets::{View, field, is_entered, progress};

pub fn show(ui: &mut Ui, view: &mut View) {
    let runs = &view.state.run;
    let side = Frame::new().inner_margin(Margin {
        right: 10,
        ..Margin::ZERO
    });
    let width = (ui.available_width() * 0.5).min(480.0);
    Panel::left("form")
        .frame(side)
        .resizable(false)
        .exact_size(width)
        .show(ui, |ui| {
            ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| form(ui, view, runs));
        });
    Frame::new()
        .inner_margin(Margin {
            left: 10,
            ..Margin::ZERO
        })
        .show(ui, |ui| {
            ui.horizontal_wrapped(|ui| controls(ui, view, runs));
            console(ui, view, &runs.console);
        });
}

fn form(ui: &mut Ui, view: &mut View, runs: &Runs) {
    let (mut form, mut starts) = (runs.form.clone(), false);
    let width = ui.available_width() - 120.0;
    Grid::new("fields")
        .num_columns(2)
        .spacing([10.0, 3.0])
        .show(ui, |ui| {
            ui.label("Explorer:");
            ui.horizontal(|ui| {
                ui.selectable_value(&mut form.uses_isp, false, "GenMC, for threads");
                ui.selectable_value(&mut form.uses_isp, true, "ISP, for MPI")
                    .on_hover_text("ISP or its MPI listens on all network interfaces");
            });
            ui.end_row();
            ui.label(if form.uses_isp { "Checks:" } else { "Model:" });
            ui.horizontal_wrapped(|ui| switches(ui, &mut form));
            ui.end_row();
            for (text, name, hint) in fields(&mut form) {
                ui.label(format!("{name}:"));
                let field = field(ui, text, name, hint, width);
                starts |= is_entered(ui, &field);
                ui.end_row();
            }
        });
    if form != runs.form {
        view.send(RunMessage::Edit(form));
    }
    if starts {
        view.send(RunMessage::Start);
    }
}

/// Each field's text, name and hint.
fn fields(form: &mut Form) -> Vec<(&mut String, &'static str, &'static str)> {
    let build = "compile_commands.json, or its folder";
    let mut fields = vec![
        (&mut form.more_files, "More files", "queue.c lock.c"),
        (&mut form.compile_commands, "Build flags", build),
        (&mut form.defines, "Defines", "N=3 BUG"),
        (
            &mut form.include_dirs,
            "Include paths",
            "include \"../my lib\"",
        ),
    ];
    let program = if form.uses_isp {
        fields.insert(0, (&mut form.isp.ranks, "Ranks", "2"));
        fields.extend([
            (
                &mut form.isp.program_arguments,
                "Program args",
                "input.txt 100",
            ),
            (&mut form.arguments, "Arguments", "-z true -- -std=c11"),
            (&mut form.isp.path, "ISP", "$ISP, or isp on the path"),
        ]);
        "a .c or .cpp file, or what ispcc built"
    } else {
        fields.extend([
            (&mut form.arguments, "Arguments", "-unroll=3 -- -std=c11"),
            (&mut form.genmc, "GenMC", "$GENMC, or genmc on the path"),
        ]);
        "a .c, .cpp or .ll file"
    };
    fields.insert(0, (&mut form.program, "Program", program));
    fields
}

fn switches(ui: &mut Ui, form: &mut Form) {
    if form.uses_isp {
        ui.checkbox(&mut form.isp.unbuffered, "Unbuffered sends")
            .on_hover_text("Let each send wait for its receive, as MPI may");
        ui.checkbox(&mut form.isp.barriers, "Irrelevant barriers")
            .on_hover_text("Look for barriers that can be removed");
    } else {
        ui.selectable_value(&mut form.model, None, "Default");
        for &model in MemoryModel::ALL {
            ui.selectable_value(&mut form.model, Some(model), model.name());
        }
    }
}

fn controls(ui: &mut Ui, view: &mut View, runs: &Runs) {
    let has_run = runs.is_running() || runs.ending.is_some();
    let label = if has_run { "Run again" } else { "Start" };
    view.button(
        ui,
        label,
        "Compile and explore the program",
        RunMessage::Start,
    );
    if runs.is_running() {
        view.button(
            ui,
            "Stop",
            "End the run, and keep its trace so far",
            RunMessage::Stop,
        );
    }
    let on_show = (view.state.document.as_ref()).and_then(|document| document.path.as_ref());
    if let Some(path) = runs.recorded.clone().filter(|path| on_show != Some(path)) {
        let tip = "Go back to the trace of this run";
        view.button(
            ui,
            "Show its trace",
            tip,
            Message::Open { path, step: None },
        );
    }
    if !runs.console.lines.is_empty() && ui.button("Copy output").clicked() {
        let lines = runs
            .console
            .lines
            .iter()
            .map(|(_, line)| format!("{line}\n"));
        ui.ctx().copy_text(lines.collect());
    }
    let status = match &runs.ending {
        _ if runs.is_stopping() => "Stopping",
        _ if runs.is_running() => "Running",
        Some(ending) => ending,
        None => return,
    };
    let counts = runs.counts.map(|counts| format!(": {}", progress(counts)));
    ui.label(format!("{status}{}", counts.unwrap_or_default()));
    if runs.console.dropped > 0 {
        ui.weak(format!(
            "{} dropped",
            counted(runs.console.dropped, "earlier line")
        ));
    }
}

fn console(ui: &mut Ui, view: &View, console: &Console) {
    let frame = Frame::new()
        .fill(view.color(Ink::Canvas))
        .inner_margin(6)
        .corner_radius(5);
    frame.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ui.text_style_height(&TextStyle::Monospace);
        let area = ScrollArea::both().auto_shrink(false).stick_to_bottom(true);
        area.show_rows(ui, height, console.lines.len(), |ui, rows| {
            for (stream, line) in rows.filter_map(|row| console.lines.get(row)) {
                let ink = match stream {
                    Stream::Stdout => Ink::Text,
                    Stream::Stderr => Ink::Blocked,
                    Stream::Note => Ink::Extension,
                };
                let text = RichText::new(line).monospace().color(view.color(ink));
                ui.add(Label::new(text).extend());
            }
        });
    });
}
