//! Replaces or appends one item. Each function returns the new text of the whole file.

use jsonc_parser::common::Ranged;

use super::document::Json;
use super::node::{self, Node};
use super::style::{Layout, Style};
use super::value::Value;

/// Puts `value` in place of `old`, on one line if `old` was on one line. Comments from inside `old`
/// move in front of it.
pub fn replace(json: &Json, old: &Node, value: &Value) -> String {
    let layout = if json.is_multiline(old) {
        let indent = json.indentation_at(old.start());
        Layout::Block { indent }
    } else {
        Layout::Inline
    };
    let span = node::span(old);
    let text = json.rescued_comments(span.clone()) + &Style::detect(json).render(value, layout);
    json.splice(span, &text)
}

/// Adds `value` as the last item of `container`. It needs a `key` if that is an object.
///
/// It goes behind any comments at the container's end, so each of them stays with what it is about.
pub fn append(json: &Json, container: &Node, key: Option<&str>, value: &Value) -> String {
    append_in_style(json, &Style::detect(json), container, key, value)
}

pub(super) fn append_in_style(
    json: &Json,
    style: &Style,
    container: &Node,
    key: Option<&str>,
    value: &Value,
) -> String {
    let items = node::item_spans(container);
    let inside = node::between_brackets(container);
    let (Some(first), Some(last)) = (items.first(), items.last()) else {
        let item = render_only_item(json, style, container, key, value);
        let start = json.after_comments(inside);
        return json.splice(start..start, &item);
    };

    // The new item is arranged like the container's first, unless a comment runs to the line's end.
    let gap = last.end..inside.end;
    let below_container = style.indent_below(json.indentation_at(container.start()));
    let layout = if json.has_line_break(container.start()..first.start) {
        let indent = json.indentation_at(first.start);
        Layout::Block { indent }
    } else if json.ends_with_line_comment(gap.clone()) {
        let indent = &below_container;
        Layout::Block { indent }
    } else {
        Layout::Inline
    };

    let comments = last.end..json.after_comments(gap);
    let text = format!(
        ",{}{}{}",
        &json.source[comments.clone()],
        style.after_comma(layout),
        style.render_item(key, value, layout)
    );
    json.splice(comments, &text)
}

/// The text to put into an empty container, right after its opening bracket or its last comment.
/// Any white space from there on stays behind that text.
fn render_only_item(
    json: &Json,
    style: &Style,
    container: &Node,
    key: Option<&str>,
    value: &Value,
) -> String {
    let is_inline_element = key.is_none() && style.fits_inline_array(value);
    let needs_new_line = json.ends_with_line_comment(node::between_brackets(container));
    if (is_inline_element || !style.is_multiline()) && !needs_new_line {
        return style.render_item(key, value, Layout::Inline);
    }

    let outer = json.indentation_at(container.start());
    let inner = style.indent_below(outer);
    let mut text = style.new_line(&inner);
    text += &style.render_item(key, value, Layout::Block { indent: &inner });

    // The closing bracket needs a line of its own, unless it has one.
    if !json.ends_with_line_break(container) {
        text += &style.new_line(outer);
    }
    text
}
