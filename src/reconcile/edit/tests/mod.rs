//! Tests the editors on awkward files, by table and by property.

mod comments;
mod element;
mod hooks;
mod json;
mod markdown;
mod promises;
mod support;
mod whole_file;
