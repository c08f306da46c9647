//! Expands make's references, such as `$(NAME)` and `$(call f,x)`, and carries out assignments.
//!
//! The functions that only work on their expanded arguments are in `functions`.

use makefile_lossless::{AssignmentOperator, FunctionCall, MakefileVariant, TextPart};

use super::functions;
use super::variables::{Expansion, Origin, Variable, Variables};
use crate::guard::call::Call;
use crate::guard::globs;
use crate::guard::partial_text::Text;
use crate::guard::project::interpreter::{self, certain};

/// How deep references may nest, which also ends a variable that refers to itself.
const MAX_DEPTH: usize = 32;
/// What the expansion of one reference costs, besides its text.
const REFERENCE_COST: usize = 512;
/// Work is paid for in batches of this size, since each payment has a cost of its own.
const COST_BATCH: usize = 4096;

/// The variables that make has without a makefile, as far as recipes use them.
const BUILT_IN: [(&str, &str); 5] = [
    ("MAKE", "make"),
    ("RM", "rm -f"),
    ("CC", "cc"),
    ("CXX", "g++"),
    ("AR", "ar"),
];

/// An assignment whose value has not been expanded.
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub operator: AssignmentOperator,
    pub value: Text,
    pub origin: Origin,
    pub is_exported: bool,
}

#[derive(Default)]
pub struct Expander {
    pub variables: Variables,
    /// Whether make has stopped at an `$(error …)`, or the budget is spent.
    pub has_stopped: bool,
    /// The automatic variables, and those of `call` and `foreach`. The last of a name counts.
    pub locals: Vec<(String, Text)>,
    depth: usize,
    unpaid: usize,
}

impl Expander {
    pub fn expand(&mut self, call: &mut Call, text: impl Into<Text>) -> Text {
        self.expand_source(call, &text.into().to_source())
    }

    pub fn words(&mut self, call: &mut Call, text: impl Into<Text>) -> Vec<Text> {
        self.expand(call, text).split_whitespace().collect()
    }

    /// The expanded value of a variable.
    pub fn value(&mut self, call: &mut Call, name: &str) -> Text {
        if let Some((_, value)) = self.locals.iter().rfind(|(local, _)| local == name) {
            return value.clone();
        }

        match self.look_up(call, name) {
            Some(variable) if variable.expansion == Expansion::OnUse => {
                self.expand(call, variable.value)
            }
            Some(variable) => variable.value,
            None => Text::default(),
        }
    }

    /// The variable, wherever it comes from, or `None` if it is certain that there is none.
    pub fn look_up(&self, call: &Call, name: &str) -> Option<Variable> {
        if let Some(variable) = self.variables.get(name) {
            return Some(variable.clone());
        }
        if let Some(value) = call.process.variable(name, call.trace.machine) {
            return Some(Variable::simple(value));
        }
        if let Some((_, value)) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            return Some(Variable::simple(*value));
        }

