//! Carries out the effect that a row of the library table names.

use super::row::{Argument, Effect, OpenStyle, Target, Temporary};
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::process::Process;
use crate::guard::script::Script;
use crate::guard::script::arguments::Arguments;
use crate::guard::script::values::Value;
use crate::guard::shell;
use crate::guard::trace::Reach;

/// Stands for any file descriptor. Only that it is a number matters.
const FILE_DESCRIPTOR: &str = "3";

impl Script<'_, '_> {
    /// Returns the result of the call.
    pub(super) fn apply_effect(&mut self, effect: Effect, arguments: &Arguments) -> Value {
        match effect {
            Effect::Writes(target, reach) => match find_target(target, arguments) {
                Some(target) => self.write(&target, reach),
                None => Value::unknown(),
            },
            Effect::Moves => self.move_file(&arguments.first(), &arguments.second()),
            Effect::Opens(style) => self.open_in_style(style, arguments),
            Effect::CreatesTemporary(kind) => self.create_temporary(kind, arguments),
            Effect::ChangesDirectory => {
                self.enter_directory(&arguments.first().to_text());
                Value::unknown()
            }
            Effect::RunsCommand => self.run_command(arguments),
            Effect::RunsCode => match arguments.first().as_text() {
                Some(code) => self.run_code(code),
                None => Value::unknown(),
            },
            Effect::Imports => self.library_value(&arguments.first().to_text().to_source()),
            Effect::CallsForEach => self.apply_to_each(&arguments.first(), &arguments.second()),
            Effect::CallsMethod(method) => {
                self.call_method(&arguments.first(), method, &Arguments::default())
            }
            Effect::Returns(returned) => self.result(returned, arguments),
        }
    }

    fn open_in_style(&mut self, style: OpenStyle, arguments: &Arguments) -> Value {
        let written = match style {
            OpenStyle::Mode => {
                return self.open_file(&arguments.first(), arguments.get(1, "mode flags"));
            }
            OpenStyle::Sqlite => return self.open_database(&arguments.first().to_text()),
            OpenStyle::Perl => written_by_perl_open(arguments),
            OpenStyle::DotNet => written_by_dotnet_open(arguments),
            OpenStyle::InPlace => written_in_place(arguments),
        };

        match written {
            Some(path) => self.write(&path, Reach::Content),
            None => Value::unknown(),
        }
    }

    fn open_database(&mut self, path: &Text) -> Value {
        // A URI is mostly used to open a database for reading only.
        if path == ":memory:" || path.starts_with("file:") {
            return Value::unknown();
        }

        self.write(&Value::text(path), Reach::IfAbsent);
        Value::Handle(path.clone())
    }

    fn create_temporary(&mut self, kind: Temporary, arguments: &Arguments) -> Value {
        let path = match (kind, arguments.named("dir")) {
            (Temporary::AfterPrefix, _) => arguments.first().to_text() + Unknown::Name,
            (Temporary::Perl, _) => self
                .perl_temporary_directory(arguments)
                .join_path(Unknown::Name),
            (Temporary::Ruby, _) => self
                .ruby_temporary_directory(arguments)
                .join_path(Unknown::Name),
            (Temporary::InFirst, _) => arguments.first().to_text().join_path(Unknown::Name),
            (_, Some(directory)) => directory.to_text().join_path(Unknown::Name),
            (_, None) => self.temp_dir().join_path(Unknown::Name),
        };
        self.write(&Value::text(&path), Reach::Name);

        match kind {
            Temporary::Handle => Value::Handle(path),
            Temporary::DescriptorAndPath => {
                Value::list([Value::text(FILE_DESCRIPTOR), Value::text(path)])
            }
            Temporary::AfterPrefix | Temporary::Perl | Temporary::Ruby | Temporary::InFirst => {
                Value::text(path)
            }
        }
    }

    /// Where `tempfile([TEMPLATE,] OPTION => VALUE...)` makes its file.
    fn perl_temporary_directory(&self, arguments: &Arguments) -> Text {
        let words: Vec<Text> = arguments.positional.iter().map(Value::to_text).collect();
        if let Some([_, directory]) = words.windows(2).find(|pair| pair[0] == "DIR") {
            return directory.clone();
        }

        let template = words.iter().find(|word| word.contains("XXXX"));
        match template {
            Some(template) if !words.iter().any(|word| word == "TMPDIR") => template.parent(),
            _ => self.temp_dir(),
        }
    }

