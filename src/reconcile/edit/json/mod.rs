//! Edits JSON without touching a byte outside the edit.
//!
//! A file is never serialised anew. Each edit finds its offsets in the syntax tree and splices the
//! text, so the result has to be parsed again before the next edit. Removing an item is the exact
//! inverse of appending it, which is how `uninstall` gives the original bytes back.
//!
//! A *container* is an object or an array, and its *items* are its members or its elements. Each
//! of these modules uses only those above it:
//!
//! - `node` looks into the syntax tree.
//! - `value` is a JSON value apart from any file, to compare or to write.
//! - `comments` finds the comments, in a dialect that has them.
//! - `document` parses a file.
//! - `style` detects a file's layout, and renders a value in it.
//! - `splice` replaces or appends one item, and `removal` removes one.
//! - `containers` creates the containers that an item needs, and later removes them.
//! - `blank` lets a blank file stand for an empty object.

pub(super) mod blank;
mod comments;
pub(super) mod containers;
mod document;
pub(super) mod node;
pub(super) mod removal;
pub(super) mod splice;
mod style;
mod value;

pub use comments::Dialect;
pub use document::{Json, is_blank};
pub use style::{pretty, rewrite};
pub use value::{Value, quote};

/// The text from which a file that does not exist yet is built.
pub const EMPTY: &str = "{}\n";
