//! One of a pack's JSON files, with errors that name the place of a wrong value.

use jsonc_parser::ast::ObjectProp;
pub use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;

use super::offer::refusal;
use crate::base::error::{Error, Problem, Result};
use crate::base::text;
use crate::pack::Files;
use crate::reconcile::edit::json::{Json, is_blank};

pub struct JsonFile<'f> {
    pub path: &'f str,
    /// The text to which the offsets of nodes refer.
    source: &'f str,
    pub json: Json<'f>,
}

impl<'f> JsonFile<'f> {
    /// Parses one of `files`, which must hold an object.
    pub fn parse(files: &'f Files, path: &'f str) -> Result<Self> {
        let refuse = |problem| refusal(path, &problem);
        let text = files[path].content.text().map_err(refuse)?;
        let file = Self {
            path,
            source: if is_blank(text) {
                "{}"
            } else {
                text::without_bom(text)
            },
            json: Json::parse(text).map_err(refuse)?,
        };
        file.members(&file.json.root, "the top level")?;
        Ok(file)
    }

    pub fn text_of(&self, node: &Node) -> &'f str {
        &self.source[node.start()..node.end()]
    }

    pub fn error(&self, node: &Node, cause: impl Into<String>) -> Error {
        refusal(self.path, &Problem::at(self.source, node.start(), cause))
    }

    pub fn members<'n>(&self, node: &'n Node<'f>, what: &str) -> Result<&'n [ObjectProp<'f>]> {
        match node {
            Node::Object(object) => Ok(&object.properties),
            _ => Err(self.error(node, format!("{what} must be an object"))),
        }
    }

    pub fn elements<'n>(&self, node: &'n Node<'f>, what: &str) -> Result<&'n [Node<'f>]> {
        match node {
            Node::Array(array) => Ok(&array.elements),
            _ => Err(self.error(node, format!("{what} must be an array"))),
        }
    }

    pub fn string<'n>(&self, node: &'n Node, what: &str) -> Result<&'n str> {
        match node {
            Node::StringLit(literal) => Ok(&literal.value),
            _ => Err(self.error(node, format!("{what} must be a string"))),
        }
    }

    /// Returns the string that is the member `key` of `object`, if there is that member.
    pub fn string_at<'n>(&self, object: &'n Node<'f>, key: &str) -> Result<Option<&'n str>> {
        let string = |node| self.string(node, &format!("`{key}`"));
        member(object, key).map(string).transpose()
    }

    /// Returns the strings in the array that is the member `key` of `object`.
    pub fn strings_at(&self, object: &Node<'f>, key: &str) -> Result<Vec<String>> {
        let Some(array) = member(object, key) else {
            return Ok(Vec::new());
        };
        let what = format!("each element of `{key}`");
        let elements = self.elements(array, &format!("`{key}`"))?.iter();
        elements
            .map(|it| self.string(it, &what).map(str::to_owned))
            .collect()
    }
}

/// Returns a member of an object, unless it is null. Of two equal keys the last counts.
pub fn member<'n, 'f>(object: &'n Node<'f>, key: &str) -> Option<&'n Node<'f>> {
    let members = &object.as_object()?.properties;
    let found = members.iter().rfind(|it| it.name.as_str() == key)?;
    Some(&found.value).filter(|it| it.as_null_keyword().is_none())
}
