//! Evaluates just's recipes: binds their arguments, and runs their dependencies and their lines.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::module::{Definition, Module};
use super::scope::Scope;
use super::syntax::{Count, Dependency, Expression, Parameter};
use crate::guard::call::args::Args;
use crate::guard::call::{Call, prepend};
use crate::guard::partial_text::Text;
use crate::guard::path::Flavor;
use crate::guard::process::Process;
use crate::guard::project::interpreter;

const DEFAULT_SHELL: [&str; 2] = ["sh", "-cu"];
const DEFAULT_SCRIPT_INTERPRETER: [&str; 2] = ["sh", "-eu"];
/// How many modules and aliases may lie between a name and its recipe.
const MAX_PATH_STEPS: usize = 16;

/// One run of just.
pub struct Runner<'a> {
    args: &'a Args,
    invocation: Process,
    root: Rc<Module>,
    /// The working directory of the root module.
    directory: Text,
    overrides: BTreeMap<String, Text>,
    /// The module's file, the name and the arguments of each recipe that has started.
    started: BTreeSet<(Text, String, Vec<Text>)>,
}

/// A recipe that a name has led to.
struct Target {
    module: Rc<Module>,
    name: String,
}

impl Target {
    fn definition(&self) -> &Definition {
        &self.module.recipes[&self.name]
    }
}

impl<'a> Runner<'a> {
    pub fn new(
        call: &Call,
        args: &'a Args,
        root: Rc<Module>,
        directory: Text,
        overrides: BTreeMap<String, Text>,
    ) -> Self {
        Self {
            args,
            invocation: call.process.clone(),
            root,
            directory,
            overrides,
            started: BTreeSet::new(),
        }
    }

    /// Runs the recipes that `words` name. Like just, it runs none if one is missing or lacks an
    /// argument, and then returns `None`.
    pub fn run_command_line(&mut self, call: &mut Call, mut words: &[Text]) -> Option<()> {
        let mut requests = Vec::new();
        while requests.is_empty() || !words.is_empty() {
            let target = resolve(call, &self.root, &mut words)?;
            let count = argument_count(target.definition(), words.len())?;
            let (arguments, rest) = words.split_at(count);
            requests.push((target, arguments));
            words = rest;
        }

        for (target, arguments) in requests {
            self.run_once(call, &target, arguments);
        }
        Some(())
    }

    fn run_once(&mut self, call: &mut Call, target: &Target, arguments: &[Text]) {
        let key = (
            target.module.path.clone(),
            target.name.clone(),
            arguments.to_vec(),
        );
        if self.started.insert(key) {
            let step = target.definition().step.clone();
            call.follow(step, |call| self.run_recipe(call, target, arguments));
        }
    }

    fn run_recipe(&mut self, call: &mut Call, target: &Target, arguments: &[Text]) {
        let definition = target.definition();
        let invocation = self.invocation.clone();
        let root = Rc::clone(&self.root);
        let mut scope = Scope {
            module: &target.module,
            invocation: &invocation,
            root_justfile: &root.path,
            source_file: &definition.source_file,
            directory: target.module.path.parent(),
            parameters: BTreeMap::new(),
            variables: BTreeMap::new(),
            depth: 0,
        };
        if Rc::ptr_eq(&target.module, &root) {
            scope.directory = self.directory.clone();
            scope.variables = self.overrides.clone();
        }
        if let Some(setting) = target.module.settings.get("working-directory") {
            let directory = scope.evaluate(call, setting);
            scope.directory = call.real_path(&scope.directory.join_path(directory));
        }

        let positional = bind(call, &mut scope, definition, arguments);
        self.run_dependencies(call, &mut scope, target, &definition.recipe.before);

        enter(call, &mut scope, definition);
        self.run_body(call, &mut scope, target, &positional);
        call.process = invocation.clone();

        self.run_dependencies(call, &mut scope, target, &definition.recipe.after);
    }

