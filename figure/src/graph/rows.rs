//! The lines of a thread's column: events, and gaps where some are left out.

use trace::{EventId, Kind, OperationRole, Pos, Tables};

use super::changes::EventChange;
use super::ties::source_of;
use crate::geometry::{Rect, point};
use crate::outcome::Outcome;
use crate::scene::{Scene, Stroke};
use crate::text::{self, ADVANCE, CAPTION, LABEL};
use crate::theme::Ink;

/// Longer labels are cut.
const LABEL_LIMIT: usize = 64;
const PADDING: f64 = 5.0;
const INDEX_SIZE: f64 = 10.0;
const SIGN_WIDTH: f64 = 12.0;

/// One line of a thread's column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Row {
    Event {
        id: EventId,
        pos: Pos,
        mark: Option<EventChange>,
        /// Set if a report names this event.
        reported: Option<Outcome>,
        /// For a read: no arrow shows its rf, so its label does.
        names_rf: bool,
    },
    /// This many events, and this many deleted ones, are left out.
    Gap { events: usize, ghosts: usize },
}

impl Row {
    pub(crate) fn pos(&self) -> Option<Pos> {
        match *self {
            Row::Event { pos, .. } => Some(pos),
            Row::Gap { .. } => None,
        }
    }

    /// Whether it stands only for events that a revisit deleted.
    pub fn is_ghost(&self) -> bool {
        matches!(
            self,
            Row::Event {
                mark: Some(EventChange::Deleted),
                ..
            } | Row::Gap { events: 0, .. }
        )
    }

    /// `index_digits` is the length of the column's longest index.
    pub(crate) fn width(&self, tables: &Tables, index_digits: usize) -> f64 {
        match *self {
            Row::Event { id, names_rf, .. } => {
                let note = role_note(tables, id)
                    .map_or(0.0, |note| text::width(note, INDEX_SIZE) + PADDING);
                let characters = label(tables, id, names_rf).chars().count().min(LABEL_LIMIT);
                label_left(index_digits)
                    + characters as f64 * LABEL * ADVANCE
                    + note
                    + SIGN_WIDTH
                    + PADDING
            }
            Row::Gap { events, ghosts } => text::width(&gap_text(events, ghosts), CAPTION),
        }
    }

    pub(crate) fn draw(
        &self,
        tables: &Tables,
        rect: Rect,
        index_digits: usize,
        in_revisit: bool,
        scene: &mut Scene,
    ) {
        let (id, pos, mark, reported, names_rf) = match *self {
            Row::Event {
                id,
                pos,
                mark,
                reported,
                names_rf,
            } => (id, pos, mark, reported, names_rf),
            Row::Gap { events, ghosts } => {
                return scene.centered_text(
                    rect.center(),
                    gap_text(events, ghosts),
                    CAPTION,
                    Ink::Muted,
                );
            }
        };
        let frame = EventFrame::of(mark, reported, in_revisit);
        frame.draw(rect, scene);
        let at = |x: f64| rect.left_center() + point(x, 0.0);
        scene.text(
            at(PADDING),
            format!("{:>index_digits$}", pos.index),
            INDEX_SIZE,
            Ink::Muted,
        );

        let label = text::one_line(label(tables, id, names_rf), LABEL_LIMIT);
        let (left, width) = (label_left(index_digits), text::width(&label, LABEL));
        let is_faint = self.is_ghost() || (tables.is_bookkeeping(id) && reported.is_none());
        scene.text(
            at(left),
            label,
            LABEL,
            if is_faint { Ink::Muted } else { Ink::Text },
        );
        if self.is_ghost() {
            scene.line(
                vec![at(left), at(left + width)],
                Stroke::solid(Ink::Muted, 0.8),
            );
        }
        if let Some(note) = role_note(tables, id) {
            scene.text(at(left + width + PADDING), note, INDEX_SIZE, Ink::Muted);
        }
    }
}

/// How an event's frame shows what happened to it.
#[derive(Clone, Copy)]
pub(crate) struct EventFrame {
    fill: Option<Ink>,
    /// The outline, and a sign in its colour.
    accent: Option<(Stroke, char)>,
}

impl EventFrame {
    pub fn of(
        mark: Option<EventChange>,
        reported: Option<Outcome>,
        in_revisit: bool,
    ) -> EventFrame {
        let accented = |(ink, tint), sign| EventFrame {
            fill: Some(tint),
            accent: Some((Stroke::solid(ink, 1.3), sign)),
        };
        let revisit = (Ink::Revisit, Ink::RevisitTint);
        match (mark, reported) {
            (Some(EventChange::Deleted), _) => EventFrame {
                fill: None,
                accent: Some((Stroke::dashed(Ink::Muted, 1.0), '−')),
            },
            (_, Some(outcome)) => accented(outcome.inks(), '!'),
            (Some(EventChange::Repointed), _) => accented(revisit, '◆'),
            (Some(EventChange::Added), _) if in_revisit => accented(revisit, '+'),
            (Some(EventChange::Added), _) => accented((Ink::Extension, Ink::ExtensionTint), '+'),
            (None, None) => EventFrame {
                fill: Some(Ink::Event),
                accent: None,
            },
        }
    }

    pub fn sign(self) -> Option<char> {
        self.accent.map(|(_, sign)| sign)
    }

    pub fn draw(self, rect: Rect, scene: &mut Scene) {
        scene.rect(rect, 5.0, self.fill, self.accent.map(|(stroke, _)| stroke));
        if let Some((stroke, sign)) = self.accent {
            scene.centered_text(
                rect.right_center() - point(SIGN_WIDTH / 2.0 + 2.0, 0.0),
                sign,
                CAPTION,
                stroke.ink,
            );
        }
    }
}

fn gap_text(events: usize, ghosts: usize) -> String {
    let [more, deleted] = [events, ghosts].map(|count| text::grouped(count as u64));
    match (events, ghosts) {
        (_, 0) => format!("{more} more"),
        (0, _) => format!("{deleted} deleted"),
        _ => format!("{more} more, −{deleted}"),
    }
}

fn label_left(index_digits: usize) -> f64 {
    PADDING + index_digits as f64 * INDEX_SIZE * ADVANCE + PADDING
}

/// A read's label ends with its write, unless `names_rf` is false.
pub fn label(tables: &Tables, id: EventId, names_rf: bool) -> &str {
    let label = tables.label(id);
    match label.rsplit_once(" [") {
        Some((short, _)) if !names_rf && source_of(tables, id).is_some() => short,
        // That it was never issued is for `role_note` to say.
        Some((short, _)) if tables.operation(id).is_some_and(|it| it.issued.is_none()) => short,
        _ => label,
    }
}

/// What a label does not say: GenMC spells these kinds as plain reads and writes, and an operation
/// may never have taken effect.
pub fn role_note(tables: &Tables, id: EventId) -> Option<&'static str> {
    if let Some(operation) = tables.operation(id) {
        use OperationRole::*;
        return operation.issued.is_none().then_some(match operation.role {
            Send | Receive | Probe | Collective => "(unmatched)",
            _ => "(pending)",
        });
    }
    Some(match tables.event(id).kind {
        Kind::LockRead | Kind::LockWrite => "lock",
        Kind::TrylockRead | Kind::TrylockWrite => "trylock",
        Kind::Unlock => "unlock",
        Kind::BarrierArriveRead | Kind::BarrierArriveWrite | Kind::BarrierWait => "barrier",
        Kind::CondWait => "wait",
        Kind::CondSignal => "signal",
        Kind::CondBroadcast => "broadcast",
        _ => return None,
    })
}
