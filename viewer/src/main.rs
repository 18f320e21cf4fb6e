//! The `genmc-trace-viewer` program.

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum};
use eframe::egui::{Context, RawInput, Ui, ViewportBuilder, ViewportCommand};
use figure::Theme;
use genmc_trace_viewer::litmus::LitmusMessage;
use genmc_trace_viewer::run::{Form, IspForm, RunMessage};
use genmc_trace_viewer::screenshot::Screenshot;
use genmc_trace_viewer::tools::Tool;
use genmc_trace_viewer::wrappers::WrappersMessage;
use genmc_trace_viewer::{App, Message, Notice, Remembered, State, update};
use runner::Model;
use trace::{MemoryModel, Wrappers};

/// Shows the exploration tree of a trace, a program or a litmus test.
#[derive(Parser)]
#[command(name = "genmc-trace-viewer", version)]
struct Arguments {
    /// A trace, a text log, a program to run, or a .litmus test; `-` is standard input
    file: Option<PathBuf>,
    /// Further files of the program
    #[arg(value_name = "MORE")]
    more_files: Vec<PathBuf>,
    /// Take each file's macros, headers and standard from this compile_commands.json, or its folder
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<String>,
    /// Select this step and open the path to it
    #[arg(long, value_name = "N", requires = "file")]
    step: Option<u64>,
    /// Save the window as a PNG image and exit
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// The memory model for a program or a litmus test [default: rc11]
    #[arg(long, value_parser = PossibleValuesParser::new(MemoryModel::ALL.iter().map(|model| model.name())), ignore_case = true)]
    model: Option<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for headers in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<String>,
    /// The GenMC to run [default: $GENMC, or genmc on the path]
    #[arg(long, value_name = "PATH")]
    genmc: Option<String>,
    /// Run an MPI program with ISP, which listens on all network interfaces [default: $ISP, or isp on the path]
    #[arg(long, value_name = "PATH", require_equals = true, conflicts_with_all = ["model", "genmc"])]
    isp: Option<Option<String>>,
    /// The number of ranks [default: 2]
    #[arg(short = 'n', long, value_name = "N", requires = "isp")]
    ranks: Option<String>,
    /// Take the files or functions that match for wrappers, whose events go by their callers
    #[arg(long, value_name = "GLOB")]
    wrappers: Vec<String>,
    /// Take the files or functions that match for no wrappers
    #[arg(long, value_name = "GLOB")]
    no_wrappers: Vec<String>,
    /// Show this tool below the tree
    #[arg(long, value_enum)]
    tool: Option<Tool>,
    #[arg(long, value_enum, default_value = "light")]
    theme: ThemeName,
    /// The size of the window
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1600x900", value_parser = window_size)]
    size: [f32; 2],
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ThemeName {
    Light,
    Dark,
}

const LAYOUT_KEY: &str = "layout";
const SMALLEST_WINDOW: [f32; 2] = [640.0, 400.0];

fn window_size(text: &str) -> Result<[f32; 2], String> {
    let side = |text: &str, least: f32| {
        text.parse::<u16>()
            .ok()
            .map(f32::from)
            .filter(|side| (least..=8192.0).contains(side))
    };
    let size = text.split_once('x').and_then(|(width, height)| {
        Some([
            side(width, SMALLEST_WINDOW[0])?,
            side(height, SMALLEST_WINDOW[1])?,
        ])
    });
    size.ok_or_else(|| "expected a size from 640x400 to 8192x8192".into())
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", trace::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .into_iter()
            .any(is_set)
    {
        bail!(
            "there is no display to open a window on: neither DISPLAY nor WAYLAND_DISPLAY is set"
        );
    }
    if let (Some(input), Some(output)) = (&arguments.file, &arguments.screenshot)
        && safe_file::is_same(input, output)
    {
        bail!(
            "the screenshot would overwrite the input, {}",
            input.display()
        );
    }
    let state = first_state(&arguments)?;
    let outcome = RefCell::new(Ok(()));
    let mut window = Window {
        app: App::new(state),
        // A screenshot must look the same for everyone.
        remembers: arguments.screenshot.is_none(),
        screenshot: arguments.screenshot.map(Screenshot::new),
        outcome: &outcome,
        titled: None,
    };
    let viewport = ViewportBuilder::default()
        .with_inner_size(arguments.size)
        .with_min_inner_size(SMALLEST_WINDOW);
    let options = eframe::NativeOptions {
        viewport: viewport.with_app_id("genmc-trace"),
        persist_window: false,
        ..Default::default()
    };
    let create: eframe::AppCreator = Box::new(|context| {
        let storage = context.storage.filter(|_| window.remembers);
        if let Some(saved) = storage.and_then(|storage| eframe::get_value(storage, LAYOUT_KEY)) {
            Remembered::restore(saved, &mut window.app);
        }
        Ok(Box::new(window))
    });
    eframe::run_native("genmc-trace", options, create).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => anyhow!(
            "cannot open a window: the display does not answer, or its libraries are missing"
        ),
        error => anyhow!("cannot open a window: {error}"),
    })?;
    outcome.into_inner()
}

