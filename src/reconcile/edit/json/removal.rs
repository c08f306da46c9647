//! Removes one item from a container, as the exact inverse of appending it. No comment is lost.

use std::ops::Range;

use jsonc_parser::common::Ranged;

use super::document::Json;
use super::node::{self, Node};

/// How a container is left when its only item is removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WhenEmpty {
    /// The closing bracket moves up to the opening one.
    Collapse,
    /// The closing bracket stays on its line, where it stood before the item was appended.
    KeepLineBreak,
}

/// Returns the file without the item at `index` of `container`, and without one comma next to it.
pub fn remove(json: &Json, container: &Node, index: usize, when_empty: WhenEmpty) -> String {
    let items = node::item_spans(container);
    let item = items[index].clone();
    let previous = items[..index].last();

    match (previous, items.get(index + 1)) {
        (None, None) => remove_only(json, container, item, when_empty),
        (Some(previous), None) => remove_last(json, previous.end, item),
        (Some(previous), Some(next)) if !json.has_comment(previous.end..next.start) => {
            json.splice(previous.end..item.end, "")
        }
        (_, Some(next)) => remove_with_following_comma(json, item, next.start),
    }
}

/// What follows the item, be it a comment or the next item, takes its place.
fn remove_with_following_comma(json: &Json, item: Range<usize>, next_start: usize) -> String {
    let comma = json.comma_in(item.end..next_start);
    let after_comma = json.source[comma + 1..next_start].trim_ascii_start();
    let end = next_start - after_comma.len();
    json.splice(item.start..end, &json.rescued_comments(item.start..end))
}

fn remove_last(json: &Json, previous_end: usize, item: Range<usize>) -> String {
    let comma = json.comma_in(previous_end..item.start);
    let cut = Cut::of(json, comma + 1, item);

    // White space before the comma goes too, unless a comment needs it.
    let start = if json.has_comment(previous_end..comma) {
        comma
    } else {
        previous_end
    };
    let kept = &json.source[comma + 1..cut.span.start];
    json.splice(start..cut.span.end, &format!("{kept}{}", cut.replacement))
}

fn remove_only(json: &Json, container: &Node, item: Range<usize>, when_empty: WhenEmpty) -> String {
    let inside = node::between_brackets(container);
    let may_collapse = when_empty == WhenEmpty::Collapse
        && !json.has_comment(item.start..inside.end)
        && !json.ends_with_line_comment(inside.start..item.start);
    let after_item = &json.source[item.end..inside.end];
    let mut cut = Cut::of(json, inside.start, item);

    // The line break and indentation before the closing bracket came with the item. White space
    // after those was in the container before.
    if may_collapse && let Some((_, next_line)) = after_item.split_once('\n') {
        let indent = json.indentation_at(container.start());
        let kept = next_line.strip_prefix(indent).unwrap_or("");
        cut.span.end = inside.end - kept.len();
    }
    json.splice(cut.span, &cut.replacement)
}

/// The edit that takes out a container's last item, with the white space that led up to it.
struct Cut {
    span: Range<usize>,
    replacement: String,
}

impl Cut {
    /// `gap_start` is the offset after the comma or bracket that precedes the item.
    fn of(json: &Json, gap_start: usize, item: Range<usize>) -> Self {
        let gap = gap_start..item.start;
        let rest = &json.source[item.end..];
        let is_at_line_end = rest.starts_with('\n') || rest.starts_with("\r\n");
        let rest_of_line = rest.trim_start_matches([' ', '\t']);

        let mut replacement = json.rescued_comments(item.clone());
        let span = if rest_of_line.starts_with('/') {
            // A comment on the item takes its place, so as not to seem to be about another item.
            item.start..json.source.len() - rest_of_line.len()
        } else if !replacement.is_empty() {
            if is_at_line_end {
                replacement.truncate(replacement.trim_ascii_end().len());
            }
            item
        } else if json.ends_with_line_comment(gap.clone()) && !is_at_line_end {
            item
        } else {
            json.after_comments(gap)..item.end
        };
        Self { span, replacement }
    }
}
