//! Tests the editors on awkward files, by table and by property.

mod comments;
mod element;
mod excerpt;
mod hooks;
mod json;
mod markdown;
mod member;
mod pack_hooks;
mod pack_sections;
mod promises;
mod support;
mod table;
mod whole_file;
