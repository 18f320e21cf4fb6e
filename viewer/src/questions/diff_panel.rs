//! The tab for diff: the other run, the differences, and the graph of one of them.

use std::sync::{Arc, Weak};

use eframe::egui::{Sense, Ui};
use figure::text::grouped;
use figure::{GraphStyle, Scene};
use trace::{StepId, Trace, printable};

use super::{QuestionMessage, StepOf, panel};
use crate::camera::{Camera, Motion};
use crate::tools::Tool;
use crate::widgets::gestures::{self, Wheel};
use crate::widgets::{View, field, is_entered, picture, right_half};
use crate::{Message, Purpose, files};

#[derive(Default)]
pub struct DiffTab {
    path: String,
    drawn: Option<Drawn>,
}

struct Drawn {
    trace: Weak<Trace>,
    step: StepId,
    scene: Scene,
    camera: Camera,
}

impl DiffTab {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let state = &view.state.questions;
        let shown = state
            .answered(Tool::Diff)
            .and_then(|diff| diff.example.as_ref());
        if let Some(example) = shown {
            right_half(ui, "difference").show(ui, |ui| {
                let (run, number) = match example.target {
                    StepOf::ThisRun(number) => ("this run", number),
                    StepOf::OtherRun(number) => ("the other run", number),
                };
                ui.label(format!("Only in {run}: step {}", grouped(number)));
                match example.step() {
                    Ok((trace, step)) => self.graph(ui, view, trace, step),
                    Err(reason) => {
                        ui.weak(printable(reason));
                        ui.take_available_space();
                    }
                }
            });
        }
        ui.horizontal_wrapped(|ui| self.choose_other(ui, view));
        let Some(other) = &state.other else {
            ui.weak("Name a trace to compare with, or keep this run and then change its model or its program.");
            return;
        };
        ui.horizontal_wrapped(|ui| {
            let model = printable(&other.loaded.trace.run.header.model);
            ui.label(format!("The other run: {} {model}", other.name).trim_end());
            view.button(
                ui,
                "Swap",
                "Show the other run's tree",
                QuestionMessage::Swap,
            );
            panel::form(ui, view, Tool::Diff);
        });
        panel::answer(ui, view, Tool::Diff, shown.map(|example| example.target));
    }

    fn choose_other(&mut self, ui: &mut Ui, view: &mut View) {
        let path = field(ui, &mut self.path, "Other trace", "another trace", 240.0);
        if (ui.button("Compare").clicked() || is_entered(ui, &path)) && !self.path.trim().is_empty()
        {
            view.send(Message::Compare(files::typed(&self.path)));
        }
        let tip = "Choose a trace with the desktop's dialog";
        view.button(ui, "Choose…", tip, Message::Browse(Purpose::Compare));
        let tip = "Compare later runs with the one on show";
        view.button(ui, "Keep this run", tip, QuestionMessage::KeepAsOther);
    }

    fn graph(&mut self, ui: &mut Ui, view: &mut View, trace: &Arc<Trace>, step: StepId) {
        (self.drawn)
            .take_if(|drawn| drawn.step != step || drawn.trace.as_ptr() != Arc::as_ptr(trace));
        let Drawn { scene, camera, .. } = self.drawn.get_or_insert_with(|| Drawn {
            trace: Arc::downgrade(trace),
            step,
            scene: figure::step_scene(&trace.tree, step, &GraphStyle::default()),
            camera: Camera::default(),
        });
        let response = picture(
            ui,
            ui.available_size(),
            Sense::DRAG,
            "Graph of the difference",
        );
        let (motions, moved) = gestures::motions(ui, &response, camera, Wheel::Zooms);
        *camera = moved;
        if motions
            .iter()
            .any(|motion| matches!(motion, Motion::Resize(_)))
        {
            camera.apply(Motion::Fit, scene.bounds());
        }
        let mut brush = view.brush(ui, response.rect);
        brush.scene(scene, camera.to_screen());
        brush.finish(ui);
    }
}
