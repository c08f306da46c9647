//! Parses one justfile with tree-sitter, and lowers it to the items that decide what a recipe runs.

use tree_sitter::{Node, Parser};

use crate::guard::partial_text::Text;

/// A deeper expression is unknown. Each `+` or `/` in a chain is a level.
const MAX_DEPTH: usize = 48;

#[derive(Clone)]
pub enum Expression {
    Literal(Text),
    Variable(String),
    Backtick(Text),
    Call(String, Vec<Expression>),
    /// The operator, and its left and right side.
    Binary(String, Box<[Expression; 2]>),
    /// The condition, the consequence and the alternative.
    Conditional(Box<[Expression; 3]>),
    Concatenation(Vec<Expression>),
    List(Vec<Expression>),
}

/// A top-level item, with the attributes before it.
pub struct Item {
    pub name: String,
    pub attributes: Vec<Attribute>,
    pub kind: Kind,
}

pub enum Kind {
    Recipe(Recipe),
    /// The path of the recipe, such as `docs::build`.
    Alias(String),
    Assignment(Assignment),
    Setting(Expression),
    Import(Text),
    /// The module's file or folder, if it names one.
    Module(Option<Text>),
}

pub struct Attribute {
    pub name: String,
    pub arguments: Vec<Expression>,
}

pub struct Assignment {
    pub value: Expression,
    pub is_exported: bool,
}

#[derive(Default)]
pub struct Recipe {
    pub parameters: Vec<Parameter>,
    pub before: Vec<Dependency>,
    /// The dependencies after `&&`.
    pub after: Vec<Dependency>,
    /// The lines of the body, without its indentation.
    pub lines: Vec<Expression>,
}

pub struct Parameter {
    pub name: String,
    pub default: Option<Expression>,
    pub count: Count,
    pub is_exported: bool,
}

/// How many arguments a parameter takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    One,
    OneOrMore,
    Any,
}

pub struct Dependency {
    pub path: String,
    pub arguments: Vec<Expression>,
}

/// The items of a justfile, or `None` if it has a syntax error.
pub fn parse(code: &str) -> Option<Vec<Item>> {
    let mut parser = Parser::new();
    let grammar = codebook_tree_sitter_just::LANGUAGE.into();
    parser.set_language(&grammar).ok()?;

    let tree = parser.parse(code, None)?;
    if tree.root_node().has_error() {
        return None;
    }

    let source = Source { code };
    let nodes = children(tree.root_node());
    Some(
        nodes
            .into_iter()
            .filter_map(|node| source.item(node))
            .collect(),
    )
}

struct Source<'c> {
    code: &'c str,
}