fn first_state(arguments: &Arguments) -> Result<State> {
    let mut state = State::default();
    let theme = match arguments.theme {
        ThemeName::Light => Theme::Light,
        ThemeName::Dark => Theme::Dark,
    };
    update(&mut state, Message::SetTheme(theme));
    let mut wrappers = Wrappers::default();
    for (globs, is_wrapper) in [(&arguments.wrappers, true), (&arguments.no_wrappers, false)] {
        for glob in globs {
            wrappers.add(glob, is_wrapper)?;
        }
    }
    update(&mut state, WrappersMessage::Replace(wrappers).into());
    let asked = arguments.model.as_deref().unwrap_or_default();
    let model = MemoryModel::from_name(asked);
    // `N=3` needs no quotes here, though a shell would take it for an assignment.
    let word = |word: &String| {
        let parts: Result<Vec<_>, _> = word.split('=').map(shlex::try_quote).collect();
        parts.map(|parts| parts.join("="))
    };
    let words = |words: &[String]| {
        let quoted: Result<Vec<_>, _> = words.iter().map(word).collect();
        quoted.map(|quoted| quoted.join(" "))
    };
    let form = Form {
        model,
        defines: words(&arguments.defines)?,
        include_dirs: words(&arguments.include_dirs)?,
        compile_commands: arguments.compile_commands.clone().unwrap_or_default(),
        genmc: arguments.genmc.clone().unwrap_or_default(),
        uses_isp: arguments.isp.is_some(),
        isp: Box::new(IspForm {
            path: arguments.isp.clone().flatten().unwrap_or_default(),
            ranks: arguments.ranks.clone().unwrap_or_default(),
            ..IspForm::default()
        }),
        ..Form::default()
    };
    update(&mut state, RunMessage::Edit(form).into());
    let litmus_model = Model::from_name(asked);
    if let Some(model) = litmus_model {
        update(&mut state, LitmusMessage::SetModel(model).into());
    }
    if let Some(path) = arguments.file.clone() {
        let is_litmus = runner::is_litmus(&path);
        if model.is_some() && is_litmus && litmus_model.is_none() {
            bail!("a litmus test runs under sc, tso, ra or rc11, not {asked}");
        }
        if model.is_some() && !is_litmus && !runner::is_program(&path) {
            bail!("--model is for a program or a litmus test; a trace has its model already");
        }
        let step = arguments.step;
        if arguments.more_files.is_empty() {
            update(&mut state, Message::Open { path, step });
        } else {
            let files = [&[path], &arguments.more_files[..]].concat();
            update(&mut state, Message::OpenSeveral { files, step });
        }
    }
    if let Some(tool) = arguments.tool {
        update(&mut state, Message::ShowTool(tool));
    }
    Ok(state)
}

struct Window<'a> {
    app: App,
    screenshot: Option<Screenshot>,
    /// Whether the layout is read from and written to the user's settings.
    remembers: bool,
    outcome: &'a RefCell<Result<()>>,
    /// The document that the title names.
    titled: Option<u64>,
}

impl eframe::App for Window<'_> {
    fn persist_egui_memory(&self) -> bool {
        false
    }

    /// A screenshot must not depend on where the pointer happens to be.
    fn raw_input_hook(&mut self, _: &Context, input: &mut RawInput) {
        if self.screenshot.is_some() {
            input.events.clear();
        }
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        self.app.panels.help.cpu_seconds = frame.info().cpu_usage;
        self.app.ui(ui);
        // Saved at once, since a viewer is often ended with Ctrl-C.
        if self.remembers
            && !ui.input(|input| input.pointer.any_down())
            && self.app.take_layout_change()
            && let Some(storage) = frame.storage_mut()
        {
            eframe::set_value(storage, LAYOUT_KEY, &Remembered::of(&self.app));
            storage.flush();
        }
        if let Some(document) = self
            .app
            .state
            .document
            .as_ref()
            .filter(|document| self.titled != Some(document.id))
        {
            self.titled = Some(document.id);
            ui.ctx().send_viewport_cmd(ViewportCommand::Title(format!(
                "{} – genmc-trace",
                document.name
            )));
        }
        let Some(screenshot) = &mut self.screenshot else {
            return;
        };
        // Nobody is there to read an error in the window.
        let failure = self
            .app
            .state
            .notices
            .iter()
            .find_map(|notice| match notice {
                Notice::Error(reason) => Some(Err(anyhow!("{reason}"))),
                _ => None,
            });
        if let Some(outcome) = failure.or_else(|| screenshot.poll(ui.ctx(), self.app.is_settled()))
        {
            (*self.outcome.borrow_mut(), self.screenshot) = (outcome, None);
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
