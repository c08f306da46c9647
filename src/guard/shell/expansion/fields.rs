//! `Fields`: collects the parts of a word, and splits it where an unquoted expansion has blanks.

use crate::guard::partial_text::Text;

/// A script's own `IFS` is not followed here.
const SEPARATORS: [char; 3] = [' ', '\t', '\n'];

/// Whether an expansion stands in double quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Quoted,
    Unquoted,
}

#[derive(Default)]
pub struct Fields {
    finished: Vec<Text>,
    /// `None` until something is added, so that an empty expansion makes no field.
    current: Option<Text>,
    is_splitting: bool,
}

impl Fields {
    /// For a word that may become many fields. Finish with `into_list`.
    pub fn splitting() -> Self {
        Self {
            is_splitting: true,
            ..Self::default()
        }
    }

    /// For a word that stays one value. Finish with `into_text`.
    pub fn joining() -> Self {
        Self::default()
    }

    pub fn into_list(self) -> Vec<Text> {
        self.finished
    }

    pub fn into_text(self) -> Text {
        self.current.unwrap_or_default()
    }

    /// Adds text that is never split.
    pub fn push_literal(&mut self, text: Text) {
        self.current.get_or_insert_default().push(text);
    }

    /// Adds the values of an expansion. An array has several, and each starts a new field.
    pub fn push_values(&mut self, values: &[Text], quoting: Quoting) {
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                self.end_field();
            }

            if self.splits(quoting) {
                self.push_split(value);
            } else {
                self.push_literal(value.clone());
            }
        }
    }

    /// About how many fields `value` would make.
    pub fn count_in(&self, value: &Text, quoting: Quoting) -> usize {
        if self.splits(quoting) {
            value.split_whitespace().count()
        } else {
            1
        }
    }

    pub fn end_field(&mut self) {
        if self.is_splitting {
            self.finished.extend(self.current.take());
        } else {
            self.push_literal(" ".into());
        }
    }

    fn splits(&self, quoting: Quoting) -> bool {
        self.is_splitting && quoting == Quoting::Unquoted
    }

    fn push_split(&mut self, value: &Text) {
        for (index, part) in value.split(SEPARATORS).enumerate() {
            if index > 0 {
                self.end_field();
            }
            if !part.is_empty() {
                self.push_literal(part);
            }
        }
    }
}
