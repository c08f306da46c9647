//! Works out the results of library functions that change nothing.
//!
//! The disk is never listed. A list of files has one item, which is a pattern for all of them.

use super::row::Returned;
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::script::Script;
use crate::guard::script::arguments::Arguments;
use crate::guard::script::values::Value;

const BRACES: [char; 2] = ['{', '}'];

impl Script<'_, '_> {
    pub(super) fn result(&mut self, returned: Returned, arguments: &Arguments) -> Value {
        let first = arguments.first();
        match returned {
            Returned::Unchanged => first,
            Returned::FreshName => Value::text(Unknown::Name),
            Returned::FreshNames => Value::list([Value::text(Unknown::Name)]),
            Returned::EnvironmentVariable => self.variable_or_default(arguments),

            Returned::TempDirectory => Value::text(self.temp_dir() + "/"),
            Returned::HomeDirectory => Value::path(self.process.home(self.trace.machine)),
            Returned::WorkingDirectory => Value::path(&self.process.cwd),
            Returned::JoinedPath => Value::text(arguments.join_onto("")),
            Returned::PathObject if arguments.positional.is_empty() => Value::path("."),
            Returned::PathObject => Value::path(arguments.join_onto("")),
            Returned::JoinedWithSlashes => self.concatenate(&arguments.positional, "/"),
            Returned::Parent => Value::text(first.to_text().parent()),
            Returned::FileName => Value::text(first.to_text().file_name()),
            Returned::BesideFile => {
                let directory = arguments.second().to_text().parent();
                Value::path(directory.join_path(first.to_text()))
            }
            Returned::HomeExpanded => Value::text(self.expand_home(&first.to_text())),
            Returned::VariablesExpanded => Value::text(self.expand_variables(&first.to_text())),

            Returned::GlobMatches => Value::list([first]),
            Returned::DirectoryEntries => directory_entries(),
            Returned::DirectoryWalk => directory_walk(&first.to_text()),

            Returned::FirstItem => Value::or_unknown(first.items().first()),
            Returned::Zipped => zip(&arguments.positional, first.items().len()),
            Returned::Enumerated => enumerate(first.items()),
        }
    }

    fn variable_or_default(&self, arguments: &Arguments) -> Value {
        if let Some(value) = self.variable_named(&arguments.first().to_text()) {
            return Value::text(value);
        }

        match arguments.get(1, "default") {
            Some(default) => default.clone(),
            None => Value::unset(),
        }
    }

    /// Expands a leading `$NAME/` or `${NAME}/`. In any other path, each `$` becomes unknown.
    fn expand_variables(&self, path: &Text) -> Text {
        if let Some(after_dollar) = path.strip_prefix('$')
            && let Some((name, rest)) = after_dollar.split_once('/')
        {
            let name = name.trim_start_matches(BRACES).trim_end_matches(BRACES);
            let directory = self.variable_named(&name).unwrap_or_else(Text::unknown);
            return directory + "/" + rest;
        }
        path.replace('$', Unknown::Any)
    }

    /// The value of an environment variable, if its name is known and it is set.
    fn variable_named(&self, name: &Text) -> Option<Text> {
        self.environment_variable(name.known()?)
    }
}

fn directory_entries() -> Value {
    Value::list([Value::text("*")])
}

fn directory_walk(root: &Text) -> Value {
    let directory = Value::text(root + "/**");
    let names = directory_entries();
    Value::list([Value::list([directory, names.clone(), names])])
}

/// `length` rows, each with one item of every list.
fn zip(lists: &[Value], length: usize) -> Value {
    let mut rows = Vec::new();
    for index in 0..length {
        let mut row = Vec::new();
        for list in lists {
            row.push(Value::or_unknown(list.items().get(index)));
        }
        rows.push(Value::list(row));
    }
    Value::list(rows)
}

fn enumerate(items: &[Value]) -> Value {
    let mut pairs = Vec::new();
    for item in items {
        pairs.push(Value::list([Value::text(Unknown::Name), item.clone()]));
    }
    Value::list(pairs)
}
