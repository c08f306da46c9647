//! Carries out the effect that a row of the table of cmdlets names.

use std::rc::Rc;

use super::table::{Effect, Returned};
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::script::Script;
use crate::guard::script::arguments::Arguments;
use crate::guard::script::values::Value;
use crate::guard::trace::Reach;

/// The name of the argument that holds what is piped in. No parameter can have it.
pub const INPUT: &str = "|";

impl Script<'_, '_> {
    /// Returns what the cmdlet passes down the pipeline.
    pub(super) fn apply_cmdlet(&mut self, effect: Effect, arguments: &Arguments) -> Value {
        match effect {
            Effect::Writes => {
                self.write(&path(arguments), Reach::Content);
                Value::unknown()
            }
            Effect::Tees => {
                self.write_if_given("path", arguments);
                input(arguments)
            }
            Effect::CreatesItem if !asks_for_directory(arguments) => {
                self.write(&new_items(arguments), Reach::Name)
            }
            Effect::CreatesItem | Effect::CreatesDirectory => {
                self.write(&new_items(arguments), Reach::IfAbsent)
            }
            Effect::Removes => self.write(&path(arguments), Reach::Removal),
            Effect::Copies => self.write(&named_or_here("destination", arguments), Reach::Content),
            Effect::Moves => {
                self.move_file(&path(arguments), &named_or_here("destination", arguments))
            }
            Effect::Renames => self.rename(arguments),
            Effect::Downloads => self.write_if_given("outfile", arguments),

            Effect::SetsLocation => {
                self.set_location(arguments);
                Value::unknown()
            }
            Effect::PushesLocation => {
                self.directory_stack.push(self.process.cwd.clone());
                self.set_location(arguments);
                Value::unknown()
            }
            Effect::PopsLocation => {
                if let Some(directory) = self.directory_stack.pop() {
                    self.enter_directory(&directory);
                }
                Value::unknown()
            }

            Effect::Constructs => self.construct(arguments),
            Effect::MapsInput => self.run_script_blocks(arguments),
            Effect::FiltersInput => {
                self.run_script_blocks(arguments);
                input(arguments)
            }
            Effect::RunsCode => self.run_code(&named_or_input("command", arguments).to_text()),
            Effect::StartsProcess => self.start_process(arguments),

            Effect::Returns(returned) => self.cmdlet_result(returned, arguments),
        }
    }

    fn cmdlet_result(&mut self, returned: Returned, arguments: &Arguments) -> Value {
        match returned {
            Returned::Input => named_or_input("inputobject", arguments),
            Returned::FreshName => Value::text(Unknown::Name),
            Returned::TemporaryFile => Value::path(self.temp_dir().join_path(Unknown::Name)),
            Returned::Location => Value::path(&self.process.cwd),
            Returned::JoinedPath => {
                let mut parts = vec![path(arguments)];
                parts.extend(arguments.named("childpath").cloned());
                parts.extend_from_slice(&arguments.positional);
                self.concatenate(&parts, "/")
            }
            Returned::PartOfPath => {
                let path = path(arguments).to_text();
                match arguments.named("leaf leafbase") {
                    Some(_) => Value::text(path.file_name()),
                    None => Value::text(path.parent()),
                }
            }
            Returned::Item => self.path_objects(&path(arguments), &Text::default()),
            Returned::ChildItems => {
                let directories = named_or_here("path", arguments);
                self.path_objects(&directories, &child_pattern(arguments))
            }
            Returned::CommandInfo => {
                let name = Value::or_unknown(arguments.named("name"));
                let fields = ["source", "path"].map(|field| (Text::from(field), name.clone()));
                Value::Record(Rc::from(fields))
            }
        }
    }

    fn write_if_given(&mut self, parameter: &str, arguments: &Arguments) -> Value {
        match arguments.named(parameter) {
            Some(file) => self.write(file, Reach::Content),
            None => Value::unknown(),
        }
    }

