//! What the end-to-end tests and the benchmarks share.

mod group;
mod isp;
mod isp_log;
mod measure;
mod programs;
mod relay;
mod shape;

pub use group::Group;
pub use isp::IspRun;
pub use isp_log::gathering_log;
pub use measure::{Targets, Usage, measure};
pub use programs::{Ran, artifact, cli, cli_command, info, repository, run};
pub use relay::relay;
pub use shape::{edges, executions, load, sorted_lines};
