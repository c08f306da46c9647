//! Parses a JSON file, and reads values and stretches of text from it.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{
    CollectOptions, CommentCollectionStrategy, ParseOptions, Scanner, ScannerOptions,
};
use serde::de::IgnoredAny;

use super::comments::{self, Comment, Dialect};
use super::node::{self, Node};
use super::value::Value;
use crate::base::error::Problem;
use crate::base::text;
use crate::reconcile::edit::conflict;

/// Turns off every extension of JSON that the parser accepts by default.
const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// An item takes up to a hundred times its size in memory, and hooks may run under a cap on that.
const MAX_ITEMS: usize = 400_000;

/// A JSON file with its syntax tree.
pub struct Json<'a> {
    /// The file's byte order mark, or nothing.
    bom: &'a str,
    /// The text after the byte order mark. All offsets refer to it.
    pub(super) source: &'a str,
    pub root: Node<'a>,
    comments: Vec<Comment>,
}

impl<'a> Json<'a> {
    /// Accepts only strict JSON.
    pub fn parse(file: &'a str) -> Result<Self, Problem> {
        Self::parse_as(file, Dialect::Strict)
    }

    /// Parses a file that has been checked against its dialect, or that an edit has made of one.
    pub(in crate::reconcile::edit) fn reparse(file: &'a str) -> Result<Self, Problem> {
        Self::parse_as(file, Dialect::WithComments)
    }

    /// Accepts only `dialect`, since a client rejects all of a file that is anything else.
    ///
    /// A blank file reads as an empty object.
    pub fn parse_as(file: &'a str, dialect: Dialect) -> Result<Self, Problem> {
        let mut source = text::without_bom(file);
        let bom = &file[..file.len() - source.len()];
        if is_blank(file) {
            source = "{}";
        }

        check_item_count(source)?;

        let allow_comments = dialect == Dialect::WithComments;
        let options = ParseOptions {
            allow_comments,
            ..STRICT
        };
        let mut collect = CollectOptions::default();
        if allow_comments && source.contains('/') {
            collect.comments = CommentCollectionStrategy::AsTokens;
            collect.tokens = true;
        }
        let parsed = jsonc_parser::parse_to_ast(source, &collect, &options)
            .map_err(|error| invalid(source, error.range().start, &error.kind().to_string()))?;
        let Some(root) = parsed.value else {
            return Err(invalid(
                source,
                0,
                "the file has no value; write {} into it",
            ));
        };

        let comments = comments::among(&parsed.tokens.unwrap_or_default());
        check_comments(source, &comments)?;

        // Even when strict, that parser accepts raw control characters and Unicode spaces.
        let blanked = comments::blanked(source, &comments);
        if let Err(error) = serde_json::from_slice::<IgnoredAny>(&blanked) {
            return Err(invalid_for_serde(source, &error));
        }
        Ok(Self {
            bom,
            source,
            root,
            comments,
        })
    }

    /// Whether the whole file is an empty container, without so much as a comment.
    pub fn is_empty(&self) -> bool {
        node::is_empty_container(&self.root) && self.comments.is_empty()
    }