    /// Where `Tempfile.new(NAME, DIRECTORY)` makes its file.
    fn ruby_temporary_directory(&self, arguments: &Arguments) -> Text {
        // `nil` and an option such as `binmode: true` arrive as unknown text.
        let directory = arguments.second().to_text();
        if directory.starts_with(Unknown::Any) {
            self.temp_dir()
        } else {
            directory
        }
    }

    fn run_command(&mut self, arguments: &Arguments) -> Value {
        let mut process = Process {
            stdin: arguments.named("input").map(Value::to_text),
            ..self.process.clone()
        };
        if let Some(directory) = arguments.named("cwd") {
            let directory = directory.to_text();
            process.cwd = self.trace.disk.real_path(&process.cwd, &directory);
        }

        // One word is a line for the shell. More are a program and its arguments.
        let words = command_words(arguments);
        let output = match words.as_slice() {
            [line] => shell::run(self.trace, line, &process, &[Text::from("sh")]),
            _ => self.trace.run_program(&words, &process),
        };
        Value::text(output.trim_end())
    }
}

/// What a call writes, or `None` if it writes nothing with these arguments.
fn find_target(target: Target, arguments: &Arguments) -> Option<Value> {
    match target {
        Target::First => Some(arguments.first()),
        Target::Second => Some(arguments.second()),
        Target::Every => Some(Value::list(arguments.flattened().cloned())),
        Target::IfGiven(argument) => find_argument(argument, arguments),
        Target::IfPathLike(argument) => {
            let path = find_argument(argument, arguments)?;
            if !path.as_text()?.contains(['.', '/']) {
                return None;
            }
            Some(path)
        }
        Target::OrWorkingDirectory(argument) => match find_argument(argument, arguments) {
            Some(directory) => Some(directory),
            None => Some(Value::text(".")),
        },
    }
}

fn find_argument(argument: Argument, arguments: &Arguments) -> Option<Value> {
    match argument {
        Argument::At(position, keywords) => arguments.get(position, keywords).cloned(),
        Argument::Keyword(keywords) => arguments.named(keywords).cloned(),
    }
}

fn written_by_perl_open(arguments: &Arguments) -> Option<Value> {
    let mode = arguments.second().to_text().trim();
    let rest = mode.strip_prefix(['>', '+'])?;

    // `>&` duplicates a handle.
    if rest.contains('&') {
        return None;
    }

    match arguments.positional.get(2) {
        Some(path) => Some(path.clone()),
        None => Some(Value::text(rest.trim_start_matches(['>', '<', ' ']))),
    }
}

fn written_by_dotnet_open(arguments: &Arguments) -> Option<Value> {
    // The mode is `"Open"` or `[IO.FileMode]::Open`.
    let only_opens = match arguments.positional.get(1) {
        Some(Value::Text(mode)) => mode.to_lowercase().ends_with("open"),
        Some(Value::Library(mode)) => mode.to_lowercase().ends_with("open"),
        _ => false,
    };

    if only_opens {
        return None;
    }
    Some(arguments.first())
}

fn written_in_place(arguments: &Arguments) -> Option<Value> {
    let in_place = arguments.get(1, "inplace")?;
    if matches!(in_place, Value::Boolean(false)) {
        return None;
    }
    Some(Value::or_unknown(arguments.get(0, "files")))
}

/// The words of `run(["rm", "a"])`, `spawn("rm", ["a"])` and `system("rm", "a")`.
fn command_words(arguments: &Arguments) -> Vec<Text> {
    let mut words = Vec::new();
    words.extend(arguments.first().items().iter().map(Value::to_text));

    for argument in arguments.positional.iter().skip(1) {
        // Any other argument is taken for options or a callback.
        if let Value::List(_) | Value::Text(_) = argument {
            words.extend(argument.items().iter().map(Value::to_text));
        }
    }
    words
}
