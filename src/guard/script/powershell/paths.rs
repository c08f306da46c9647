//! Translates PowerShell's way of spelling a path into the guard's.

use crate::guard::partial_text::Text;
use crate::guard::path::Flavor;
use crate::guard::script::Script;
use crate::guard::script::values::Value;

impl Script<'_, '_> {
    /// The file that `path` names. It is empty, and so no target, if the path belongs to another
    /// provider such as `Env:`, or to a drive that cannot exist on this platform.
    pub fn file_system_path(&self, path: &Text) -> Text {
        let path = self.normalize_path(path);

        let names_provider = path.before(['/', '\\']).contains(':');
        let names_drive = self.is_on_windows() && path.split_drive().is_some();
        if names_provider && !names_drive {
            return Text::default();
        }
        path
    }

    /// Resolves `~` and backslashes, which PowerShell takes on every platform.
    pub(super) fn normalize_path(&self, path: &Text) -> Text {
        // On Windows, a leading backslash is the root of the current drive. A slash would not be.
        if self.is_on_windows() && path.starts_with('\\') {
            return path.clone();
        }
        self.expand_home(&path.replace('\\', "/"))
    }

    pub(super) fn absolute_path(&self, path: &Text) -> Text {
        let path = self.normalize_path(path);
        self.trace.disk.logical_path(&self.process.cwd, &path)
    }

    /// An absolute path object for each of `paths`. Unless a path is a pattern already, `pattern`
    /// is added to it.
    pub(super) fn path_objects(&self, paths: &Value, pattern: &Text) -> Value {
        let mut objects = Vec::new();
        for path in paths.items() {
            let mut path = self.absolute_path(&path.to_text());
            if !path.is_glob() {
                path.push(pattern);
            }
            objects.push(Value::path(path));
        }
        Value::list(objects)
    }

    fn is_on_windows(&self) -> bool {
        self.trace.machine.flavor() == Flavor::Windows
    }
}
