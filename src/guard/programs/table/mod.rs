//! The table of programs, in one file for each kind of program. It is built at compile time.
//!
//! To add a program, put a row in the `ROWS` of the file that fits, as `row` describes it. Then add
//! a denied and an allowed command to `tests/data/guard/forms.txt`. The first row that matches
//! decides, so a row for all of a program's subcommands goes after the rows for particular ones.

mod archives;
mod copying;
mod databases;
mod dotnet;
mod editors;
mod files;
mod formatters;
mod generators;
mod git;
mod hook_managers;
mod interpreters;
mod javascript_packages;
mod javascript_runners;
mod javascript_scripts;
mod jvm;
mod linters;
mod output;
mod packages;
mod python_packages;
mod runners;
mod searching;
mod task_runners;
mod test_runners;
mod tools;
mod workban;

use super::row::Row;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;

/// The most common programs come first.
static TABLE: &[&[Row]] = &[
    git::ROWS,
    output::ROWS,
    searching::ROWS,
    editors::ROWS,
    files::ROWS,
    copying::ROWS,
    interpreters::ROWS,
    workban::ROWS,
    archives::ROWS,
    python_packages::ROWS,
    javascript_packages::ROWS,
    test_runners::ROWS,
    javascript_runners::ROWS,
    packages::ROWS,
    dotnet::ROWS,
    jvm::ROWS,
    linters::ROWS,
    formatters::ROWS,
    generators::ROWS,
    hook_managers::ROWS,
    databases::ROWS,
    tools::ROWS,
    task_runners::ROWS,
    runners::ROWS,
];

/// The first row for the program `name` with these `words`, and the words as that row reads them.
pub fn look_up(name: &str, words: &[Text]) -> Option<(&'static Row, Args)> {
    for row in rows() {
        if let Some(args) = row.parse(name, words) {
            return Some((row, args));
        }
    }
    None
}

fn rows() -> impl Iterator<Item = &'static Row> {
    TABLE.iter().copied().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_is_hidden_by_an_earlier_one() {
        for row in rows() {
            for (name, words) in row.shortest_commands() {
                let (found, _) = look_up(name, &words).unwrap();
                assert!(std::ptr::eq(found, row), "{name} {words:?}");
            }
        }
    }
}
