//! Lowers Python. The names of kinds and fields are those of the grammar `tree-sitter-python`.

use super::syntax::{Case, Comparison, Flow, Node, Parameter, Pattern, SET_ITEM};
use super::tree::{self, Source};
use crate::guard::Limit;
use crate::guard::partial_text::Text;

const QUOTES: [char; 2] = ['\'', '"'];

/// How many `for` and `if` clauses of a comprehension are read. Each adds a level to the tree.
const MAX_CLAUSES: usize = 8;
/// How many clauses of an `if` lie within each other. The later ones stand side by side.
const MAX_NESTED_CLAUSES: usize = 16;

/// The names that `from module import *` is taken to bring in.
const STAR_IMPORTS: [&str; 11] = [
    "remove", "unlink", "rename", "makedirs", "mkdir", "system", "rmtree", "copy", "move", "run",
    "call",
];

pub fn parse(code: &str) -> Result<Node, Limit> {
    tree::parse(code, &tree_sitter_python::LANGUAGE.into(), lower)
}

fn lower(source: Source) -> Node {
    match source.kind() {
        // Values.
        "identifier" => Node::Name(source.text().to_owned()),
        "integer" => Node::literal(source.text()),
        "true" => Node::Boolean(true),
        "false" => Node::Boolean(false),
        "none" => Node::unset(),
        "unary_operator" if source.text() == "-1" => Node::literal(source.text()),
        "string" => string(source),
        "concatenated_string" => Node::Concatenation(source.lower_children()),
        "list" | "tuple" | "set" | "expression_list" => Node::List(source.lower_children()),
        "list_splat" => Node::Spread(Box::new(Node::Sequence(source.lower_children()))),
        "dictionary" => Node::Record(source.children().into_iter().map(entry).collect()),

        // Expressions.
        "attribute" => attribute(source),
        "subscript" => subscript(source),
        "call" => call(source),
        "binary_operator" | "boolean_operator" => operator(source),
        "not_operator" => source.lower_field("argument").negated(),
        "comparison_operator" => comparison(source),
        "conditional_expression" => conditional(source),
        "parenthesized_expression" | "await" | "dictionary_splat" => {
            Node::Sequence(source.lower_children())
        }

        // Assignments.
        "assignment" => assignment(source),
        "augmented_assignment" => augmented_assignment(source),
        "named_expression" => {
            Node::assignment(source.field_text("name"), source.lower_field("value"))
        }
        "as_pattern" => as_pattern(source),
        "import_statement" | "import_from_statement" => imports(source),

        // Control flow.
        "for_statement" => for_loop(source, source.lower_field("body")),
        "list_comprehension"
        | "generator_expression"
        | "set_comprehension"
        | "dictionary_comprehension" => comprehension(source),
        "if_statement" => if_statement(source),
        "match_statement" => match_statement(source),
        "else_clause" | "while_statement" | "except_clause" => {
            Node::branches(source.lower_children())
        }
        // A handler may catch what the body raises.
        "try_statement" if source.text().contains("raise") => {
            Node::branches(source.lower_children())
        }
        "break_statement" => Node::Stop(Flow::LeavesBlock),
        "continue_statement" => Node::Stop(Flow::LeavesPass),
        "raise_statement" => Node::Opaque(vec![
            Node::Opaque(source.lower_children()),
            Node::Stop(Flow::Returns),
        ]),
        "return_statement" => Node::Return(Box::new(Node::Sequence(source.lower_children()))),

        // Definitions.
        "function_definition" => {
            let function = function(source, source.lower_field("body"));
            Node::assignment(source.field_text("name"), function)
        }
        "lambda" => function(source, Node::Return(Box::new(source.lower_field("body")))),
        "decorated_definition" => decorated(source),
        "class_definition" => class(source),

        _ => Node::Opaque(source.lower_children()),
    }
}

fn string(source: Source) -> Node {
    let mut prefix = source.text().chars().take_while(char::is_ascii_alphabetic);
    let is_raw = prefix.any(|letter| letter.eq_ignore_ascii_case(&'r'));

    let mut parts = Vec::new();
    for part in source.children() {
        match part.kind() {
            "string_content" if is_raw => parts.push(Node::literal(part.text())),
            "string_content" => parts.push(Node::escaped_literal(part.text())),
            "interpolation" => parts.extend(part.field("expression").map(lower)),
            _ => {}
        }
    }
    Node::interpolation(parts)
}

/// The key and value of one entry of a dictionary. Only a key in quotes is known.
fn entry(source: Source) -> (Text, Node) {
    let Some(key) = source.field("key") else {
        return (Text::unknown(), lower(source));
    };

    let value = source.lower_field("value");
    match key.text().strip_prefix(QUOTES) {
        Some(name) => (Text::from_source(name.trim_end_matches(QUOTES)), value),
        None => (Text::unknown(), Node::Sequence(vec![lower(key), value])),
    }
}

