//! The reads that only the board's page makes.

mod agents;
mod census;
mod columns;
mod unseen;

pub use self::columns::{Columns, View};
