//! A table in monospace whose rows are made when they come into sight. There may be millions.

use std::fmt;

use figure::text::one_line;
use trace::printable;

use super::StepOf;

/// Columns are as wide as the first rows and the last need.
const MEASURED_ROWS: usize = 200;
const CELL_CHARACTERS: usize = 80;

pub struct Row {
    pub target: StepOf,
    pub cells: Vec<String>,
}

#[derive(Default)]
pub struct Table {
    pub len: usize,
    headings: Vec<String>,
    /// This many columns come first, and are aligned to the right.
    numbers: usize,
    widths: Vec<usize>,
    make_row: Option<Box<dyn Fn(usize) -> Row + Send>>,
}

impl Table {
    pub(super) fn new(
        headings: Vec<String>,
        numbers: usize,
        len: usize,
        make_row: impl Fn(usize) -> Row + Send + 'static,
    ) -> Table {
        let width = |cell: &String| shown(cell).chars().count();
        let mut widths: Vec<_> = headings.iter().map(width).collect();
        for index in (0..len.min(MEASURED_ROWS)).chain(len.checked_sub(1)) {
            for (widest, cell) in widths.iter_mut().zip(&make_row(index).cells) {
                *widest = width(cell).max(*widest);
            }
        }
        Table {
            len,
            headings,
            numbers,
            widths,
            make_row: Some(Box::new(make_row)),
        }
    }

    pub fn row(&self, index: usize) -> Option<Row> {
        let make_row = self.make_row.as_ref().filter(|_| index < self.len)?;
        Some(make_row(index))
    }

    pub fn heading(&self) -> String {
        self.line(&self.headings)
    }

    pub fn line(&self, cells: &[String]) -> String {
        let padded = cells
            .iter()
            .zip(&self.widths)
            .enumerate()
            .map(|(index, (cell, &width))| {
                let cell = shown(cell);
                if index < self.numbers {
                    format!("{cell:>width$}   ")
                } else {
                    format!("{cell:width$}   ")
                }
            });
        padded.collect::<String>().trim_end().into()
    }
}

fn shown(cell: &str) -> String {
    one_line(&printable(cell), CELL_CHARACTERS)
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} rows of {:?}", self.len, self.headings)
    }
}
