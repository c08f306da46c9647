//! Follows `mise run`: picks the tasks that a command names, and evaluates each with its
//! dependencies.
//!
//! `config` finds the tasks of a directory, and `task` reads one definition. `template` renders the
//! Tera in it, with the arguments as `usage` has bound them.

mod config;
mod task;
mod template;
mod usage;

use std::collections::BTreeSet;

use self::config::Config;
use self::task::{Entry, Reference, Task};
use self::template::Context;
use super::interpreter;
use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::host;
use crate::guard::partial_text::Text;
use crate::guard::project_file;
use crate::guard::write::Step;

const DEFAULT_SHELL: &str = "sh -e -c";

/// One task on the command line.
#[derive(Default)]
struct Request {
    /// The name and the arguments.
    words: Vec<Text>,
    asks_for_help: bool,
}

/// Why a task runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Named,
    Dependency,
}

/// One run of mise.
struct Runner<'a> {
    config: &'a Config,
    args: &'a Args,
    /// The name and the arguments of each task that has started. None runs twice.
    started: BTreeSet<(String, Vec<Text>)>,
}

/// `mise run [TASK [ARGUMENT...]] [::: TASK [ARGUMENT...]]...`
pub fn run(call: &mut Call, args: &Args) {
    let environments = match args.value("-E --env") {
        Some(names) => Some(names.clone()),
        None => call.process.variable("MISE_ENV", call.trace.machine),
    };
    let Some(config) = Config::load(call, &environments.unwrap_or_default()) else {
        return;
    };

    let mut runner = Runner {
        config: &config,
        args,
        started: BTreeSet::new(),
    };
    for request in requests(&args.operands) {
        if !request.asks_for_help {
            runner.run_matching(call, &request.words, Cause::Named);
        }
    }
}

/// Splits the operands at each `:::`. After `--`, every word is an argument of the last task.
fn requests(operands: &[Text]) -> Vec<Request> {
    let mut requests = Vec::new();
    let mut current = Request::default();
    let mut words = operands.iter();
    for word in words.by_ref() {
        match word.known() {
            Some("--") => break,
            Some(":::") => requests.push(std::mem::take(&mut current)),
            Some("--help" | "-h") => current.asks_for_help = true,
            _ => current.words.push(word.clone()),
        }
    }

    current.words.extend(words.cloned());
    if current.words.is_empty() {
        current.words.push("default".into());
    }
    requests.push(current);
    requests
}

impl Runner<'_> {
    /// Runs the tasks that the first of `words` names, with the others as their arguments.
    fn run_matching(&mut self, call: &mut Call, words: &[Text], cause: Cause) {
        let Some((name, arguments)) = words.split_first() else {
            return;
        };
        if name.starts_with("./") {
            call.run(words);
            return;
        }
        if let Some(path) = name.strip_prefix("//") {
            self.run_in_monorepo(call, &path, arguments);
            return;
        }

        let tasks = match name.known() {
            Some(name) => self.config.matching(call, name.trim_start_matches(':')),
            None => Vec::new(),
        };
        for task in tasks {
            if !self.started.insert((task.name.clone(), arguments.to_vec())) {
                continue;
            }
            let step = Step {
                file: task.source.clone(),
                task: Some(task.name.clone()),
            };
            call.follow(step, |call| self.run_task(call, &task, arguments, cause));
        }
    }

    /// Runs `//DIRECTORY:TASK`, where `path` is what follows the slashes.
    fn run_in_monorepo(&self, call: &mut Call, path: &Text, arguments: &[Text]) {
        let (Some(root), Some((directory, name))) =
            (&self.config.monorepo_root, path.split_once(':'))
        else {
            return;
        };
        if call.entry(&root.join_path(&directory)) != host::Entry::Directory {
            return;
        }

        let mut words = vec!["-C".into(), root.join_path(directory), "run".into(), name];
        words.extend_from_slice(arguments);
        call.run_program("mise", &words);
    }

    fn run_task(&mut self, call: &mut Call, task: &Task, arguments: &[Text], cause: Cause) {
        let context = Context::new(call, self.config, task, arguments);
        let follows_dependencies = !self.args.has("--skip-deps");

        if follows_dependencies {
            self.run_references(call, &context, &task.depends, Cause::Dependency);
        }
        if cause != Cause::Dependency || !may_be_up_to_date(call, &context, task) {
            self.run_commands(call, &context, task, arguments);
        }
        if follows_dependencies {
            self.run_references(call, &context, &task.depends_post, Cause::Dependency);
        }
    }

    fn run_references(
        &mut self,
        call: &mut Call,
        context: &Context,
        references: &[Reference],
        cause: Cause,
    ) {
        for reference in references {
            let mut words: Vec<Text> = context.render(&reference.task).split_whitespace().collect();
            for argument in &reference.arguments {
                words.push(context.render(argument));
            }

            let variables = call.process.variables.clone();
            for (name, value) in &reference.env {
                call.process
                    .variables
                    .set(name, context.value(value.as_deref()));
            }
            self.run_matching(call, &words, cause);
            call.process.variables = variables;
        }
    }

    fn run_commands(
        &mut self,
        call: &mut Call,
        context: &Context,
        task: &Task,
        arguments: &[Text],
    ) {
        let mut inside = context.process();
        if let Some(directory) = &task.dir {
            inside.cwd = call.real_path(&task.root.join_path(context.render(directory)));
        }

        if let Some(file) = &task.file {
            let script = task.root.join_path(context.render(file));
            let outside = std::mem::replace(&mut call.process, inside);
            call.run_program(script, arguments);
            call.process = outside;
            return;
        }

        let last_script = task.run.iter().rposition(Entry::is_script);
        for (index, entry) in task.run.iter().enumerate() {
            match entry {
                Entry::Tasks(tasks) => self.run_references(call, context, tasks, Cause::Named),
                Entry::Script(script) => {
                    let code = context.render(script).trim();
                    let gets_arguments = Some(index) == last_script && !context.binds_arguments();
                    let passed = if gets_arguments { arguments } else { &[] };

                    let outside = std::mem::replace(&mut call.process, inside.clone());
                    self.run_script(call, task, code, passed);
                    call.process = outside;
                }
            }
        }
    }

    fn run_script(&self, call: &mut Call, task: &Task, mut code: Text, arguments: &[Text]) {
        if let Some(program) = interpreter::shebang(&code) {
            interpreter::run_script(call, &program, code, arguments);
            return;
        }

        for argument in arguments {
            code = code + " " + interpreter::quote(argument);
        }
        let shell = match (&task.shell, self.args.value("-s --shell")) {
            (Some(shell), _) => shell.as_str().into(),
            (None, Some(shell)) => shell.clone(),
            (None, None) => Text::from(DEFAULT_SHELL),
        };
        let shell: Vec<Text> = shell.split_whitespace().collect();
        interpreter::run_inline(call, &shell, code, &[]);
    }
}

/// Whether mise may skip the task, since it names its sources and all its outputs exist.
fn may_be_up_to_date(call: &Call, context: &Context, task: &Task) -> bool {
    if !task.has_sources || task.outputs.is_empty() {
        return false;
    }

    for output in &task.outputs {
        let path = task.root.join_path(context.render(output));
        let exists =
            call.is_directory(&path) || project_file::exists(call.trace, &task.root, &path);
        if !exists && !path.is_glob() {
            return false;
        }
    }
    true
}
