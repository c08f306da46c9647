//! Reads the files that hold a project's tasks and scripts.
//!
//! Only a file in a work tree is read, or one whose content the command itself has supplied.

use super::host::Entry;
use super::partial_text::Text;
use super::trace::Trace;
use super::write::Step;

/// A larger file is generated or bundled, and is not read.
const MAX_FILE_BYTES: usize = 512 << 10;
/// Reading data is far cheaper than evaluating code, so only one byte in this many is paid for.
const BYTES_PER_COST: usize = 8;

/// A file of the project, with its content.
#[derive(Clone, Debug)]
pub struct ProjectFile {
    /// The absolute path. Its folder has no links, but the file may be one.
    pub path: Text,
    /// The path as people see it, from the root of its work tree.
    pub name: String,
    pub text: String,
}

impl ProjectFile {
    pub fn directory(&self) -> Text {
        self.path.parent()
    }

    /// The step of a chain that runs the task `task` of this file.
    pub fn task_step(&self, task: &str) -> Step {
        Step {
            file: self.name.clone(),
            task: Some(task.to_owned()),
        }
    }

    /// The step of a chain that runs this file as a script.
    pub fn script_step(&self) -> Step {
        Step {
            file: self.name.clone(),
            task: None,
        }
    }
}

/// Reads `path` as seen from `cwd`. If there is nothing to read, the caller notes that as opaque.
pub fn read(trace: &mut Trace, cwd: &Text, path: &Text) -> Option<ProjectFile> {
    if !trace.spend_on_project(0) {
        return None;
    }

    let real = trace.disk.real_path(cwd, path);
    let root = trace.disk.work_tree_around(&real);

    let text = if let Some(content) = trace.disk.content(cwd, path) {
        content.known()?.to_owned()
    } else if root.is_some() && !trace.disk.is_created(&real) {
        trace.machine.read(real.known()?, MAX_FILE_BYTES)?
    } else {
        return None;
    };
    if !trace.spend_on_project(text.len() / BYTES_PER_COST) {
        return None;
    }

    let name = match root {
        Some(root) => real.strip_prefix(&(root + "/")).unwrap_or(real),
        None => real,
    };
    Some(ProjectFile {
        path: trace
            .disk
            .real_path(cwd, &path.parent())
            .join_path(path.file_name()),
        name: name.for_people(),
        text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
    })
}

/// Reads the nearest file with one of these `names`, in `directory` or above it.
///
/// A nearer file that cannot be read hides those above it.
pub fn find_upwards(trace: &mut Trace, directory: &Text, names: &[&str]) -> Option<ProjectFile> {
    for folder in folders_upwards(trace, directory) {
        for &name in names {
            let name = Text::from(name);
            if exists(trace, &folder, &name) {
                return read(trace, &folder, &name);
            }
        }
    }
    None
}

/// Whether there is a file at `path`, or the command has made one.
pub fn exists(trace: &Trace, cwd: &Text, path: &Text) -> bool {
    trace.disk.initial_entry(cwd, path) == Entry::File || trace.disk.content(cwd, path).is_some()
}

/// The absolute path `directory`, and the folders above it that lie in a work tree.
pub fn folders_upwards(trace: &Trace, directory: &Text) -> Vec<Text> {
    let mut folder = trace.disk.real_path(&"/".into(), directory);
    if !folder.is_known() {
        return Vec::new();
    }

    let root = trace.disk.work_tree_around(&folder);
    let mut folders = vec![folder.clone()];
    while let Some(root) = &root
        && folder.size() > root.size()
    {
        folder = folder.parent();
        folders.push(folder.clone());
    }
    folders
}
