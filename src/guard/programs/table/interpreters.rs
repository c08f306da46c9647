//! Programs that run code. This module finds the code and its arguments, and hands them to `shell`
//! or `script`.
//!
//! Code is read if it is on the command line, in the program's input, or in a file that the same
//! command wrote. A script of the project is followed, as `script_files` decides.

use super::javascript_scripts::{self, Manager};
use crate::guard::call::args::Args;
use crate::guard::call::{Call, STDIN_NAMES, prepend};
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::process::OWN_PATH;
use crate::guard::programs::row::{Row, program};
use crate::guard::project::script_files;
use crate::guard::project_file::ProjectFile;
use crate::guard::script::{self, Language};
use crate::guard::shell;
use crate::guard::trace::Reach;
use crate::guard::write::Limit;

pub const ROWS: &[Row] = &[
    program("sh bash zsh dash ksh ash fish")
        .value_options("-o -O --rcfile")
        .options_end_at_first_operand()
        .unless("-n")
        .custom(posix_shell),
    program("python pypy py ipython")
        .value_options("-c -m -W -X")
        .options_end_at_first_operand()
        .last_options("-c -m")
        .custom(python),
    program("node nodejs tsx ts-node ts-node-esm vite-node jiti esno zx")
        .value_options(
            "-e --eval -r --require --import --input-type --loader --experimental-loader --run \
             --env-file -C --conditions --tsconfig -P --project -O --compiler-options",
        )
        .options_end_at_first_operand()
        .unless("-c --check")
        .custom(node),
    program("deno").subcommands("eval").custom(deno_eval),
    program("deno")
        .subcommands("run")
        .value_options("-c --config --import-map")
        .options_end_at_first_operand()
        .custom(deno_run),
    program("bun")
        .subcommands("-")
        .value_options("-e --eval")
        .custom(node),
    program("awk gawk mawk nawk")
        .value_options("-F -v -f -i -e --include")
        .custom(awk),
    program("perl")
        .value_options("-e -E -I")
        .attached_value_options("-i -M -m -F -C -x")
        .options_end_at_first_operand()
        .custom(perl),
    program("ruby")
        .value_options("-e -I -r")
        .attached_value_options("-i -F")
        .options_end_at_first_operand()
        .custom(ruby),
    program("php")
        .value_options("-r -d -c")
        .options_end_at_first_operand()
        .unless("-l --syntax-check")
        .custom(php),
    program("pwsh powershell")
        .single_dash_long_options()
        .custom(powershell),
    program("cmd").options_end_at_first_operand().custom(cmd),
];

/// What an interpreter is asked to run.
struct Script<'a> {
    /// `None` if the command does not supply it.
    code: Option<Text>,
    /// The path of a file that may be the project's, if the command does not supply the code.
    path: Option<&'a Text>,
    arguments: &'a [Text],
}

impl<'a> Script<'a> {
    /// Code that is on the command line.
    fn inline(code: &Text, arguments: &'a [Text]) -> Self {
        Self {
            code: Some(code.clone()),
            path: None,
            arguments,
        }
    }

    /// Code that is in the program's input, which is then used up.
    fn from_stdin(call: &mut Call, arguments: &'a [Text]) -> Self {
        Self {
            code: call.process.stdin.take(),
            path: None,
            arguments,
        }
    }

    /// Reads `[FILE [ARGUMENT...]]`. Without a file, the code is in the program's input.
    fn from_operands(call: &mut Call, operands: &'a [Text]) -> Self {
        let Some((file, arguments)) = operands.split_first() else {
            return Self::from_stdin(call, &[]);
        };
        if file.is_one_of(STDIN_NAMES) {
            return Self::from_stdin(call, arguments);
        }

        let path = call.real_path(file);
        call.process.variables.set(OWN_PATH, path);
        let code = call.content(file);
        Self {
            path: code.is_none().then_some(file),
            code,
            arguments,
        }
    }

    /// The project's file that is to be followed, if the code is in one.
    fn project_file(&self, call: &mut Call) -> Option<ProjectFile> {
        script_files::read(call.trace, &call.process.cwd, self.path?, self.arguments)
    }

    /// Analyses the code, which sees `command_line` as its arguments.
    fn run(self, call: &mut Call, language: Language, command_line: &[Text]) {
        let Some(file) = self.project_file(call) else {
            interpret(call, language, self.code, command_line);
            return;
        };

        let language = match language {
            Language::JavaScript if file.name.ends_with("sx") => Language::Tsx,
            Language::JavaScript if !file.name.ends_with("js") => Language::TypeScript,
            other => other,
        };

        // What the script imports is not read.
        call.trace.note_opaque();
        call.follow(file.script_step(), |call| {
            interpret(call, language, Some(file.text.into()), command_line);
        });
    }
}

