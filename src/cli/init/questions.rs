//! What `init` asks on a terminal.

use dialoguer::{Confirm, Input, MultiSelect};

use super::choices::Choices;
use crate::agent::Agent;
use crate::base::config::{self, Module, Modules};
use crate::base::error::{Error, Result};
use crate::cli::ui;
use crate::reconcile::Scope;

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

/// Asks until the modules that are chosen have what they need.
pub fn modules(defaults: &Modules) -> Result<Modules> {
    let choices = Module::ALL.map(|module| {
        let label = format!("{}: {}", module.name(), module.summary());
        (label, defaults.has(module))
    });

    loop {
        let chosen = ui::ask(|theme| {
            MultiSelect::with_theme(theme)
                .with_prompt("Modules (space toggles, enter confirms)")
                .items_checked(choices.clone())
                .interact()
        })?;
        match Modules::new(chosen.into_iter().map(|index| Module::ALL[index]).collect()) {
            Ok(modules) => return Ok(modules),
            Err((_, cause)) => ui::warning(cause),
        }
    }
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

/// Asks about each permission part that was chosen, and returns those that the user declines.
pub fn declined_permissions(choices: &Choices, scope: &Scope) -> Result<Vec<String>> {
    let mut declined = Vec::new();
    for part in &scope.parts {
        if let Some(permission) = part.permission
            && choices.includes(part)
            && part.wanted_pieces().next().is_some()
            && !confirm(&format!("Add {}? It {}", part.name, permission.allows))?
        {
            declined.push(part.name.clone());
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
