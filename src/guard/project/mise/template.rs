//! Renders the Tera templates of a mise task, as far as they only look values up.
//!
//! Variables, a few filters, `if` and `raw` are understood. Anything else is an unknown piece.

use std::collections::BTreeMap;

use super::config::Config;
use super::task::{Entry, Task};
use super::usage::{self, Parameter};
use crate::guard::call::Call;
use crate::guard::host::Machine;
use crate::guard::partial_text::Text;
use crate::guard::process::Process;
use crate::guard::project::interpreter;

/// A longer value is unknown, so that variables which double each other stay small.
const MAX_VALUE_BYTES: usize = 64 << 10;

/// What the templates of one task can see.
pub struct Context<'m> {
    machine: &'m dyn Machine,
    /// The task's own surroundings, with the `env` of its config.
    process: Process,
    /// By their names in a template, such as `vars.target`.
    values: BTreeMap<String, Text>,
    binds_arguments: bool,
}

enum Token<'t> {
    Literal(&'t str),
    /// What is in `{{ }}`.
    Expression(&'t str),
    /// What is in `{% %}`.
    Statement(&'t str),
}

/// How far an open `if` has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    /// No condition has held so far.
    Waiting,
    Rendering,
    /// The rest is left out, because a branch was rendered or is unknown.
    Done,
}

impl<'m> Context<'m> {
    pub fn new(call: &Call<'_, 'm>, config: &Config, task: &Task, arguments: &[Text]) -> Self {
        let mut context = Self {
            machine: call.trace.machine,
            process: call.process.clone(),
            values: BTreeMap::from([("cwd".to_owned(), call.process.cwd.clone())]),
            binds_arguments: false,
        };
        context.process.cwd = task.root.clone();

        let variables = &mut context.process.variables;
        variables.set("MISE_ORIGINAL_CWD", &call.process.cwd);
        variables.set("MISE_CONFIG_ROOT", &task.root);
        variables.set("MISE_PROJECT_ROOT", &task.root);
        variables.set("MISE_TASK_NAME", task.name.as_str());
        if let Some(file) = &task.file {
            let script = task.root.join_path(file.as_str());
            variables.set("MISE_TASK_DIR", script.parent());
            variables.set("MISE_TASK_FILE", script);
        }

        for file in &config.variables {
            context.assign(&file.root, &file.vars, &file.env);
        }
        context.bind_arguments(task, arguments);
        context.assign(&task.root, &task.vars, &task.env);
        context
    }

    pub fn process(&self) -> Process {
        self.process.clone()
    }

    /// Whether the task declares its arguments. If not, they are appended to its last script.
    pub fn binds_arguments(&self) -> bool {
        self.binds_arguments
    }

    /// The value of a variable that `Assignments` holds.
    pub fn value(&self, template: Option<&str>) -> Text {
        match template {
            Some(template) => self.render(template),
            None => Text::unknown(),
        }
    }

    pub fn render(&self, template: &str) -> Text {
        let mut output = Text::default();
        let mut blocks = Vec::new();
        for token in tokens(template) {
            match token {
                Token::Statement(statement) => output.push(self.execute(statement, &mut blocks)),
                _ if !is_rendering(&blocks) => {}
                Token::Literal(text) => output.push(text),
                Token::Expression(expression) => output.push(self.evaluate(expression)),
            }
            if output.size() > MAX_VALUE_BYTES {
                return Text::unknown();
            }
        }
        output
    }

    fn assign(
        &mut self,
        root: &Text,
        vars: &[(String, Option<String>)],
        env: &[(String, Option<String>)],
    ) {
        self.values.insert("config_root".to_owned(), root.clone());
        for (name, template) in vars {
            let value = self.value(template.as_deref());
            self.values.insert(format!("vars.{name}"), value);
        }
        for (name, template) in env {
            let value = self.value(template.as_deref());
            self.process.variables.set(name, value);
        }
    }

    fn bind_arguments(&mut self, task: &Task, arguments: &[Text]) {
        let mut parameters = usage::parameters(task.usage.as_deref().unwrap_or_default());
        for entry in &task.run {
            let Entry::Script(script) = entry else {
                continue;
            };
            for token in tokens(script) {
                if let Token::Expression(expression) = token
                    && let Some(parameter) = declared_parameter(expression)
                    && !parameters.iter().any(|other| other.name == parameter.name)
                {
                    parameters.push(parameter);
                }
            }
        }
        self.binds_arguments = !parameters.is_empty();

        let mut given = usage::bind(&parameters, arguments);
        for parameter in &parameters {
            let value = given.remove(&parameter.name);
            let variable = format!("usage_{}", parameter.name);
            self.process
                .variables
                .set_list(&variable, Vec::from_iter(value.clone()));

            let absent = if parameter.takes_value { "" } else { "false" };
            let value = value.unwrap_or_else(|| absent.into());
            self.values
                .insert(format!("usage.{}", parameter.name), value);
        }
    }

    /// Acts on a statement, and returns what it adds to the output.
    fn execute(&self, statement: &str, blocks: &mut Vec<Block>) -> Text {
        let (keyword, condition) = statement.split_once(' ').unwrap_or((statement, ""));
        match keyword {
            "if" | "for" => blocks.push(Block::Waiting),
            "elif" | "else" => {}
            "endif" | "endfor" => {
                blocks.pop();
                return Text::default();
            }
            _ => return Text::default(),
        }

        let Some((block, outer)) = blocks.split_last_mut() else {
            return Text::unknown();
        };
        if *block != Block::Waiting || !is_rendering(outer) {
            *block = Block::Done;
            return Text::default();
        }

        let holds = match keyword {
            "else" => Some(true),
            "for" => None,
            _ => self.holds(condition),
        };
        match holds {
            Some(true) => *block = Block::Rendering,
            Some(false) => {}
            None => {
                *block = Block::Done;
                return Text::unknown();
            }
        }
        Text::default()
    }

    fn holds(&self, condition: &str) -> Option<bool> {
        if condition.contains(" and ") || condition.contains(" or ") {
            return None;
        }
        if let Some((left, right)) = condition.split_once("==") {
            return Some(self.evaluate(left).known()? == self.evaluate(right).known()?);
        }
        if let Some((left, right)) = condition.split_once("!=") {
            return Some(self.evaluate(left).known()? != self.evaluate(right).known()?);
        }

        let negated = condition.strip_prefix("not ");
        let value = self.evaluate(negated.unwrap_or(condition));
        let is_true = !matches!(value.known()?, "" | "false");
        Some(is_true != negated.is_some())
    }

    /// Evaluates `VALUE | FILTER | FILTER…`.
    fn evaluate(&self, expression: &str) -> Text {
        let mut parts = expression.split('|').map(str::trim);
        let mut value = self.look_up(parts.next().unwrap_or_default());

        for filter in parts {
            let name = filter.split('(').next().unwrap_or(filter);
            value = match (name, value) {
                ("default", None) => keyword_argument(filter, "value").map(Text::from),
                ("default" | "safe", value) => value,
                ("join", value) if keyword_argument(filter, "sep") == Some(" ") => value,
                ("quote", Some(value)) => Some(interpreter::quote(&value)),
                ("trim", Some(value)) => Some(value.trim()),
                _ => return Text::unknown(),
            };
        }
        value.unwrap_or_else(Text::unknown)
    }

    /// Returns `None` for an environment variable that is not set.
    fn look_up(&self, term: &str) -> Option<Text> {
        if let Some(name) = term.strip_prefix("env.") {
            return self.process.variable(name, self.machine);
        }
        if term.starts_with("get_env(") {
            let value = self
                .process
                .variable(keyword_argument(term, "name")?, self.machine);
            return value.or_else(|| keyword_argument(term, "default").map(Text::from));
        }
        if let Some((string, "")) = split_string(term) {
            return Some(string.into());
        }
        if matches!(term, "true" | "false") {
            return Some(term.into());
        }

        let name = match declared_parameter(term) {
            Some(parameter) => format!("usage.{}", parameter.name),
            None => term.to_owned(),
        };
        Some(
            self.values
                .get(&name)
                .cloned()
                .unwrap_or_else(Text::unknown),
        )
    }
}

fn is_rendering(blocks: &[Block]) -> bool {
    blocks.last().is_none_or(|block| *block == Block::Rendering)
}

/// Splits a template at its tags, and drops its comments.
fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut is_raw = false;

    while let Some(start) = rest.find('{') {
        tokens.push(Token::Literal(&rest[..start]));
        rest = &rest[start..];

        let closer = match rest.get(..2) {
            Some("{{") if !is_raw => "}}",
            Some("{#") if !is_raw => "#}",
            Some("{%") => "%}",
            _ => "",
        };
        if closer.is_empty() {
            tokens.push(Token::Literal("{"));
            rest = &rest[1..];
            continue;
        }
        let Some((inside, after)) = rest[2..].split_once(closer) else {
            break;
        };

        rest = after;
        match (closer, inside.trim_matches('-').trim()) {
            ("%}", "raw") => is_raw = true,
            ("%}", "endraw") => is_raw = false,
            ("%}", statement) => tokens.push(Token::Statement(statement)),
            ("}}", expression) => tokens.push(Token::Expression(expression)),
            _ => {}
        }
    }

    tokens.push(Token::Literal(rest));
    tokens
}

