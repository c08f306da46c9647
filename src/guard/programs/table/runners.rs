//! Programs that run another one on this machine. `ssh` and `docker run` run theirs elsewhere, so
//! they have no row.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::row::{Row, program};
use crate::guard::trace::Reach;

pub const ROWS: &[Row] = &[
    program(
        "nohup setsid chronic unbuffer busybox cross-env command exec winpty wsl shx \
         corepack noglob nocorrect",
    )
    .runs_command(),
    // rtk shortens a command's output. Some of its subcommands are its own.
    program("rtk")
        .value_options("-c")
        .options_end_at_first_operand()
        .custom(rtk),
    program("env")
        .value_options("-u -a -P --unset --argv0 -S --split-string")
        .directory_options("-C --chdir")
        .options_end_at_first_operand()
        .custom(shell_code_or_command),
    program("sudo doas")
        .value_options(
            "-u -g -p -h -r -t -T -R -U -C --user --group --prompt --host --role --type --chroot \
             --close-from --command-timeout --other-user",
        )
        .directory_options("-D --chdir")
        .unless("-l --list")
        .runs_command(),
    program("nice ionice")
        .value_options("-n -c -p --adjustment --class --classdata")
        .runs_command(),
    program("caffeinate").value_options("-t -w").runs_command(),
    program("timeout gtimeout")
        .value_options("-s -k --signal --kill-after")
        .runs_command_after(1),
    program("repeat")
        .options_end_at_first_operand()
        .custom(repeat),
    program("taskset chrt faketime").runs_command_after(1),
    program("stdbuf gstdbuf")
        .value_options("-i -o -e --input --output --error")
        .runs_command(),
    program("time gtime")
        .value_options("-f --format")
        .output_options("-o --output")
        .runs_command(),
    program("strace ltrace")
        .value_options(
            "-e -p -s -a -b -u -E -I -O -P -S -U -X --trace --signal --status --attach --user \
             --env --string-limit --trace-path",
        )
        .output_options("-o --output")
        .runs_command(),
    program("xvfb-run")
        .value_options(
            "-s -n -e -f -p -w --server-args --server-num --error-file --auth-file --wait",
        )
        .runs_command(),
    program("dotenv dotenvx op doppler infisical")
        .subcommands("run")
        .value_options("-e -f -p -c --env --env-file --file --project --config --path")
        .runs_command(),
    program("dotenv dotenv-cli env-cmd")
        .value_options("-e -v -c -f")
        .runs_command(),
    // These run a command in the environment of a project or a package.
    program("npx pnpx bunx")
        .value_options(
            "-p --package -c --call -w --workspace --registry --cache --loglevel --prefix",
        )
        .ignores_dry_run()
        .options_end_at_first_operand()
        .custom(shell_code_or_command),
    program("uvx")
        .value_options(
            "-p -w -i -c --python --from --with --with-editable --with-requirements \
             --constraints --index --index-url --default-index --extra-index-url --exclude-newer \
             --cache-dir --env-file --color --project",
        )
        .directory_options("--directory")
        .runs_command(),
    program("poetry pipenv pdm hatch pipx rye pixi")
        .subcommands("run")
        .value_options("--spec -e --environment --python --manifest-path -P --project")
        .directory_options("-C --directory")
        .runs_command(),
    program("conda mamba micromamba")
        .subcommands("run")
        .value_options("-n --name -p --prefix")
        .directory_options("--cwd")
        .runs_command(),
    program("bundle bundler asdf rbenv pyenv composer")
        .subcommands("exec")
        .runs_command(),
    // Sail runs these in a container that has the project mounted.
    program("sail")
        .subcommands("artisan composer pint")
        .custom(sail),
    program("rustup direnv")
        .subcommands("run exec")
        .runs_command_after(1),
    program("nix")
        .subcommands("develop shell")
        .last_options("-c --command")
        .custom(nix_command),
    program("devbox fnm volta")
        .subcommands("run exec")
        .value_options("--using --node")
        .runs_command(),
    program("xcrun arch")
        .single_dash_long_options()
        .value_options("-sdk --sdk --toolchain -arch")
        .unless("-f --find -find")
        .runs_command(),
    // These hand their command to a shell.
    program("script")
        .value_options("-c -E -m -o --command --echo --logging-format --output-limit")
        .output_options("-I -O -B -T --log-in --log-out --log-io --log-timing")
        .custom(script),
    program("su runuser nix-shell")
        .value_options("-c --command --run -s --shell")
        .custom(shell_code_or_command),
    program("flock")
        .value_options("-w -E --timeout --wait --conflict-exit-code -c --command")
        .options_end_at_first_operand()
        .custom(flock),
    program("watch")
        .value_options("-n -q --interval --equexit")
        .options_end_at_first_operand()
        .runs_shell_code(),
    program("hyperfine")
        .value_options(
            "-w -r -m -M -n -p -s -c -S -u --warmup --runs --min-runs --max-runs --prepare \
             --setup --cleanup --command-name --shell --time-unit --style",
        )
        .output_options("--export-json --export-csv --export-markdown")
        .custom(shell_code_in_each_operand),
];

