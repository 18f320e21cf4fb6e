//! Changes orders in a program's LLVM IR, as clang emits it and before any of GenMC's passes.
//!
//! The IR is handled as text, so that this works with whatever LLVM a GenMC was built with.
//! Instructions are found by their debug locations, which are the frames of a trace.

mod likeness;
mod metadata;
mod rewrite;
#[cfg(test)]
mod tests;

use crate::site::{OperationKind, Place};
use indexmap::IndexMap;
use metadata::Metadata;
use regex::Regex;
use std::path::PathBuf;
use std::sync::LazyLock;

/// A function's name where it is defined or called. The first group is the name with its `@`.
static FUNCTION_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(@(?:[-\w$.]+|"[^"]*"))\("#));
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^  (?:%\S+ = )?(?:\w*tail )?(?:call|invoke) .*? ([@%](?:[-\w$.]+|"[^"]*"))\("#)
});
/// An atomic instruction's one order, or a compare-exchange's two.
static ORDERS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?: (?:unordered|monotonic|acquire|release|acq_rel|seq_cst)\b){1,2}")
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub struct Module {
    /// All that is not in a function's definition.
    declarations: String,
    /// By name, with its `@`.
    functions: IndexMap<String, Function>,
    metadata: Metadata,
}

struct Function {
    /// Its `define` line.
    header: String,
    body: Vec<Line>,
    /// Where its definition begins. It has none in GenMC's own headers, which traces leave out.
    place: Option<Place>,
}

/// An instruction, a label or a debug record.
struct Line {
    text: String,
    role: Role,
    /// For a call, an access or a fence, its place and those of the calls inlined there, outermost first.
    path: Vec<Place>,
}

#[derive(PartialEq)]
enum Role {
    Performs(OperationKind),
    /// Of this function, or through this register.
    Call(String),
    Other,
}

impl Module {
    pub fn parse(text: &str) -> Self {
        let metadata = Metadata::parse(text);
        let (mut declarations, mut functions) = (String::new(), IndexMap::new());
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let header = line.starts_with("define ").then_some(line);
            let Some(name) = header.and_then(|header| FUNCTION_NAME.captures(header)) else {
                declarations.extend([line, "\n"]);
                continue;
            };
            let mut instructions = Vec::<String>::new();
            for line in lines.by_ref().take_while(|&line| line != "}") {
                match instructions.last_mut() {
                    Some(invoke) if line.trim_start().starts_with("to label ") => {
                        invoke.extend(["\n", line])
                    }
                    _ => instructions.push(line.into()),
                }
            }
            let function = Function {
                header: line.into(),
                body: (instructions
                    .into_iter()
                    .map(|text| Line::parse(text, &metadata)))
                .collect(),
                place: metadata.place_of_function(line),
            };
            functions.insert(name[1].to_owned(), function);
        }
        Self {
            declarations,
            functions,
            metadata,
        }
    }

    /// The files that its code comes from, with repetitions.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        let lines = self.functions.values().flat_map(|function| &function.body);
        lines.flat_map(|line| &line.path).map(|place| &place.file)
    }

    /// The file that a trace of this module calls `name`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.metadata.file_named(name)
    }
}

impl Line {
    fn parse(text: String, metadata: &Metadata) -> Self {
        use OperationKind::*;
        let mut words = text.split_whitespace();
        let opcode = if text.starts_with("  %") {
            words.nth(2)
        } else {
            words.next()
        };
        let role = match (opcode, words.next()) {
            (Some("load"), Some("atomic")) => Role::Performs(Load),
            (Some("store"), Some("atomic")) => Role::Performs(Store),
            (Some("load"), _) => Role::Performs(PlainLoad),
            (Some("store"), _) => Role::Performs(PlainStore),
            (Some("atomicrmw"), _) => Role::Performs(Update),
            (Some("cmpxchg"), _) => Role::Performs(CompareExchange),
            // A signal fence restrains the compiler, which no run can show to be needless.
            (Some("fence"), Some(r#"syncscope("singlethread")"#)) => Role::Other,
            (Some("fence"), _) => Role::Performs(Fence),
            (Some("call" | "invoke" | "tail" | "musttail" | "notail"), _) => {
                (CALL.captures(&text)).map_or(Role::Other, |call| Role::Call(call[1].into()))
            }
            _ => Role::Other,
        };
        let path = match role {
            Role::Other => Vec::new(),
            _ => metadata.path_of(&text),
        };
        Self { text, role, path }
    }
}
