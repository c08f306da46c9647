//! How a script meets the system: its environment, its working directory and the files it writes.
//!
//! Every write of every language is reported to the `Trace` from here.

use super::values::Value;
use super::{Language, Script};
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::trace::Reach;

impl Script<'_, '_> {
    pub(super) fn environment_variable(&self, name: &str) -> Option<Text> {
        // PowerShell's parser folds names to lower case, and the environment's are mostly upper.
        let name = match self.language {
            Language::PowerShell => name.to_uppercase(),
            _ => name.to_owned(),
        };

        if name == "PWD" {
            return Some(self.process.cwd.clone());
        }
        self.process.variable(&name, self.trace.machine)
    }

    /// Replaces a leading `~` with the home directory. `~user` stays as it is.
    pub(super) fn expand_home(&self, path: &Text) -> Text {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                self.process.home(self.trace.machine) + rest
            }
            _ => path.clone(),
        }
    }

    pub(super) fn temp_dir(&self) -> Text {
        self.process.temp_dir(self.trace.machine)
    }

    pub(super) fn enter_directory(&mut self, directory: &Text) {
        self.process.cwd = self.trace.disk.logical_path(&self.process.cwd, directory);
    }

    /// Reports a write to `target`, which is a path or a list of paths. Returns `target`, as many
    /// of the functions that write do.
    pub(super) fn write(&mut self, target: &Value, reach: Reach) -> Value {
        for item in target.items() {
            if !item.is_stream() {
                self.write_path(&item.to_text(), reach);
            }
        }
        target.clone()
    }

    fn write_path(&mut self, path: &Text, reach: Reach) {
        let cwd = &self.process.cwd;

        // PowerShell's location is followed as a shell's is, so a relative path can be trusted.
        if self.language == Language::PowerShell {
            let path = self.file_system_path(path);
            self.trace.write(&self.label, cwd, &path, reach);
            return;
        }

        let is_file_descriptor = path.consists_of(|c| c.is_ascii_digit());
        // Of PHP's own streams, only a filter can lead to a file.
        let is_php_stream = self.language == Language::Php
            && path.starts_with("php://")
            && !path.starts_with("php://filter");
        if !is_file_descriptor && !is_php_stream {
            self.trace.write_from_script(&self.label, cwd, path, reach);
        }
    }

    /// Opens `path`, which is a write if `mode` allows writing. Returns the open file.
    pub(super) fn open_file(&mut self, path: &Value, mode: Option<&Value>) -> Value {
        let is_file_descriptor = matches!(path, Value::Library(name) if name.ends_with("fileno()"));
        if allows_writing(mode) && !is_file_descriptor {
            self.write(path, Reach::Content);
        }
        Value::Handle(path.to_text())
    }

    /// Reports both writes of a move. Returns the destination.
    pub(super) fn move_file(&mut self, source: &Value, destination: &Value) -> Value {
        self.write(source, Reach::Removal);
        self.write(destination, Reach::Content)
    }
}

/// Whether a mode such as `"a+"`, or a flag such as `os.O_WRONLY`, may open a file for writing.
fn allows_writing(mode: Option<&Value>) -> bool {
    match mode {
        Some(Value::Text(mode)) => {
            // A compression or an encoding may follow, as in `r:xz`.
            let access = mode.before([':', '|']);
            access.contains(['w', 'a', 'x', '+']) || access.contains(Unknown::Any)
        }
        Some(Value::Library(flag)) => !flag.ends_with("O_RDONLY"),
        _ => false,
    }
}