    fn run_dependencies(
        &mut self,
        call: &mut Call,
        scope: &mut Scope,
        parent: &Target,
        dependencies: &[Dependency],
    ) {
        if self.args.has("--no-deps") {
            return;
        }

        for dependency in dependencies {
            let arguments = scope.evaluate_all(call, &dependency.arguments);
            let path = [Text::from(dependency.path.as_str())];
            if let Some(target) = resolve(call, &parent.module, &mut path.as_slice()) {
                self.run_once(call, &target, &arguments);
            }
        }
    }

    fn run_body(&self, call: &mut Call, scope: &mut Scope, target: &Target, positional: &[Text]) {
        let definition = target.definition();
        let lines = scope.evaluate_all(call, &definition.recipe.lines);
        let is_positional = target.module.is_set("positional-arguments")
            || definition.attribute("positional-arguments").is_some();
        let positional = if is_positional { positional } else { &[] };

        let script = Text::join(&lines, "\n");
        if let Some(program) = script_interpreter(call, scope, definition, &script) {
            interpreter::run_script(call, &program, script + "\n", positional);
            return;
        }

        let shell = self.shell(call, scope);
        let arguments = if is_positional {
            prepend(target.name.as_str(), positional)
        } else {
            Vec::new()
        };
        for command in commands(&lines) {
            interpreter::run_inline(call, &shell, command, &arguments);
        }
    }

    fn shell(&self, call: &mut Call, scope: &mut Scope) -> Vec<Text> {
        if let Some(shell) = self.args.value("--shell") {
            let options: Vec<Text> = self.args.values("--shell-arg").cloned().collect();
            if options.is_empty() {
                return vec![shell.clone(), DEFAULT_SHELL[1].into()];
            }
            return prepend(shell, &options);
        }

        if call.trace.machine.flavor() == Flavor::Windows {
            if let Some(shell) = command_setting(call, scope, "windows-shell") {
                return shell;
            }
            if scope.module.is_set("windows-powershell") {
                return vec!["powershell".into(), "-Command".into()];
            }
        }
        command_setting(call, scope, "shell")
            .unwrap_or_else(|| DEFAULT_SHELL.map(Text::from).into())
    }
}

/// Takes the words that name a recipe, such as `build`, `docs build` or `docs::build`. Where the
/// words end, the default recipe is meant.
fn resolve(call: &mut Call, start: &Rc<Module>, words: &mut &[Text]) -> Option<Target> {
    let mut module = Rc::clone(start);
    let mut path = String::new();

    for _ in 0..MAX_PATH_STEPS {
        if path.is_empty() {
            path = match words.split_off_first() {
                Some(word) => word.known()?.to_owned(),
                None if module.is_set("default-list") => return None,
                None => module.default_recipe.clone()?,
            };
        }

        let (name, rest) = path.split_once("::").unwrap_or((&path, ""));
        if module.recipes.contains_key(name) {
            let name = name.to_owned();
            return Some(Target { module, name });
        }
        if let Some(target) = module.aliases.get(name) {
            path = target.clone();
        } else {
            module = Rc::new(module.load_submodule(call, name)?);
            path = rest.to_owned();
        }
    }
    None
}

/// How many of the `available` words a recipe takes, or `None` if they are too few.
fn argument_count(definition: &Definition, available: usize) -> Option<usize> {
    if definition.attribute("arg").is_some() {
        return Some(available);
    }

    let parameters = &definition.recipe.parameters;
    if parameters
        .iter()
        .filter(|parameter| is_required(parameter))
        .count()
        > available
    {
        return None;
    }
    match parameters.last() {
        Some(last) if last.count != Count::One => Some(available),
        _ => Some(parameters.len().min(available)),
    }
}

fn is_required(parameter: &Parameter) -> bool {
    parameter.default.is_none() && parameter.count != Count::Any
}

