//! Pays from the `Trace`'s budget for the values that a script builds.
//!
//! A short script can double a string or a list until memory runs out. So whatever can grow is
//! paid for before it is built, and is not built once the budget is spent.

use crate::guard::partial_text::Text;
use crate::guard::script::Script;
use crate::guard::script::values::Value;

/// What copying one item of a list costs.
const ITEM_COST: usize = 32;
/// What copying one variable, or one field of a record, costs.
const ENTRY_COST: usize = 64;
/// A text below this size is covered by the cost of the node that made it.
const SMALL_TEXT_BYTES: usize = 64;

impl Script<'_, '_> {
    /// `text` as a value, or unknown text if the budget has no room for it.
    pub fn new_text(&mut self, text: &Text) -> Value {
        if text.size() < SMALL_TEXT_BYTES || self.trace.spend(text.size()) {
            return Value::text(text);
        }
        Value::text(Text::unknown())
    }

    /// The texts of `parts` in a row, with `separator` between them.
    pub fn concatenate(&mut self, parts: &[Value], separator: impl Into<Text>) -> Value {
        let separator = separator.into();
        let mut size = 0;
        for part in parts {
            size += part.as_text().map_or(0, Text::size) + separator.size();
        }

        if !self.trace.spend(size) {
            return Value::unknown();
        }
        Value::text(Text::join(parts.iter().map(Value::to_text), separator))
    }

    pub(super) fn spend_on_items(&mut self, count: usize) -> bool {
        self.trace.spend(ITEM_COST * count)
    }

    pub(super) fn spend_on_entries(&mut self, count: usize) -> bool {
        self.trace.spend(ENTRY_COST * count)
    }
}
