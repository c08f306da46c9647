//! Checks that input has a size and a form that a board will store.

use super::model::{
    Actor, Edit, MAX_NAME_BYTES, MAX_REFERENCE_BYTES, MAX_SPENDS, MAX_TEXT_BYTES, MAX_TITLE_CHARS,
    MAX_TOTALS, MAX_TRACKED_TASKS, MAX_WAITS, PriceList, Sender, TrackedTask, UsageReport,
};
use super::prices::Rates;
use crate::agent::activity::{AgentTotal, Terms, Tokens};
use crate::base::config::prices::PriceTable;
use crate::base::error::{Error, Result};

/// The limit for the path of a work tree and for the name of a branch.
const MAX_LOCATION_BYTES: usize = 4096;
const MAX_AGENT_NAME_BYTES: usize = 64;

/// Returns the title as it is stored, which is without surrounding white space.
pub fn checked_title(title: &str) -> Result<&str> {
    let title = title.trim();
    if title.is_empty() {
        return Err(Error::invalid("the title is empty"));
    }

    let length = title.chars().count();
    if length > MAX_TITLE_CHARS {
        let message =
            format!("the title has {length} characters, and the limit is {MAX_TITLE_CHARS}");
        return Err(Error::invalid(message).hint("put the details into the description"));
    }
    Ok(title)
}

/// Checks each field that the edit gives.
pub fn check_edit(edit: &Edit) -> Result<()> {
    if let Some(title) = &edit.title {
        checked_title(title)?;
    }
    if let Some(description) = &edit.description {
        check_description(description)?;
    }
    if let Some(assignee) = &edit.assignee
        && !assignee.trim().is_empty()
    {
        check_user_name(assignee.trim())?;
    }
    if let Some(reference) = &edit.reference {
        check_reference(reference.trim())?;
    }
    check_wait_count(edit.after.len().max(edit.not_after.len()))
}

pub fn check_reference(reference: &str) -> Result<()> {
    if reference.len() > MAX_REFERENCE_BYTES || reference.contains(char::is_control) {
        let message = format!("a ref is one line of at most {MAX_REFERENCE_BYTES} bytes");
        return Err(Error::invalid(message));
    }
    Ok(())
}

pub fn check_wait_count(count: usize) -> Result<()> {
    if count > MAX_WAITS {
        let message = format!("a task waits for at most {MAX_WAITS} others");
        return Err(Error::invalid(message));
    }
    Ok(())
}

pub fn check_tracked_task_count(count: usize) -> Result<()> {
    if count > MAX_TRACKED_TASKS {
        let message = format!("an import holds at most {MAX_TRACKED_TASKS} tasks");
        return Err(Error::invalid(message).hint("split the file, and import each part"));
    }
    Ok(())
}

pub fn check_tracked_task(task: &TrackedTask) -> Result<()> {
    if task.title.is_none() && task.reference.is_none() && !task.archived {
        return Err(Error::invalid("it has neither a title nor a ref"));
    }
    for link in task.blocked_by.iter().chain(&task.blocks) {
        check_reference(link)?;
    }

    check_edit(&Edit {
        title: task.title.clone(),
        description: task.description.clone(),
        reference: task.reference.clone(),
        ..Edit::default()
    })
}

pub fn check_description(description: &str) -> Result<()> {
    check_text_size("description", description)
}

pub fn check_comment(comment: &str) -> Result<()> {
    if comment.trim().is_empty() {
        return Err(Error::invalid("the comment is empty"));
    }
    check_text_size("comment", comment)
}

fn check_text_size(what: &str, text: &str) -> Result<()> {
    let size = text.len();
    if size > MAX_TEXT_BYTES {
        let message = format!("the {what} has {size} bytes, and the limit is {MAX_TEXT_BYTES}");
        return Err(Error::invalid(message));
    }
    Ok(())
}

pub fn check_session_id(id: &str) -> Result<()> {
    check_name("session id", id)
}

pub fn check_user_name(name: &str) -> Result<()> {
    check_name("user's name", name)
}