/// The parameter that a call of `arg`, `option` or `flag` declares.
fn declared_parameter(expression: &str) -> Option<Parameter> {
    let (function, _) = expression.split_once('(')?;
    if !matches!(function, "arg" | "option" | "flag") {
        return None;
    }

    let name = keyword_argument(expression, "name").or(keyword_argument(expression, "i"));
    let name = name.unwrap_or(function);
    let mut spellings = Vec::new();
    if function != "arg" {
        spellings.push(format!("--{name}"));
    }
    Some(Parameter {
        name: name.replace('-', "_"),
        spellings,
        takes_value: function != "flag",
        is_variadic: keyword_argument(expression, "var") == Some("true"),
        default: keyword_argument(expression, "default").map(str::to_owned),
    })
}

/// The literal that a call such as `default(value="x")` gives for `wanted`.
fn keyword_argument<'c>(call: &'c str, wanted: &str) -> Option<&'c str> {
    let (_, mut rest) = call.split_once('(')?;
    loop {
        let (name, after) = rest.split_once('=')?;
        let after = after.trim_start();
        let (value, remainder) = match split_string(after) {
            Some(split) => split,
            None => split_constant(after)?,
        };

        if name.trim_matches([',', ' ']) == wanted {
            return Some(value);
        }
        rest = remainder;
    }
}

/// The content of the string that `text` starts with, and the rest. Tera has no escapes.
fn split_string(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next()?;
    if !matches!(quote, '"' | '\'' | '`') {
        return None;
    }
    text[1..].split_once(quote)
}

/// The number or boolean that `text` starts with, and the rest.
fn split_constant(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.split_once([',', ')'])?;
    let word = word.trim();
    let is_constant = matches!(word, "true" | "false") || word.parse::<i64>().is_ok();
    is_constant.then_some((word, rest))
}
