//! What a followed script reads from its command line through a parser of options.
//!
//! Python's `argparse` declares its options, so their values are worked out. For the parsers of
//! JavaScript, an option is only looked up on the command line by its name.

use std::rc::Rc;

use super::Script;
use super::arguments::Arguments;
use super::values::Value;
use crate::guard::partial_text::Text;

/// The dotted names of parsed options end in one of these, as that of `parseArgs(…).values` does.
const PARSED_OPTIONS: [&str; 8] = [
    "parseArgs().values",
    "minimist()",
    "mri()",
    ".opts()",
    "().argv",
    "().parseSync()",
    "yargs-parser()",
    "meow().flags",
];

/// What the script has told `argparse` so far.
#[derive(Default)]
pub struct Parser {
    declared: Vec<Declared>,
    defaults: Vec<(Text, Value)>,
}

/// One call of `add_argument` or `add_subparsers`.
struct Declared {
    /// Empty for a positional argument.
    flags: Vec<Text>,
    destination: Text,
    default: Value,
    takes: Takes,
}

enum Takes {
    /// No word. If it is given, it stores this.
    Nothing(Value),
    One,
    Many,
}

impl Declared {
    fn new(arguments: &Arguments) -> Self {
        let names: Vec<Text> = arguments.positional.iter().map(Value::to_text).collect();
        let long_name = names.iter().find(|name| name.starts_with("--"));
        let destination = match (arguments.named("dest"), long_name.or(names.first())) {
            (Some(destination), _) => destination.to_text(),
            (None, Some(name)) => name.trim_start_matches('-').replace('-', "_"),
            (None, None) => Text::unknown(),
        };

        let is_list = arguments.named("nargs").is_some_and(|n| n.to_text() != "?");
        let action = arguments.named("action").map(Value::to_text);
        let (takes, default) = match action.as_ref().map(Text::known) {
            None if is_list => (Takes::Many, Value::unset()),
            None | Some(Some("store")) => (Takes::One, Value::unset()),
            Some(Some("append")) => (Takes::Many, Value::unset()),
            Some(Some("store_false")) => {
                (Takes::Nothing(Value::Boolean(false)), Value::Boolean(true))
            }
            Some(Some("store_const")) => {
                let constant = Value::or_unknown(arguments.named("const"));
                (Takes::Nothing(constant), Value::unset())
            }
            Some(_) => (Takes::Nothing(Value::Boolean(true)), Value::Boolean(false)),
        };

        Self {
            flags: names.into_iter().filter(|n| n.starts_with('-')).collect(),
            destination,
            default: arguments.named("default").cloned().unwrap_or(default),
            takes,
        }
    }
}

impl Parser {
    /// The namespace that `parse_args` gives for `words`.
    fn parse(&self, mut words: &[Text]) -> Value {
        let mut fields = Vec::new();
        for declared in &self.declared {
            fields.push((declared.destination.clone(), declared.default.clone()));
        }
        fields.extend_from_slice(&self.defaults);

        let mut positionals = self.declared.iter().filter(|each| each.flags.is_empty());
        while let Some(word) = words.first() {
            let mut attached = None;
            let declared = if word.starts_with('-') {
                words = &words[1..];
                attached = word.split_once('=').map(|(_, value)| value);
                let flag = word.before('=');
                self.declared.iter().find(|each| each.flags.contains(&flag))
            } else {
                positionals.next()
            };
            // An abbreviation or a cluster of options is not followed.
            let Some(declared) = declared else {
                return unknown_fields(fields);
            };

            let value = match (&declared.takes, attached) {
                (Takes::Nothing(value), _) => value.clone(),
                (_, Some(value)) => Value::text(value),
                (Takes::One, None) => words.split_off_first().map_or(Value::unset(), Value::text),
                (Takes::Many, None) => {
                    let count = words.iter().take_while(|w| !w.starts_with('-')).count();
                    let (values, rest) = words.split_at(count);
                    words = rest;
                    Value::list(values.iter().map(Value::text))
                }
            };
            fields.push((declared.destination.clone(), value));
        }
        Value::Record(Rc::from(fields))
    }
}

/// `fields`, of which only the switches and the functions stay as they are. A default path may have
/// been replaced by a word that was not read.
fn unknown_fields(mut fields: Vec<(Text, Value)>) -> Value {
    for (_, value) in &mut fields {
        if !matches!(value, Value::Boolean(_) | Value::Function(_)) {
            *value = Value::unknown();
        }
    }
    Value::Record(Rc::from(fields))
}

impl Script<'_, '_> {
    /// Follows a method of `argparse` with the dotted `name`. Returns `None` for any other call.
    pub(super) fn call_argparse(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let (parser, method) = name.strip_prefix("argparse.")?.rsplit_once('.')?;
        let words = self.command_line();

        // A subcommand that is not given is a parser whose methods do nothing.
        let is_given = !parser.contains(".unused()");
        match method {
            "add_parser" if !words.contains(&arguments.first().to_text()) => {
                return Some(Value::library("argparse.parser.unused()"));
            }
            "add_argument" | "add_subparsers" if is_given => {
                self.options.declared.push(Declared::new(arguments));
            }
            "set_defaults" if is_given => {
                for (key, value) in &arguments.named {
                    let key = Text::from_source(key);
                    self.options.defaults.push((key, value.clone()));
                }
            }
            "parse_args" => return Some(self.options.parse(&words)),
            "parse_known_args" => {
                return Some(Value::list([self.options.parse(&words), Value::unknown()]));
            }
            _ => {}
        }
        Some(Value::library(&format!("argparse.{parser}")))
    }

    /// The option that a dotted `name` such as `minimist().dryRun` stands for, if it is one.
    pub(super) fn parsed_option(&self, name: &str) -> Option<Value> {
        let (options, key) = name.rsplit_once('.')?;
        if key == "_" || !PARSED_OPTIONS.iter().any(|end| options.ends_with(end)) {
            return None;
        }

        let words = self.command_line();
        // `dryRun` is given as `--dry-run`.
        let wanted = key.replace('-', "").to_lowercase();
        let mut has_short_option = false;
        for (index, word) in words.iter().enumerate() {
            if !word.starts_with('-') {
                continue;
            }
            has_short_option |= !word.starts_with("--");

            if word.before('=').replace('-', "").to_lowercase() == wanted.as_str() {
                return Some(match (word.split_once('='), words.get(index + 1)) {
                    (Some((_, value)), _) => Value::text(value),
                    (None, Some(value)) if !value.starts_with('-') => Value::text(value),
                    (None, _) => Value::Boolean(true),
                });
            }
        }

        // A short option may be another name for this one.
        if has_short_option {
            return Some(Value::unknown());
        }
        Some(Value::unset())
    }

    /// Sets a parameter of a PowerShell script from `-Name value`, or from `-Name` for a switch.
    pub(super) fn powershell_parameter(&self, name: &str, default: Value) -> Value {
        let words: Vec<Text> = self.arguments.items().iter().map(Value::to_text).collect();
        let flag = format!("-{name}");
        if let Some(index) = words.iter().position(|w| w.to_lowercase() == flag.as_str()) {
            return match words.get(index + 1) {
                Some(value) if !value.starts_with('-') => Value::text(value),
                _ => Value::Boolean(true),
            };
        }

        // Positions are not followed.
        match words.first() {
            Some(word) if !word.starts_with('-') => Value::unknown(),
            _ => default,
        }
    }

    /// The words after the script's name.
    fn command_line(&self) -> Vec<Text> {
        let words = self.arguments.items().iter().map(Value::to_text);
        words.skip_while(|word| word != "-").skip(1).collect()
    }
}
