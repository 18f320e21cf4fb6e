//! Keys. One table both handles them and makes the help.

use eframe::egui::{Context, Event, Key, Modifiers, Popup};
use figure::Theme;

use crate::camera::Motion;
use crate::findings::FindingsMessage;
use crate::source::SourceMessage;
use crate::stack::StackMessage;
use crate::stepping::SteppingMessage;
use crate::{
    Arrangement, Control, Direction, InspectorMessage, Message, Move, Panel, Sought, State,
    TreeMessage,
};

pub struct Binding {
    pub keys: &'static [Key],
    /// The keys as the help writes them.
    pub shown: &'static str,
    pub help: &'static str,
    action: fn(&State, Key, Modifiers) -> Option<Message>,
}

const fn bind(
    keys: &'static [Key],
    shown: &'static str,
    help: &'static str,
    action: fn(&State, Key, Modifiers) -> Option<Message>,
) -> Binding {
    Binding {
        keys,
        shown,
        help,
        action,
    }
}

pub const BINDINGS: &[Binding] = &[
    bind(&[Key::ArrowLeft], "←", "Parent", |_, _, _| {
        go(Move::Parent)
    }),
    bind(&[Key::ArrowRight], "→", "First child", |_, _, _| {
        go(Move::Child)
    }),
    bind(&[Key::ArrowUp], "↑", "Previous sibling", |_, _, _| {
        go(Move::Sibling(Direction::Previous))
    }),
    bind(&[Key::ArrowDown], "↓", "Next sibling", |_, _, _| {
        go(Move::Sibling(Direction::Next))
    }),
    bind(&[Key::Home], "Home", "Root", |_, _, _| go(Move::Root)),
    bind(&[Key::C], "C", "Next complete execution", |_, _, held| {
        seek(Sought::Complete, held)
    }),
    bind(&[Key::B], "B", "Next blocked execution", |_, _, held| {
        seek(Sought::Blocked, held)
    }),
    bind(&[Key::E], "E", "Next failing execution", |_, _, held| {
        seek(Sought::Failing, held)
    }),
    bind(&[Key::W], "W", "Next warning", |_, _, held| {
        seek(Sought::Warned, held)
    }),
    bind(
        &[Key::V],
        "V",
        "Next that satisfies the condition",
        |_, _, held| seek(Sought::Witness, held),
    ),
    bind(&[Key::N], "N", "Next finding", |_, _, held| {
        Some(FindingsMessage::Next(direction(held)).into())
    }),
    bind(
        &[],
        "Shift",
        "With C, B, E, W, V or N: the previous",
        |_, _, _| None,
    ),
    bind(
        &[Key::Comma, Key::Period],
        ", .",
        "Step back, forwards",
        |_, key, _| {
            Some(
                SteppingMessage::Step(match key {
                    Key::Comma => Direction::Previous,
                    _ => Direction::Next,
                })
                .into(),
            )
        },
    ),
    bind(
        &[Key::L],
        "L",
        "Lock stepping to this thread",
        |state, _, _| {
            let execution = state.debugger.execution.as_ref()?;
            let thread = execution.event.map(|event| event.thread);
            Some(SteppingMessage::Lock(thread.filter(|_| execution.lock.is_none())).into())
        },
    ),
    bind(
        &[Key::U],
        "U",
        "Up the call stack; with Shift, down",
        |_, _, held| {
            Some(Message::Stack(match held.shift {
                true => StackMessage::ToCallee,
                false => StackMessage::ToCaller,
            }))
        },
    ),
    bind(
        &[Key::Z],
        "Z",
        "The execution alone, or the exploration",
        |state, _, _| {
            Some(Message::Arrange(match state.arrangement {
                Arrangement::Tree => Arrangement::Execution,
                Arrangement::Execution => Arrangement::Tree,
            }))
        },
    ),
    bind(&[Key::D], "D", "Findings", |_, _, _| {
        Some(FindingsMessage::Toggle.into())
    }),
    bind(&[Key::P], "P", "The program's source", |_, _, _| {
        Some(SourceMessage::Toggle.into())
    }),
    // The toolbar handles it, since it only moves the keyboard focus.
    bind(&[], "G", "Go to a step or hash", |_, _, _| None),
    bind(
        &[Key::Space],
        "Space",
        "Collapse or expand",
        |state, _, _| control(state, Control::ChildConnector),
    ),
    bind(&[Key::X], "X", "Expand many levels", |state, _, _| {
        control(state, Control::ExpandBelow)
    }),
    bind(&[Key::S], "S", "Show only this subtree", |state, _, _| {
        control(state, Control::ParentConnector)
    }),
    bind(
        &[Key::H],
        "H",
        "Hide this graph; with Shift, its subtree's",
        |state, _, held| {
            control(
                state,
                if held.shift {
                    Control::HideSubtreeGraphs
                } else {
                    Control::HideGraph
                },
            )
        },
    ),
    bind(&[Key::M], "M", "Compact mode", |_, _, _| {
        Some(TreeMessage::ToggleCompact.into())
    }),
    bind(&[Key::K], "K", "Bookkeeping events", |_, _, _| {
        Some(TreeMessage::ToggleBookkeeping.into())
    }),
    bind(&[Key::F], "F", "Fit the picture", |state, _, _| {
        look(state, Motion::Fit)
    }),
    bind(
        &[Key::Plus, Key::Equals, Key::Minus, Key::Num0],
        "+ − 0",
        "Zoom in, out, to 100%",
        |state, key, _| {
            look(
                state,
                match key {
                    Key::Num0 => Motion::ZoomTo(1.0),
                    Key::Minus => Motion::ZoomBy(0.8),
                    _ => Motion::ZoomBy(1.25),
                },
            )
        },
    ),
    bind(&[Key::I], "I", "Inspector", |_, _, _| {
        Some(Message::Toggle(Panel::Inspector))
    }),
    bind(&[Key::T], "T", "Light or dark", |state, _, _| {
        Some(Message::SetTheme(if state.settings.theme == Theme::Dark {
            Theme::Light
        } else {
            Theme::Dark
        }))
    }),
    bind(&[Key::O], "O", "Open a file", |_, _, _| {
        Some(Message::Toggle(Panel::Open))
    }),
    bind(
        &[Key::Escape],
        "Esc",
        "Leave the event, the execution, the step",
        |state, _, _| {
            Some(match state.debugger.event() {
                Some(_) => SteppingMessage::SelectEvent(None).into(),
                None if state.arrangement == Arrangement::Execution => {
                    Message::Arrange(Arrangement::Tree)
                }
                None => TreeMessage::Deselect.into(),
            })
        },
    ),
    bind(&[Key::Questionmark, Key::F1], "?", "Help", |_, _, _| {
        Some(Message::Toggle(Panel::Help))
    }),
];

