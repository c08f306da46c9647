//! Runs queries, and turns the values in their rows into the board's types.

use std::str::FromStr;

use jiff::Timestamp;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::DbResult;
use crate::agent::activity::{Terms, Tokens};
use crate::board::model::{OrUnknown, PAGE_SIZE, Page, Priority, Status};
use crate::board::money::Money;
use crate::board::timeline::Moment;

/// What `named_params!` makes.
pub type Params<'a> = &'a [(&'a str, &'a dyn ToSql)];

/// Runs a query, and converts each of its rows with `read`.
pub fn query_all<T>(
    connection: &Connection,
    sql: &str,
    params: Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> DbResult<Vec<T>> {
    let mut statement = connection.prepare_cached(sql)?;
    let mut items = Vec::new();
    for item in statement.query_map(params, read)? {
        items.push(item?);
    }
    Ok(items)
}

/// Runs a query, and converts its first row with `read`. Returns `None` if it has no rows.
pub fn query_first<T>(
    connection: &Connection,
    sql: &str,
    params: Params,
    read: impl FnOnce(&Row) -> rusqlite::Result<T>,
) -> DbResult<Option<T>> {
    let mut statement = connection.prepare_cached(sql)?;
    Ok(statement.query_row(params, read).optional()?)
}

/// Converts a stored time. One that is out of range becomes the start of 1970.
pub fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// Reads the four token counts, which stand in consecutive columns from `first_column` on.
pub fn tokens(row: &Row, first_column: usize) -> rusqlite::Result<Tokens> {
    Ok(Tokens {
        input: row.get(first_column)?,
        output: row.get(first_column + 1)?,
        cache_read: row.get(first_column + 2)?,
        cache_write: row.get(first_column + 3)?,
    })
}

/// Reads the five columns of a response's terms, which stand in the order of the schema.
pub fn terms(row: &Row, first_column: usize) -> rusqlite::Result<Terms> {
    Ok(Terms {
        cache_write_1h: row.get(first_column)?,
        service_tier: row.get(first_column + 1)?,
        region: row.get(first_column + 2)?,
        web_searches: row.get(first_column + 3)?,
        summed: row.get(first_column + 4)?,
    })
}

/// Reads a column of nanodollars.
pub fn money(row: &Row, column: usize) -> rusqlite::Result<Option<Money>> {
    let stored: Option<i64> = row.get(column)?;
    Ok(stored.map(|nanodollars| Money { nanodollars }))
}

/// Reads `at` and `skew`, which stand in consecutive columns.
pub fn moment(row: &Row, first_column: usize) -> rusqlite::Result<Moment> {
    Ok(Moment {
        at: row.get(first_column)?,
        skew: row.get(first_column + 1)?,
    })
}

/// Reads what `group_concat` has joined with commas. It gives NULL for an empty list.
pub fn list<T: FromStr>(row: &Row, column: usize) -> rusqlite::Result<Vec<T>> {
    let Some(joined) = row.get::<_, Option<String>>(column)? else {
        return Ok(Vec::new());
    };
    let items = joined.split(',').filter_map(|item| item.parse().ok());
    Ok(items.collect())
}

pub fn sorted_numbers(row: &Row, column: usize) -> rusqlite::Result<Vec<i64>> {
    let mut numbers = list(row, column)?;
    numbers.sort_unstable();
    Ok(numbers)
}

/// A value that a column holds as JSON.
pub struct Json<T>(pub T);

/// Returns what to store in such a column.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored values have string keys")
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let parsed = serde_json::from_str(value.as_str()?);
        parsed.map(Self).map_err(FromSqlError::other)
    }
}

impl FromSql for OrUnknown<Priority> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let rank = value.as_i64()?;
        match Priority::of_rank(rank) {
            Some(priority) => Ok(Self::Known(priority)),
            None => Ok(Self::Unknown(rank.to_string())),
        }
    }
}

impl FromSql for OrUnknown<Status> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let name = value.as_str()?;
        match name.parse() {
            Ok(status) => Ok(Self::Known(status)),
            Err(_) => Ok(Self::Unknown(name.to_owned())),
        }
    }
}

/// How many rows a paged query fetches. The one row too many shows that there is another page.
pub const PAGE_QUERY_LIMIT: usize = PAGE_SIZE + 1;

/// An item of a paged list.
pub struct Paged<T> {
    pub item: T,
    /// The value of `after` with which a query continues behind this item.
    pub cursor: i64,
}

/// Makes a page from up to [`PAGE_QUERY_LIMIT`] rows.
pub fn page<T>(mut rows: Vec<Paged<T>>) -> Page<T> {
    let mut next = None;
    if rows.len() > PAGE_SIZE {
        rows.truncate(PAGE_SIZE);
        next = rows.last().map(|row| row.cursor);
    }

    let items = rows.into_iter().map(|row| row.item).collect();
    Page { items, next }
}
