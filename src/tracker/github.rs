//! Reads the output of `gh issue list --json number,title,body,url,state`.

use serde::Deserialize;
use serde_json::Value;

use super::Issue;
use crate::base::error::{Error, Result};

const COMMAND_HINT: &str =
    "pipe in `gh issue list --limit 1000 --json number,title,body,url,state`";

#[derive(Deserialize)]
struct GithubIssue {
    /// A script may have made it into `"7"` or `7.0`.
    #[serde(default)]
    number: Value,
    title: String,
    body: Option<String>,
    url: Option<String>,
    /// `gh api` gives the issue's page here, and its address in the API as `url`.
    html_url: Option<String>,
    state: Option<String>,
}

/// Returns the issues oldest first, which is the reverse of `gh`'s order.
pub fn issues(text: &str) -> Result<Vec<Issue>> {
    let mut numbered = Vec::new();
    for (index, item) in items(text)?.into_iter().enumerate() {
        let place = format!("item {}", index + 1);
        let found = parse(item)
            .map_err(|cause| Error::invalid(format!("{place}: {cause}")).hint(COMMAND_HINT))?;

        let number = whole_number(&found.number);
        let key = number.map(|number| format!("#{number}"));
        let issue = Issue {
            place,
            title: found.title,
            description: found.body.unwrap_or_default(),
            reference: found.html_url.or(found.url).or(key).unwrap_or_default(),
            status: found.state.unwrap_or_default(),
            ..Issue::default()
        };
        numbered.push((number, issue));
    }

    numbered.sort_by_key(|(number, _)| *number);
    Ok(numbered.into_iter().map(|(_, issue)| issue).collect())
}

/// Lists what is in one array or in several, or stands alone as after `--jq '.[]'`.
fn items(text: &str) -> Result<Vec<Value>> {
    let mut items = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        match value {
            Ok(Value::Array(array)) => items.extend(array),
            Ok(item) => items.push(item),
            Err(cause) => return Err(Error::invalid("stdin is not valid JSON").because(cause)),
        }
    }
    Ok(items)
}

fn whole_number(value: &Value) -> Option<u64> {
    let text = value.to_string();
    text.trim_matches('"').trim_end_matches(".0").parse().ok()
}

fn parse(item: Value) -> Result<GithubIssue, String> {
    if item["type"] == "workban-export" {
        return Err("this is a whole board, which `workban import` reads".to_owned());
    }
    let Value::Object(fields) = item else {
        return Err("an issue is a JSON object".to_owned());
    };

    // A script that passes the issues on may have changed the case of the names.
    let fields = fields.into_iter();
    let fields = fields.map(|(name, value)| (name.to_lowercase(), value));
    serde_json::from_value(Value::Object(fields.collect())).map_err(|cause| cause.to_string())
}
