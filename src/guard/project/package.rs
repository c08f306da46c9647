//! Reads `package.json`. Only the fields that decide what a script runs are parsed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::guard::partial_text::Text;
use crate::guard::process::Variables;
use crate::guard::project_file::{self, ProjectFile};
use crate::guard::trace::Trace;

pub const MANIFEST: &str = "package.json";

/// A JavaScript package of the project.
pub struct Package {
    pub file: ProjectFile,
    manifest: Manifest,
}

/// Package managers put up with a field of the wrong type, so each is taken as it comes.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    name: Value,
    version: Value,
    scripts: Value,
    config: Value,
    workspaces: Value,
    package_manager: Value,
    dependencies: Option<Box<RawValue>>,
    dev_dependencies: Option<Box<RawValue>>,
}

impl Package {
    /// The package that holds the absolute path `directory`.
    pub fn around(trace: &mut Trace, directory: &Text) -> Option<Self> {
        Self::parse(project_file::find_upwards(trace, directory, &[MANIFEST])?)
    }

    /// The package whose root is the absolute path `directory`.
    pub fn at(trace: &mut Trace, directory: &Text) -> Option<Self> {
        Self::parse(project_file::read(trace, directory, &MANIFEST.into())?)
    }

    fn parse(file: ProjectFile) -> Option<Self> {
        let manifest = serde_json::from_str(&file.text).ok()?;
        Some(Self { file, manifest })
    }

    pub fn directory(&self) -> Text {
        self.file.directory()
    }

    /// The name, which is empty if the package has none.
    pub fn name(&self) -> &str {
        self.manifest.name.as_str().unwrap_or_default()
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.manifest.scripts.get(name)?.as_str()
    }

    pub fn script_names(&self) -> Vec<&str> {
        match self.manifest.scripts.as_object() {
            Some(scripts) => scripts.keys().map(String::as_str).collect(),
            None => Vec::new(),
        }
    }

    /// The globs of `workspaces`, which is a list or, for Yarn and Bun, an object with one.
    pub fn workspace_globs(&self) -> Vec<String> {
        let workspaces = &self.manifest.workspaces;
        let globs = workspaces.get("packages").unwrap_or(workspaces);
        Vec::deserialize(globs).unwrap_or_default()
    }

    /// The major version to which `packageManager` pins the manager with this `name`.
    pub fn pinned_major(&self, name: &str) -> Option<u32> {
        let (pinned, version) = self.manifest.package_manager.as_str()?.split_once('@')?;
        if pinned != name {
            return None;
        }
        version.split('.').next()?.parse().ok()
    }

    /// The names of the packages that it needs, also for development.
    pub fn dependencies(&self) -> Vec<String> {
        let lists = [&self.manifest.dependencies, &self.manifest.dev_dependencies];
        let mut names = Vec::new();
        for list in lists.into_iter().flatten() {
            if let Ok(list) = serde_json::from_str::<BTreeMap<String, &RawValue>>(list.get()) {
                names.extend(list.into_keys());
            }
        }
        names
    }

    /// Sets the `npm_package_*` variables, which every package manager gives to a script.
    pub fn export(&self, variables: &mut Variables) {
        variables.set("npm_package_json", &self.file.path);
        variables.set("npm_package_name", self.name());
        if let Some(version) = self.manifest.version.as_str() {
            variables.set("npm_package_version", version);
        }

        for (key, value) in self.manifest.config.as_object().into_iter().flatten() {
            if let Some(value) = value.as_str() {
                variables.set(&format!("npm_package_config_{key}"), value);
            }
        }
    }
}
