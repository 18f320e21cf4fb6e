//! What the answers of `profile`, `outcomes`, `find` and `diff` have in common.

use crate::{input, output};
use analysis::questions::{Listing, NumberFormat, Table};
use anyhow::Result;
use comfy_table::{CellAlignment, presets};
use std::io::{BufWriter, Write, stdout};
use std::path::Path;
use trace::printable;

pub fn warn_of(path: &Path, notes: &[String]) {
    for note in notes {
        output::warn(printable(&format!("{}: {note}", input::name(path))));
    }
}

/// Writes to standard output through a buffer, since an answer may have millions of rows.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Prints on one line, as it goes.
pub fn print_long_json(value: &impl serde::Serialize) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, stdout().lock());
    serde_json::to_writer(&mut out, value).map_err(std::io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Aligns the first `numbers` columns to the right, and the rest to the left.
pub fn write_table(
    out: &mut dyn Write,
    numbers: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Result<()> {
    let mut table = comfy_table::Table::new();
    table.load_preset(presets::NOTHING);
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index < numbers {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    Ok(writeln!(out, "{}", table.trim_fmt())?)
}

/// Writes a blank line and the first `limit` rows, unless there are none.
pub fn write_rows(out: &mut dyn Write, table: &Table, limit: usize) -> Result<()> {
    let shown = table.row_count.min(limit);
    if shown > 0 {
        let rows = (0..shown).map(|index| table.row(index).cells);
        let rows = [table.headings.clone()].into_iter().chain(rows);
        writeln!(out)?;
        write_table(out, table.numeric_columns, rows)?;
    }
    write_rest(out, table.row_count as u64, limit)
}

pub fn write_rest(out: &mut dyn Write, all: u64, limit: usize) -> Result<()> {
    if let more @ 1.. = all.saturating_sub(limit as u64) {
        writeln!(out, "… and {more} more; --limit {all} shows all")?;
    }
    Ok(())
}

/// Numbers have no separators, so that scripts and `--step` can read them.
pub const PLAIN: NumberFormat = |number| number.to_string();

#[derive(clap::Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// List at most this many [default: what fits a screen; with --json, all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Format {
    pub fn limit(&self, for_text: usize) -> usize {
        (self.limit).unwrap_or(if self.json { usize::MAX } else { for_text })
    }
}

// A doc comment here would replace each command's own in its help.
#[derive(clap::Args)]
pub struct Spilling {
    /// Keep a run's fingerprints in files under $TMPDIR once they take more memory than this
    #[arg(long, value_name = "MIB", default_value_t = Listing::DEFAULT_SPILL_AFTER >> 20)]
    spill_after: usize,
}

impl Spilling {
    pub fn listing(&self, limit: usize) -> Listing {
        let mut listing = Listing::first(limit);
        listing.spill_after = self.spill_after.saturating_mul(1 << 20);
        listing
    }
}