/// Call before any widget is drawn, so that a key that ends typing is not also a command.
pub fn handle(ctx: &Context, state: &State, out: &mut Vec<Message>) {
    if ctx.text_edit_focused() || state.settings.shows(Panel::Open) {
        return;
    }
    let a_widget_has_focus = ctx.egui_wants_keyboard_input();
    let is_menu_open = Popup::is_any_open(ctx);
    ctx.input(|input| {
        for event in &input.events {
            let Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } = *event
            else {
                continue;
            };
            let is_for_widget = a_widget_has_focus
                && matches!(
                    key,
                    Key::Space | Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown
                );
            let closes_menu = is_menu_open && key == Key::Escape;
            if is_for_widget || closes_menu || modifiers.alt || (modifiers.command && key != Key::O)
            {
                continue;
            }
            let binding = BINDINGS.iter().find(|binding| binding.keys.contains(&key));
            out.extend(binding.and_then(|binding| (binding.action)(state, key, modifiers)));
        }
    });
}

fn go(to: Move) -> Option<Message> {
    Some(TreeMessage::Move(to).into())
}

fn seek(sought: Sought, held: Modifiers) -> Option<Message> {
    go(Move::Execution(sought, direction(held)))
}

pub fn direction(held: Modifiers) -> Direction {
    if held.shift {
        Direction::Previous
    } else {
        Direction::Next
    }
}

fn look(state: &State, motion: Motion) -> Option<Message> {
    Some(match state.arrangement {
        Arrangement::Tree => TreeMessage::Camera(motion).into(),
        Arrangement::Execution => InspectorMessage::Camera(motion).into(),
    })
}

/// Uses a control of the selected box, or with no selection, of the root's.
fn control(state: &State, control: Control) -> Option<Message> {
    let document = state.document.as_ref()?;
    let node = document
        .selected
        .and_then(|step| document.layout.node_of(step))
        .unwrap_or(&document.layout.nodes[0]);
    Some(TreeMessage::Use(control, node.span.first).into())
}
