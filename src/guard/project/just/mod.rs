//! Follows `just`: finds the justfile, and splits the command line into recipes and their
//! arguments.
//!
//! `syntax` parses a file, `module` joins it with its imports, `scope` evaluates expressions, and
//! `runner` evaluates a recipe with its dependencies.

mod module;
mod runner;
mod scope;
mod syntax;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::module::Module;
use self::runner::Runner;
use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::project_file::{self, ProjectFile};
use crate::guard::trace::Reach;

/// `just [NAME=VALUE...] [RECIPE [ARGUMENT...]]...`
pub fn run(call: &mut Call, args: &Args) {
    if args.values("--set").any(|value| !value.contains('=')) {
        run_with_joined_overrides(call);
        return;
    }
    if args.has("--init") {
        call.write("justfile", Reach::IfAbsent);
        return;
    }

    if args.has("-g --global-justfile --choose -e --edit") || follow(call, args).is_none() {
        call.trace.note_opaque();
    }
}

/// `--set NAME VALUE` has two values, which the option parser reads only as `--set=NAME=VALUE`.
fn run_with_joined_overrides(call: &mut Call) {
    let position = call.words.iter().position(|word| word == "--set");
    let (before, rest) = call.words.split_at(position.unwrap_or(call.words.len()));
    let [_, name, value, after @ ..] = rest else {
        return;
    };

    let joined = Text::from("--set=") + name + "=" + value;
    call.run_program("just", &[before, &[joined], after].concat());
}

/// Returns `None` if the justfile or one of the recipes cannot be found or read.
fn follow(call: &mut Call, args: &Args) -> Option<()> {
    let mut overrides = BTreeMap::new();
    overrides.extend(args.values("--set").filter_map(split_override));

    let mut words = args.operands.as_slice();
    while let Some((name, value)) = words.first().and_then(split_override) {
        overrides.insert(name, value);
        words = &words[1..];
    }

    // `just docs/build` looks for the justfile from `docs` upwards.
    let mut words = words.to_vec();
    let mut start = call.process.cwd.clone();
    if let Some((directory, recipe)) = words.first().and_then(|word| word.rsplit_once('/')) {
        start = call.real_path(&directory);
        words[0] = recipe;
        words.retain(|word| !word.is_empty());
    }

    let file = match args.value("-f --justfile") {
        Some(path) => call.read_file(path)?,
        None => find_justfile(call, &start)?,
    };
    if args.has("--fmt") {
        call.write(&file.path, Reach::Content);
        return Some(());
    }

    let directory = match args.value("-d --working-directory") {
        Some(directory) => call.real_path(directory),
        None => file.directory(),
    };
    if let Some(program) = args.value("-c --command") {
        call.change_directory(&directory);
        call.run_program(program, &args.operands);
        return Some(());
    }

    // Within a step, a parser that panics leaves the command free.
    let mut root = None;
    call.follow(file.script_step(), |call| root = Module::load(call, file));

    let mut runner = Runner::new(call, args, Rc::new(root?), directory, overrides);
    runner.run_command_line(call, &words)
}

fn split_override(word: &Text) -> Option<(String, Text)> {
    let (name, value) = word.split_once('=')?;
    Some((name.known()?.to_owned(), value))
}

fn find_justfile(call: &mut Call, start: &Text) -> Option<ProjectFile> {
    for folder in project_file::folders_upwards(call.trace, start) {
        if let Some(path) = module::justfile_in(call, &folder) {
            return call.read_file(&path);
        }
    }
    None
}
