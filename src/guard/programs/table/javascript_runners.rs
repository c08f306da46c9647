//! Programs that run several scripts of `package.json`, in one package or across a workspace.

use std::collections::BTreeSet;

use super::javascript_scripts::{self as scripts, Manager, Root};
use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::row::{Row, program};
use crate::guard::project::task_files::{DenoTasks, TurboTasks};
use crate::guard::project::workspace::Workspace;

/// The subcommands of `turbo` that are not the name of a task.
const TURBO_SUBCOMMANDS: &str = "\
    bin boundaries daemon gen generate info link login logout ls prune query scan telemetry unlink";

pub const ROWS: &[Row] = &[
    program("npm-run-all npm-run-all2 run-s run-p")
        .value_options("--max-parallel --npm-path")
        .custom(npm_run_all),
    program("concurrently conc")
        .value_options(
            "-m --max-processes -n --names --name-separator -s --success -p --prefix -c \
             --prefix-colors -l --prefix-length -t --timestamp-format --hide --restart-tries \
             --restart-after --default-input-target --kill-signal",
        )
        .ignores_dry_run()
        .custom(concurrently),
    program("turbo")
        .value_options(
            "-F --filter --concurrency --cache --cache-dir --log-order --log-prefix --output-logs \
             --env-mode --ui --team --token",
        )
        .directory_options("--cwd")
        .unless("--dry --graph -h")
        .custom(turbo),
    program("lerna")
        .subcommands("run exec")
        .ignores_dry_run()
        .value_options("--scope --ignore --concurrency --loglevel --npm-client")
        .custom(lerna),
    program("deno")
        .subcommands("task")
        .value_options("-c --config")
        .directory_options("--cwd")
        .options_end_at_first_operand()
        .custom(deno_task),
    program("cross-env-shell")
        .options_end_at_first_operand()
        .custom(cross_env_shell),
];

/// The operands before `--`, and those after it.
fn split_at_double_dash(args: &Args) -> (&[Text], &[Text]) {
    let end = args.double_dash.unwrap_or(args.operands.len());
    args.operands.split_at(end)
}

/// Puts `arguments` in place of `{@}`, `{*}`, `{1}`, `{2}` and so on.
fn fill_placeholders(code: &Text, arguments: &[Text]) -> Text {
    let all = Text::join(arguments.iter().map(scripts::quoted), " ");
    let mut filled = code.replace("{@}", &all).replace("{*}", &all);
    for number in 1..=9 {
        let argument = arguments.get(number - 1).map(scripts::quoted);
        let placeholder = Text::from(format!("{{{number}}}"));
        filled = filled.replace(&placeholder, argument.unwrap_or_default());
    }
    filled
}

/// Each operand is a pattern for names of scripts, which arguments may follow.
fn npm_run_all(call: &mut Call, args: &Args) {
    let Some(package) = scripts::nearest_package(call) else {
        return;
    };

    let (tasks, arguments) = split_at_double_dash(args);
    for task in tasks {
        let task = fill_placeholders(task, arguments);
        let (pattern, rest) = task.split_once(' ').unwrap_or((task, Text::default()));
        let Some(pattern) = pattern.known() else {
            call.trace.note_opaque();
            continue;
        };

        for name in package.script_names() {
            if matches_script_pattern(pattern, name) {
                run_with_own_manager(call, name, &rest);
            }
        }
    }
}

/// In the patterns of npm-run-all, `:` separates names as `/` does in a path.
fn matches_script_pattern(pattern: &str, name: &str) -> bool {
    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    glob::Pattern::new(&pattern.replace(':', "/"))
        .is_ok_and(|pattern| pattern.matches_with(&name.replace(':', "/"), options))
}

/// Runs a script through the package manager that has started the runner.
fn run_with_own_manager(call: &mut Call, name: &str, rest: &Text) {
    let manager = match call.process.variables.get("npm_execpath") {
        Some([manager]) => manager.clone(),
        _ => "npm".into(),
    };
    call.run_shell(&(manager + " run " + scripts::quoted(&name.into()) + " " + rest));
}

/// Each operand is shell code, or a shorthand such as `npm:lint:*`.
fn concurrently(call: &mut Call, args: &Args) {
    let (commands, arguments) = if args.has("-P --passthrough-arguments") {
        split_at_double_dash(args)
    } else {
        (args.operands.as_slice(), &[][..])
    };

    for command in commands {
        let command = fill_placeholders(command, arguments);
        let Some((manager, script)) = command.split_once(':') else {
            call.run_shell(&command);
            continue;
        };
        let runner = match manager.known() {
            Some("npm" | "pnpm" | "yarn" | "bun") => manager + " run ",
            Some("node") => "node --run ".into(),
            Some("deno") => "deno task ".into(),
            _ => {
                call.run_shell(&command);
                continue;
            }
        };

        let (pattern, rest) = script.split_once(' ').unwrap_or((script, Text::default()));
        for name in scripts_for_wildcard(call, &pattern) {
            call.run_shell(&(&runner + scripts::quoted(&name) + " " + &rest));
        }
    }
}

