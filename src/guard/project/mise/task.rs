//! One definition of a mise task, read from a TOML table or from the header of a script.

use toml_edit::{DocumentMut, Item, TableLike, Value};

use crate::guard::partial_text::Text;
use crate::guard::path::Flavor;

/// Names with their templates, in the order of the file. A value that is computed is `None`.
pub type Assignments = Vec<(String, Option<String>)>;

/// All strings but `name`, `source` and `aliases` are templates.
#[derive(Clone, Default)]
pub struct Task {
    pub name: String,
    /// The file that defines it, as people see it.
    pub source: String,
    /// The directory that its config belongs to.
    pub root: Text,
    pub aliases: Vec<String>,
    pub run: Vec<Entry>,
    /// The script that runs in place of `run`.
    pub file: Option<String>,
    pub dir: Option<String>,
    pub shell: Option<String>,
    pub usage: Option<String>,
    pub env: Assignments,
    pub vars: Assignments,
    pub depends: Vec<Reference>,
    pub depends_post: Vec<Reference>,
    pub has_sources: bool,
    pub outputs: Vec<String>,
}

/// One entry of `run`.
#[derive(Clone)]
pub enum Entry {
    Script(String),
    Tasks(Vec<Reference>),
}

/// A task that another one runs.
#[derive(Clone, Default)]
pub struct Reference {
    /// A name or a glob, which arguments may follow.
    pub task: String,
    pub arguments: Vec<String>,
    pub env: Assignments,
}

impl Entry {
    pub fn is_script(&self) -> bool {
        matches!(self, Self::Script(_))
    }
}

impl Task {
    /// Reads a definition, which is a table or only the value of `run`.
    pub fn from_item(item: &Item, flavor: Flavor) -> Self {
        let Some(table) = item.as_table_like() else {
            return Self {
                run: entries(Some(item)),
                ..Self::default()
            };
        };

        let run = match table.get("run_windows") {
            Some(run) if flavor == Flavor::Windows => Some(run),
            _ => table.get("run"),
        };
        Self {
            aliases: strings(table.get("alias").or(table.get("aliases"))),
            run: entries(run),
            file: string(table.get("file")),
            dir: string(table.get("dir")),
            shell: string(table.get("shell")),
            usage: string(table.get("usage")),
            env: assignments(table.get("env")),
            vars: assignments(table.get("vars")),
            depends: references(table.get("depends")),
            depends_post: references(table.get("depends_post")),
            has_sources: table.contains_key("sources"),
            outputs: strings(table.get("outputs")),
            ..Self::default()
        }
    }

    /// Reads the `#MISE` and `#USAGE` comments of a script.
    pub fn from_header(script: &str, flavor: Flavor) -> Self {
        let mut task = Self::default();

        // A value may go on over several lines, and a key may be given more than once.
        let mut pending = String::new();
        for line in header_lines(script, "MISE") {
            pending.push_str(line);
            pending.push('\n');
            if let Ok(document) = pending.parse::<DocumentMut>() {
                task.add_settings(Self::from_item(document.as_item(), flavor));
                pending.clear();
            } else if line.starts_with("description") {
                // A description is often left unquoted, and must not hide the lines after it.
                pending.clear();
            }
        }

        let usage = header_lines(script, "USAGE");
        if !usage.is_empty() {
            task.usage = Some(usage.join("\n"));
        }
        task
    }

    pub fn has_command(&self) -> bool {
        self.file.is_some() || !self.run.is_empty()
    }

    /// Takes over all that `other` sets, apart from its name and its command.
    pub fn add_settings(&mut self, other: Self) {
        self.aliases.extend(other.aliases);
        self.dir = other.dir.or(self.dir.take());
        self.shell = other.shell.or(self.shell.take());
        self.usage = other.usage.or(self.usage.take());
        self.env.extend(other.env);
        self.vars.extend(other.vars);
        self.depends.extend(other.depends);
        self.depends_post.extend(other.depends_post);
        self.has_sources |= other.has_sources;
        self.outputs.extend(other.outputs);
    }
}

/// What follows `#KEYWORD`, `//KEYWORD` or `# [KEYWORD]` on the lines that start so.
fn header_lines<'s>(script: &'s str, keyword: &str) -> Vec<&'s str> {
    let bracketed = format!("[{keyword}]");
    let mut found = Vec::new();
    for line in script.lines() {
        let Some(comment) = line.strip_prefix('#').or(line.strip_prefix("//")) else {
            continue;
        };
        let comment = comment.trim_start();
        if let Some(rest) = comment
            .strip_prefix(keyword)
            .or(comment.strip_prefix(&bracketed))
            && rest.starts_with(char::is_whitespace)
        {
            found.push(rest.trim());
        }
    }
    found
}

pub fn string(item: Option<&Item>) -> Option<String> {
    Some(item?.as_str()?.to_owned())
}

/// The strings of an array, or a single one.
pub fn strings(item: Option<&Item>) -> Vec<String> {
    let mut strings = Vec::new();
    for value in values(item) {
        if let Some(string) = value.as_str() {
            strings.push(string.to_owned());
        }
    }
    strings
}

/// The elements of an array, however it is written, or a single value.
fn values(item: Option<&Item>) -> Vec<Value> {
    let Some(item) = item else {
        return Vec::new();
    };
    match item.clone().into_value() {
        Ok(Value::Array(array)) => array.into_iter().collect(),
        Ok(value) => vec![value],
        Err(_) => Vec::new(),
    }
}

/// Reads an `env` or `vars` table, or an array of them.
pub fn assignments(item: Option<&Item>) -> Assignments {
    let mut assignments = Vec::new();
    for value in values(item) {
        let Some(table) = value.as_inline_table() else {
            continue;
        };
        for (name, value) in table {
            // `_` holds directives, such as `_.path`.
            if name != "_" {
                assignments.push((name.to_owned(), assigned_value(value)));
            }
        }
    }
    assignments
}

fn assigned_value(value: &Value) -> Option<String> {
    match value {
        Value::String(string) => Some(string.value().clone()),
        Value::Integer(number) => Some(number.value().to_string()),
        // `false` removes a variable.
        Value::Boolean(boolean) if *boolean.value() => Some("true".to_owned()),
        Value::Boolean(_) => Some(String::new()),
        Value::InlineTable(table) => assigned_value(table.get("value")?),
        _ => None,
    }
}

fn entries(item: Option<&Item>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for value in values(item) {
        if let Some(script) = value.as_str() {
            entries.push(Entry::Script(script.to_owned()));
        } else if let Some(table) = value.as_inline_table() {
            let mut tasks = references(TableLike::get(table, "tasks"));
            tasks.extend(reference(&value));
            entries.push(Entry::Tasks(tasks));
        }
    }
    entries
}

fn references(item: Option<&Item>) -> Vec<Reference> {
    values(item).iter().filter_map(reference).collect()
}

/// Reads `"NAME ARGUMENT"`, `["NAME", "ARGUMENT"]` or `{ task = "NAME", args = ["ARGUMENT"] }`.
fn reference(value: &Value) -> Option<Reference> {
    if let Some(table) = value.as_inline_table() {
        return Some(Reference {
            task: string(TableLike::get(table, "task"))?,
            arguments: strings(TableLike::get(table, "args")),
            env: assignments(TableLike::get(table, "env")),
        });
    }

    let words = strings(Some(&Item::Value(value.clone())));
    let (task, arguments) = words.split_first()?;
    Some(Reference {
        task: task.clone(),
        arguments: arguments.to_vec(),
        env: Vec::new(),
    })
}
