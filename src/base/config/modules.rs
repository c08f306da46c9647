//! The modules that a team can choose in its config. `src/module` has what their hooks do.

use std::fmt;
use std::str::FromStr;

use super::toml::Fields;
use crate::base::error::Problem;
use crate::base::text;

pub const KEY: &str = "modules";
/// The value of `--modules` that turns all of them off.
const NONE: &str = "none";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Module {
    Tasks,
    Guard,
    Reporting,
}

impl Module {
    pub const ALL: [Self; 3] = [Self::Tasks, Self::Guard, Self::Reporting];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tasks => "tasks",
            Self::Guard => "guard",
            Self::Reporting => "reporting",
        }
    }

    /// Says in a few words what it brings.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Tasks => "agents work from tasks on a board",
            Self::Guard => "a file change needs a started task",
            Self::Reporting => "agent state, tokens and commits reach the board",
        }
    }

    fn needs(self) -> Option<Self> {
        match self {
            Self::Guard => Some(Self::Tasks),
            Self::Tasks | Self::Reporting => None,
        }
    }

    fn named(typed: &str) -> Result<Self, String> {
        let mut all = Self::ALL.into_iter();
        all.find(|module| module.name().eq_ignore_ascii_case(typed.trim()))
            .ok_or_else(|| {
                let shown = text::one_line(typed, 40);
                let known = Modules::default().names().join(", ");
                format!("there is no module `{shown}`; the modules are {known}")
            })
    }
}

/// The modules that are on. Each has the modules that it needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Modules(Vec<Module>);

impl Modules {
    /// Fails, with the index of the module at fault, if one lacks another that it needs.
    pub fn new(mut modules: Vec<Module>) -> Result<Self, (usize, String)> {
        for (index, module) in modules.iter().enumerate() {
            if let Some(needed) = module.needs()
                && !modules.contains(&needed)
            {
                let (name, needed) = (module.name(), needed.name());
                return Err((index, format!("the module `{name}` needs `{needed}`")));
            }
        }
        modules.sort_unstable();
        modules.dedup();
        Ok(Self(modules))
    }

    pub(super) fn read(top: Fields) -> Result<Self, Problem> {
        if !top.has(KEY) {
            return Ok(Self::default());
        }

        let mut modules = Vec::new();
        for (index, name) in top.strings(KEY)?.iter().enumerate() {
            let module = Module::named(name);
            modules.push(module.map_err(|cause| top.element_problem(KEY, index, cause))?);
        }
        Self::new(modules).map_err(|(index, cause)| top.element_problem(KEY, index, cause))
    }

    pub fn has(&self, module: Module) -> bool {
        self.0.contains(&module)
    }

    /// Whether any of them uses a board. Without one, workban only manages files.
    pub fn use_board(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|module| module.name()).collect()
    }
}

impl Default for Modules {
    fn default() -> Self {
        Self(Module::ALL.to_vec())
    }
}

/// Reads names with commas between them, or `none`.
impl FromStr for Modules {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        if typed.trim().eq_ignore_ascii_case(NONE) {
            return Ok(Self(Vec::new()));
        }
        let modules: Result<_, _> = typed.split(',').map(Module::named).collect();
        let modules = modules.map_err(|cause| format!("{cause}, or `{NONE}` alone"))?;
        Self::new(modules).map_err(|(_, cause)| cause)
    }
}

impl fmt::Display for Modules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str(NONE);
        }
        f.write_str(&self.names().join(", "))
    }
}