/// Code of which nothing is known is free.
fn interpret(call: &mut Call, language: Language, code: Option<Text>, arguments: &[Text]) {
    if let Some(code) = code
        && code.trim() != Unknown::Any
    {
        script::run(call.trace, language, &code, &call.process, arguments);
    } else {
        call.trace.note_opaque();
    }
}

fn posix_shell(call: &mut Call, args: &Args) {
    // `name` becomes `$0`.
    let (script, name) = if args.has("-c")
        && let Some(code) = args.operands.first()
    {
        // `sh -c CODE [NAME [ARGUMENT...]]`
        (
            Script::inline(code, args.operands_from(2)),
            args.operand_or(1, "sh"),
        )
    } else if args.has("-s") {
        (Script::from_stdin(call, &args.operands), "sh".into())
    } else {
        (
            Script::from_operands(call, &args.operands),
            args.operand_or(0, "sh"),
        )
    };

    // The grammar of fish is another.
    if call.label != "fish"
        && let Some(file) = script.project_file(call)
    {
        call.follow(file.script_step(), |call| {
            call.process.variables.set(OWN_PATH, &file.path);
            let arguments = prepend(&file.path, script.arguments);
            run_shell_code(call, args, file.text.into(), &arguments);
        });
        return;
    }

    match script.code {
        Some(code) => run_shell_code(call, args, code, &prepend(name, script.arguments)),
        None => call.trace.note_opaque(),
    }
}

/// `arguments` start with `$0`.
fn run_shell_code(call: &mut Call, args: &Args, mut code: Text, arguments: &[Text]) {
    if args.has("-e") {
        code = Text::from("set -e\n") + code;
    }

    let output = shell::run(call.trace, &code, &call.process, arguments);
    call.print(output);
}

fn python(call: &mut Call, args: &Args) {
    // A module is looked up in the table like a program. It keeps the directory of the interpreter,
    // so that `.venv/bin/python -m pip` installs where `.venv/bin/pip` would.
    if let Some(module) = args.value("-m") {
        if let Some(file) = script_files::python_module(call.trace, &call.process.cwd, module) {
            call.run_program("python", &prepend(file, &args.operands));
        } else if call.program.contains(['/', '\\']) {
            call.run_program(call.program.parent() + "/" + module, &args.operands);
        } else {
            call.run_program(module, &args.operands);
        }
        return;
    }

    if let Some((file, arguments)) = args.operands.split_first()
        && file.is_one_of("manage.py ./manage.py")
    {
        call.run_program("django-admin", arguments);
        return;
    }

    let script = match args.value("-c") {
        Some(code) => Script::inline(code, &args.operands),
        None => Script::from_operands(call, &args.operands),
    };
    // `sys.argv` starts with the script.
    let sys_argv = prepend("-", script.arguments);
    script.run(call, Language::Python, &sys_argv);
}

fn node(call: &mut Call, args: &Args) {
    if let Some(name) = args.value("--run") {
        if let Some(package) = javascript_scripts::nearest_package(call) {
            let name = name.for_people();
            javascript_scripts::run(call, Manager::Runtime, &package, &name, &args.operands);
        }
        return;
    }

    // `process.argv` starts with node, and then has the script unless the code is inline.
    let mut process_argv = vec![Text::from("node")];

    let script = if let Some(code) = args.value("-e --eval --print") {
        Script::inline(code, &args.operands)
    } else if args.has("-p --print")
        && let Some((code, arguments)) = args.operands.split_first()
    {
        Script::inline(code, arguments)
    } else {
        process_argv.push("-".into());
        Script::from_operands(call, &args.operands)
    };

    process_argv.extend_from_slice(script.arguments);
    script.run(call, Language::JavaScript, &process_argv);
}

fn deno_run(call: &mut Call, args: &Args) {
    call.run_program("node", &args.operands);
}

fn deno_eval(call: &mut Call, args: &Args) {
    let code = args.operands.first().cloned();
    interpret(call, Language::JavaScript, code, &[]);
}

