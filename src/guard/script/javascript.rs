//! Lowers JavaScript and TypeScript. The names of kinds and fields are those of the grammar
//! `tree-sitter-javascript`, and of `tree-sitter-typescript`, which extends it.

use super::syntax::{Case, Comparison, Flow, Node, Parameter, Pattern};
use super::tree::{self, Source};
use crate::guard::Limit;
use crate::guard::partial_text::Text;

const QUOTES: [char; 2] = ['\'', '"'];

pub fn parse(code: &str) -> Result<Node, Limit> {
    tree::parse(code, &tree_sitter_javascript::LANGUAGE.into(), lower)
}

pub fn parse_typescript(code: &str) -> Result<Node, Limit> {
    let grammar = tree_sitter_typescript::LANGUAGE_TYPESCRIPT;
    tree::parse(code, &grammar.into(), lower)
}

/// TypeScript with JSX has a grammar of its own, since there `<T>value` is no cast.
pub fn parse_tsx(code: &str) -> Result<Node, Limit> {
    tree::parse(code, &tree_sitter_typescript::LANGUAGE_TSX.into(), lower)
}

fn lower(source: Source) -> Node {
    match source.kind() {
        // Values.
        "identifier" | "shorthand_property_identifier" | "import" => {
            Node::Name(source.text().to_owned())
        }
        "number" | "string_fragment" => Node::literal(source.text()),
        "true" => Node::Boolean(true),
        "false" => Node::Boolean(false),
        "null" | "undefined" => Node::unset(),
        "meta_property" => Node::Library(source.text().to_owned()),
        "escape_sequence" => Node::escaped_literal(source.text()),
        "string" | "template_string" => Node::interpolation(source.lower_children()),
        "array" => Node::List(source.lower_children()),
        "spread_element" => Node::Spread(Box::new(Node::Sequence(source.lower_children()))),
        "object" => Node::Record(source.children().into_iter().map(entry).collect()),

        // Expressions.
        "member_expression" => {
            let object = source.lower_field("object");
            object.member(source.field_text("property"))
        }
        "subscript_expression" => {
            let object = source.lower_field("object");
            object.index(source.lower_field("index"))
        }
        "call_expression" => Node::call(source.lower_field("function"), arguments(source)),
        "new_expression" => Node::call(source.lower_field("constructor"), arguments(source)),
        "binary_expression" => operator(source),
        "unary_expression" if source.field_text("operator") == "!" => {
            source.lower_field("argument").negated()
        }
        "ternary_expression" | "if_statement" => conditional(source),
        "parenthesized_expression"
        | "await_expression"
        | "template_substitution"
        | "type_assertion"
        | "sequence_expression" => Node::Sequence(source.lower_children()),

        // Assignments.
        "variable_declarator" => Node::Assignment(
            field_pattern(source, "name"),
            Box::new(source.lower_field("value")),
        ),
        "assignment_expression" => assignment(source),
        "augmented_assignment_expression" => augmented_assignment(source),
        "import_statement" => imports(source),

        // Control flow. A `for … of` is a `for_in_statement` too.
        "program" | "statement_block" => block(source),
        "for_in_statement" => Node::Loop {
            item: field_pattern(source, "left"),
            items: Box::new(source.lower_field("right")),
            body: Box::new(source.lower_field("body")),
        },
        "switch_statement" => switch(source),
        "while_statement" | "catch_clause" => Node::branches(source.lower_children()),
        "for_statement" | "do_statement" | "labeled_statement" => Node::Opaque(vec![Node::Branch(
            Box::new(Node::Opaque(source.lower_children())),
        )]),
        // A handler may catch what the body throws.
        "try_statement" if source.text().contains("throw") => {
            Node::branches(source.lower_children())
        }
        "break_statement" => Node::Stop(Flow::LeavesBlock),
        "continue_statement" => Node::Stop(Flow::LeavesPass),
        "throw_statement" => Node::Opaque(vec![
            Node::Opaque(source.lower_children()),
            Node::Stop(Flow::Returns),
        ]),
        "return_statement" => Node::Return(Box::new(Node::Sequence(source.lower_children()))),

        // Definitions.
        "function_declaration" | "generator_function_declaration" => {
            Node::assignment(source.field_text("name"), function(source))
        }
        "function_expression" | "arrow_function" | "generator_function" => function(source),
        "method_definition" => function(source).method(source.field_text("name")),
        "class_declaration" | "abstract_class_declaration" => class(source),

        // Types. One may name a function, as in `typeof save`, which does not run it.
        "as_expression" | "satisfies_expression" | "non_null_expression" => {
            let value = source.children().first().copied();
            value.map_or(Node::UNKNOWN, lower)
        }
        "type_annotation"
        | "type_arguments"
        | "type_alias_declaration"
        | "interface_declaration" => Node::UNKNOWN,

        _ => Node::Opaque(source.lower_children()),
    }
}

