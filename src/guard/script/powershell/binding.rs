//! Matches the words of a command to the parameters of a cmdlet or a function.
//!
//! `Copy-Item a -Dest b` gives the named arguments `path` and `destination`. Words that no
//! parameter takes stay positional.

use super::table::{self, Cmdlet, SWITCHES, VALUE_PARAMETERS};
use crate::guard::partial_text::Text;
use crate::guard::script::arguments::Arguments;
use crate::guard::script::syntax::{Function, Parameter};
use crate::guard::script::values::Value;
use crate::guard::strings::listed;

/// The parameters that a command takes. Both lists are separated by spaces.
struct Signature<'a> {
    /// These take a value, with their name or by their position.
    positional: &'a str,
    /// These take a value after their name.
    named: &'a str,
}

/// A word of the form `-Name` or `-Name:value`.
struct Flag {
    /// In lower case, and perhaps abbreviated.
    name: Text,
    attached_value: Option<Value>,
}

pub fn bind_cmdlet(cmdlet: &Cmdlet, words: &[Value]) -> Arguments {
    let signature = Signature {
        positional: cmdlet.positional,
        named: VALUE_PARAMETERS,
    };

    let mut arguments = signature.read_words(words);
    for (name, _) in &mut arguments.named {
        *name = table::canonical_parameter(name).to_owned();
    }
    signature.name_positional(&mut arguments);
    arguments
}

pub fn bind_function(function: &Function, words: &[Value]) -> Arguments {
    let parameters = function.parameters.iter();
    let names: Vec<&str> = parameters.filter_map(Parameter::name).collect();
    let signature = Signature {
        positional: &names.join(" "),
        named: "",
    };

    let mut arguments = signature.read_words(words);
    signature.name_positional(&mut arguments);
    arguments
}

impl Signature<'_> {
    /// Sorts `words` into named and positional arguments. A switch gets an unknown value.
    fn read_words(&self, words: &[Value]) -> Arguments {
        let mut arguments = Arguments::default();
        let mut words = words.iter();

        while let Some(word) = words.next() {
            if let Some(flag) = Flag::parse(word) {
                let name = self.full_name(&flag.name.to_source());
                let value = match flag.attached_value {
                    Some(value) => value,
                    None if self.takes_value(&name) => Value::or_unknown(words.next()),
                    None => Value::unknown(),
                };
                arguments.named.push((name, value));
            } else if let Value::Record(fields) = word {
                // A hash table is taken to be splatted, as in `Copy-Item @options`.
                for (key, value) in fields.iter() {
                    let name = key.to_source().into_owned();
                    arguments.named.push((name, value.clone()));
                }
            } else {
                arguments.positional.push(word.clone());
            }
        }
        arguments
    }

    /// Hands the leading positional arguments to the parameters that were not given by name.
    fn name_positional(&self, arguments: &mut Arguments) {
        for name in self.positional.split_ascii_whitespace() {
            if arguments.named(name).is_none() && !arguments.positional.is_empty() {
                let value = arguments.positional.remove(0);
                arguments.named.push((name.to_owned(), value));
            }
        }
    }

    /// The parameter that `typed` names exactly, or else the first that it abbreviates.
    fn full_name(&self, typed: &str) -> String {
        let lists = [self.positional, SWITCHES, self.named];
        if lists.iter().any(|list| listed(list, typed)) {
            return typed.to_owned();
        }

        let mut names = lists.into_iter().flat_map(str::split_ascii_whitespace);
        let abbreviated = names.find(|name| name.starts_with(typed));
        abbreviated.unwrap_or(typed).to_owned()
    }

    fn takes_value(&self, name: &str) -> bool {
        listed(self.named, name) || listed(self.positional, name)
    }
}

impl Flag {
    fn parse(word: &Value) -> Option<Self> {
        let flag = word.as_text()?.strip_prefix('-')?;

        // `-`, `-1` and `--force` are ordinary words.
        if flag.is_empty() || flag.starts_with(|c: char| !c.is_alphabetic()) {
            return None;
        }

        Some(Self {
            name: flag.before(':').to_lowercase(),
            attached_value: flag.split_once(':').map(|(_, value)| Value::text(value)),
        })
    }
}
