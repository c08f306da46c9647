//! Finds the mise tasks that a directory can run: those of its config files and task folders, and
//! those of the directories above it.

use std::collections::BTreeMap;

use toml_edit::{DocumentMut, Item};

use super::task::{self, Assignments, Task};
use crate::guard::call::Call;
use crate::guard::globs;
use crate::guard::partial_text::Text;
use crate::guard::project_file::{self, ProjectFile};

/// The config files without `.toml`. A later one overrides an earlier one.
const CONFIG_STEMS: [&str; 7] = [
    ".config/mise/config",
    ".config/mise/mise",
    ".config/mise",
    ".mise/config",
    "mise/config",
    "mise",
    ".mise",
];
const CONFIG_FRAGMENTS: [&str; 3] = [
    ".config/mise/conf.d/*.toml",
    ".mise/conf.d/*.toml",
    "mise/conf.d/*.toml",
];
/// Where file tasks are, unless `task_config.includes` says otherwise.
const TASK_FOLDERS: [&str; 5] = [
    "mise-tasks",
    ".mise-tasks",
    ".mise/tasks",
    ".config/mise/tasks",
    "mise/tasks",
];
const MAX_TASK_FOLDER_DEPTH: usize = 6;

/// The `[vars]` and `[env]` of one config file.
pub struct Variables {
    pub root: Text,
    pub vars: Assignments,
    pub env: Assignments,
}

#[derive(Default)]
pub struct Config {
    tasks: BTreeMap<String, Definition>,
    /// A later one overrides an earlier one.
    pub variables: Vec<Variables>,
    pub monorepo_root: Option<Text>,
}

struct Definition {
    task: Task,
    /// The script of a file task. Its header is read only when the task is asked for.
    script: Option<Text>,
}

struct ConfigFile {
    name: String,
    document: DocumentMut,
}

/// A directory that may have a config.
struct Root {
    path: Text,
    /// The names in it. One listing is cheaper than a look at each possible config file.
    names: Vec<String>,
    /// `task_config.dir`.
    task_directory: Option<String>,
}

impl Root {
    fn may_hold(&self, path: &str) -> bool {
        let first = path.split('/').next().unwrap_or(path);
        self.names.iter().any(|name| name == first)
    }
}

impl Config {
    /// Reads the config of the working directory, for `environments` that commas separate.
    /// Returns `None` if one of its files cannot be read, since mise then runs nothing.
    pub fn load(call: &mut Call, environments: &Text) -> Option<Self> {
        let mut suffixes = vec![".toml".to_owned(), ".local.toml".to_owned()];
        for environment in environments.known()?.split_terminator(',') {
            suffixes.push(format!(".{environment}.toml"));
            suffixes.push(format!(".{environment}.local.toml"));
        }

        let mut config = Self::default();
        let folders = project_file::folders_upwards(call.trace, &call.process.cwd);
        for folder in folders.into_iter().rev() {
            let children = call.trace.machine.list(folder.known()?);
            let root = Root {
                path: folder,
                names: children.into_iter().map(|child| child.name).collect(),
                task_directory: None,
            };
            config.add_root(call, root, &suffixes)?;
        }
        Some(config)
    }

    /// The tasks with this name or alias, or all that it matches as a glob.
    pub fn matching(&self, call: &mut Call, wanted: &str) -> Vec<Task> {
        if let Some(definition) = self.tasks.get(wanted) {
            return definition.read(call).into_iter().collect();
        }

        // `*` matches across a colon too.
        let Ok(pattern) = glob::Pattern::new(&wanted.replace("**", "*")) else {
            return Vec::new();
        };
        let mut tasks = Vec::new();
        for (name, definition) in &self.tasks {
            if pattern.matches(name) || definition.has_script_named(wanted) {
                tasks.extend(definition.read(call));
            }
        }
        if !tasks.is_empty() {
            return tasks;
        }

        for definition in self.tasks.values() {
            if let Some(task) = definition.read(call)
                && task.aliases.iter().any(|alias| alias == wanted)
            {
                return vec![task];
            }
        }
        Vec::new()
    }

    fn add_root(&mut self, call: &mut Call, mut root: Root, suffixes: &[String]) -> Option<()> {
        let configs = read_config_files(call, &root, suffixes)?;

        let mut includes = None;
        for ConfigFile { document, .. } in &configs {
            if let Some(task_config) = document.get("task_config") {
                if let Some(paths) = task_config.get("includes") {
                    includes = Some(task::strings(Some(paths)));
                }
                if let Some(directory) = task::string(task_config.get("dir")) {
                    root.task_directory = Some(directory);
                }
            }
            for key in ["monorepo_root", "experimental_monorepo_root"] {
                if document.get(key).and_then(Item::as_bool) == Some(true) {
                    self.monorepo_root = Some(root.path.clone());
                }
            }
            self.variables.push(Variables {
                root: root.path.clone(),
                vars: task::assignments(document.get("vars")),
                env: task::assignments(document.get("env")),
            });
        }

        if let Some(includes) = includes {
            for include in includes {
                self.add_include(call, &root, &include)?;
            }
        } else {
            for folder in TASK_FOLDERS {
                if root.may_hold(folder) {
                    self.add_task_folder(call, &root, &root.path.join_path(folder), &[])?;
                }
            }
        }

        for config in &configs {
            if let Some(tasks) = config.document.get("tasks") {
                self.add_toml_tasks(call, &root, &config.name, tasks);
            }
        }
        Some(())
    }

