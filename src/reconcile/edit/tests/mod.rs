//! Tests the editors on awkward files, by table and by property.

mod comments;
mod hooks;
mod json;
mod list_entry;
mod markdown;
mod promises;
mod support;
mod whole_file;