    fn rename(&mut self, arguments: &Arguments) -> Value {
        // A script block may give the name, which cannot lead to another directory.
        let name = match arguments.named("newname").and_then(Value::as_text) {
            Some(name) if name.is_known() => self.normalize_path(name).file_name(),
            _ => Text::unknown_name(),
        };

        for old in path(arguments).items() {
            let old_path = self.file_system_path(&old.to_text());
            if !old_path.is_empty() {
                self.move_file(old, &Value::path(old_path.parent().join_path(&name)));
            }
        }
        Value::unknown()
    }

    fn set_location(&mut self, arguments: &Arguments) {
        let path = match arguments.named("path").map(Value::to_text) {
            // `cd -` goes back in a history that is not followed.
            Some(path) if path == "-" => Text::unknown(),
            Some(path) => path,
            None => Text::from("~"),
        };
        let directory = self.absolute_path(&path);

        // A script goes on where it was if the directory is missing. That is assumed only in a
        // work tree, where it is the careful guess.
        let disk = &self.trace.disk;
        if !disk.can_enter(&directory) && disk.work_tree_around(&self.process.cwd).is_some() {
            return;
        }
        self.enter_directory(&directory);
    }

    /// `New-Object IO.StreamWriter a` is the same as `[IO.StreamWriter]::new("a")`.
    fn construct(&mut self, arguments: &Arguments) -> Value {
        let type_name = match arguments.named("typename") {
            Some(name) => name.to_text().to_lowercase().trim_start_matches("system."),
            None => Text::default(),
        };
        let passed = match arguments.named("argumentlist") {
            Some(list) => Arguments::of(list.items().iter().cloned()),
            None => Arguments::default(),
        };
        self.call_library(&format!("{}.new", type_name.to_source()), &passed)
    }

    fn start_process(&mut self, arguments: &Arguments) -> Value {
        self.write_if_given("redirectstandardoutput", arguments);
        self.write_if_given("redirectstandarderror", arguments);

        // The program gets its arguments as one line, so that line is parsed into words again.
        let line = match arguments.named("argumentlist") {
            Some(list) => self.concatenate(list.items(), " ").to_text(),
            None => Text::default(),
        };
        let program = path(arguments).to_text();

        let location = self.process.cwd.clone();
        if let Some(directory) = arguments.named("workingdirectory") {
            self.process.cwd = self.absolute_path(&directory.to_text());
        }
        let result = self.run_code(&(Text::from("& '") + program + "' " + line));
        self.process.cwd = location;
        result
    }
}

fn input(arguments: &Arguments) -> Value {
    Value::or_unknown(arguments.named(INPUT))
}

fn path(arguments: &Arguments) -> Value {
    named_or_input("path", arguments)
}

/// The value of `parameter`, or else what is piped in.
fn named_or_input(parameter: &str, arguments: &Arguments) -> Value {
    match arguments.named(parameter) {
        Some(value) => value.clone(),
        None => input(arguments),
    }
}

/// The value of `parameter`, or else the working directory.
fn named_or_here(parameter: &str, arguments: &Arguments) -> Value {
    match arguments.named(parameter) {
        Some(value) => value.clone(),
        None => Value::text("."),
    }
}

/// Whether `-ItemType` is `Directory`, or an abbreviation of it.
fn asks_for_directory(arguments: &Arguments) -> bool {
    match arguments.named("itemtype type") {
        Some(kind) => kind.to_text().to_lowercase().starts_with('d'),
        None => false,
    }
}

/// The paths that `New-Item` creates: each one that it is given, with `-Name` added.
fn new_items(arguments: &Arguments) -> Value {
    let ending = match arguments.named("name") {
        Some(name) => Text::from("/") + name.to_text(),
        None => Text::default(),
    };

    let given = named_or_here("path", arguments);
    let paths = given.items().iter().chain(&arguments.positional);
    Value::list(paths.map(|path| Value::path(path.to_text() + &ending)))
}

/// What `Get-ChildItem` adds to a directory to match its content, such as `/**/*.py`.
fn child_pattern(arguments: &Arguments) -> Text {
    let depth = match arguments.named("recurse") {
        Some(_) => Text::from("/**/"),
        None => Text::from("/"),
    };

    match arguments.named("filter") {
        Some(filter) => depth + filter.to_text(),
        None => depth + "*",
    }
}
