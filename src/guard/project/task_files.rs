//! Reads the tasks of `turbo.json` and `deno.json`. Both may have comments.

use std::collections::BTreeSet;

use jsonc_parser::ParseOptions;
use serde::Deserialize;
use serde_json::Value;

use super::workspace::Workspace;
use crate::guard::partial_text::Text;
use crate::guard::project_file::{self, ProjectFile};
use crate::guard::trace::Trace;

/// Turborepo's name for the package at the root.
const TURBO_ROOT: &str = "//";

/// The object of tasks in `file`, which Turborepo 1 calls the pipeline. It is null without one.
fn tasks_in(file: &ProjectFile) -> Value {
    let parsed = jsonc_parser::parse_to_serde_value(&file.text, &ParseOptions::default());
    let Ok(Value::Object(mut config)) = parsed else {
        return Value::Null;
    };
    let tasks = config.remove("tasks").or(config.remove("pipeline"));
    tasks.unwrap_or_default()
}

fn strings(list: &Value) -> Vec<String> {
    Vec::deserialize(list).unwrap_or_default()
}

pub struct DenoTasks {
    pub file: ProjectFile,
    tasks: Value,
}

impl DenoTasks {
    pub fn around(trace: &mut Trace, directory: &Text) -> Option<Self> {
        let file = project_file::find_upwards(trace, directory, &["deno.json", "deno.jsonc"])?;
        let tasks = tasks_in(&file);
        Some(Self { file, tasks })
    }

    pub fn has(&self, name: &str) -> bool {
        self.tasks.get(name).is_some()
    }

    /// A task is its command, or an object that may have one.
    pub fn command(&self, name: &str) -> &str {
        let task = &self.tasks[name];
        let command = task.get("command").unwrap_or(task);
        command.as_str().unwrap_or_default()
    }

    pub fn dependencies(&self, name: &str) -> Vec<String> {
        strings(&self.tasks[name]["dependencies"])
    }
}

pub struct TurboTasks(Value);

/// A script in one package of a workspace.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackageTask {
    /// The package's index in the workspace.
    pub package: usize,
    pub name: String,
}

impl TurboTasks {
    pub fn read(trace: &mut Trace, root: &Text) -> Self {
        let file = project_file::find_upwards(trace, root, &["turbo.json", "turbo.jsonc"]);
        Self(file.as_ref().map(tasks_in).unwrap_or_default())
    }

    /// The tasks `names` in the `selected` packages, and all that they depend on.
    pub fn plan(
        &self,
        trace: &mut Trace,
        workspace: &Workspace,
        selected: &BTreeSet<usize>,
        names: &[String],
    ) -> BTreeSet<PackageTask> {
        let selected: Vec<usize> = selected.iter().copied().collect();
        let mut planned = BTreeSet::new();

        // Each is the name of a task, with the packages in which it is wanted.
        let mut pending: Vec<_> = names
            .iter()
            .map(|name| (name.clone(), selected.clone()))
            .collect();
        while let Some((name, packages)) = pending.pop()
            && trace.spend_on_project(packages.len())
        {
            for task in self.resolve(workspace, packages, &name) {
                if planned.insert(task.clone()) {
                    pending.extend(self.dependencies(workspace, &task));
                }
            }
        }
        planned
    }

    /// `^build` is the task `build` of the packages that the task's own needs.
    fn dependencies(&self, workspace: &Workspace, task: &PackageTask) -> Vec<(String, Vec<usize>)> {
        let owner = if Some(task.package) == workspace.root {
            TURBO_ROOT
        } else {
            workspace.packages[task.package].name()
        };
        let own_settings = self.0.get(format!("{owner}#{}", task.name));
        let settings = own_settings.unwrap_or(&self.0[&task.name]);

        let locate = |dependency: String| match dependency.strip_prefix('^') {
            Some(name) => (name.to_owned(), workspace.needs()[task.package].clone()),
            None => (dependency, vec![task.package]),
        };
        strings(&settings["dependsOn"])
            .into_iter()
            .map(locate)
            .collect()
    }

    /// The task `name` in each of `packages`, or the one task that `PACKAGE#NAME` stands for.
    fn resolve(&self, workspace: &Workspace, packages: Vec<usize>, name: &str) -> Vec<PackageTask> {
        let (mut packages, name) = match name.split_once('#') {
            Some((TURBO_ROOT, name)) => (Vec::from_iter(workspace.root), name),
            Some((owner, name)) => (Vec::from_iter(workspace.index_of(owner)), name),
            None => (packages, name),
        };

        // A script at the root is a task only if it is declared as one.
        if self.0.get(format!("{TURBO_ROOT}#{name}")).is_none() {
            packages.retain(|&package| Some(package) != workspace.root);
        }
        let task = |package| PackageTask {
            package,
            name: name.to_owned(),
        };
        packages.into_iter().map(task).collect()
    }
}
