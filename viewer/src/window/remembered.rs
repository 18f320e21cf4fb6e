//! What the window keeps from one start to the next.

use serde::{Deserialize, Serialize};

use super::panes::PaneLayout;
use crate::{App, Panel};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    layout: PaneLayout,
    closed: Vec<Panel>,
    is_source_closed: bool,
}

impl Remembered {
    pub fn of(app: &App) -> Remembered {
        let is_closed = |&panel: &Panel| !app.state.settings.shows(panel);
        Remembered {
            layout: app.panels.layout.clone(),
            closed: Panel::OPEN_AT_FIRST.into_iter().filter(is_closed).collect(),
            is_source_closed: app.state.debugger.source.user_choice == Some(false),
        }
    }

    pub fn restore(self, app: &mut App) {
        if self.layout.has_every_pane() {
            app.panels.layout = self.layout;
        }
        for panel in self.closed {
            app.state.settings.show(panel, false);
        }
        app.state.debugger.source.user_choice = self.is_source_closed.then_some(false);
    }
}
