//! What `init` asks on a terminal.

use dialoguer::{Confirm, Input, MultiSelect};

use crate::agent::Agent;
use crate::base::config;
use crate::base::error::{Error, Result};
use crate::cli::ui;
use crate::reconcile::{InitRequest, Scope};

pub fn project_name(default: String) -> Result<String> {
    let typed = ui::ask(|theme| {
        Input::with_theme(theme)
            .with_prompt("Project name")
            .default(default)
            .validate_with(|name: &String| config::project_name(name).map(|_| ()))
            .interact_text()
    })?;
    config::project_name(&typed).map_err(Error::invalid)
}

pub fn agents() -> Result<Vec<Agent>> {
    let defaults = Agent::defaults();
    let choices = Agent::ALL
        .iter()
        .map(|agent| (agent.title(), defaults.contains(agent)));

    let chosen = ui::ask(|theme| {
        MultiSelect::with_theme(theme)
            .with_prompt("Agents (space toggles, enter confirms)")
            .items_checked(choices)
            .interact()
    })?;
    Ok(chosen.into_iter().map(|index| Agent::ALL[index]).collect())
}

/// Asks about each permission part of the request, and returns those that the user declines.
pub fn declined_permissions(request: &InitRequest, scope: &Scope) -> Result<Vec<String>> {
    let mut declined = Vec::new();
    for part in &scope.parts {
        if let Some(permission) = part.permission
            && request.includes(part)
            && !confirm(&format!("Add {}? It {}", part.name, permission.allows))?
        {
            declined.push(part.name.to_owned());
        }
    }
    Ok(declined)
}

pub fn wants_user_scope() -> Result<bool> {
    confirm(
        "Also set up your own clients, in your home? \
         Then sessions are guarded in subdirectories too, and removed hooks come back",
    )
}

/// Asks whether to take a name that may be another repo's. Enter alone declines.
pub fn wants_name_anyway(project: &str) -> Result<bool> {
    ui::ask(|theme| {
        Confirm::with_theme(theme)
            .with_prompt(format!("Use {project} anyway, and share its board?"))
            .default(false)
            .interact()
    })
}

fn confirm(question: &str) -> Result<bool> {
    ui::ask(|theme| {
        Confirm::with_theme(theme)
            .with_prompt(question)
            .default(true)
            .interact()
    })
}
