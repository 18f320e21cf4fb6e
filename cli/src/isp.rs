//! The options that have ISP explore an MPI program.

use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "isp_options")]
#[command(next_help_heading = "MPI")]
pub struct Options {
    /// Explore an MPI program with ISP, which gets the arguments after `--`. ISP or its MPI listens
    /// on all network interfaces [default: $ISP, or isp on the path]
    #[arg(
        long,
        value_name = "PATH",
        require_equals = true,
        conflicts_with_all = ["model", "genmc", "estimate", "max_steps"]
    )]
    isp: Option<Option<PathBuf>>,
    /// The number of ranks [default: 2]
    #[arg(short = 'n', long, value_name = "N", requires = "isp", value_parser = clap::value_parser!(u32).range(1..))]
    ranks: Option<u32>,
    /// Let each send wait for its receive, as MPI may
    #[arg(short = 'b', long, requires = "isp")]
    unbuffered: bool,
    /// Look for barriers that can be removed
    #[arg(short = 'f', long, requires = "isp")]
    barriers: bool,
    /// Give the program this argument; may be repeated
    #[arg(
        long = "arg",
        value_name = "WORD",
        requires = "isp",
        allow_hyphen_values = true
    )]
    program_args: Vec<String>,
}

impl Options {
    pub fn into_isp(self) -> Option<runner::Isp> {
        let mut isp = runner::Isp::default();
        isp.path = self.isp?;
        isp.ranks = self.ranks;
        isp.unbuffered = self.unbuffered;
        isp.finds_irrelevant_barriers = self.barriers;
        isp.program_args = self.program_args;
        Some(isp)
    }
}
