//! A finding's picture for each size of screen. The style sheet shows the one that fits.

use super::inline_svg::{InlineSvg, Palette, Pointed};
use figure::text::reworded;
use figure::{ExecutionView, Focus, Form, Picture, Subject, Words};
use trace::{Graph, StepId, Trace};

/// What a laptop's screen has beside the source, and below the heading and the fix.
const WIDE: f64 = 760.0;
const HEIGHT: f64 = 600.0;
const NARROW: f64 = 340.0;
/// The style sheet shrinks a drawing no further, and lets it scroll instead.
const LEAST_SCALE: f64 = 0.8;
/// A shape takes about 130 bytes, so no picture takes more than about 400 kB.
const MAX_SHAPES: usize = 3000;

#[derive(Default)]
pub struct Pictures {
    pub wide: Option<InlineSvg>,
    pub narrow: Option<InlineSvg>,
    pub whole_execution: Option<InlineSvg>,
    /// There are events to draw, but too many.
    pub is_too_large: bool,
}

impl Pictures {
    pub fn new(
        trace: &Trace,
        (step, graph): (StepId, Graph),
        focus: &Focus,
        with_whole_execution: bool,
        palette: &mut Palette,
        pointed: impl Fn(&Subject) -> Option<Pointed>,
    ) -> Self {
        if focus.is_empty() {
            return Self::default();
        }
        let mut view = ExecutionView::default();
        view.show_other_matches(&trace.tree, step);
        let focused = |form, words, width| {
            let mut view = view.clone();
            (view.form, view.words, view.width, view.height) = (form, words, width, HEIGHT);
            Picture::new(trace, graph, focus, &view)
        };
        let mut inline = |picture: Picture, description| {
            let description = reworded(trace.run.vocabulary(), description);
            let drawing = picture.with_key(picture.size().x.max(NARROW));
            InlineSvg::new(drawing, &description, MAX_SHAPES, palette, &pointed)
        };
        // Many threads do not fit side by side, but their events do in one list.
        let wide = Some(focused(Form::Graph, Words::WithoutSource, WIDE))
            .filter(|picture| picture.size().x * LEAST_SCALE <= WIDE)
            .unwrap_or_else(|| focused(Form::List, Words::WithoutSource, WIDE));
        let wide = inline(wide, "The finding's events");
        let narrow = inline(
            focused(Form::List, Words::OnlyLabels, NARROW),
            "The finding's events",
        );
        let whole = with_whole_execution.then(|| {
            let mut view = view.clone();
            view.only_focus = false;
            Picture::new(trace, graph, focus, &view)
        });
        Self {
            is_too_large: wide.is_none(),
            wide,
            narrow,
            whole_execution: whole.and_then(|whole| inline(whole, "All events of the execution")),
        }
    }
}