fn check_name(what: &str, name: &str) -> Result<()> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        let message = format!("a {what} is one line of 1 to {MAX_NAME_BYTES} bytes");
        return Err(Error::invalid(message));
    }
    Ok(())
}

/// A client's name ends up in commands that agents run, so it has nothing that a shell would read.
pub fn check_agent_name(name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());

    if !starts_well || name.len() > MAX_AGENT_NAME_BYTES || !name.chars().all(is_allowed) {
        let message = format!(
            "a client's name has 1 to {MAX_AGENT_NAME_BYTES} ASCII letters, digits, `-`, `_` or `.`, \
             and starts with a letter or a digit"
        );
        return Err(Error::invalid(message));
    }
    Ok(())
}

pub fn check_actor(actor: &Actor) -> Result<()> {
    check_agent_name(actor.client.name())?;
    if let Some(session) = &actor.session {
        check_session_id(session)?;
    }

    for location in [&actor.work_tree, &actor.branch] {
        if let Some(location) = location
            && location.len() > MAX_LOCATION_BYTES
        {
            let message = format!("a work tree or branch has at most {MAX_LOCATION_BYTES} bytes");
            return Err(Error::invalid(message));
        }
    }
    Ok(())
}

pub fn check_sender(sender: &Sender) -> Result<()> {
    if let Some(client) = &sender.client {
        check_agent_name(client.name())?;
    }
    if let Some(version) = &sender.version {
        check_name("version", version)?;
    }
    Ok(())
}

pub fn check_usage(report: &UsageReport) -> Result<()> {
    check_length(report.spends.len(), MAX_SPENDS, "responses")?;
    check_length(report.turns.len(), MAX_SPENDS, "turns")?;
    check_length(report.totals.len(), MAX_TOTALS, "totals")?;

    for spend in &report.spends {
        check_name("response id", &spend.id)?;
        check_counts(&spend.model, spend.tokens, &spend.terms)?;
    }
    report.totals.iter().try_for_each(check_total)
}

pub fn check_total(total: &AgentTotal) -> Result<()> {
    check_length(total.models.len(), MAX_TOTALS, "models in a total")?;
    for name in [&total.after, &total.parent].into_iter().flatten() {
        check_name("response id or session id", name)?;
    }

    for model in &total.models {
        check_counts(&model.model, model.tokens, &model.terms)?;
        if model.cost.is_some_and(|cost| cost < 0.0) {
            return Err(Error::invalid("a cost is not negative"));
        }
    }
    Ok(())
}

fn check_length(length: usize, limit: usize, what: &str) -> Result<()> {
    if length > limit {
        return Err(Error::invalid(format!(
            "a report has at most {limit} {what}"
        )));
    }
    Ok(())
}

fn check_counts(model: &str, tokens: Tokens, terms: &Terms) -> Result<()> {
    check_name("model", model)?;
    for name in [&terms.service_tier, &terms.region].into_iter().flatten() {
        check_name("service tier or region", name)?;
    }

    let mut counts = tokens.counts().into_iter().chain([terms.web_searches]);
    if !counts.all(is_token_count) {
        let message = format!("a token count is between 0 and {}", Tokens::MAX_COUNT);
        return Err(Error::invalid(message));
    }
    if !(0..=tokens.cache_write).contains(&terms.cache_write_1h) {
        return Err(Error::invalid(
            "`cache_write_1h` is a part of `cache_write`",
        ));
    }
    Ok(())
}

pub fn check_price_table(table: &PriceTable) -> Result<()> {
    for (model, price) in table {
        check_price(model, &Rates::from(price))?;
    }
    Ok(())
}

pub fn check_price_list(list: &PriceList) -> Result<()> {
    for (model, rates) in list {
        check_price(model, rates)?;
    }
    Ok(())
}

fn check_price(model: &str, rates: &Rates) -> Result<()> {
    check_name("model", model)?;
    rates
        .check()
        .map_err(|error| Error::invalid(model).because(error))
}

pub fn is_token_count(count: i64) -> bool {
    (0..=Tokens::MAX_COUNT).contains(&count)
}
