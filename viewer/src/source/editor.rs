//! Opens a line in the user's editor. Nothing goes through a shell.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;
use std::process::{Child, Command};

use trace::printable;

const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else {
    "xdg-open"
};
/// A trace can name any file, and the desktop's opener would run some kinds.
const SOURCE_EXTENSIONS: [&str; 11] = [
    "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "inc", "ll", "litmus",
];
const TERMINAL_EDITORS: [&str; 12] = [
    "ed", "editor", "hx", "joe", "kak", "mg", "micro", "nano", "nvim", "pico", "vi", "vim",
];

#[derive(Debug)]
pub struct ExternalEditor {
    /// Commands with their options, such as `code -r`. The first that can be used is.
    pub commands: Vec<String>,
    /// Whether an editor that runs in a terminal can have the viewer's.
    pub has_terminal: bool,
    running: Vec<(String, Child)>,
}

impl Default for ExternalEditor {
    fn default() -> ExternalEditor {
        let variables = ["VISUAL", "EDITOR"].into_iter();
        ExternalEditor {
            commands: variables
                .filter_map(|name| std::env::var(name).ok())
                .collect(),
            has_terminal: std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
            running: Vec::new(),
        }
    }
}

impl ExternalEditor {
    /// `path` is absolute, so that it cannot pass for an option.
    pub(crate) fn open(&mut self, path: &Path, line: u32) -> Result<(), String> {
        let (program, arguments) = self.command(path, line)?;
        let name = printable(&program).into_owned();
        if needs_terminal(&program) && self.running.iter().any(|(other, _)| *other == name) {
            return Err(format!("{name} is still open in the viewer's terminal"));
        }
        let child = Command::new(&program).args(arguments).spawn();
        let child = child.map_err(|error| {
            format!("cannot start {name}: {error}. Set $VISUAL to your editor.")
        })?;
        self.running.push((name, child));
        Ok(())
    }

    /// Reaps the editors that have ended.
    pub(crate) fn take_failure(&mut self) -> Option<String> {
        let mut failure = None;
        self.running.retain_mut(|(name, child)| {
            let status = child.try_wait().ok().flatten();
            if let Some(status) = status.filter(|status| !status.success()) {
                failure = Some(format!("{name} could not open the file ({status})"));
            }
            status.is_none()
        });
        failure
    }

    fn command(&self, path: &Path, line: u32) -> Result<(String, Vec<OsString>), String> {
        for command in &self.commands {
            let words = shlex::split(command).ok_or_else(|| {
                format!(
                    "the editor's command has an open quote: {}",
                    printable(command)
                )
            })?;
            if let [program, options @ ..] = &words[..]
                && (self.has_terminal || !needs_terminal(program))
            {
                let options = options.iter().map(OsString::from);
                return Ok((
                    program.clone(),
                    options.chain(place(program, path, line)).collect(),
                ));
            }
        }
        if !SOURCE_EXTENSIONS.iter().any(|known| {
            path.extension()
                .is_some_and(|own| own.eq_ignore_ascii_case(known))
        }) {
            return Err(format!(
                "set $VISUAL to open {}, which is not named like a source file",
                printable(&path.to_string_lossy())
            ));
        }
        Ok((OPENER.into(), vec![path.into()]))
    }
}

fn stem(program: &str) -> &str {
    Path::new(program)
        .file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or(program)
}

fn needs_terminal(program: &str) -> bool {
    TERMINAL_EDITORS.contains(&stem(program))
}

/// Each family of editors has its own way to be told a line.
fn place(program: &str, path: &Path, line: u32) -> Vec<OsString> {
    let mut joined = OsString::from(path);
    joined.push(format!(":{line}"));
    match stem(program) {
        // Linux Mint's editor has the name of Xcode's.
        "xed" if !cfg!(target_os = "macos") => vec![format!("+{line}").into(), path.into()],
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), joined],
        "hx" | "subl" | "zed" => vec![joined],
        "clion" | "idea" | "kate" | "kwrite" | "mate" | "xed" => {
            vec!["--line".into(), line.to_string().into(), path.into()]
        }
        _ => vec![format!("+{line}").into(), path.into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(commands: &[&str], has_terminal: bool, path: &str) -> Result<String, String> {
        let editor = ExternalEditor {
            commands: commands.iter().map(|&command| command.into()).collect(),
            has_terminal,
            running: Vec::new(),
        };
        let (program, arguments) = editor.command(Path::new(path), 7)?;
        Ok(format!(
            "{program}|{}",
            arguments.join("|".as_ref()).display()
        ))
    }

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        for (editor, expected) in [
            ("vim", "vim|+7|/a b;$(c).c"),
            (
                "'/my apps/code' -r",
                "/my apps/code|-r|--goto|/a b;$(c).c:7",
            ),
            #[cfg(target_os = "linux")]
            ("xed", "xed|+7|/a b;$(c).c"),
            ("subl", "subl|/a b;$(c).c:7"),
            ("kate", "kate|--line|7|/a b;$(c).c"),
        ] {
            assert_eq!(command(&[editor], true, "/a b;$(c).c").unwrap(), expected);
        }
    }

    #[test]
    fn an_editor_that_cannot_be_used_gives_way() {
        assert_eq!(
            command(&[" ", "gedit"], false, "/a.c").unwrap(),
            "gedit|+7|/a.c"
        );
        assert_eq!(
            command(&["nano"], false, "/a.c").unwrap(),
            format!("{OPENER}|/a.c")
        );
        assert!(
            command(&["'code"], false, "/a.c")
                .unwrap_err()
                .contains("open quote")
        );
    }

    #[test]
    fn the_desktop_opens_only_source_files() {
        assert!(
            command(&[], false, "/a.desktop")
                .unwrap_err()
                .contains("$VISUAL")
        );
    }
}
