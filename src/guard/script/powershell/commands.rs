//! Runs the calls that the parser makes up, and decides whether a command is a function of the
//! script, a cmdlet or a program.

use std::rc::Rc;

use super::binding::{bind_cmdlet, bind_function};
use super::effects::INPUT;
use super::parser::{COMMAND, CURRENT_ITEM, EXPORT, REDIRECTION, function_variable};
use super::table::{self, Cmdlet};
use crate::guard::partial_text::Text;
use crate::guard::process::Process;
use crate::guard::script::arguments::Arguments;
use crate::guard::script::values::Value;
use crate::guard::script::{Language, Script};
use crate::guard::trace::Reach;

impl Script<'_, '_> {
    /// Follows a call that the parser made up. Returns `None` for any other call.
    pub fn call_powershell(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        if self.language != Language::PowerShell {
            return None;
        }

        match (name, arguments.positional.as_slice()) {
            (COMMAND, [input, command, words @ ..]) => Some(self.invoke(input, command, words)),
            (REDIRECTION, [target]) => {
                ">".clone_into(&mut self.label);
                Some(self.write(target, Reach::Content))
            }
            (EXPORT, [dotted_name, value]) => {
                let variable = dotted_name.to_text().after_last('.').to_uppercase();
                if let Some(variable) = variable.known() {
                    self.process.variables.set(variable, value.to_text());
                }
                Some(value.clone())
            }
            _ => None,
        }
    }

    fn invoke(&mut self, input: &Value, command: &Value, words: &[Value]) -> Value {
        let typed = command.to_text();
        let name = typed.to_lowercase();

        // The command names a function, or is a script block itself, as in `& { … }`.
        let defined = self.names.get(&function_variable(&name.to_source()));
        if let Value::Function(function) = defined.unwrap_or(command) {
            let arguments = bind_function(function, words);
            let callee = Value::Function(Rc::clone(function));
            return self.call(&callee, &arguments);
        }

        if let Some(cmdlet) = table::find(&name) {
            self.label = typed.for_people();
            return self.invoke_cmdlet(cmdlet, input, words);
        }
        self.invoke_program(input, command, words)
    }

    fn invoke_cmdlet(&mut self, cmdlet: &Cmdlet, input: &Value, words: &[Value]) -> Value {
        let mut arguments = bind_cmdlet(cmdlet, words);
        arguments.named.push((INPUT.to_owned(), input.clone()));

        if is_dry_run(&arguments) {
            return Value::unknown();
        }
        self.apply_cmdlet(cmdlet.effect, &arguments)
    }

    /// Hands the command to the table of programs, and returns its output.
    fn invoke_program(&mut self, input: &Value, command: &Value, words: &[Value]) -> Value {
        // It may be a cmdlet that is not in the table, and that runs the blocks it is given.
        self.run_script_blocks(&Arguments::of(words.iter().cloned()));

        let mut command_line = Vec::new();
        for word in [command].into_iter().chain(words).flat_map(Value::items) {
            let word = word.to_text();
            if looks_like_code(&word) {
                command_line.push(word);
            } else {
                command_line.push(self.normalize_path(&word));
            }
        }

        let process = Process {
            stdin: input.as_text().cloned(),
            ..self.process.clone()
        };
        let output = self.trace.run_program(&command_line, &process);
        Value::text(output.trim_end())
    }

    /// Runs each script block among `arguments` with each piped item as `$_`.
    pub(super) fn run_script_blocks(&mut self, arguments: &Arguments) -> Value {
        // Input that seems empty may have items that were not followed.
        let unknown = [Value::unknown()];
        let items = match arguments.named(INPUT) {
            Some(input) if !input.items().is_empty() => input.items(),
            _ => &unknown,
        };

        let mut results = Vec::new();
        for block in &arguments.positional {
            if !matches!(block, Value::Function(_)) {
                continue;
            }
            for item in items {
                self.set(CURRENT_ITEM, item.clone());
                results.push(self.call(block, &Arguments::default()));
            }
        }
        Value::list_or_unknown(results)
    }
}

/// Whether `-WhatIf` is given, other than as `-WhatIf:$false`.
fn is_dry_run(arguments: &Arguments) -> bool {
    let Some(what_if) = arguments.named("whatif") else {
        return false;
    };
    !matches!(what_if.as_text(), Some(value) if value == "false")
}

/// Whether a word may be code or a pattern, whose backslashes are no separators of a path.
fn looks_like_code(word: &Text) -> bool {
    word.contains(char::is_whitespace) || word.contains(['\'', '"', '(', '|'])
}
