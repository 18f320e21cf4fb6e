//! The panes, and the two arrangements of them that the user can change.

use eframe::egui::Id;
use egui_tiles::LinearDir::{Horizontal, Vertical};
use egui_tiles::{Linear, LinearDir, TileId, Tiles, Tree};
use serde::{Deserialize, Serialize};

use crate::findings::FindingsMessage;
use crate::source::SourceMessage;
use crate::{Arrangement, Message, Panel, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Tree,
    Tools,
    Findings,
    Source,
    Inspector,
    Details,
    Stack,
}

impl Pane {
    pub const ALL: [Pane; 7] = [
        Pane::Tree,
        Pane::Tools,
        Pane::Findings,
        Pane::Source,
        Pane::Inspector,
        Pane::Details,
        Pane::Stack,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Pane::Tree => "Tree",
            Pane::Tools => "Tools",
            Pane::Findings => "Findings",
            Pane::Source => "Source",
            Pane::Inspector => "Inspector",
            Pane::Details => "Details",
            Pane::Stack => "Call stack",
        }
    }

    /// Whether the user has it open. It may still have nothing to show.
    pub fn is_open(self, state: &State) -> bool {
        match self {
            Pane::Tree => state.settings.shows(Panel::Tree),
            Pane::Tools => state.tool_on_show().is_some(),
            Pane::Findings => state.debugger.findings.is_shown,
            Pane::Source => state.debugger.source.is_shown(),
            Pane::Inspector => state.settings.shows(Panel::Inspector),
            Pane::Details => state.settings.shows(Panel::Details),
            Pane::Stack => state.settings.shows(Panel::Stack),
        }
    }

    pub fn toggle(self) -> Message {
        match self {
            Pane::Tree => Message::Toggle(Panel::Tree),
            Pane::Tools => Message::Toggle(Panel::Tools),
            Pane::Findings => FindingsMessage::Toggle.into(),
            Pane::Source => SourceMessage::Toggle.into(),
            Pane::Inspector => Message::Toggle(Panel::Inspector),
            Pane::Details => Message::Toggle(Panel::Details),
            Pane::Stack => Message::Toggle(Panel::Stack),
        }
    }

    pub fn is_visible(self, state: &State) -> bool {
        let is_execution = state.arrangement == Arrangement::Execution;
        let Some(document) = &state.document else {
            // The tree's pane holds the welcome.
            return self == Pane::Tree || (self == Pane::Tools && self.is_open(state));
        };
        match self {
            Pane::Tree | Pane::Tools => !is_execution && self.is_open(state),
            Pane::Findings | Pane::Source => self.is_open(state),
            Pane::Inspector => is_execution || (document.selected.is_some() && self.is_open(state)),
            // A log of operations has their lines, and no callers.
            Pane::Stack if !state.vocabulary().has_memory => false,
            Pane::Details | Pane::Stack => self.is_open(state) && Pane::Inspector.is_visible(state),
        }
    }
}

/// Where each pane goes when it is visible. A closed pane keeps its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaneLayout {
    tree: Tree<Pane>,
    execution: Tree<Pane>,
}

impl PaneLayout {
    pub fn of(&mut self, arrangement: Arrangement) -> &mut Tree<Pane> {
        match arrangement {
            Arrangement::Tree => &mut self.tree,
            Arrangement::Execution => &mut self.execution,
        }
    }

    /// A layout that another release saved may lack a pane, which could then never be opened.
    pub fn has_every_pane(&self) -> bool {
        let has = |tree: &Tree<Pane>, pane| tree.tiles.find_pane(&pane).is_some();
        Pane::ALL.into_iter().all(|pane| {
            has(&self.tree, pane)
                && (matches!(pane, Pane::Tree | Pane::Tools) || has(&self.execution, pane))
        })
    }
}

impl Default for PaneLayout {
    fn default() -> PaneLayout {
        PaneLayout {
            tree: around_tree(),
            execution: around_execution(),
        }
    }
}

fn around_tree() -> Tree<Pane> {
    let mut tiles = Tiles::default();
    let [tree, tools, findings, source, inspector, details, stack] =
        Pane::ALL.map(|pane| tiles.insert_pane(pane));
    let below = tiles.insert_tab_tile(vec![details, stack]);
    let inspecting = split(&mut tiles, Vertical, &[(0.74, inspector), (0.26, below)]);
    let reading = split(&mut tiles, Vertical, &[(0.45, findings), (0.55, source)]);
    let above = split(&mut tiles, Horizontal, &[(0.42, reading), (0.58, tree)]);
    let exploring = split(&mut tiles, Vertical, &[(0.58, above), (0.42, tools)]);
    let root = split(
        &mut tiles,
        Horizontal,
        &[(0.65, exploring), (0.35, inspecting)],
    );
    Tree::new(Id::unique("panes around the tree"), root, tiles)
}

fn around_execution() -> Tree<Pane> {
    let mut tiles = Tiles::default();
    let [findings, source, inspector, details, stack] = [
        Pane::Findings,
        Pane::Source,
        Pane::Inspector,
        Pane::Details,
        Pane::Stack,
    ]
    .map(|pane| tiles.insert_pane(pane));
    let below = [(0.55, details), (0.45, stack)];
    let below = split(&mut tiles, Horizontal, &below);
    let columns = [
        (0.35, [(0.5, findings), (0.5, source)]),
        (0.65, [(0.79, inspector), (0.21, below)]),
    ]
    .map(|(share, rows)| (share, split(&mut tiles, Vertical, &rows)));
    let root = split(&mut tiles, Horizontal, &columns);
    Tree::new(Id::unique("panes around the execution"), root, tiles)
}

fn split(tiles: &mut Tiles<Pane>, direction: LinearDir, parts: &[(f32, TileId)]) -> TileId {
    let mut linear = Linear::new(direction, parts.iter().map(|&(_, tile)| tile).collect());
    for &(share, tile) in parts {
        // A pane that is dropped among them gets a share of 1, so that must be about the mean.
        linear.shares.set_share(tile, share * parts.len() as f32);
    }
    tiles.insert_container(linear)
}
