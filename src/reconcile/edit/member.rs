//! Edits one member of a JSON object, such as an MCP server.

use super::json::{Dialect, Json, Value, containers, node, splice};
use super::provenance::Provenance;
use crate::base::error::Problem;

#[derive(Clone, Debug)]
pub struct Member {
    /// The keys that lead from the top level to the object.
    pub keys: &'static [&'static str],
    pub name: String,
    pub value: Value,
    pub dialect: Dialect,
}

impl Member {
    pub(super) fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        let value = self.value_in(&Json::parse_as(file, self.dialect)?)?;
        Ok(value.as_ref().map(Value::canonical))
    }

    pub(super) fn value_in(&self, json: &Json) -> Result<Option<Value>, Problem> {
        Ok(self.node_in(json)?.map(|node| json.value_of(node)))
    }

    /// Corrects the member where it stands, or appends it.
    pub(super) fn install(
        &self,
        file: &str,
        provenance: &mut Provenance,
    ) -> Result<String, Problem> {
        let json = Json::parse_as(file, self.dialect)?;
        match self.node_in(&json)? {
            Some(old) if json.value_of(old).canonical() == self.value.canonical() => {
                Ok(file.to_owned())
            }
            Some(old) => Ok(splice::replace(&json, old, &self.value)),
            None => {
                containers::insert(&json, self.keys, &self.name, self.value.clone(), provenance)
            }
        }
    }

    /// Removes every member of that name, since an earlier one would take effect otherwise.
    pub(super) fn remove(
        &self,
        file: &str,
        provenance: &mut Provenance,
    ) -> Result<String, Problem> {
        let mut file = file.to_owned();
        loop {
            let json = Json::parse_as(&file, self.dialect)?;
            let object = json.object(self.keys)?;
            let Some(index) = object.and_then(|it| node::member_index(it, &self.name)) else {
                break;
            };
            file = containers::remove_item(&json, self.keys, index, provenance);
        }
        containers::prune(file, self.keys, provenance)
    }

    fn node_in<'n, 'a>(&self, json: &'n Json<'a>) -> Result<Option<&'n node::Node<'a>>, Problem> {
        let object = json.object(self.keys)?;
        Ok(object.and_then(|it| node::member(it, &self.name)))
    }
}