/// The scripts that concurrently runs for `lint:*`, or for `lint:*(!fix)`, which leaves some out.
fn scripts_for_wildcard(call: &mut Call, pattern: &Text) -> Vec<Text> {
    let (pattern, omitted) = match pattern.split_once("(!") {
        Some((pattern, omitted)) => (pattern, omitted.before(')').split('|').collect()),
        None => (pattern.clone(), Vec::new()),
    };
    let Some((start, end)) = pattern.split_once('*') else {
        return vec![pattern];
    };
    let Some(package) = scripts::nearest_package(call) else {
        return Vec::new();
    };

    let mut names = Vec::new();
    for name in package.script_names().into_iter().map(Text::from) {
        let is_omitted = omitted.iter().any(|part| name.contains(part));
        if name.starts_with(&start) && name.ends_with(&end) && !is_omitted {
            names.push(name);
        }
    }
    names
}

/// `turbo [run] TASK... [-- ARGUMENT...]`, with the tasks that `turbo.json` puts before them.
fn turbo(call: &mut Call, args: &Args) {
    let (tasks, passed) = split_at_double_dash(args);
    let tasks = match tasks {
        [first, ..] if first.is_one_of(TURBO_SUBCOMMANDS) => return call.trace.note_opaque(),
        [first, rest @ ..] if first.is_one_of("run watch") => rest,
        _ => tasks,
    };

    let Some(workspace) = Workspace::around(call.trace, &call.process.cwd) else {
        call.trace.note_opaque();
        return;
    };

    // Within a package, turbo runs only that package's tasks.
    let mut filters: Vec<Text> = args.values("-F --filter").cloned().collect();
    if filters.is_empty()
        && let Some(package) = scripts::nearest_package(call)
        && package.directory() != workspace.directory
    {
        filters.push(package.name().into());
    }

    let Some(selected) = workspace.select(call.trace, &filters, &workspace.directory) else {
        call.trace.note_opaque();
        return;
    };

    let config = TurboTasks::read(call.trace, &workspace.directory);
    let names: Vec<String> = tasks.iter().map(Text::for_people).collect();
    for task in config.plan(call.trace, &workspace, &selected, &names) {
        let is_named = names.iter().any(|name| name.ends_with(&task.name));
        if !is_named && args.has("--only") {
            continue;
        }

        let package = &workspace.packages[task.package];
        let passed = if is_named { passed } else { &[] };
        scripts::run(call, Manager::Npm, package, &task.name, passed);
    }
}

/// `lerna run NAME [-- ARGUMENT...]` and `lerna exec -- COMMAND`
fn lerna(call: &mut Call, args: &Args) {
    let mut filters: Vec<Text> = args.values("--scope").cloned().collect();
    for ignored in args.values("--ignore") {
        filters.push(Text::from("!") + ignored);
    }

    let packages = scripts::select(call, &filters, Root::Excluded);
    scripts::in_each(call, &packages, |call, package| {
        if args.subcommand[0] == "exec" {
            call.run_shell(&Text::join(&args.operands, " "));
        } else if let Some((name, passed)) = args.operands.split_first() {
            scripts::run(call, Manager::Npm, package, &name.for_people(), passed);
        }
    });
}

/// `deno task NAME [ARGUMENT...]`. A task of `deno.json` wins over a script of `package.json`.
fn deno_task(call: &mut Call, args: &Args) {
    let Some((name, passed)) = args.operands.split_first() else {
        return;
    };
    let name = name.for_people();

    let config = DenoTasks::around(call.trace, &call.process.cwd);
    let Some(config) = config.filter(|config| config.has(&name)) else {
        if let Some(package) = scripts::nearest_package(call) {
            scripts::run(call, Manager::Runtime, &package, &name, passed);
        }
        return;
    };

    let mut seen = BTreeSet::new();
    let mut pending = vec![name.clone()];
    while let Some(task) = pending.pop() {
        if !seen.insert(task.clone()) {
            continue;
        }

        pending.extend(config.dependencies(&task));
        let passed = if task == name { passed } else { &[] };
        let code = scripts::with_arguments(config.command(&task), passed);
        call.follow(config.file.task_step(&task), |call| {
            if !args.has("--cwd") {
                call.process.cwd = config.file.directory();
            }
            call.run_shell(&code);
        });
    }
}

/// `cross-env-shell NAME=VALUE... CODE`
fn cross_env_shell(call: &mut Call, args: &Args) {
    let count = args
        .operands
        .iter()
        .take_while(|word| word.contains('=') && !word.before('=').contains(' '))
        .count();
    let (assignments, code) = args.operands.split_at(count);

    let shell = ["sh".into(), "-c".into(), Text::join(code, " ")];
    call.run(&[assignments, &shell].concat());
}
