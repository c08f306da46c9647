//! Evaluates just's expressions. A function that is not listed here gives an unknown piece.

use std::collections::BTreeMap;

use super::module::{self, Module};
use super::syntax::Expression;
use crate::guard::call::Call;
use crate::guard::host::Entry;
use crate::guard::partial_text::Text;
use crate::guard::process::Process;
use crate::guard::project::interpreter::{self, certain};

/// How deep expressions, and the variables in them, may nest.
const MAX_DEPTH: usize = 64;
/// A longer value is unknown, so that variables which double each other stay small.
const MAX_VALUE_BYTES: usize = 64 << 10;

/// What the expressions of one recipe can see.
pub struct Scope<'a> {
    pub module: &'a Module,
    /// The surroundings that just was started in.
    pub invocation: &'a Process,
    pub root_justfile: &'a Text,
    pub source_file: &'a Text,
    /// Where backticks run.
    pub directory: Text,
    pub parameters: BTreeMap<String, Text>,
    /// The overrides, and the module's variables that have been evaluated.
    pub variables: BTreeMap<String, Text>,
    pub depth: usize,
}

impl Scope<'_> {
    pub fn evaluate(&mut self, call: &mut Call, expression: &Expression) -> Text {
        if self.depth > MAX_DEPTH {
            return Text::unknown();
        }

        self.depth += 1;
        let value = self.value(call, expression).unwrap_or_else(Text::unknown);
        self.depth -= 1;

        if value.size() > MAX_VALUE_BYTES {
            return Text::unknown();
        }
        value
    }

    pub fn evaluate_all(&mut self, call: &mut Call, expressions: &[Expression]) -> Vec<Text> {
        let mut values = Vec::new();
        for expression in expressions {
            values.push(self.evaluate(call, expression));
        }
        values
    }

    /// The value of a variable of the module.
    pub fn variable(&mut self, call: &mut Call, name: &str) -> Text {
        if let Some(value) = self.variables.get(name) {
            return value.clone();
        }
        let Some(assignment) = self.module.assignments.get(name) else {
            return Text::unknown();
        };

        // This ends a cycle. The parameters of a recipe are not visible to a variable.
        self.variables.insert(name.to_owned(), Text::unknown());
        let parameters = std::mem::take(&mut self.parameters);
        let value = self.evaluate(call, &assignment.value);
        self.parameters = parameters;

        self.variables.insert(name.to_owned(), value.clone());
        value
    }

    fn value(&mut self, call: &mut Call, expression: &Expression) -> Option<Text> {
        match expression {
            Expression::Literal(text) => Some(text.clone()),
            Expression::Variable(name) => match self.parameters.get(name) {
                Some(value) => Some(value.clone()),
                None => Some(self.variable(call, name)),
            },
            Expression::Backtick(code) => {
                let cwd = std::mem::replace(&mut call.process.cwd, self.directory.clone());
                let output = interpreter::capture(call, code);
                call.process.cwd = cwd;
                Some(output)
            }
            Expression::Call(name, arguments) => {
                let arguments = self.evaluate_all(call, arguments);
                self.function(call, name, &arguments)
            }
            Expression::Binary(operator, sides) => {
                let left = self.evaluate(call, &sides[0]);
                let right = self.evaluate(call, &sides[1]);
                binary(operator, left, right)
            }
            Expression::Conditional(parts) => {
                let [condition, consequence, alternative] = parts.as_ref();
                match self.evaluate(call, condition).known()? {
                    "" => Some(self.evaluate(call, alternative)),
                    _ => Some(self.evaluate(call, consequence)),
                }
            }
            Expression::Concatenation(parts) => {
                Some(Text::join(self.evaluate_all(call, parts), ""))
            }
            Expression::List(elements) => Some(Text::join(self.evaluate_all(call, elements), " ")),
        }
    }

    fn function(&self, call: &Call, name: &str, arguments: &[Text]) -> Option<Text> {
        let machine = call.trace.machine;

        // Each `…_directory` function is also spelled `…_dir`.
        let name = name
            .trim_end_matches("_native")
            .replace("_directory", "_dir");
        let value = match (name.as_str(), arguments) {
            ("justfile", []) => self.root_justfile.clone(),
            ("justfile_dir", []) => self.root_justfile.parent(),
            ("source_file", []) => self.source_file.clone(),
            ("source_dir", []) => self.source_file.parent(),
            ("invocation_dir", []) => self.invocation.cwd.clone(),
            ("home_dir", []) => self.invocation.home(machine),
            ("just_executable", []) => "just".into(),
            ("os", []) => module::system(machine.flavor()).into(),
            ("os_family", []) => module::system_family(machine.flavor()).into(),
            ("env" | "env_var" | "env_var_or_default", [variable, default @ ..]) => {
                let value = self.invocation.variable(variable.known()?, machine);
                value.or(default.first().cloned())?
            }
            ("require", [program]) => program.clone(),
            ("quote", [text]) => interpreter::quote(text),
            ("trim", [text]) => text.trim(),
            ("replace", [text, from, to]) if !from.is_empty() => text.replace(from.known()?, to),
            ("absolute_path", [path]) => self.directory.join_path(path),
            ("parent_dir", [path]) => path.parent(),
            ("file_name", [path]) => path.file_name(),
            ("join", [first, rest @ ..]) => {
                let mut path = first.clone();
                for part in rest {
                    path = path.join_path(part);
                }
                path
            }
            ("path_exists", [path]) => {
                let path = self.directory.join_path(certain(path)?);
                (call.entry(&path) != Entry::Missing).to_string().into()
            }
            _ => return None,
        };
        Some(value)
    }
}

/// A comparison gives `true` or the empty string.
fn binary(operator: &str, left: Text, right: Text) -> Option<Text> {
    let value = match operator {
        "+" => left + right,
        "/" => left + "/" + right,
        "==" | "!=" => {
            let is_equal = certain(&left)? == certain(&right)?;
            if is_equal == (operator == "==") {
                "true".into()
            } else {
                Text::default()
            }
        }
        "&&" if left.known()?.is_empty() => left,
        "||" if !left.known()?.is_empty() => left,
        "&&" | "||" => right,
        _ => return None,
    };
    Some(value)
}