fn attribute(source: Source) -> Node {
    // Objects are not followed, so `self.path` is one variable that all methods share.
    if source.field_text("object") == "self" {
        return Node::Name(source.text().to_owned());
    }

    let object = source.lower_field("object");
    object.member(source.field_text("attribute"))
}

fn subscript(source: Source) -> Node {
    let object = source.lower_field("value");
    match source.field("subscript") {
        // Only the start of a slice is followed, as in `sys.argv[1:]`.
        Some(slice) if slice.kind() == "slice" => {
            let start = slice.text().split(':').next().unwrap_or_default();
            object.method_call("slice", vec![Node::literal(start)])
        }
        _ => object.index(source.lower_field("subscript")),
    }
}

fn call(source: Source) -> Node {
    let arguments = match source.field("arguments") {
        Some(list) if list.kind() == "argument_list" => list.children(),
        Some(generator) => vec![generator],
        None => Vec::new(),
    };

    let mut positional = Vec::new();
    let mut named = Vec::new();
    for argument in arguments {
        if argument.kind() == "keyword_argument"
            && let Some(value) = argument.field("value")
        {
            named.push((argument.field_text("name").to_owned(), lower(value)));
        } else if argument.kind() == "dictionary_splat" {
            // `Arguments::named` finds its keys, as it does those of an options object.
            named.push(("**".to_owned(), lower(argument)));
        } else {
            positional.push(lower(argument));
        }
    }

    Node::Call {
        callee: Box::new(source.lower_field("function")),
        positional,
        named,
    }
}

fn operator(source: Source) -> Node {
    let operator = source.field_text("operator");
    if !matches!(operator, "+" | "/" | "%" | "|" | "or" | "and") {
        return Node::Opaque(source.lower_children());
    }

    let left = source.lower_field("left");
    let right = source.lower_field("right");
    match operator {
        "+" => Node::Concatenation(vec![left, right]),
        "or" => Node::Fallback(Box::new(left), Box::new(right)),
        "and" => Node::And(Box::new(left), Box::new(right)),
        // Of flags such as `O_RDONLY | O_CLOEXEC`, the first is the access mode.
        "|" => Node::Sequence(vec![right, left]),
        // `/` joins paths and `%` formats a string. Both are followed as methods.
        _ => left.method_call(operator, vec![right]),
    }
}

fn comparison(source: Source) -> Node {
    let [left, right] = match <[Node; 2]>::try_from(source.lower_children()) {
        Ok(operands) => operands,
        Err(chain) => return Node::Opaque(chain),
    };

    match source.field_text("operators") {
        "==" | "is" => left.compared(Comparison::Equal, right),
        "!=" | "is not" => left.compared(Comparison::Equal, right).negated(),
        "in" => left.compared(Comparison::In, right),
        "not in" => left.compared(Comparison::In, right).negated(),
        _ => Node::Opaque(vec![left, right]),
    }
}

/// Each `elif` lies in the `else` of the clause before it, unless there are too many to nest.
fn if_statement(source: Source) -> Node {
    let mut clauses = source.children();
    clauses.retain(|part| matches!(part.kind(), "elif_clause" | "else_clause"));
    clauses.insert(0, source);

    let mut rest = Vec::new();
    for (index, clause) in clauses.into_iter().enumerate().rev() {
        if clause.kind() == "else_clause" {
            rest.push(clause.lower_field("body"));
            continue;
        }

        let otherwise = if index < MAX_NESTED_CLAUSES {
            Node::Opaque(std::mem::take(&mut rest))
        } else {
            Node::UNKNOWN
        };
        let condition = clause.lower_field("condition");
        let then = clause.lower_field("consequence");
        rest.insert(0, Node::conditional(condition, then, otherwise));
    }
    Node::Opaque(rest)
}

/// Only a string and `_` are known as patterns.
fn match_statement(source: Source) -> Node {
    let mut cases = Vec::new();
    for case in source.field_children("body") {
        let pattern = case.children().into_iter().next();
        let label = match (pattern, case.field("guard")) {
            (Some(pattern), None) if pattern.text() == "_" => None,
            (Some(pattern), None) => Some(Node::Sequence(pattern.lower_children())),
            (_, guard) => Some(Node::Opaque(Vec::from_iter(guard.map(lower)))),
        };
        let body = case.lower_field("consequence");
        cases.push(Case {
            label,
            body: Node::Opaque(vec![body, Node::Stop(Flow::LeavesBlock)]),
        });
    }
    Node::Switch(Box::new(source.lower_field("subject")), cases)
}

/// `chosen if condition else other`
fn conditional(source: Source) -> Node {
    match <[Node; 3]>::try_from(source.lower_children()) {
        Ok([chosen, condition, other]) => Node::conditional(condition, chosen, other),
        Err(parts) => Node::Opaque(parts),
    }
}

fn assignment(source: Source) -> Node {
    let target = source.field("left");
    let value = source.lower_field("right");

    if let Some(target) = target
        && let Some(container) = target.field("value")
        && let Some(key) = target.field("subscript")
    {
        return lower(container).method_call(SET_ITEM, vec![lower(key), value]);
    }
    Node::Assignment(optional_pattern(target), Box::new(value))
}

