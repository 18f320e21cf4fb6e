//! The whole application at 1080p, up to tessellation, driven by pointer events.

use std::time::{Duration, Instant};

use eframe::egui::{Context, Event, Modifiers, PointerButton, Pos2, RawInput, Rect, vec2};
use genmc_trace_viewer::{App, Document, Message, Notice, update};

const LONGEST_SLEEP: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Window {
    pub app: App,
    context: Context,
    frames: u32,
    wants_repaint: bool,
}

impl Window {
    pub fn document(&self) -> &Document {
        self.app.state.document.as_ref().expect("a trace is open")
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        update(&mut self.app.state, message.into());
    }

    /// Returns the milliseconds of CPU that the frame took.
    pub fn frame(&mut self, events: Vec<Event>) -> f64 {
        self.frames += 1;
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0))),
            time: Some(f64::from(self.frames) / 60.0),
            events,
            ..RawInput::default()
        };
        let began = cpu_milliseconds();
        let mut output = self.context.run_ui(input, |ui| self.app.ui(ui));
        std::hint::black_box(
            self.context
                .tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point),
        );
        self.wants_repaint = output
            .viewport_output
            .values()
            .any(|viewport| viewport.repaint_delay.as_secs() < 3600);
        output.drop_without_applying_deltas();
        cpu_milliseconds() - began
    }

    /// Draws a frame whenever there is something new, as a window that a job wakes does. Returns the
    /// wall time of each, with that of taking in what was loaded.
    pub fn draw_until(&mut self, is_reached: impl Fn(&Window) -> bool) -> Vec<f64> {
        let mut frames = Vec::new();
        loop {
            let began = Instant::now();
            self.frame(Vec::new());
            frames.push(began.elapsed().as_secs_f64() * 1e3);
            let notices = &self.app.state.notices;
            assert!(
                !notices.iter().any(|it| matches!(it, Notice::Error(_))),
                "{notices:?}"
            );
            if is_reached(self) {
                return frames;
            }
            while !self.context.has_requested_repaint() && began.elapsed() < LONGEST_SLEEP {
                std::thread::sleep(Duration::from_micros(500));
            }
        }
    }

    pub fn finish_loading(&mut self) -> Vec<f64> {
        self.draw_until(|window| !window.document().is_loading())
    }

    /// Draws until no further frame is asked for. False if that does not happen.
    pub fn settle(&mut self) -> bool {
        self.frame(vec![Event::PointerGone]);
        (0..200).any(|_| {
            self.frame(Vec::new());
            !self.wants_repaint
        })
    }

    /// Drags in a circle, at about 1,100 points a second.
    pub fn pan(&mut self, start: [f32; 2]) -> Vec<f64> {
        let start = Pos2::from(start);
        let button = |pressed| Event::PointerButton {
            pos: start,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.frame(vec![Event::PointerMoved(start)]);
        self.frame(vec![button(true)]);
        let circle = (1..=100).map(|frame| frame as f32 * std::f32::consts::TAU / 100.0);
        let places = circle.map(|angle| start + vec2(angle.sin(), 1.0 - angle.cos()) * 300.0);
        let frames = places
            .map(|at| self.frame(vec![Event::PointerMoved(at)]))
            .collect();
        self.frame(vec![button(false)]);
        frames
    }

    /// Only moves the pointer. Such frames also gather the legend.
    pub fn point(&mut self, start: [f32; 2]) -> Vec<f64> {
        let places = (0..100).map(|frame| Pos2::from(start) + vec2(frame as f32 * 5.0, 0.0));
        (places.map(|at| self.frame(vec![Event::PointerMoved(at)]))).collect()
    }

    /// Zooms out by a factor of 2,000 and back in, by 4% a frame.
    pub fn zoom(&mut self, about: [f32; 2]) -> Vec<f64> {
        self.frame(vec![Event::PointerMoved(about.into())]);
        let factors = [1.0 / 1.04, 1.04]
            .into_iter()
            .flat_map(|factor| [factor; 194]);
        factors
            .map(|factor| self.frame(vec![Event::Zoom(factor)]))
            .collect()
    }
}

/// The CPU time of this process, in the kernel too.
pub fn cpu_milliseconds() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is a valid place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}