/// The key and value of one entry of an object.
fn entry(source: Source) -> (Text, Node) {
    if let Some(value) = source.field("value") {
        let key = source.field_text("key").trim_matches(QUOTES);
        return (Text::from_source(key), lower(value));
    }

    // `{ cwd }` is short for `{ cwd: cwd }`. A spread or a method gets no key.
    let key = match source.kind() {
        "shorthand_property_identifier" => Text::from_source(source.text()),
        _ => Text::unknown(),
    };
    (key, lower(source))
}

fn arguments(call: Source) -> Vec<Node> {
    match call.field("arguments") {
        Some(list) if list.kind() == "arguments" => list.lower_children(),
        // A tagged template, such as Bun's $`rm a`, is the only argument.
        Some(template) => vec![lower(template)],
        None => Vec::new(),
    }
}

fn operator(source: Source) -> Node {
    match source.field_text("operator") {
        "+" => concatenation(source),
        "||" | "??" => Node::Fallback(
            Box::new(source.lower_field("left")),
            Box::new(source.lower_field("right")),
        ),
        "&&" => Node::And(
            Box::new(source.lower_field("left")),
            Box::new(source.lower_field("right")),
        ),
        "===" | "==" => equality(source),
        "!==" | "!=" => equality(source).negated(),
        _ => Node::Opaque(source.lower_children()),
    }
}

fn equality(source: Source) -> Node {
    let left = source.lower_field("left");
    left.compared(Comparison::Equal, source.lower_field("right"))
}

fn concatenation(source: Source) -> Node {
    let left = source.lower_field("left");
    let right = source.lower_field("right");
    Node::Concatenation(vec![left, right])
}

/// `condition ? consequence : alternative`, and the `if` statement.
fn conditional(source: Source) -> Node {
    Node::conditional(
        source.lower_field("condition"),
        source.lower_field("consequence"),
        source.lower_field("alternative"),
    )
}

fn switch(source: Source) -> Node {
    let mut cases = Vec::new();
    for case in source.field_children("body") {
        let label = case.field("value").map(lower);
        let statements = case
            .children()
            .into_iter()
            .skip(usize::from(label.is_some()));
        let body = Node::Opaque(statements.map(lower).collect());
        cases.push(Case { label, body });
    }
    Node::Switch(Box::new(source.lower_field("value")), cases)
}

fn assignment(source: Source) -> Node {
    let value = source.lower_field("right");

    // A function that is stored in an object is called in ways that are not followed.
    if let Some(target) = source.field("left")
        && target.kind() == "member_expression"
    {
        return value.escaping();
    }
    Node::Assignment(field_pattern(source, "left"), Box::new(value))
}

/// Every operator is read as `+=`, which is the one that builds strings.
fn augmented_assignment(source: Source) -> Node {
    let target = field_pattern(source, "left");
    Node::Assignment(target, Box::new(concatenation(source)))
}

fn field_pattern(source: Source, name: &str) -> Pattern {
    source.field(name).map_or(Pattern::Nothing, pattern)
}

