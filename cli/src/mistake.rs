//! Shows a mistake in a query or a litmus test, with its line and a pointer to the place.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::io::{Write, stderr};
use std::ops::Range;
use std::path::Path;
use std::process::ExitCode;
use trace::printable;

pub struct Mistake<'a> {
    pub file: Option<&'a Path>,
    pub text: &'a str,
    /// In bytes of `text`.
    pub span: Range<usize>,
    pub message: &'a str,
    pub help: Option<&'a str>,
}

impl Mistake<'_> {
    /// Prints it to standard error, and returns the status for bad input.
    pub fn report(&self) -> ExitCode {
        let shown = |text: &str| {
            let line = |line: &str| printable(&line.replace(char::is_whitespace, " ")).into_owned();
            text.split('\n').map(line).collect::<Vec<_>>().join("\n")
        };
        let offset = |byte: usize| shown(&self.text[..byte]).len();
        let place = AnnotationKind::Primary.span(offset(self.span.start)..offset(self.span.end));
        let file = (self.file).map(|file| printable(&file.to_string_lossy()).into_owned());
        let report = Level::ERROR
            .primary_title(printable(self.message))
            .element(
                Snippet::source(shown(self.text))
                    .path(file)
                    .annotation(place),
            )
            .elements(self.help.map(|help| Level::HELP.message(help)));
        // There is nowhere left to report a failure to.
        let _ = writeln!(stderr(), "{}", Renderer::plain().render(&[report]));
        ExitCode::from(2)
    }
}

/// Does nothing for any other error, or if the test cannot be read again.
pub fn report_if_in_litmus_test(error: &anyhow::Error) -> Option<ExitCode> {
    let Some(runner::Error::Litmus { path, cause }) =
        error.chain().find_map(|at| at.downcast_ref())
    else {
        return None;
    };
    // A pipe cannot be read a second time.
    let text = path.is_file().then(|| runner::litmus_text(path).ok())??;
    let mistake = Mistake {
        file: Some(path),
        text: &text,
        span: cause.span(&text),
        message: &cause.message,
        help: None,
    };
    Some(mistake.report())
}
