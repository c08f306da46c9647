//! Looks into the syntax tree of a JSON file.
//!
//! People's files can hold anything anywhere, so a node of an unexpected type is no error here: it
//! just has no members or elements.

use std::ops::Range;

use jsonc_parser::ast::ObjectProp;
/// A value in a parsed file, with its offsets.
pub use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;

/// The members of an object, in file order.
pub fn members<'n, 'a>(node: &'n Node<'a>) -> &'n [ObjectProp<'a>] {
    match node {
        Node::Object(object) => &object.properties,
        _ => &[],
    }
}

/// The index of the member `key`. Of two equal keys the last counts, as it does in the clients.
pub fn member_index(node: &Node, key: &str) -> Option<usize> {
    members(node)
        .iter()
        .rposition(|member| member.name.as_str() == key)
}

/// The value of the member `key`.
pub fn member<'n, 'a>(node: &'n Node<'a>, key: &str) -> Option<&'n Node<'a>> {
    let index = member_index(node, key)?;
    Some(&members(node)[index].value)
}

/// The elements of an array.
pub fn elements<'n, 'a>(node: &'n Node<'a>) -> &'n [Node<'a>] {
    match node {
        Node::Array(array) => &array.elements,
        _ => &[],
    }
}

/// The content of a string, with its escapes resolved.
pub fn as_str<'n>(node: &'n Node) -> Option<&'n str> {
    match node {
        Node::StringLit(literal) => Some(&literal.value),
        _ => None,
    }
}

pub fn is_empty_container(node: &Node) -> bool {
    match node {
        Node::Object(object) => object.properties.is_empty(),
        Node::Array(array) => array.elements.is_empty(),
        _ => false,
    }
}

/// The offsets of each item in a container. Those of a member include its key.
pub fn item_spans(container: &Node) -> Vec<Range<usize>> {
    match container {
        Node::Object(object) => object.properties.iter().map(span).collect(),
        Node::Array(array) => array.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}

pub fn between_brackets(container: &Node) -> Range<usize> {
    container.start() + 1..container.end() - 1
}

pub fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}
