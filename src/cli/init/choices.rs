//! What the user has asked `init` for, by flags or by answers.

use crate::agent::Agent;
use crate::base::config::{Modules, Origin, modules, team};
use crate::base::error::{Problem, Result};
use crate::cli::consent::Consent;
use crate::cli::reconciling;
use crate::reconcile::part::Part;
use crate::reconcile::plan::PartPlan;
use crate::reconcile::policy::Versions;
use crate::reconcile::{self, InitRequest, Report, Scope, ScopeKind, Terms};
use crate::wanted::{self, Pending};

#[derive(Default)]
pub struct Choices {
    /// The agents whose parts to install.
    pub agents: Vec<Agent>,
    /// The parts to leave out.
    pub skip: Vec<String>,
    /// The project's name. A new config needs one, and an existing one keeps its own without.
    pub project: Option<String>,
    pub server: Option<Origin>,
    /// The modules to write into the config, or `None` to leave the key as it is.
    pub modules: Option<Modules>,
}

impl Choices {
    pub fn includes(&self, part: &Part) -> bool {
        let mut agents = self.agents.iter();
        agents.any(|agent| Some(agent.name()) == part.agent()) && !self.skip.contains(&part.name)
    }

    pub fn pending(&self) -> Pending {
        Pending {
            agents: self.agents.clone(),
            ..Pending::default()
        }
    }

    pub fn apply<'s>(
        &self,
        scope: &'s Scope,
        versions: &Versions,
        consent: Consent,
    ) -> Result<Report<'s>> {
        let parts = scope.parts.iter().filter(|part| self.includes(part));
        let request = InitRequest {
            parts: parts.map(|part| part.name.clone()).collect(),
            skipped: &self.skip,
            applies_modules: self.modules.is_some(),
            edit_config: &|existing| self.config_text(existing, scope.kind).map(Some),
        };
        let ask = |parts: &[&PartPlan]| consent.ask(parts);
        let terms = Terms::new(versions, false, &ask);
        reconcile::init(scope, &request, &terms, reconciling::mode(consent.dry_run))
    }

    /// Returns the existing config or a new one, with the chosen values.
    pub fn config_text(&self, existing: Option<&str>, scope: ScopeKind) -> Result<String, Problem> {
        let project = self.project.as_deref().unwrap_or_default();
        let mut text = match existing {
            Some(text) => text.to_owned(),
            None if scope == ScopeKind::Private => team::private_template(project),
            None => team::template(project, wanted::names().next().unwrap_or_default()),
        };

        if let Some(project) = &self.project {
            text = team::with_value(&text, "project", &project.as_str().into())?;
        }
        if let Some(modules) = &self.modules {
            let names = modules.names().into_iter().collect();
            text = team::with_value(&text, modules::KEY, &names)?;
        }
        if let Some(server) = &self.server {
            text = team::with_value(&text, "server", &server.to_string().into())?;
        }
        Ok(text)
    }
}
