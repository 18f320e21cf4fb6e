//! `--wrappers` and `--no-wrappers`, which every command that reads a trace takes.

use std::sync::OnceLock;
use trace::{BadGlob, Wrappers};

static RULES: OnceLock<Wrappers> = OnceLock::new();

// A doc comment here would replace each command's own in its help.
#[derive(clap::Args)]
pub struct WithWrappers<A: clap::Args> {
    #[command(flatten)]
    args: A,
    /// Skip these files or functions when choosing the line to show for an event
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = "Sites")]
    wrappers: Vec<String>,
    /// Do not skip these files or functions, even if they look like wrappers
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = "Sites")]
    no_wrappers: Vec<String>,
}

fn glob(text: &str) -> Result<String, BadGlob> {
    Wrappers::default().add(text, true).map(|()| text.into())
}

impl<A: clap::Args> WithWrappers<A> {
    /// Makes the rules hold for all that this process reads, and gives the command's own arguments.
    pub fn apply(self) -> A {
        let mut rules = Wrappers::default();
        for (globs, is_wrapper) in [(self.wrappers, true), (self.no_wrappers, false)] {
            for glob in globs {
                rules.add(&glob, is_wrapper).expect("a checked glob");
            }
        }
        RULES.get_or_init(|| rules);
        self.args
    }
}

pub fn rules() -> &'static Wrappers {
    RULES.get_or_init(Wrappers::default)
}

/// The flags that give the same rules to the viewer.
pub fn flags() -> impl Iterator<Item = String> {
    rules().rules().map(|(glob, is_wrapper)| match is_wrapper {
        true => format!("--wrappers={glob}"),
        false => format!("--no-wrappers={glob}"),
    })
}
