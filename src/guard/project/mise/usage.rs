//! Binds the arguments of a mise task to the `arg` and `flag` lines of its `usage`.

use std::collections::BTreeMap;

use crate::guard::partial_text::Text;

/// One `arg` or `flag`.
#[derive(Default)]
pub struct Parameter {
    pub name: String,
    /// Such as `-f` and `--fix`. A positional argument has none.
    pub spellings: Vec<String>,
    pub takes_value: bool,
    pub is_variadic: bool,
    pub default: Option<String>,
}

/// The parameters of a `usage`, which has one KDL node on a line.
pub fn parameters(usage: &str) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    for line in usage.lines() {
        let words = shlex::split(line).unwrap_or_default();
        let [kind, form, properties @ ..] = words.as_slice() else {
            continue;
        };
        if kind != "arg" && kind != "flag" {
            continue;
        }

        let mut parameter = parse_form(form);
        for property in properties {
            match property.split_once('=') {
                Some(("var", value)) => parameter.is_variadic = value.ends_with("true"),
                Some(("default", value)) => {
                    parameter.default = Some(value.trim_start_matches('#').to_owned());
                }
                _ => {}
            }
        }
        parameters.push(parameter);
    }
    parameters
}

/// Reads a form such as `[files]...` or `-o --output <file>`.
fn parse_form(form: &str) -> Parameter {
    let mut parameter = Parameter {
        is_variadic: form.contains("...") || form.contains('…'),
        ..Parameter::default()
    };

    for word in form.split_whitespace() {
        let name = word.trim_matches(['-', '<', '>', '[', ']', '.', '…', ',']);
        if parameter.name.is_empty() || word.starts_with("--") {
            parameter.name = name.replace('-', "_");
        }

        if word.starts_with('-') {
            parameter
                .spellings
                .push(word.trim_end_matches(',').to_owned());
        } else {
            parameter.takes_value = true;
        }
    }
    parameter
}

/// The value of each parameter that is given or has a default. Spaces join several values.
pub fn bind(parameters: &[Parameter], arguments: &[Text]) -> BTreeMap<String, Text> {
    let mut values: BTreeMap<String, Text> = BTreeMap::new();
    let mut positionals = parameters
        .iter()
        .filter(|parameter| parameter.spellings.is_empty());
    let mut positional = positionals.next();

    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let spelling = word.before('=');
        let flag = parameters.iter().find(|flag| flag.is_spelled(&spelling));

        if let Some(flag) = flag {
            let value = match word.split_once('=') {
                Some((_, value)) => value,
                None if flag.takes_value => words.next().cloned().unwrap_or_default(),
                None => "true".into(),
            };
            values.insert(flag.name.clone(), value);
        } else if let Some(parameter) = positional {
            let value = match values.get(&parameter.name) {
                Some(earlier) => earlier + " " + word,
                None => word.clone(),
            };
            values.insert(parameter.name.clone(), value);
            if !parameter.is_variadic {
                positional = positionals.next();
            }
        }
    }

    for parameter in parameters {
        if let Some(default) = &parameter.default {
            let value = values.entry(parameter.name.clone());
            value.or_insert_with(|| default.as_str().into());
        }
    }
    values
}

impl Parameter {
    fn is_spelled(&self, word: &Text) -> bool {
        self.spellings
            .iter()
            .any(|spelling| word == spelling.as_str())
    }
}