/// `awk CODE [FILE | NAME=VALUE]...`, unless an option gives the code.
fn awk(call: &mut Call, args: &Args) {
    let mut assignments: Vec<Text> = args
        .values("-v")
        .filter(|value| value.contains('='))
        .cloned()
        .collect();
    let mut files = Vec::new();
    for operand in args.operands_after_first_unless("-f -e") {
        if operand.contains('=') {
            assignments.push(operand.clone());
        } else {
            files.push(operand);
        }
    }

    let edits_in_place = args
        .values("-i --include")
        .any(|library| library.starts_with("inplace"));
    if edits_in_place {
        call.write_all(files, Reach::Content);
    }

    let code = match args.value("-f") {
        Some(file) => call.content(file),
        None => args.value("-e").or(args.operands.first()).cloned(),
    };
    interpret(call, Language::Awk, code, &assignments);
}

fn perl(call: &mut Call, args: &Args) {
    perl_or_ruby(call, args, Language::Perl);
}

fn ruby(call: &mut Call, args: &Args) {
    perl_or_ruby(call, args, Language::Ruby);
}

/// Both take lines of code with `-e`, and edit their arguments in place with `-i`.
fn perl_or_ruby(call: &mut Call, args: &Args, language: Language) {
    let script = if args.has("-e -E") {
        Script::inline(&Text::join(args.values("-e -E"), "\n"), &args.operands)
    } else {
        Script::from_operands(call, &args.operands)
    };

    if args.has("-i") {
        call.write_all(script.arguments, Reach::Content);
    }
    interpret(call, language, script.code, script.arguments);
}

fn php(call: &mut Call, args: &Args) {
    let script = match args.value("-r") {
        Some(code) => Script::inline(code, &args.operands),
        None => Script::from_operands(call, &args.operands),
    };

    match script.path.and_then(php_tool) {
        Some(tool) => call.run_program(tool, script.arguments),
        None => interpret(call, Language::Php, script.code, script.arguments),
    }
}

/// The name of the program, if `file` is an installed tool or the console of a framework.
fn php_tool(file: &Text) -> Option<Text> {
    let name = file.file_name();
    let is_tool =
        file.parent().ends_with("vendor/bin") || name.is_one_of("artisan console composer");
    if is_tool {
        return Some(name);
    }
    name.strip_suffix(".phar")
}

/// PowerShell ignores the case of its options, so this reads the words itself.
fn powershell(call: &mut Call, _: &Args) {
    let mut words = call.words;
    while let Some(word) = words.split_off_first() {
        let option = word.to_lowercase();

        if option.is_one_of("-executionpolicy -ep -windowstyle -outputformat") {
            // The value is skipped, so that it is not taken for code.
            words.split_off_first();
        } else if option.is_one_of("-workingdirectory -wd") {
            if let Some(directory) = words.split_off_first() {
                call.change_directory(directory);
            }
        } else if option.is_one_of("-encodedcommand -enc -ec -e") {
            call.trace.give_up(Limit::Syntax);
            return;
        } else if option.is_one_of("-file -f -") || !option.starts_with('-') {
            let words = prepend(word, words);
            let script = powershell_script(call, &words);
            let arguments = script.arguments;
            script.run(call, Language::PowerShell, arguments);
            return;
        }
    }
}

/// The script that the words after PowerShell's other options stand for.
fn powershell_script<'a>(call: &mut Call, words: &'a [Text]) -> Script<'a> {
    let first = &words[0];
    if first.to_lowercase().is_one_of("-file -f") {
        return Script::from_operands(call, &words[1..]);
    }
    let is_file = first.to_lowercase().ends_with(".ps1") && !first.contains(' ');
    if first == "-" || is_file || call.content(first).is_some() {
        return Script::from_operands(call, words);
    }
    Script::inline(&Text::join(words, " "), &[])
}

/// `cmd /c LINE`. The line is translated into PowerShell, which has cmd's file commands as aliases.
fn cmd(call: &mut Call, args: &Args) {
    let line = Text::join(&args.operands, " ");
    let line = line.to_source();

    let mut words = Vec::new();
    for word in line.split_whitespace() {
        // PowerShell would take a switch such as `/q` for a path.
        let is_switch = word.starts_with('/') && word.trim_start_matches('/').len() == 1;
        if word == "&" {
            words.push(";");
        } else if !is_switch {
            words.push(word);
        }
    }

    let code = Text::from_source(&translate_cmd_variables(&words.join(" ")))
        .replace(">nul", ">$null")
        .replace("> nul", ">$null");
    interpret(call, Language::PowerShell, Some(code), &[]);
}

/// Turns each `%NAME%` into `${env:NAME}`.
fn translate_cmd_variables(line: &str) -> String {
    let mut translated = String::with_capacity(line.len());
    let mut is_name = false;
    for part in line.split('%') {
        if is_name {
            translated.extend(["${env:", part, "}"]);
        } else {
            translated.push_str(part);
        }
        is_name = !is_name;
    }
    translated
}
