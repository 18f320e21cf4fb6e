//! The debugger, tested through its messages and through its widgets.

mod findings;
mod overlays;
#[expect(dead_code, reason = "shared with the tests of the rest of the viewer")]
#[path = "../viewer/session.rs"]
mod session;
mod source;
mod stepping;
mod support;
mod witnesses;