fn pattern(source: Source) -> Pattern {
    match source.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => {
            Pattern::Name(source.text().to_owned())
        }
        "rest_pattern" => Pattern::Rest(source.text().trim_start_matches('.').to_owned()),
        "array_pattern" => array_pattern(source),
        "object_pattern" => object_pattern(source),
        _ => Pattern::Nothing,
    }
}

fn array_pattern(source: Source) -> Pattern {
    let mut items = Vec::new();

    // The grammar has no node for the leading holes of `[, , file] = process.argv`.
    for character in source.text().chars().skip(1) {
        match character {
            ',' => items.push(Pattern::Nothing),
            ' ' => {}
            _ => break,
        }
    }

    items.extend(source.children().into_iter().map(pattern));
    Pattern::Items(items)
}

fn object_pattern(source: Source) -> Pattern {
    let mut fields = Vec::new();
    for field in source.children() {
        // In `{ name }`, the one word is both the key and the variable.
        let key = field.field("key").unwrap_or(field);
        let target = field.field("value").unwrap_or(field);
        fields.push((key.text().to_owned(), pattern(target)));
    }
    Pattern::Fields(fields)
}

/// An import assigns a module, or members of it, to variables.
fn imports(source: Source) -> Node {
    let module = source.field_text("source").trim_matches(QUOTES);
    let mut pending = source.children();
    pending.retain(|part| part.kind() == "import_clause");

    let mut assignments = Vec::new();
    while let Some(part) = pending.pop() {
        match part.kind() {
            // `import fs` and `import * as fs`
            "identifier" => {
                let module = Node::Library(module.to_owned());
                assignments.push(Node::assignment(part.text(), module));
            }
            // `import { name }` and `import { name as alias }`
            "import_specifier" => {
                let name = part.field_text("name");
                let variable = part.field("alias").map_or(name, Source::text);
                let member = Node::Library(module.to_owned()).member(name);
                assignments.push(Node::assignment(variable, member));
            }
            _ => pending.extend(part.children()),
        }
    }
    Node::Opaque(assignments)
}

/// Imports and function declarations are hoisted, so they run before the other statements.
fn block(source: Source) -> Node {
    let mut hoisted = Vec::new();
    let mut others = Vec::new();
    for statement in source.children() {
        match statement.kind() {
            "import_statement" | "function_declaration" => hoisted.push(lower(statement)),
            "export_statement" if is_function(statement.field("declaration")) => {
                hoisted.push(lower(statement));
            }
            _ => others.push(lower(statement)),
        }
    }

    hoisted.append(&mut others);
    Node::Opaque(hoisted)
}

fn is_function(declaration: Option<Source>) -> bool {
    declaration.is_some_and(|declaration| declaration.kind() == "function_declaration")
}

fn class(source: Source) -> Node {
    let class_name = source.field_text("name");
    let mut members = vec![Node::function(Vec::new(), Node::UNKNOWN).method(class_name)];
    for member in source.field_children("body") {
        if member.field_text("name") == "constructor" {
            members.push(function(member).method(class_name));
        } else {
            members.push(lower(member));
        }
    }
    Node::Opaque(members)
}

fn function(source: Source) -> Node {
    let parameters = match source.field("parameters") {
        Some(list) => list.children(),
        // An arrow function may have one parameter without parentheses.
        None => Vec::from_iter(source.field("parameter")),
    };

    let body = match source.field("body") {
        Some(block) if block.kind() == "statement_block" => lower(block),
        Some(expression) => Node::Return(Box::new(lower(expression))),
        None => Node::UNKNOWN,
    };
    Node::function(parameters.into_iter().map(parameter).collect(), body)
}

/// A parameter with a default is `left = right` in JavaScript, and `pattern = value` in TypeScript.
fn parameter(source: Source) -> Parameter {
    let target = source.field("left").or(source.field("pattern"));
    let default = source.field("right").or(source.field("value"));
    Parameter {
        pattern: pattern(target.unwrap_or(source)),
        default: default.map(lower),
    }
}