    /// `include` is a folder of tasks, a TOML file of tasks, or a glob for these.
    fn add_include(&mut self, call: &mut Call, root: &Root, include: &str) -> Option<()> {
        let pattern = match include.split_once("}}/") {
            Some((variable, rest)) if variable.trim_matches(['{', ' ']) == "config_root" => rest,
            _ => include,
        };

        for path in globs::expand(call.trace.machine, root.path.known()?, pattern).paths {
            let path = Text::from(path);
            if call.is_directory(&path) {
                self.add_task_folder(call, root, &path, &[])?;
            } else {
                self.add_task_file(call, root, &path)?;
            }
        }
        Some(())
    }

    fn add_task_file(&mut self, call: &mut Call, root: &Root, path: &Text) -> Option<()> {
        let file = parse(call.read_file(path)?)?;
        self.add_toml_tasks(call, root, &file.name, file.document.as_item());
        Some(())
    }

    /// `groups` are the names of the folders between the task folder and `folder`.
    fn add_task_folder(
        &mut self,
        call: &mut Call,
        root: &Root,
        folder: &Text,
        groups: &[&str],
    ) -> Option<()> {
        if groups.len() > MAX_TASK_FOLDER_DEPTH || !call.trace.spend_on_project(0) {
            return None;
        }

        for child in call.trace.machine.list(folder.known()?) {
            if child.name.starts_with('.') {
                continue;
            }

            let path = folder.join_path(child.name.as_str());
            let mut parts = groups.to_vec();
            if without_extension(&child.name) != "_default" {
                parts.push(&child.name);
            }

            if child.is_directory {
                self.add_task_folder(call, root, &path, &[groups, &[&child.name]].concat())?;
            } else if path.ends_with(".toml") {
                self.add_task_file(call, root, &path)?;
            } else {
                let task = Task {
                    name: parts.join(":"),
                    root: root.path.clone(),
                    dir: root.task_directory.clone(),
                    ..Task::default()
                };
                let script = Some(path);
                self.tasks
                    .insert(task.name.clone(), Definition { task, script });
            }
        }
        Some(())
    }

    fn add_toml_tasks(&mut self, call: &Call, root: &Root, source: &str, tasks: &Item) {
        let Some(tasks) = tasks.as_table_like() else {
            return;
        };

        for (name, item) in tasks.iter() {
            let mut task = Task::from_item(item, call.trace.machine.flavor());

            // A table without a command adds to the task that the same directory has already.
            if !task.has_command()
                && let Some(earlier) = self.find_in_root(root, name)
            {
                earlier.task.add_settings(task);
                continue;
            }

            name.clone_into(&mut task.name);
            source.clone_into(&mut task.source);
            task.root = root.path.clone();
            task.dir = task.dir.or(root.task_directory.clone());
            self.tasks
                .insert(name.to_owned(), Definition { task, script: None });
        }
    }

    fn find_in_root(&mut self, root: &Root, name: &str) -> Option<&mut Definition> {
        self.tasks.values_mut().find(|definition| {
            let has_name = definition.task.name == name || definition.has_script_named(name);
            has_name && definition.task.root == root.path
        })
    }
}

impl Definition {
    /// A file task also answers to its name without the extension.
    fn has_script_named(&self, name: &str) -> bool {
        self.script.is_some() && without_extension(&self.task.name) == name
    }

    fn read(&self, call: &mut Call) -> Option<Task> {
        let Some(script) = &self.script else {
            return Some(self.task.clone());
        };

        let file = call.read_file(script)?;
        let mut task = self.task.clone();
        task.add_settings(Task::from_header(&file.text, call.trace.machine.flavor()));
        task.file = Some(script.known()?.to_owned());
        task.source = file.name;
        Some(task)
    }
}

fn without_extension(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains(':') => stem,
        _ => name,
    }
}

/// The config files of `root`, of which a later one overrides an earlier one.
fn read_config_files(call: &mut Call, root: &Root, suffixes: &[String]) -> Option<Vec<ConfigFile>> {
    let mut paths = Vec::new();
    for pattern in CONFIG_FRAGMENTS {
        if root.may_hold(pattern) {
            paths.extend(globs::expand(call.trace.machine, root.path.known()?, pattern).paths);
        }
    }
    for suffix in suffixes {
        for stem in CONFIG_STEMS {
            let path = format!("{stem}{suffix}");
            if root.may_hold(&path)
                && project_file::exists(call.trace, &root.path, &path.as_str().into())
            {
                paths.push(path);
            }
        }
    }

    let mut configs = Vec::new();
    for path in paths {
        configs.push(parse(project_file::read(
            call.trace,
            &root.path,
            &path.into(),
        )?)?);
    }
    Some(configs)
}

fn parse(file: ProjectFile) -> Option<ConfigFile> {
    Some(ConfigFile {
        document: file.text.parse().ok()?,
        name: file.name,
    })
}