impl Source<'_> {
    fn text(&self, node: Node) -> &str {
        &self.code[node.byte_range()]
    }

    fn field_text(&self, node: Node, field: &str) -> String {
        match node.child_by_field_name(field) {
            Some(child) => self.text(child).to_owned(),
            None => String::new(),
        }
    }

    fn item(&self, node: Node) -> Option<Item> {
        let path = node
            .child_by_field_name("path")
            .map(|path| self.string(path));
        let value = node
            .child_by_field_name("value")
            .map(|value| self.expression(value, 0));
        let kind = match node.kind() {
            "recipe" => Kind::Recipe(self.recipe(node)),
            "alias" => Kind::Alias(self.field_text(node, "target")),
            "assignment" => Kind::Assignment(Assignment {
                value: value?,
                is_exported: has_token(node, "export"),
            }),
            "setting" => Kind::Setting(value.unwrap_or_else(|| literal("true"))),
            "import" => Kind::Import(path?),
            "module" => Kind::Module(path),
            _ => return None,
        };

        Some(Item {
            name: self.field_text(node, "name"),
            attributes: self.attributes(node),
            kind,
        })
    }

    fn attributes(&self, item: Node) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        for group in children(item) {
            if group.kind() != "attributes" {
                continue;
            }
            for attribute in children(group) {
                attributes.push(Attribute {
                    name: self.field_text(attribute, "name"),
                    arguments: self.arguments_after_name(attribute),
                });
            }
        }
        attributes
    }

    fn arguments_after_name(&self, node: Node) -> Vec<Expression> {
        let arguments = children(node).into_iter().skip(1);
        arguments
            .map(|argument| self.expression(argument, 0))
            .collect()
    }

    fn recipe(&self, node: Node) -> Recipe {
        let mut recipe = Recipe::default();
        let mut is_after = false;
        for child in node.children(&mut node.walk()) {
            match child.kind() {
                "parameter" => recipe.parameters.push(self.parameter(child, Count::One)),
                "variadic_parameter" => {
                    let count = if has_token(child, "+") {
                        Count::OneOrMore
                    } else {
                        Count::Any
                    };
                    for parameter in children(child) {
                        recipe.parameters.push(self.parameter(parameter, count));
                    }
                }
                "&&" => is_after = true,
                "dependency" if is_after => recipe.after.push(self.dependency(child)),
                "dependency" => recipe.before.push(self.dependency(child)),
                "recipe_body" => recipe.lines = self.lines(child),
                _ => {}
            }
        }
        recipe
    }

    fn parameter(&self, node: Node, count: Count) -> Parameter {
        let default = node.child_by_field_name("default");
        Parameter {
            name: self.field_text(node, "name"),
            default: default.map(|default| self.expression(default, 0)),
            count,
            is_exported: has_token(node, "$"),
        }
    }

    fn dependency(&self, node: Node) -> Dependency {
        Dependency {
            path: self.field_text(node, "name"),
            arguments: self.arguments_after_name(node),
        }
    }

    /// Each line is cut from the source, which keeps the indentation that a script may depend on.
    fn lines(&self, body: Node) -> Vec<Expression> {
        let mut lines = Vec::new();
        let mut indentation = None;
        for line in children(body) {
            let mut start = line.start_byte() - line.start_position().column;
            let text = &self.code[start..line.end_byte()];
            let own_indentation = text.len() - text.trim_start_matches([' ', '\t']).len();
            start += own_indentation.min(*indentation.get_or_insert(own_indentation));

            let mut fragments = Vec::new();
            for child in children(line) {
                if child.kind() == "interpolation" {
                    fragments.push(line_text(&self.code[start..child.start_byte()]));
                    fragments.push(self.expression(child, 0));
                    start = child.end_byte();
                }
            }
            fragments.push(line_text(
                self.code[start..line.end_byte()].trim_end_matches('\n'),
            ));
            lines.push(Expression::Concatenation(fragments));
        }
        lines
    }

    fn expression(&self, node: Node, depth: usize) -> Expression {
        match node.kind() {
            _ if depth > MAX_DEPTH => unknown(),
            "string" => Expression::Literal(self.string(node)),
            "boolean" => literal(self.text(node)),
            "identifier" => Expression::Variable(self.text(node).to_owned()),
            "backtick" => Expression::Backtick(self.text(node).trim_matches('`').into()),
            "string_content" => line_text(self.text(node)),
            "escape_sequence" => Expression::Literal(Text::from(self.text(node)).unescape()),
            "interpolation" | "parenthesized_expression" | "format_string" => {
                Expression::Concatenation(self.operands(node, depth))
            }
            "list" => Expression::List(self.operands(node, depth)),
            "function_call" => {
                let arguments = match node.child_by_field_name("arguments") {
                    Some(arguments) => self.operands(arguments, depth),
                    None => Vec::new(),
                };
                Expression::Call(self.field_text(node, "name"), arguments)
            }
            "unary_expression" if has_token(node, "/") => {
                let mut parts = vec![literal("/")];
                parts.extend(self.operands(node, depth));
                Expression::Concatenation(parts)
            }
            "binary_expression" => match self.operands(node, depth).try_into() {
                Ok(sides) => Expression::Binary(self.field_text(node, "operator"), sides),
                Err(_) => unknown(),
            },
            "if_expression" => match self.operands(node, depth).try_into() {
                Ok(parts) => Expression::Conditional(parts),
                Err(_) => unknown(),
            },
            _ => unknown(),
        }
    }

    fn operands(&self, node: Node, depth: usize) -> Vec<Expression> {
        let nodes = children(node).into_iter();
        nodes
            .map(|child| self.expression(child, depth + 1))
            .collect()
    }

    fn string(&self, node: Node) -> Text {
        // The shell expands a string such as `x'~/$NAME'`.
        if self.text(node).starts_with('x') {
            return Text::unknown();
        }

        let mut string = Text::default();
        for part in children(node) {
            match self.text(part) {
                text if part.kind() != "escape_sequence" => string.push(text),
                "\\\n" => {}
                escape => string.push(Text::from(escape).unescape()),
            }
        }

        let is_indented =
            self.text(node).starts_with("'''") || self.text(node).starts_with("\"\"\"");
        if is_indented {
            return string.trim_start_matches(char::is_whitespace);
        }
        string
    }
}

/// The children, without punctuation, keywords and comments.
fn children(node: Node) -> Vec<Node> {
    let mut cursor = node.walk();
    let named = node.named_children(&mut cursor);
    named.filter(|child| child.kind() != "comment").collect()
}

fn has_token(node: Node, token: &str) -> bool {
    node.children(&mut node.walk())
        .any(|child| child.kind() == token)
}

fn literal(text: &str) -> Expression {
    Expression::Literal(text.into())
}

fn line_text(text: &str) -> Expression {
    literal(&text.replace("{{{{", "{{"))
}

fn unknown() -> Expression {
    Expression::Literal(Text::unknown())
}