/// Runs the shell code that an option gives, or else the command in the operands.
fn shell_code_or_command(call: &mut Call, args: &Args) {
    if let Some(code) = args.value("-c --call --command --run -S --split-string") {
        call.run_shell(code);
        return;
    }

    // For `env` and `su`, a lone `-` is an option.
    match args.operands.split_first() {
        Some((first, command)) if first == "-" => call.run(command),
        _ => call.run(&args.operands),
    }
}

/// `rtk COMMAND`, or `rtk SUBCOMMAND COMMAND` for a subcommand that runs any command.
fn rtk(call: &mut Call, args: &Args) {
    let Some((first, rest)) = args.operands.split_first() else {
        return;
    };

    match (first.known().unwrap_or_default(), rest) {
        ("run", [option, code]) if option.is_one_of("-c --command") => call.run_shell(code),
        ("proxy" | "run" | "err" | "test" | "summary", [code]) => call.run_shell(code),
        ("proxy" | "run" | "err" | "test" | "summary", _) => {
            call.run(rest.strip_prefix(&["--".into()]).unwrap_or(rest));
        }
        // The linter is ESLint unless the next word names another.
        ("lint", [linter, ..]) if linter.is_one_of("eslint biome ruff") => call.run(rest),
        ("lint", _) => call.run_program("eslint", rest),
        _ => call.run(&args.operands),
    }
}

/// zsh's `repeat COUNT COMMAND` and `repeat COUNT { COMMAND }`, which bash parses as one command.
fn repeat(call: &mut Call, args: &Args) {
    match args.operands_from(1) {
        [open, command @ .., close] if open == "{" && close == "}" => call.run(command),
        command => call.run(command),
    }
}

fn sail(call: &mut Call, _: &Args) {
    call.run(call.words);
}

/// `nix develop [FLAKE] -c COMMAND`
fn nix_command(call: &mut Call, _: &Args) {
    let words = call.words;
    if let Some(option) = words.iter().position(|word| word.is_one_of("-c --command")) {
        call.run(&words[option + 1..]);
    }
}

/// `script [-c CODE] [LOG [COMMAND]]`
fn script(call: &mut Call, args: &Args) {
    if !args.has("-I -O -B --log-in --log-out --log-io") {
        call.write(args.operand_or(0, "typescript"), Reach::Content);
    }

    // On macOS the command follows the log, and the options after it are the command's.
    if let [log, _, ..] = args.operands.as_slice() {
        let mut from_log = call.words.splitn(2, |word| word == log);
        call.run(from_log.nth(1).unwrap_or_default());
        return;
    }

    for code in args.values("-c --command") {
        call.run_shell(code);
    }
}

/// `flock FILE COMMAND` or `flock FILE -c CODE`.
fn flock(call: &mut Call, args: &Args) {
    // With nothing after it, the operand is a file descriptor.
    let [lock_file, first, rest @ ..] = args.operands.as_slice() else {
        return;
    };

    call.write(lock_file, Reach::IfAbsent);
    if first.is_one_of("-c --command") {
        call.run_shell(&Text::join(rest, " "));
    } else {
        call.run_program(first, rest);
    }
}

fn shell_code_in_each_operand(call: &mut Call, args: &Args) {
    let hooks = args.values("-p -s --prepare --setup --cleanup");
    for code in hooks.chain(&args.operands) {
        call.run_shell(code);
    }
}
