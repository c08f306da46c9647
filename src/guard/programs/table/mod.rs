//! The table of programs. The first row that fits decides, and a program without a row writes nothing.

mod files;
mod formatters;
mod packages;
mod runners;
mod tools;

use super::row::Row;
use super::{archives, copying, editors, git, interpreters, output, python, searching, workban};

pub fn rows() -> impl Iterator<Item = &'static Row> {
    let tables: [&[Row]; 14] = [
        git::ROWS,
        output::ROWS,
        searching::ROWS,
        editors::ROWS,
        files::ROWS,
        copying::ROWS,
        interpreters::ROWS,
        workban::ROWS,
        archives::ROWS,
        python::ROWS,
        packages::ROWS,
        formatters::ROWS,
        tools::ROWS,
        runners::ROWS,
    ];
    tables.into_iter().flatten()
}