    pub fn comments(&self) -> impl Iterator<Item = &'a str> {
        self.comments.iter().map(|it| &self.source[it.span.clone()])
    }

    /// The file as strict JSON, with spaces in place of its comments.
    pub fn without_comments(&self) -> String {
        String::from_utf8_lossy(&comments::blanked(self.source, &self.comments)).into_owned()
    }

    /// The node to which `keys` lead from the top level.
    pub fn at(&self, keys: &[&str]) -> Option<&Node<'a>> {
        let mut current = &self.root;
        for key in keys {
            current = node::member(current, key)?;
        }
        Some(current)
    }

    /// The elements of the array at `keys`. There are none if one of the keys is absent.
    ///
    /// Fails if a value on the way has another type, since an array cannot be put there then.
    pub fn array(&self, keys: &[&str]) -> Result<&[Node<'a>], Problem> {
        match self.through_objects(keys)? {
            None => Ok(&[]),
            Some(Node::Array(array)) => Ok(&array.elements),
            Some(other) => Err(self.wrong_type(other, keys, "an array")),
        }
    }

    /// Like [`Self::array`], for an object.
    pub fn object(&self, keys: &[&str]) -> Result<Option<&Node<'a>>, Problem> {
        match self.through_objects(keys)? {
            Some(other) if other.as_object().is_none() => {
                Err(self.wrong_type(other, keys, "an object"))
            }
            object => Ok(object),
        }
    }

    fn through_objects(&self, keys: &[&str]) -> Result<Option<&Node<'a>>, Problem> {
        let mut current = &self.root;
        for (depth, key) in keys.iter().enumerate() {
            if current.as_object().is_none() {
                return Err(self.wrong_type(current, &keys[..depth], "an object"));
            }
            match node::member(current, key) {
                Some(inner) => current = inner,
                None => return Ok(None),
            }
        }
        Ok(Some(current))
    }

    /// Copies a node out of the file.
    pub fn value_of(&self, node: &Node) -> Value {
        match node {
            // A string is quoted anew, so that the way it was escaped makes no difference.
            Node::StringLit(literal) => Value::string(&literal.value),
            Node::Array(array) => {
                let elements = array.elements.iter().map(|element| self.value_of(element));
                Value::Array(elements.collect())
            }
            Node::Object(object) => {
                let mut members = Vec::new();
                for member in &object.properties {
                    let key = member.name.as_str().to_owned();
                    members.push((key, self.value_of(&member.value)));
                }
                Value::Object(members)
            }
            _ => Value::Scalar(self.source[node::span(node)].to_owned()),
        }
    }

    pub(super) fn has_line_break(&self, span: Range<usize>) -> bool {
        self.source[span].contains('\n')
    }

    pub(super) fn is_multiline(&self, node: &Node) -> bool {
        self.has_line_break(node::span(node))
    }

    /// Whether an empty container has a line break after its last comment, or anywhere if it has
    /// no comment.
    pub(super) fn ends_with_line_break(&self, container: &Node) -> bool {
        let inside = node::between_brackets(container);
        self.has_line_break(self.after_comments(inside.clone())..inside.end)
    }

    fn comments_in(&self, span: Range<usize>) -> &[Comment] {
        let first = self
            .comments
            .partition_point(|it| it.span.start < span.start);
        let end = self.comments.partition_point(|it| it.span.start < span.end);
        &self.comments[first..end]
    }

    pub(super) fn has_comment(&self, span: Range<usize>) -> bool {
        !self.comments_in(span).is_empty()
    }

    /// Whether the last comment in `gap` runs to the end of its line.
    pub(super) fn ends_with_line_comment(&self, gap: Range<usize>) -> bool {
        self.comments_in(gap).last().is_some_and(|it| it.ends_line)
    }

    /// The offset after the last comment in `gap`, or the gap's start if it has none.
    pub(super) fn after_comments(&self, gap: Range<usize>) -> usize {
        match self.comments_in(gap.clone()).last() {
            Some(comment) => comment.span.end,
            None => gap.start,
        }
    }

    /// The offset of the comma in the gap between two items.
    pub(super) fn comma_in(&self, gap: Range<usize>) -> usize {
        let mut start = gap.start;
        for comment in self.comments_in(gap.clone()) {
            if self.source[start..comment.span.start].contains(',') {
                break;
            }
            start = comment.span.end;
        }
        let distance = self.source[start..gap.end].find(',');
        start + distance.expect("a comma stands between two items")
    }

    /// The comments in a span that is about to go, each on a line of its own, to take its place.
    pub(super) fn rescued_comments(&self, span: Range<usize>) -> String {
        let indent = self.indentation_at(span.start);
        let mut rescued = String::new();
        for comment in self.comments_in(span) {
            rescued += &self.source[comment.span.clone()];
            rescued += text::line_ending(self.source);
            rescued += indent;
        }
        rescued
    }

    /// The spaces and tabs at the start of the line on which `offset` lies.
    pub(super) fn indentation_at(&self, offset: usize) -> &'a str {
        let before = &self.source[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = &before[line_start..];
        let content = line.trim_start_matches([' ', '\t']);
        &line[..line.len() - content.len()]
    }

    /// Returns the whole file with `replacement` in place of `span`.
    pub(super) fn splice(&self, span: Range<usize>, replacement: &str) -> String {
        let before = &self.source[..span.start];
        let after = &self.source[span.end..];
        [self.bom, before, replacement, after].concat()
    }

    fn wrong_type(&self, node: &Node, keys: &[&str], expected: &str) -> Problem {
        let cause = if keys.is_empty() {
            format!("the top level must be {expected}")
        } else {
            format!("`{}` must be {expected}", keys.join("."))
        };
        Problem::at(self.source, node.start(), cause)
    }
}

/// Whether the file has only what JSON counts as white space, after any byte order mark.
pub fn is_blank(file: &str) -> bool {
    let is_white_space = |byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
    text::without_bom(file).bytes().all(is_white_space)
}

/// Fails if the file has too many values and comments to be parsed.
fn check_item_count(source: &str) -> Result<(), Problem> {
    if source.len() <= MAX_ITEMS {
        return Ok(());
    }

    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    let mut count = 0;
    // A syntax error is left to the parser, which gets no further either.
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(
            token,
            Token::OpenBrace
                | Token::OpenBracket
                | Token::Comma
                | Token::CommentLine(_)
                | Token::CommentBlock(_)
        ) {
            count += 1;
        }
        if count > MAX_ITEMS {
            return Err(Problem::new(format!(
                "the file has over {MAX_ITEMS} values"
            )));
        }
    }
    Ok(())
}

/// Fails on what the parser takes for a comment, but a client or a person would not.
fn check_comments(source: &str, comments: &[Comment]) -> Result<(), Problem> {
    for comment in comments {
        let Range { start, end } = comment.span;
        let rest = &source[end..];
        if comment.ends_line && rest.starts_with('\r') && !rest.starts_with("\r\n") {
            return Err(invalid(source, end, "a lone carriage return in a comment"));
        }

        for (offset, line) in text::lines_with_offsets(&source[start..end]) {
            if conflict::is_start(line) {
                return Err(conflict::problem(source, start + offset));
            }
        }
    }
    Ok(())
}

/// The problem for a syntax error. A merge conflict is reported instead, as the likelier cause.
fn invalid(source: &str, offset: usize, cause: &str) -> Problem {
    for (line_start, line) in text::lines_with_offsets(source) {
        if conflict::is_start(line) {
            return conflict::problem(source, line_start);
        }
    }
    let cause = format!("invalid JSON: {}", cause.to_lowercase());
    Problem::at(source, offset, cause)
}

fn invalid_for_serde(source: &str, error: &serde_json::Error) -> Problem {
    // `serde_json` counts lines and columns from 1, and columns in bytes.
    let line = text::lines_with_offsets(source).nth(error.line().saturating_sub(1));
    let offset = match line {
        Some((line_start, _)) => line_start + error.column().saturating_sub(1),
        None => 0,
    };

    // Its message ends with the position, which the problem has already.
    let message = error.to_string();
    let cause = match message.split_once(" at line") {
        Some((cause, _position)) => cause,
        None => &message,
    };
    invalid(source, offset, cause)
}
