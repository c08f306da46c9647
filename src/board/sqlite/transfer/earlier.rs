//! Brings a record of export format 1 or 2 into the current form.
//!
//! It derives the same values as the migration of a database does.

use serde_json::{Value, json};

use super::links::Links;
use crate::board::sqlite::error::DbResult;

/// `links` remembers what later records need. A value that is not valid is left to be refused.
pub fn upgrade(record: &mut Value, links: &Links) -> DbResult<()> {
    let Value::Object(fields) = record else {
        return Ok(());
    };
    let text = |name: &str| fields.get(name).and_then(Value::as_str).map(str::to_owned);
    let session = text("session").unwrap_or_default();
    let task = fields
        .get("task")
        .and_then(Value::as_i64)
        .unwrap_or_default();

    match text("type").as_deref() {
        Some("task") => {
            if let Some(agent @ Value::String(_)) = fields.remove("agent") {
                fields.insert("client".to_owned(), agent);
            }
        }
        Some("event") => match (text("kind").as_deref(), text("user"), text("at")) {
            (Some("started"), Some(user), _) => links.add_starter(&session, &user)?,
            (Some("moved" | "restored"), _, Some(at)) => links.add_move(task, &at)?,
            _ => {}
        },
        Some("session") => {
            let time = |name| text(name).and_then(|it| it.parse::<jiff::Timestamp>().ok());
            let heard_at = time("since").max(time("reported_at"));
            fields.insert("heard_at".to_owned(), json!(heard_at));
            fields.insert("user".to_owned(), json!(links.starter(&session)?));
        }
        Some("run") => {
            // A run that a person's move has begun was not the session's own choice.
            let started_at = text("started_at").unwrap_or_default();
            let chosen_at = json!((!links.has_move(task, &started_at)?).then_some(started_at));
            fields.insert("chosen_at".to_owned(), chosen_at);
        }
        Some("spend") => {
            fields.insert("any_time".to_owned(), json!(true));
            fields.insert("user".to_owned(), json!(links.starter(&session)?));
        }
        _ => {}
    }
    Ok(())
}