/// Every operator is read as `+=`, which is the one that builds strings and lists.
fn augmented_assignment(source: Source) -> Node {
    let operands = vec![source.lower_field("left"), source.lower_field("right")];
    let target = optional_pattern(source.field("left"));
    Node::Assignment(target, Box::new(Node::Concatenation(operands)))
}

/// The `open(path) as file` of a `with` statement.
fn as_pattern(source: Source) -> Node {
    let target = optional_pattern(source.field_children("alias").pop());
    let value = match source.children().first() {
        Some(value) => lower(*value),
        None => Node::UNKNOWN,
    };
    Node::Assignment(target, Box::new(value))
}

fn optional_pattern(source: Option<Source>) -> Pattern {
    source.map_or(Pattern::Nothing, pattern)
}

fn pattern(source: Source) -> Pattern {
    match source.kind() {
        "identifier" | "attribute" => Pattern::Name(source.text().to_owned()),
        "list_splat_pattern" => Pattern::Rest(source.text().trim_start_matches('*').to_owned()),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" => {
            Pattern::Items(source.children().into_iter().map(pattern).collect())
        }
        _ => Pattern::Nothing,
    }
}

/// An import assigns a dotted name to a variable.
fn imports(source: Source) -> Node {
    let children = source.children().into_iter();
    let assignments = match source.field("module_name") {
        // The first child is the module itself.
        Some(module) => children
            .skip(1)
            .map(|member| import_member(module.text(), member))
            .collect(),
        None => children.map(import_module).collect(),
    };
    Node::Opaque(assignments)
}

/// `import name as alias`. A module without an alias needs nothing, since a name that is not
/// assigned stands for itself.
fn import_module(source: Source) -> Node {
    let Some(alias) = source.field("alias") else {
        return Node::UNKNOWN;
    };

    let name = source.field("name").unwrap_or(source).text();
    Node::assignment(alias.text(), Node::Library(name.to_owned()))
}

/// `from module import name`, with or without an alias.
fn import_member(module: &str, source: Source) -> Node {
    let name = source.field("name").unwrap_or(source).text();
    if name == "*" {
        let assignments = STAR_IMPORTS.map(|name| assign_member(name, module, name));
        return Node::Opaque(Vec::from(assignments));
    }

    let variable = source.field("alias").map_or(name, Source::text);
    assign_member(variable, module, name)
}

fn assign_member(variable: &str, module: &str, name: &str) -> Node {
    Node::assignment(variable, Node::Library(format!("{module}.{name}")))
}

/// A `for` statement, or a `for` clause of a comprehension, around `body`.
fn for_loop(source: Source, body: Node) -> Node {
    Node::Loop {
        item: optional_pattern(source.field("left")),
        items: Box::new(source.lower_field("right")),
        body: Box::new(body),
    }
}

/// Wraps the body in its clauses, from the innermost outwards.
fn comprehension(source: Source) -> Node {
    let mut body = source.lower_field("body");
    let clauses = source.children().into_iter().skip(1);

    for clause in clauses.rev().take(MAX_CLAUSES) {
        let is_loop = clause.field("right").is_some();
        body = if is_loop {
            for_loop(clause, body)
        } else {
            Node::Sequence(vec![lower(clause), body])
        };
    }
    body
}

fn function(source: Source, body: Node) -> Node {
    let parameters = source.field_children("parameters");
    Node::function(parameters.into_iter().map(parameter).collect(), body)
}

fn parameter(source: Source) -> Parameter {
    // A type or a default may follow the name.
    let declared = source.text().split([':', '=']).next().unwrap_or_default();
    let name = declared.trim_matches(['*', ' ']).to_owned();

    let pattern = if declared.starts_with("**") {
        Pattern::Keywords(name)
    } else if declared.starts_with('*') {
        Pattern::Rest(name)
    } else {
        Pattern::Name(name)
    };
    Parameter {
        pattern,
        default: source.field("value").map(lower),
    }
}

/// A command of Click or Typer gets its arguments from the command line, which is not followed. So
/// it is not known by its name.
fn decorated(source: Source) -> Node {
    let is_command = source
        .children()
        .iter()
        .any(|part| part.kind() == "decorator" && part.text().contains("command"));
    match source.field("definition") {
        Some(command) if is_command => function(command, command.lower_field("body")).escaping(),
        _ => source.lower_field("definition").escaping(),
    }
}

fn class(source: Source) -> Node {
    let class_name = source.field_text("name");
    let mut members = vec![Node::function(Vec::new(), Node::UNKNOWN).method(class_name)];

    for member in source.field_children("body") {
        let definition = member.field("definition").unwrap_or(member);
        if definition.kind() != "function_definition" {
            members.push(lower(member));
            continue;
        }

        let method = function(definition, definition.lower_field("body"));
        members.push(match definition.field_text("name") {
            "__init__" => method.method(class_name),
            name => method.method(name),
        });
    }
    Node::Opaque(members)
}
