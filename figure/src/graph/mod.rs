//! One execution graph, in a box. Nothing here knows how a tree is folded or laid out.

pub mod arrows;
pub mod card;
pub mod changes;
pub mod columns;
pub mod diagram;
mod excerpt;
pub mod routing;
pub mod rows;
pub mod style;
pub mod ties;
