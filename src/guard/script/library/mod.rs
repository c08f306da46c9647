//! Whatever a script uses and did not define: the modules and functions of its language.
//!
//! Such a thing is known by its dotted name alone. This module finds a call's name in `table`,
//! whose rows are made of the types in `row`. `effects` carries out what the row says, and
//! `results` works out the values of functions that change nothing. `globals` has the names that
//! are not functions, such as `sys.argv`.

mod effects;
mod globals;
mod results;
mod row;
mod table;

use std::mem;

use self::row::Effect;
use super::arguments::Arguments;
use super::syntax::{Flow, SCRIPT_PARAMETER};
use super::values::{UNKNOWN_NAME, Value};
use super::{Language, Script};
use crate::guard::partial_text::Text;
use crate::guard::strings::listed;

const EXITS: &str = "sys.exit exit quit os._exit process.exit Deno.exit";
/// The functions that are given code for a request, which may never come.
const TAKES_HANDLERS: &str = "get post put patch delete use createServer serve";

impl Script<'_, '_> {
    /// Follows a call of the function with the dotted `name`.
    pub(super) fn call_library(&mut self, name: &str, arguments: &Arguments) -> Value {
        if name == SCRIPT_PARAMETER {
            let parameter = arguments.first().to_text().for_people();
            return self.powershell_parameter(&parameter, arguments.second());
        }
        if let Some(result) = self.call_powershell(name, arguments) {
            return result;
        }
        if let Some(module) = promised_module(name) {
            return self.run_callbacks(arguments, &Value::list([Value::library(module)]));
        }

        if self.trace.is_following()
            && let Some(result) = self.call_in_followed_code(name, arguments)
        {
            return result;
        }

        last_name(name).clone_into(&mut self.label);

        // PowerShell calls .NET here, which does not see `Set-Location`. Only `$PWD`, which is
        // lowered to `process.cwd()`, does.
        let result = if self.language == Language::PowerShell && name != "process.cwd" {
            let location = mem::replace(&mut self.process.cwd, self.start_directory.clone());
            let result = self.call_known_function(name, arguments);
            self.process.cwd = location;
            result
        } else {
            self.call_known_function(name, arguments)
        };

        // Any function may call the functions that it is given.
        self.run_callbacks(arguments, &Value::unknown());

        // An unknown result keeps its name, so that a row can name its methods.
        result.unwrap_or_else(|| Value::library(&format!("{name}()")))
    }

    /// Follows the calls that decide which parts of a project's script run.
    fn call_in_followed_code(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        if listed(EXITS, name) {
            self.stop(Flow::Exits);
            return Some(Value::unknown());
        }

        let has_callback = arguments.all().any(|v| matches!(v, Value::Function(_)));
        let is_subcommand = name.contains(".command()") || last_name(name) == "command";
        if has_callback && (is_subcommand || listed(TAKES_HANDLERS, last_name(name))) {
            return Some(Value::library(&format!("{name}()")));
        }
        self.call_argparse(name, arguments)
    }

    /// Returns `None` if nothing is known of the function.
    fn call_known_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        if let Some(effect) = effect_of(name) {
            return Some(self.apply_effect(effect, arguments));
        }

        // In `find_config().write_text(…)` the object was not followed, but it must be a path.
        let method = last_name(name);
        if self.language == Language::Python
            && has_unknown_receiver(name)
            && only_paths_have(method, arguments)
        {
            return self.path_method(&Text::unknown(), method, arguments);
        }
        None
    }
}

fn effect_of(name: &str) -> Option<Effect> {
    let Some(plain) = name.strip_suffix("Sync") else {
        return find_function_or_method(name);
    };
    if let Some(effect) = find_function_or_method(plain) {
        return Some(effect);
    }

    // A name such as `rmSync` belongs to `fs`, however the script came by it.
    let method = last_name(name).trim_end_matches("Sync");
    find_function_or_method(&format!("fs.{method}"))
}

/// Looks for the full name first, and then for a row that covers that method of any object.
fn find_function_or_method(name: &str) -> Option<Effect> {
    if let Some(effect) = table::find(name) {
        return Some(effect);
    }

    let (_, method) = name.rsplit_once('.')?;
    table::find(&format!("*.{method}"))
}

/// The `remove` of `os.remove`.
fn last_name(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((_, last)) => last,
        None => name,
    }
}

/// The `fs` of `fs.then`, which is the name that `import("fs").then(…)` calls.
fn promised_module(name: &str) -> Option<&str> {
    let module = name.strip_suffix(".then")?;
    if module.contains('.') || module.contains(UNKNOWN_NAME) {
        return None;
    }
    Some(module)
}

/// Whether `name` is a method of an unknown value, or of the result of an unknown function.
fn has_unknown_receiver(name: &str) -> bool {
    matches!(name.split_once('.'), Some((UNKNOWN_NAME, _))) || name.contains("().")
}

/// Whether this call of `method` writes, and makes sense only on one of Python's path objects.
fn only_paths_have(method: &str, arguments: &Arguments) -> bool {
    match method {
        "write_text" | "write_bytes" | "touch" | "unlink" | "mkdir" | "rmdir" | "symlink_to"
        | "hardlink_to" | "chmod" => true,
        // Other objects take a path first, and a path object takes the mode.
        "open" => match arguments.get(0, "mode").and_then(Value::as_text) {
            Some(mode) => mode.is_one_of("w a x wb ab w+ r+"),
            None => false,
        },
        "rename" => matches!(arguments.positional[..], [Value::Path(_)]),
        _ => false,
    }
}
