//! Lets a query search the text of tasks, and compare names, in any letter case.
//!
//! SQLite's own `LIKE` and `NOCASE` ignore the case of ASCII letters only, so both are done in Rust.

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};

use super::error::DbResult;
use super::transaction::Transaction;
use crate::board::model::{Search, is_same_name};

/// Gives a new connection the SQL function `is_same_name`, which is false if either is NULL.
pub fn with_name_function(connection: Connection) -> DbResult<Connection> {
    let is_same = |call: &mut Context| {
        let [one, other] = [0, 1].map(|index| call.get_raw(index).as_str());
        Ok(matches!((one, other), (Ok(one), Ok(other)) if is_same_name(one, other)))
    };

    connection.create_scalar_function("is_same_name", 2, FunctionFlags::SQLITE_UTF8, is_same)?;
    Ok(connection)
}

impl Transaction<'_> {
    /// Returns a condition on `tasks` that holds for those with all of `words`.
    ///
    /// It is valid until the next call.
    pub fn search_condition(&self, words: &str) -> DbResult<&'static str> {
        let search = Search::new(words);
        let is_found = move |call: &mut Context| {
            let mut texts = Vec::new();
            for index in 0..call.len() {
                texts.push(call.get_raw(index).as_str().unwrap_or_default());
            }
            Ok(search.is_found_in(&texts))
        };

        let flags = FunctionFlags::SQLITE_UTF8;
        self.connection
            .create_scalar_function("has_search_words", 3, flags, is_found)?;
        Ok("has_search_words(tasks.title, tasks.description, tasks.ref)")
    }
}