        let describes_make = name.starts_with("MAKE_") || name == ".FEATURES";
        (self.variables.is_incomplete || describes_make).then(|| Variable::simple(Text::unknown()))
    }

    pub fn assign(&mut self, call: &mut Call, assignment: &Assignment) {
        let Assignment {
            name,
            value,
            origin,
            ..
        } = assignment;
        if assignment.is_exported {
            self.variables.exported.insert(name.clone());
        }
        if self
            .variables
            .get(name)
            .is_some_and(|earlier| earlier.origin > *origin)
        {
            return;
        }

        // Code that was not read is not taken to have overridden a default.
        let is_incomplete = std::mem::take(&mut self.variables.is_incomplete);
        let earlier = self.look_up(call, name);
        self.variables.is_incomplete = is_incomplete;

        let (value, expansion) = match (assignment.operator, earlier) {
            (AssignmentOperator::IfUndefined, Some(earlier)) => (earlier.value, earlier.expansion),
            (AssignmentOperator::Append, Some(earlier)) => {
                let more = match earlier.expansion {
                    Expansion::Done => self.expand(call, value),
                    Expansion::OnUse => value.clone(),
                };
                let separator = if earlier.value.is_empty() { "" } else { " " };
                (earlier.value + separator + more, earlier.expansion)
            }
            (
                AssignmentOperator::Recursive
                | AssignmentOperator::IfUndefined
                | AssignmentOperator::Append,
                _,
            ) => (value.clone(), Expansion::OnUse),
            (AssignmentOperator::Shell, _) => {
                let code = self.expand(call, value);
                (shell_output(call, &code), Expansion::Done)
            }
            _ => (self.expand(call, value), Expansion::Done),
        };

        let origin = *origin;
        self.variables.set(
            name,
            Variable {
                value,
                expansion,
                origin,
            },
        );
    }

    /// Pays for work. Once this is false, the caller must return.
    pub fn spend(&mut self, call: &mut Call, cost: usize) -> bool {
        self.unpaid += cost;
        if self.unpaid >= COST_BATCH {
            self.has_stopped |= !call
                .trace
                .spend_on_project(std::mem::take(&mut self.unpaid));
        }
        !self.has_stopped
    }

    /// `source` is what `Text::to_source` gave, or a part of that.
    fn expand_source(&mut self, call: &mut Call, source: &str) -> Text {
        if !source.contains('$') {
            return Text::from_source(source);
        }
        if self.depth >= MAX_DEPTH || !self.spend(call, source.len()) {
            return Text::unknown();
        }

        self.depth += 1;
        let mut expanded = Text::default();
        for part in makefile_lossless::split_references(source, MakefileVariant::GNUMake) {
            let piece = match &part {
                TextPart::Literal(range) => Text::from_source(&source[range.clone()]),
                TextPart::EscapedDollar(_) => "$".into(),
                _ => self
                    .reference(call, &source[part.range()])
                    .unwrap_or_else(Text::unknown),
            };
            if !self.spend(call, REFERENCE_COST + piece.size()) {
                expanded = Text::unknown();
                break;
            }
            expanded.push(piece);
        }
        self.depth -= 1;
        expanded
    }

    /// Expands `$X`, `$(NAME)`, `$(NAME:FROM=TO)` or a call of a function.
    fn reference(&mut self, call: &mut Call, source: &str) -> Option<Text> {
        if let Some((function, _)) = FunctionCall::parse_prefix(source).ok()? {
            let ranges = function.arguments.into_iter();
            let arguments: Vec<&str> = ranges.map(|range| &source[range]).collect();
            return self.function(call, &function.name, &arguments);
        }

        let body = source.strip_prefix('$')?;
        let body = match body.strip_prefix(['(', '{']) {
            Some(inner) => self.expand_source(call, inner.strip_suffix([')', '}'])?),
            None => Text::from_source(body),
        };

        if let Some((name, substitution)) = body.split_once(':')
            && let Some((from, to)) = substitution.split_once('=')
        {
            let value = self.value(call, name.known()?);
            let stem = Text::from(if from.contains('%') { "" } else { "%" });
            return functions::apply("patsubst", &[&stem + from, stem + to, value]);
        }
        Some(self.value(call, body.known()?))
    }

    fn function(&mut self, call: &mut Call, name: &str, sources: &[&str]) -> Option<Text> {
        match (name, sources) {
            ("if", [condition, branches @ ..]) => {
                let condition = self.expand_source(call, condition).trim();
                let branch = branches.get(usize::from(certain(&condition)?.is_empty()));
                return Some(self.expand_source(call, branch.unwrap_or(&"")));
            }
            ("or" | "and", _) => return self.short_circuit(call, name, sources),
            ("foreach", [variable, list, body]) => return self.foreach(call, variable, list, body),
            ("info" | "warning", _) => return Some(Text::default()),
            _ => {}
        }

        let mut arguments = Vec::new();
        for source in sources {
            arguments.push(self.expand_source(call, source));
        }

        match (name, arguments.as_slice()) {
            ("call", [function, arguments @ ..]) => self.call(call, function, arguments),
            ("shell", [code]) => Some(shell_output(call, code)),
            ("wildcard", [patterns]) => wildcard(call, patterns),
            ("abspath" | "realpath", [paths]) => {
                let real = paths.split_whitespace().map(|path| call.real_path(&path));
                Some(Text::join(real, " "))
            }
            ("error", _) => {
                self.has_stopped = true;
                None
            }
            ("eval" | "file", _) => {
                self.variables.is_incomplete = true;
                Some(Text::default())
            }
            _ => functions::apply(name, &arguments),
        }
    }

    /// `or` ends at the first value that is not empty, and `and` at the first that is.
    fn short_circuit(&mut self, call: &mut Call, name: &str, sources: &[&str]) -> Option<Text> {
        let mut value = Text::default();
        for source in sources {
            value = self.expand_source(call, source).trim();
            if value.known()?.is_empty() == (name == "and") {
                break;
            }
        }
        Some(value)
    }

    fn foreach(&mut self, call: &mut Call, variable: &str, list: &str, body: &str) -> Option<Text> {
        let variable = self
            .expand_source(call, variable)
            .trim()
            .known()?
            .to_owned();

        let mut results = Vec::new();
        for word in self.expand_source(call, list).split_whitespace() {
            if !self.spend(call, REFERENCE_COST + body.len()) {
                return None;
            }
            self.locals.push((variable.clone(), word));
            results.push(self.expand_source(call, body));
            self.locals.pop();
        }
        Some(Text::join(results, " "))
    }

    fn call(&mut self, call: &mut Call, function: &Text, arguments: &[Text]) -> Option<Text> {
        let function = function.known()?.trim();
        let outer = self.locals.clone();

        // The arguments of an enclosing call are not visible.
        self.locals
            .retain(|(name, _)| name.parse::<usize>().is_err());
        for (index, argument) in arguments.iter().enumerate() {
            self.locals
                .push(((index + 1).to_string(), argument.clone()));
        }

        let value = self.value(call, function);
        self.locals = outer;
        Some(value)
    }
}

fn shell_output(call: &mut Call, code: &Text) -> Text {
    interpreter::capture(call, code).replace('\n', " ")
}

/// The existing paths that the `patterns` match.
pub fn wildcard(call: &mut Call, patterns: &Text) -> Option<Text> {
    let cwd = call.process.cwd.known()?.to_owned();
    let mut paths = Vec::new();
    for pattern in patterns.known()?.split_whitespace() {
        let is_absolute = pattern.starts_with('/');
        let start = if is_absolute { "/" } else { &cwd };

        // To make, `**` is the same as `*`.
        let matches = globs::expand(call.trace.machine, start, &pattern.replace("**", "*"));
        if !matches.is_complete
            || !call
                .trace
                .spend_on_project(matches.paths.len() * REFERENCE_COST)
        {
            return None;
        }

        for path in matches.paths {
            match path.strip_prefix(&format!("{cwd}/")) {
                Some(relative) if !is_absolute => paths.push(relative.to_owned()),
                _ => paths.push(path),
            }
        }
    }
    Some(Text::join(paths, " "))
}
