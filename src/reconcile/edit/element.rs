//! Edits one string in a JSON array, such as a permission rule.

use super::json::{Dialect, Json, Value, containers, node};
use super::provenance::Provenance;
use crate::base::error::Problem;

#[derive(Clone, Debug)]
pub struct Element {
    /// The keys that lead from the top level to the array.
    pub keys: &'static [&'static str],
    pub value: String,
    pub dialect: Dialect,
}

impl Element {
    /// Returns the string if the file has it.
    pub(super) fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        let position = self.last_position(&Json::parse_as(file, self.dialect)?)?;
        Ok(position.map(|_| self.value.clone()))
    }

    /// Appends the string, unless the file has it.
    pub(super) fn install(
        &self,
        file: &str,
        provenance: &mut Provenance,
    ) -> Result<String, Problem> {
        let json = Json::parse_as(file, self.dialect)?;
        if self.last_position(&json)?.is_some() {
            return Ok(file.to_owned());
        }
        containers::push(&json, self.keys, Value::string(&self.value), provenance)
    }

    /// Removes every copy of the string.
    pub(super) fn remove(
        &self,
        file: &str,
        provenance: &mut Provenance,
    ) -> Result<String, Problem> {
        let mut file = file.to_owned();
        loop {
            let json = Json::parse_as(&file, self.dialect)?;
            let Some(index) = self.last_position(&json)? else {
                break;
            };
            file = containers::remove_item(&json, self.keys, index, provenance);
        }
        containers::prune(file, self.keys, provenance)
    }

    fn last_position(&self, json: &Json) -> Result<Option<usize>, Problem> {
        let mut items = json.array(self.keys)?.iter();
        Ok(items.rposition(|item| node::as_str(item) == Some(&self.value)))
    }
}
