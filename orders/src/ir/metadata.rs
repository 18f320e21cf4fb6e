//! A module's debug information.

use super::pattern;
use crate::site::{Place, resolved};
use regex::{Captures, Regex};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"!(\d+)"));

/// Nodes that belong to one function, so that a copy of it needs copies of them.
const LOCAL_NODES: [&str; 5] = [
    "!DILocation(",
    "!DILexicalBlock",
    "!DILocalVariable(",
    "!DILabel(",
    "!{",
];
/// No program inlines this deep. It keeps a cycle in hand-written IR from being followed for ever.
const MAX_INLINED: usize = 1000;

pub struct Metadata {
    /// What follows `!number = `.
    nodes: HashMap<u32, String>,
    files: HashMap<u32, File>,
}

struct File {
    name: String,
    path: PathBuf,
    is_genmcs: bool,
}

impl Metadata {
    pub fn parse(module: &str) -> Self {
        let node = |line: &str| {
            let (number, text) = line.strip_prefix('!')?.split_once(" = ")?;
            Some((number.parse().ok()?, text.to_owned()))
        };
        let nodes: HashMap<u32, String> = module.lines().filter_map(node).collect();
        let file = |(&number, text): (&u32, &String)| {
            let name = string(text.strip_prefix("!DIFile(")?, "filename: ")?;
            let path = resolved(&Path::new(&string(text, "directory: ")?).join(&name));
            let is_genmcs = path.with_file_name("genmc_internal.h").exists();
            Some((
                number,
                File {
                    name,
                    path,
                    is_genmcs,
                },
            ))
        };
        let files = nodes.iter().filter_map(file).collect();
        Self { nodes, files }
    }

    /// A trace gives the whole path where two files have one name.
    pub fn file_named(&self, name: &str) -> PathBuf {
        let file = self.files.values().find(|file| file.name == name);
        file.map_or_else(|| resolved(name.as_ref()), |file| file.path.clone())
    }

    /// The places of an instruction, outermost first, as a trace would have them.
    pub fn path_of(&self, instruction: &str) -> Vec<Place> {
        let innermost = self.node(instruction, "!dbg !");
        let locations = std::iter::successors(innermost, |inner| self.node(inner, "inlinedAt: !"));
        let place = |location| self.place(location, self.node(location, "scope: !")?);
        let mut path: Vec<_> = locations.take(MAX_INLINED).filter_map(place).collect();
        path.reverse();
        path
    }

    pub fn place_of_function(&self, header: &str) -> Option<Place> {
        let subprogram = self.node(header, "!dbg !")?;
        self.place(subprogram, subprogram)
    }

    fn place(&self, node: &str, scope: &str) -> Option<Place> {
        let file = self.files.get(&number(scope, "file: !")?)?;
        let line = number(node, "line: ").filter(|&line| line != 0 && !file.is_genmcs)?;
        let column = number(node, "column: ").unwrap_or(0);
        Some(Place {
            file: file.path.clone(),
            line,
            column,
        })
    }

    fn node(&self, text: &str, key: &str) -> Option<&str> {
        self.nodes.get(&number(text, key)?).map(String::as_str)
    }

    pub fn first_free_number(&self) -> u32 {
        self.nodes.keys().max().map_or(0, |last| last + 1)
    }

    /// `function` with debug information of its own, numbered from `free` on, and then those nodes.
    /// LLVM drops all debug information if two functions share theirs.
    pub fn copy_for(&self, function: &str, free: &mut u32) -> String {
        let is_local = |node: &str| {
            let kind = node.trim_start_matches("distinct ");
            node.starts_with("distinct !DISubprogram(")
                || LOCAL_NODES.iter().any(|local| kind.starts_with(local))
        };
        let (mut copies, mut pending) = (HashMap::new(), Vec::<(u32, &str)>::new());
        let mut renumber = |text: &str, pending: &mut Vec<_>| {
            let replace = |reference: &Captures| {
                let node =
                    (reference[1].parse().ok()).and_then(|old| self.nodes.get_key_value(&old));
                let Some((old, node)) = node.filter(|(_, node)| is_local(node)) else {
                    return reference[0].to_owned();
                };
                let new = copies.entry(*old).or_insert_with(|| {
                    pending.push((*free, node.as_str()));
                    std::mem::replace(free, *free + 1)
                });
                format!("!{new}")
            };
            REFERENCE.replace_all(text, replace).into_owned()
        };
        let mut text = renumber(function, &mut pending);
        while let Some((new, node)) = pending.pop() {
            text += &format!("!{new} = {}\n", renumber(node, &mut pending));
        }
        text
    }
}

/// The number after the last `key`. Strings, which could hold anything, come before numbers.
pub fn number(text: &str, key: &str) -> Option<u32> {
    let (_, rest) = text.rsplit_once(key)?;
    rest.split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

/// The quoted text after `key`. LLVM writes a backslash as two, and other odd bytes as `\XX`.
fn string(text: &str, key: &str) -> Option<String> {
    let quoted = text.split_once(key)?.1.split('"').nth(1)?;
    let (mut bytes, mut rest) = (Vec::new(), quoted);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let (byte, length) = match escaped.starts_with('\\') {
            true => (b'\\', 1),
            false => (u8::from_str_radix(escaped.get(..2)?, 16).ok()?, 2),
        };
        bytes.push(byte);
        rest = &escaped[length..];
    }
    bytes.extend(rest.bytes());
    Some(String::from_utf8_lossy(&bytes).into())
}
