//! `Args`: a command line that `parser` has split up, and the questions that rows ask of it.
//!
//! Wherever a method takes `names`, they are options separated by spaces, such as `"-o --output"`.

use super::option_list::OptionList;
use crate::guard::partial_text::Text;

#[derive(Debug, Default)]
pub struct Args {
    pub subcommand: Vec<Text>,
    pub options: Vec<GivenOption>,
    pub operands: Vec<Text>,
    /// The index of the first operand after the `--` that ended the options.
    pub double_dash: Option<usize>,
}

/// One option on a command line.
#[derive(Debug)]
pub struct GivenOption {
    pub name: OptionName,
    pub value: Option<Text>,
}

#[derive(Debug)]
pub enum OptionName {
    /// One letter of a word such as `-abc`.
    Short(char),
    /// A whole name, with its dashes.
    Long(Text),
}

impl OptionName {
    pub fn is_in(&self, list: OptionList) -> bool {
        list.names().any(|name| self.is(name))
    }

    fn is(&self, name: &str) -> bool {
        match self {
            Self::Short(letter) => name.chars().eq(['-', *letter]),
            Self::Long(long) => long == name,
        }
    }
}

impl Args {
    /// Whether one of the options is given, with whatever value.
    pub fn has(&self, names: impl Into<OptionList>) -> bool {
        let names = names.into();
        self.options.iter().any(|option| option.name.is_in(names))
    }

    /// Whether one of the options is switched on, which `--fix=false` is not.
    ///
    /// A name may ask for one value, as `--location=global` does.
    pub fn is_on(&self, names: impl Into<OptionList>) -> bool {
        for wanted in names.into().names() {
            if self.options.iter().any(|option| option.turns_on(wanted)) {
                return true;
            }
        }
        false
    }

    /// The values of the options, in the order of the command line.
    pub fn values(&self, names: impl Into<OptionList>) -> impl Iterator<Item = &Text> {
        let names = names.into();
        self.options
            .iter()
            .filter(move |option| option.name.is_in(names))
            .filter_map(|option| option.value.as_ref())
    }

    /// The last value of the options, which is the one that counts for most programs.
    pub fn value(&self, names: impl Into<OptionList>) -> Option<&Text> {
        self.values(names).last()
    }

    pub fn operand_or(&self, index: usize, default: &str) -> Text {
        match self.operands.get(index) {
            Some(operand) => operand.clone(),
            None => default.into(),
        }
    }

    /// The operands from `index` on, of which there may be none.
    pub fn operands_from(&self, index: usize) -> &[Text] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The operands after the first, or all of them if one of the options is given in its place.
    ///
    /// These are the files of both `grep PATTERN FILE` and `grep -e PATTERN FILE`.
    pub fn operands_after_first_unless(&self, names: impl Into<OptionList>) -> &[Text] {
        if self.has(names) {
            &self.operands
        } else {
            self.operands_from(1)
        }
    }

    /// The operands after `--`, if that is what ended the options.
    pub fn after_double_dash(&self) -> Option<&[Text]> {
        Some(self.operands_from(self.double_dash?))
    }
}

impl GivenOption {
    /// `wanted` is a name, or a name and a value with `=` between them.
    fn turns_on(&self, wanted: &str) -> bool {
        match (wanted.split_once('='), &self.value) {
            (Some((name, value)), Some(given)) => self.name.is(name) && given == value,
            (Some(_), None) => false,
            (None, Some(given)) => self.name.is(wanted) && given != "false",
            (None, None) => self.name.is(wanted),
        }
    }
}

/// `words`, or `default` alone if there are none.
pub fn or_default(words: &[Text], default: &str) -> Vec<Text> {
    if words.is_empty() {
        vec![default.into()]
    } else {
        words.to_vec()
    }
}