/// Gives each parameter its value, and returns the recipe's positional arguments.
fn bind(
    call: &mut Call,
    scope: &mut Scope,
    definition: &Definition,
    arguments: &[Text],
) -> Vec<Text> {
    // `[arg]` can turn a parameter into an option. Which word then goes where is not worked out.
    let has_options = definition.attribute("arg").is_some()
        && arguments.iter().any(|argument| argument.starts_with('-'));

    let mut positional = Vec::new();
    let mut rest = arguments;
    for parameter in &definition.recipe.parameters {
        let count = if parameter.count == Count::One {
            rest.len().min(1)
        } else {
            rest.len()
        };
        let (given, later) = rest.split_at(count);
        rest = later;

        let values = match &parameter.default {
            _ if has_options => vec![Text::unknown()],
            Some(default) if given.is_empty() => vec![scope.evaluate(call, default)],
            _ => given.to_vec(),
        };
        scope
            .parameters
            .insert(parameter.name.clone(), Text::join(&values, " "));
        positional.extend(values);
    }
    positional
}

/// Gives `call` the variables and the directory that the body of a recipe has.
fn enter(call: &mut Call, scope: &mut Scope, definition: &Definition) {
    let module = scope.module;
    let exports_all = module.is_set("export");
    for (name, assignment) in &module.assignments {
        if exports_all || assignment.is_exported {
            let value = scope.variable(call, name);
            call.process.variables.set(name, value);
        }
    }
    for parameter in &definition.recipe.parameters {
        if exports_all || parameter.is_exported {
            call.process
                .variables
                .set(&parameter.name, &scope.parameters[&parameter.name]);
        }
    }
    for attribute in &definition.attributes {
        if attribute.name == "env"
            && let [name, value] = scope.evaluate_all(call, &attribute.arguments).as_slice()
            && let Some(name) = name.known()
        {
            call.process.variables.set(name, value);
        }
    }

    if let Some([directory]) = definition.attribute("working-directory") {
        let directory = scope.evaluate(call, directory);
        call.change_directory(&scope.directory.join_path(directory));
    } else if definition.attribute("no-cd").is_none() && !module.is_set("no-cd") {
        call.change_directory(&scope.directory);
    }
}

/// The program that gets the whole body as a script, if it is not run line by line.
fn script_interpreter(
    call: &mut Call,
    scope: &mut Scope,
    definition: &Definition,
    body: &Text,
) -> Option<Vec<Text>> {
    match definition.attribute("script") {
        Some([]) => {}
        Some(command) => return Some(scope.evaluate_all(call, command)),
        None if body.starts_with("#!") => return interpreter::shebang(body),
        None if scope.module.is_set("default-script")
            && definition.attribute("shell").is_none() => {}
        None => return None,
    }

    let setting = command_setting(call, scope, "script-interpreter");
    Some(setting.unwrap_or_else(|| DEFAULT_SCRIPT_INTERPRETER.map(Text::from).into()))
}

/// The words of a setting such as `set shell := ["bash", "-c"]`.
fn command_setting(call: &mut Call, scope: &mut Scope, name: &str) -> Option<Vec<Text>> {
    match scope.module.settings.get(name)? {
        Expression::List(words) => Some(scope.evaluate_all(call, words)),
        _ => Some(vec![Text::unknown()]),
    }
}

/// Joins the lines that end in a backslash with the next, and drops the prefixes `@` and `-`.
fn commands(lines: &[Text]) -> Vec<Text> {
    let mut commands = Vec::new();
    let mut command = Text::default();
    for line in lines {
        let line = if command.is_empty() {
            line.trim_start_matches(['@', '-'])
        } else {
            line.trim_start_matches([' ', '\t'])
        };

        match line.strip_suffix('\\') {
            Some(start) => command.push(start),
            None => commands.push(std::mem::take(&mut command) + line),
        }
    }
    commands
}
