//! Writes figures and data in the background.

pub(crate) mod panel;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use export::{Format, Options, Subtree};
use figure::{Drawing, TreeLayouter};
use runner::Stop;
use trace::Progress;

use crate::job::Job;
use crate::outbox::Outbox;
use crate::{Document, Loaded, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// The selected step's graph, as the inspector shows it.
    Graph,
    /// All below the selected step, whether it is collapsed or not.
    Subtree,
    /// The tree as it is folded.
    VisibleTree,
    /// The findings and the profile, as one HTML file.
    Report,
    JsonLines,
    Trace,
}

impl Content {
    pub fn is_figure(self) -> bool {
        !matches!(self, Content::Report | Content::JsonLines | Content::Trace)
    }

    pub fn needs_selection(self) -> bool {
        matches!(self, Content::Graph | Content::Subtree)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub content: Content,
    /// Its extension names a figure's format.
    pub path: PathBuf,
    pub options: Options,
}

#[derive(Clone, Debug)]
pub enum ExportMessage {
    /// Asks before it overwrites a file.
    Write(Request),
    Overwrite(Request),
    Cancel,
}

#[derive(Debug, Default)]
pub struct Exports {
    /// A long one does not hold up the next.
    running: Vec<(PathBuf, Job<()>)>,
    /// Why files could not be written, until the user has been told.
    pub(crate) failures: Vec<String>,
}

impl Exports {
    pub fn writing(&self) -> Option<&Path> {
        self.running.first().map(|(path, _)| path.as_path())
    }

    /// The share of the run that has been gone through for that file.
    pub fn scanned(&self) -> Option<f32> {
        self.running.first()?.1.fraction()
    }

    pub(crate) fn update(&mut self, message: ExportMessage, document: &Document, out: &mut Outbox) {
        let (request, may_overwrite) = match message {
            ExportMessage::Write(request) => (request, false),
            ExportMessage::Overwrite(request) => (request, true),
            ExportMessage::Cancel => return self.running.clear(),
        };
        let path = request.path.clone();
        match prepare(document, &request) {
            Err(reason) => out.fail(&format!("cannot write {}: {reason}", path.display())),
            Ok(_) if path.exists() && !may_overwrite => {
                out.ask_to_overwrite(&path, ExportMessage::Overwrite(request));
            }
            Ok(write) => {
                let reading = document.reading.clone();
                let job = Job::start(&out.waker, move |context| {
                    reading.give_way();
                    files::write(&request.path, |file| {
                        write(&mut Stoppable(file, &context.stop), &context.progress)
                    })
                });
                self.running.push((path, job));
            }
        }
    }

    pub(crate) fn poll(&mut self, out: &mut Outbox) {
        self.running.retain(|(path, job)| {
            match job.poll().1 {
                None => return true,
                Some(Ok(())) => out.tell_saved(path),
                Some(Err(reason)) => self.failures.push(reason),
            }
            false
        });
    }
}

type Writer = Box<dyn FnOnce(&mut dyn Write, &Progress) -> io::Result<()> + Send>;
type Painter = Box<dyn FnOnce(&Loaded) -> io::Result<Drawing> + Send>;

/// Takes what it needs from the document, which may change while the file is written.
fn prepare(document: &Document, request: &Request) -> Result<Writer, String> {
    if (document.path.as_ref()).is_some_and(|input| safe_file::is_same(input, &request.path)) {
        return Err("it is the file on show".into());
    }
    let (loaded, folding) = (document.loaded(), document.folding.clone());
    let store = loaded.reading.store.clone();
    let selected = document.selected.ok_or("no step is selected");
    let mut style = document.style().clone();
    style.graph.bookkeeping = folding.bookkeeping;
    let paint: Painter = match request.content {
        Content::Report => {
            let name = document.name.clone();
            return Ok(Box::new(move |out, progress| {
                let findings = analysis::findings::explain_run(&store, progress);
                let report = export::html_report(
                    &store,
                    &findings.map_err(io::Error::other)?,
                    &name,
                    progress,
                );
                out.write_all(report.map_err(io::Error::other)?.as_bytes())
            }));
        }
        Content::JsonLines => {
            let all_events = folding.bookkeeping;
            return Ok(Box::new(move |out, progress| {
                export::write_run_as_jsonl(&store, all_events, progress, out)
                    .map_err(io::Error::other)?
            }));
        }
        Content::Trace => {
            return Ok(Box::new(move |out, progress| {
                let run = &loaded.reading.summary.run;
                trace::file::save_as(run, &store, progress, out).map_err(io::Error::other)?
            }));
        }
        Content::Graph => {
            let drawing = selected.map(|_| document.inspector.drawing.clone())?;
            Box::new(move |_| Ok(drawing))
        }
        Content::Subtree => {
            let root = (document.selected_box()).map_or(selected?, |node| node.span.first);
            let root = document.trace.tree.number(root);
            let mut part = Subtree {
                compact: folding.compact,
                style,
                ..Subtree::default()
            };
            Box::new(move |_| {
                let trace =
                    export::load_subtree(&store, root, &mut part).map_err(io::Error::other)?;
                export::subtree_drawing(&trace.tree, &part).map_err(with_advice)
            })
        }
        Content::VisibleTree => Box::new(move |Loaded { trace, .. }| {
            let mut layouter = TreeLayouter::default();
            let layout = layouter.layout(&trace.tree, &folding, &style);
            export::layout_drawing(&trace.tree, &mut layouter, &layout).map_err(with_advice)
        }),
    };
    let format = Format::from_path(&request.path).map_err(|error| error.to_string())?;
    let options = request.options;
    Ok(Box::new(move |out, _| {
        let bytes = export::render_drawing(paint(&loaded)?, format, &options);
        out.write_all(&bytes.map_err(with_advice)?)
    }))
}

fn with_advice(error: export::Error) -> io::Error {
    io::Error::other(match error {
        export::Error::TooLarge { .. } => {
            format!("{error}; collapse parts of the tree, and export the visible tree")
        }
        _ => error.to_string(),
    })
}

/// Fails once it is asked to stop, so that half a file replaces nothing.
struct Stoppable<'a>(&'a mut dyn Write, &'a Stop);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_requested() {
            return Err(io::Error::other("cancelled"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
