//! `Call`: one run of a program. Through it, a row reports what the program writes, prints and
//! runs. Every path that a method takes is relative to the program's working directory.

pub mod args;
pub mod option_list;

use super::host::Entry;
use super::partial_text::Text;
use super::process::Process;
use super::project_file::{self, ProjectFile};
use super::shell;
use super::trace::{Reach, Trace};
use super::write::Step;

/// The file names that stand for standard input.
pub const STDIN_NAMES: &str = "- /dev/stdin";

pub struct Call<'c, 'm> {
    pub trace: &'c mut Trace<'m>,
    /// The program as it was typed.
    pub program: &'c Text,
    /// All the words after the program, for a syntax that the option parser cannot read.
    pub words: &'c [Text],
    /// The program's name and subcommand, by which a write names its writer.
    pub label: String,
    /// The program's own copy, so a change does not reach its caller.
    pub process: Process,
    /// What it has printed, or `None` as long as its row has said nothing about that.
    output: Option<Text>,
}

impl<'c, 'm> Call<'c, 'm> {
    pub fn new(
        trace: &'c mut Trace<'m>,
        name: &str,
        program: &'c Text,
        words: &'c [Text],
        process: Process,
    ) -> Self {
        Self {
            trace,
            program,
            words,
            label: name.to_owned(),
            process,
            output: None,
        }
    }

    /// What the program has printed, as far as that is known.
    pub fn into_output(self) -> Text {
        if let Some(output) = self.output {
            return output;
        }

        if self.words.iter().any(|word| word.is_one_of("-q --quiet")) {
            Text::default()
        } else {
            Text::unknown()
        }
    }

    pub fn change_directory(&mut self, directory: &Text) {
        self.process.cwd = self.real_path(directory);
    }

    pub fn write(&mut self, target: impl Into<Text>, reach: Reach) {
        // A program that writes files is taken to print nothing more than its row says. That is
        // how the value of `$(mkdir -p x && echo x)` is known.
        self.output.get_or_insert_default();

        self.trace
            .write(&self.label, &self.process.cwd, &target.into(), reach);
    }

    /// As `write`, but a target of `-` is standard output and is skipped.
    pub fn write_unless_stdout(&mut self, target: impl Into<Text>, reach: Reach) {
        let target = target.into();
        if target != "-" {
            self.write(target, reach);
        }
    }

    /// `write_unless_stdout` for each target.
    pub fn write_all(&mut self, targets: impl IntoIterator<Item = impl Into<Text>>, reach: Reach) {
        for target in targets {
            self.write_unless_stdout(target, reach);
        }
    }

    /// Reports a write to files in the working directory whose names the command does not give.
    pub fn write_working_directory(&mut self) {
        self.write(".", Reach::Content);
    }

    /// Reports an install that writes only ignored folders of dependencies and cannot change a lock
    /// file, like `npm ci`. It is free in followed code, and if `guard.ignored` allows.
    pub fn install_locked(&mut self) {
        self.output.get_or_insert_default();
        self.trace.install_locked(&self.label, &self.process.cwd);
    }

    /// Reads a file of the project. A caller that gets none notes that as opaque.
    pub fn read_file(&mut self, path: &Text) -> Option<ProjectFile> {
        project_file::read(self.trace, &self.process.cwd, path)
    }

    /// As `read_file`, for the nearest file with one of these `names` here or in a folder above.
    pub fn find_file_upwards(&mut self, names: &[&str]) -> Option<ProjectFile> {
        project_file::find_upwards(self.trace, &self.process.cwd, names)
    }

    /// Runs `body` as followed code, and prints what that prints. It gets a call of its own, so its
    /// changes to the directory and the variables end with it.
    pub fn follow(&mut self, step: Step, body: impl FnOnce(&mut Call)) {
        let output = self.trace.follow(step, |trace| {
            let process = self.process.clone();
            let mut inner = Call::new(trace, &self.label, self.program, self.words, process);
            body(&mut inner);
            inner.into_output()
        });
        self.print(output.unwrap_or_else(Text::unknown));
    }

    /// Runs another program, and prints what that prints. `NAME=value` words may come first.
    pub fn run(&mut self, mut command: &[Text]) {
        let mut process = self.process.clone();
        while let Some((word, rest)) = command.split_first()
            && let Some((name, value)) = word.split_once('=')
            && !name.contains(['/', ' '])
        {
            if let Some(name) = name.known() {
                process.variables.set(name, value);
            }
            command = rest;
        }

        let output = self.trace.run_program(command, &process);
        self.print(output);
    }

    /// As `run`, with the program apart from its arguments.
    pub fn run_program(&mut self, program: impl Into<Text>, arguments: &[Text]) {
        self.run(&prepend(program, arguments));
    }

    /// Runs `code` as `sh -c` would, and prints what that prints.
    pub fn run_shell(&mut self, code: &Text) {
        let output = shell::run(self.trace, code, &self.process, &["sh".into()]);
        self.print(output);
    }

    pub fn print(&mut self, text: impl Into<Text>) {
        self.output.get_or_insert_default().push(text);
    }

    pub fn print_line(&mut self, line: impl Into<Text>) {
        self.print(line);
        self.print("\n");
    }

    /// The program's input, which is unknown unless the command supplies it.
    pub fn stdin(&self) -> Text {
        self.process.stdin.clone().unwrap_or_else(Text::unknown)
    }

    /// What a file holds, if the command itself supplied that.
    pub fn content(&self, path: &Text) -> Option<Text> {
        if path.is_one_of(STDIN_NAMES) {
            self.process.stdin.clone()
        } else {
            self.trace.disk.content(&self.process.cwd, path)
        }
    }

    pub fn real_path(&self, path: &Text) -> Text {
        self.trace.disk.real_path(&self.process.cwd, path)
    }

    /// What is at `path` before the command runs.
    pub fn entry(&self, path: &Text) -> Entry {
        self.trace.disk.initial_entry(&self.process.cwd, path)
    }

    pub fn is_directory(&self, path: &Text) -> bool {
        self.entry(path) == Entry::Directory
    }
}

/// The words of `rest`, with `first` before them.
pub fn prepend(first: impl Into<Text>, rest: &[Text]) -> Vec<Text> {
    let mut words = vec![first.into()];
    words.extend_from_slice(rest);
    words
}
