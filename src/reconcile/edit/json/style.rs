//! Detects the layout of a JSON file, and renders new values in that layout.

use jsonc_parser::common::Ranged;

use super::document::Json;
use super::node::{self, Node};
use super::value::{Value, quote};
use crate::base::text;

/// The style where a file has no example to follow.
const DEFAULT_INDENT: &str = "  ";
const DEFAULT_COLON: &str = ": ";

/// Anything longer between a key and its value aligns a column, and does not suit other keys.
const MAX_COLON_LENGTH: usize = " : ".len();

/// How the items of a container are arranged.
#[derive(Clone, Copy)]
pub enum Layout<'a> {
    /// On one line.
    Inline,
    /// On lines of their own. `indent` is that of the line on which the rendered text starts.
    Block { indent: &'a str },
}

/// Returns a file that holds only `value`, in the style of `model` and without a byte order mark.
pub fn rewrite(model: &Json, value: &Value) -> String {
    let style = Style::detect(model);
    let layout = if style.is_multiline() {
        Layout::Block { indent: "" }
    } else {
        Layout::Inline
    };
    style.render(value, layout) + style.line_ending
}

/// Returns a file that holds only `value`, in Prettier's layout.
pub fn pretty(value: &Value) -> String {
    rewrite(&Json::parse(super::EMPTY).expect("that is JSON"), value)
}

pub struct Style<'a> {
    line_ending: &'static str,
    /// One level of indentation, or `None` if the whole file is on one line.
    indent_unit: Option<&'a str>,
    /// What stands between a key and its value.
    colon: &'a str,
    /// Whether an array of scalars stays on one line, even in a file of many lines.
    pub inline_arrays: bool,
}

impl<'a> Style<'a> {
    pub fn detect(json: &Json<'a>) -> Self {
        Self {
            line_ending: text::line_ending(json.source),
            indent_unit: detect_indent_unit(json),
            colon: detect_colon(json),
            inline_arrays: has_inline_string_array(json, &json.root),
        }
    }

    pub fn is_multiline(&self) -> bool {
        self.indent_unit.is_some()
    }

    /// Whether an array may stay on one line with `element` in it.
    pub fn fits_inline_array(&self, element: &Value) -> bool {
        self.inline_arrays && element.is_scalar()
    }

    /// The indentation one level below `indent`.
    pub fn indent_below(&self, indent: &str) -> String {
        format!("{indent}{}", self.indent_unit.unwrap_or(DEFAULT_INDENT))
    }

    /// A line break, and the indentation of the next line.
    pub fn new_line(&self, indent: &str) -> String {
        format!("{}{indent}", self.line_ending)
    }

    /// What stands between a comma and the next item.
    pub fn after_comma(&self, layout: Layout) -> String {
        match layout {
            Layout::Block { indent } => self.new_line(indent),
            // A file without a space after its colons has none after its commas either.
            Layout::Inline if self.colon.ends_with(':') => String::new(),
            Layout::Inline => " ".to_owned(),
        }
    }

    /// Renders the member `key` of an object, or without a key an element of an array.
    pub fn render_item(&self, key: Option<&str>, value: &Value, layout: Layout) -> String {
        let value = self.render(value, layout);
        match key {
            Some(key) => format!("{}{}{value}", quote(key), self.colon),
            None => value,
        }
    }

    pub fn render(&self, value: &Value, layout: Layout) -> String {
        match layout {
            Layout::Block { indent } if !self.stays_inline(value) => {
                let inner = self.indent_below(indent);
                let items_layout = Layout::Block { indent: &inner };
                let opening = self.new_line(&inner);
                let closing = self.new_line(indent);
                self.render_padded(value, items_layout, &opening, &closing)
            }
            _ => self.render_padded(value, Layout::Inline, "", ""),
        }
    }

    /// Renders `value`. A container gets `opening` before its items and `closing` after them.
    fn render_padded(&self, value: &Value, layout: Layout, opening: &str, closing: &str) -> String {
        let separator = format!(",{}", self.after_comma(layout));
        let mut items = Vec::new();
        match value {
            Value::Scalar(text) => text.clone(),
            Value::Array(elements) => {
                for element in elements {
                    items.push(self.render(element, layout));
                }
                format!("[{opening}{}{closing}]", items.join(&separator))
            }
            Value::Object(members) => {
                for (key, value) in members {
                    items.push(self.render_item(Some(key), value, layout));
                }
                format!("{{{opening}{}{closing}}}", items.join(&separator))
            }
        }
    }

    /// Whether `value` is written on one line, even among items that have lines of their own.
    fn stays_inline(&self, value: &Value) -> bool {
        match value {
            Value::Scalar(_) => true,
            Value::Array(elements) => elements.iter().all(|it| self.fits_inline_array(it)),
            Value::Object(members) => members.is_empty(),
        }
    }
}

/// The file's first member serves as the example of its indentation.
fn detect_indent_unit<'a>(json: &Json<'a>) -> Option<&'a str> {
    let root = &json.root;
    let Some(first) = node::members(root).first() else {
        return Some(DEFAULT_INDENT);
    };

    if json.has_line_break(root.start()..first.start()) {
        let outer = json.indentation_at(root.start());
        let inner = json.indentation_at(first.start());
        Some(inner.strip_prefix(outer).unwrap_or(inner))
    } else if json.is_multiline(root) {
        Some(DEFAULT_INDENT)
    } else {
        None
    }
}

fn detect_colon<'a>(json: &Json<'a>) -> &'a str {
    let Some(first) = node::members(&json.root).first() else {
        return DEFAULT_COLON;
    };

    let colon = &json.source[first.name.end()..first.value.start()];
    if colon.contains('\n') || colon.len() > MAX_COLON_LENGTH {
        return DEFAULT_COLON;
    }
    colon
}

/// Whether `node`, or a member at any depth below it, is an array of strings on one line.
fn has_inline_string_array(json: &Json, node: &Node) -> bool {
    if let Some(Node::StringLit(_)) = node::elements(node).first() {
        return !json.is_multiline(node);
    }
    node::members(node)
        .iter()
        .any(|member| has_inline_string_array(json, &member.value))
}
