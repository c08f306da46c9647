//! Edits one string in a JSON array, such as a permission rule. `keys` always lead to that array.

use super::json::{Dialect, Json, Value, containers, node};
use super::provenance::Provenance;
use crate::base::error::Problem;

/// Returns the rule if the file has it.
pub fn found(
    file: &str,
    keys: &[&str],
    rule: &str,
    dialect: Dialect,
) -> Result<Option<String>, Problem> {
    let json = Json::parse_as(file, dialect)?;
    match last_position(&json, keys, rule)? {
        Some(_) => Ok(Some(rule.to_owned())),
        None => Ok(None),
    }
}

/// Appends the rule to a file that lacks it.
pub fn add(
    file: &str,
    keys: &[&str],
    rule: &str,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    // Even if the user once had this rule, the copy that is written now is workban's.
    provenance.preexisting.remove(rule);
    containers::push(&Json::reparse(file)?, keys, Value::string(rule), provenance)
}

/// Removes every copy of the rule, unless the user had it before workban was installed.
pub fn remove(
    file: &str,
    keys: &[&str],
    rule: &str,
    dialect: Dialect,
    provenance: &mut Provenance,
) -> Result<String, Problem> {
    Json::parse_as(file, dialect)?;

    let mut file = file.to_owned();
    if provenance.preexisting.contains(rule) {
        return Ok(file);
    }

    loop {
        let json = Json::reparse(&file)?;
        let Some(index) = last_position(&json, keys, rule)? else {
            break;
        };
        file = containers::remove_item(&json, keys, index, provenance);
    }
    containers::prune(file, keys, provenance)
}

fn last_position(json: &Json, keys: &[&str], rule: &str) -> Result<Option<usize>, Problem> {
    let rules = json.array(keys)?;
    Ok(rules
        .iter()
        .rposition(|item| node::as_str(item) == Some(rule)))
}
