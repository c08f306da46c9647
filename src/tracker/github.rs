//! Reads the output of `gh issue list --json number,title,body,url,state`.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::issue::Issue;
use crate::base::error::{Error, Result};
use crate::base::text;

const MAX_MESSAGE_BYTES: usize = 200;
const COMMAND_HINT: &str =
    "pipe in `gh issue list --limit 1000 --json number,title,body,url,state`";

/// The names are in lower case.
#[derive(Default, Deserialize)]
#[serde(default)]
struct GithubIssue {
    /// A script may have made it into `"7"` or `7.0`.
    number: Value,
    title: Option<String>,
    /// `gh api` gives `null` for an empty one, which differs from a file without the field.
    #[serde(deserialize_with = "null_as_empty")]
    body: Option<String>,
    url: Option<String>,
    /// `gh api` gives the issue's page here, and its address in the API as `url`.
    html_url: Option<String>,
    state: Option<String>,
    /// `gh api` marks a pull request with this field, and `gh search issues` with the next.
    pull_request: Value,
    #[serde(rename = "ispullrequest")]
    is_pull_request: Value,
    #[serde(rename = "blockedby", alias = "blocked_by")]
    blocked_by: Value,
    blocking: Value,
}

impl GithubIssue {
    fn page(&self) -> Option<&str> {
        self.html_url.as_deref().or(self.url.as_deref())
    }

    fn key(&self) -> Option<String> {
        whole_number(&self.number).map(|number| format!("#{number}"))
    }

    /// The refs of the open issues in `links`, which is a list or has one as its `nodes`.
    fn references(&self, links: &Value) -> Vec<String> {
        let links = links.get("nodes").unwrap_or(links).as_array();
        let linked = links.into_iter().flatten();
        linked
            .filter_map(|item| parse(item.clone()).ok())
            .filter(|other| !other.is_closed())
            .filter_map(|other| self.reference_to(&other))
            .collect()
    }

    /// Names another issue in the way in which the file names this one.
    fn reference_to(&self, other: &Self) -> Option<String> {
        match (self.page(), other.page()) {
            (Some(_), Some(page)) => Some(page.to_owned()),
            (Some(own_page), None) => {
                let (issues, _) = own_page.rsplit_once('/')?;
                Some(format!("{issues}/{}", whole_number(&other.number)?))
            }
            (None, _) => other.key(),
        }
    }

    fn is_closed(&self) -> bool {
        let state = self.state.as_deref().unwrap_or_default();
        state.eq_ignore_ascii_case("closed")
    }
}

fn null_as_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Option::deserialize(deserializer)?.unwrap_or_default()))
}

/// Returns the issues oldest first, which is the reverse of `gh`'s order.
pub fn issues(text: &str) -> Result<Vec<Issue>> {
    let mut numbered = Vec::new();
    for (index, item) in items(text)?.into_iter().enumerate() {
        let place = format!("item {}", index + 1);
        let found = parse(item)
            .map_err(|cause| Error::invalid(format!("{place}: {cause}")).hint(COMMAND_HINT))?;

        let number = whole_number(&found.number);
        let page = found.page().map(str::to_owned);
        let issue = Issue {
            place,
            reference: page.or(found.key()).unwrap_or_default(),
            is_pull_request: found.pull_request.is_object() || found.is_pull_request == true,
            blocked_by: found.references(&found.blocked_by),
            blocks: found.references(&found.blocking),
            title: found.title,
            description: found.body,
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
        let value =
            value.map_err(|cause| Error::invalid("stdin is not valid JSON").because(cause))?;
        add_items(value, &mut items);
    }
    Ok(items)
}

/// `gh api --slurp` puts its pages into one more array, and a search has its issues as `items`.
fn add_items(value: Value, items: &mut Vec<Value>) {
    match value {
        Value::Array(array) => array.into_iter().for_each(|it| add_items(it, items)),
        mut page if page["items"].is_array() => add_items(page["items"].take(), items),
        item => items.push(item),
    }
}

fn whole_number(value: &Value) -> Option<u64> {
    let text = value.to_string();
    text.trim_matches('"').trim_end_matches(".0").parse().ok()
}

fn parse(item: Value) -> Result<GithubIssue, String> {
    if item["type"] == "workban-export" {
        return Err("this is a whole board, which `workban import` reads".to_owned());
    }
    if let (Some(message), None) = (item["message"].as_str(), item.get("title")) {
        let message = text::one_line(message, MAX_MESSAGE_BYTES);
        return Err(format!("this is an error from GitHub: {message}"));
    }
    let Value::Object(fields) = item else {
        return Err("an issue is a JSON object".to_owned());
    };

    // A script that passes the issues on may have changed the case of the names.
    let fields = fields.into_iter();
    let fields = fields.map(|(name, value)| (name.to_lowercase(), value));
    serde_json::from_value(Value::Object(fields.collect())).map_err(|cause| cause.to_string())
}
