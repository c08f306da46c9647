//! The dotted names that stand for a value: environment variables, the command line, constants,
//! and other names for a module.

use crate::guard::partial_text::{Text, Unknown};
use crate::guard::process::OWN_PATH;
use crate::guard::script::values::Value;
use crate::guard::script::{Language, Script};

impl Script<'_, '_> {
    /// The value of a name that the script did not define. Most names stand for themselves.
    pub fn library_value(&self, name: &str) -> Value {
        let name = without_optional_prefix(name);

        if let Some(variable) = environment_variable_in(name) {
            // Windows always has this one, and it names the same program.
            if variable.eq_ignore_ascii_case("comspec") {
                return Value::text("cmd");
            }
            return match self.environment_variable(variable) {
                Some(value) => Value::text(value),
                None => Value::unset(),
            };
        }

        if self.trace.is_following()
            && let Some(option) = self.parsed_option(name)
        {
            return option;
        }

        match name {
            "sys.argv" | "process.argv" | "Bun.argv" => self.arguments.clone(),
            "Deno.args" => Value::list(self.arguments.items().iter().skip(2).cloned()),
            "__name__" => Value::text("__main__"),
            "__file__"
            | "__filename"
            | "import.meta.url"
            | "import.meta.filename"
            | "import.meta.path" => Value::text(self.own_path()),
            "__dirname" | "psscriptroot" | "import.meta.dirname" | "import.meta.dir" => {
                Value::text(self.own_path().parent())
            }
            "profile" if self.language == Language::PowerShell => {
                Value::text(self.process.home(self.trace.machine) + "/profile.ps1")
            }
            "process.pid" => Value::text(Unknown::Name),
            "os.devnull" => Value::text("/dev/null"),
            "os.sep" | "path.sep" => Value::text("/"),
            "sys.executable" => Value::text("python"),
            "process.execPath" => Value::text("node"),
            "fs/promises" | "fs.promises" | "fs.default" | "fs-extra" | "graceful-fs" => {
                Value::library("fs")
            }
            "path.posix" | "path.default" => Value::library("path"),
            _ => Value::library(name),
        }
    }

    /// The path of the script's file. It is unknown for code on the command line.
    fn own_path(&self) -> Text {
        self.environment_variable(OWN_PATH)
            .unwrap_or_else(Text::unknown)
    }
}

/// `node:fs` is `fs`, and `builtins.open` is `open`.
fn without_optional_prefix(name: &str) -> &str {
    for prefix in ["node:", "builtins."] {
        if let Some(rest) = name.strip_prefix(prefix) {
            return rest;
        }
    }
    name
}

/// The `HOME` of `process.env.HOME`, or of `os.environ.HOME`, which is how `os.environ["HOME"]`
/// arrives here.
fn environment_variable_in(name: &str) -> Option<&str> {
    if name == "os.environ.get" {
        return None;
    }
    if let Some(variable) = name.strip_prefix("process.env.") {
        return Some(variable);
    }
    name.strip_prefix("os.environ.")
}
