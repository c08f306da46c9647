//! The name of an agent's client, as a board stores it.

use serde::{Deserialize, Serialize};

use crate::agent::Agent;

/// It is text and not an [`Agent`], because a teammate's workban may know more agents than this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AgentName(String);

impl AgentName {
    pub fn named(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// The name for people. A client that is unknown here goes by its plain name.
    pub fn title(&self) -> &str {
        match Agent::named(&self.0) {
            Some(agent) => agent.title(),
            None => &self.0,
        }
    }

    /// What this client's workban commands end in: nothing, or ` --agent NAME`.
    pub fn flag(&self) -> String {
        match Agent::named(&self.0) {
            Some(agent) => agent.flag(),
            None => format!(" --agent {}", self.0),
        }
    }
}

impl From<Agent> for AgentName {
    fn from(agent: Agent) -> Self {
        Self::named(agent.name())
    }
}

impl Default for AgentName {
    fn default() -> Self {
        Agent::default().into()
    }
}
