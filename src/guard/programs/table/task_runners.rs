//! mise, just and make. The rows read their options, and `project` follows the tasks.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::programs::effect::Target::{OutputOptionsOnly, WorkingDirectory};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::project::{just, make, mise};
use crate::guard::trace::Reach;

const MISE: Program = program("mise")
    .value_options("-E --env -j --jobs --output --log-level")
    .directory_options("-C --cd")
    .unless("-h");

const MISE_RUN: Program = MISE
    .value_options(
        "-o -s --shell -t --tool --timeout --allow-env --allow-net --allow-read --allow-write",
    )
    .options_end_at_first_operand()
    .unless("-n");

/// The other commands of mise. Each hides a task of the same name from `mise NAME`.
const MISE_COMMANDS: &str = "activate alias backends b cache config cfg deactivate edit en \
    generate gen github implode install i install-into link ln mcp plugins p prepare prep prune \
    reshim self-update settings shell sh shell-alias sync tasks task t test-tool tool-alias \
    tool-stub trust uninstall upgrade up";

pub const ROWS: &[Row] = &[
    MISE_RUN
        .subcommands("run r watch w tasks:run tasks:r task:run task:r t:run t:r")
        .custom(mise::run),
    MISE.subcommands("exec x")
        .value_options("-c --command")
        .custom(mise_exec),
    MISE.subcommands("use u unuse rm remove unset lock")
        .destination_options("-p --path --file")
        .unless("-g --global -n")
        .writes(WorkingDirectory),
    MISE.subcommands("set")
        .value_options("--file")
        .unless("-g --global")
        .custom(mise_set),
    MISE.subcommands("fmt")
        .unless("-c --check -s --stdin")
        .writes(WorkingDirectory),
    MISE.subcommands(
        "- bin-paths completion current doctor dr env e help latest ls list ls-remote outdated \
         registry search tool version v where which tasks:ls tasks:info tasks:deps",
    )
    .writes(OutputOptionsOnly),
    MISE_RUN.custom(mise_shorthand),
    program("just")
        .value_options(
            "-f --justfile -d --working-directory --set --shell --shell-arg --color \
             --command-color -E --dotenv-path --dotenv-filename --tempdir --timestamp-format \
             --ceiling --chooser --cygpath --jobs -c --command",
        )
        .options_end_at_first_operand()
        .last_options("-c --command")
        .unless(
            "-n -l --list -s --show --summary --dump --json --evaluate --variables --groups \
             --usage --changelog --completions --man --check -h -V",
        )
        .custom(just::run),
    program("make gmake gnumake mingw32-make")
        .value_options(
            "-f --file --makefile -I --include-dir -o --old-file --assume-old -W --what-if \
             --new-file --assume-new -E --eval",
        )
        .attached_value_options("-j -l -O")
        .directory_options("-C --directory")
        .unless("-n --just-print --recon -q --question -h -v")
        .custom(make::run),
];

/// `mise exec [TOOL...] -- COMMAND` or `mise exec [TOOL...] -c CODE`.
fn mise_exec(call: &mut Call, args: &Args) {
    match args.value("-c --command") {
        Some(code) => call.run_shell(code),
        None => call.run(args.after_double_dash().unwrap_or_default()),
    }
}

/// `mise set NAME=VALUE...` saves the values. Without one, it prints them.
fn mise_set(call: &mut Call, args: &Args) {
    if !args.operands.iter().any(|operand| operand.contains('=')) {
        return;
    }

    match args.value("--file") {
        Some(file) => call.write(file, Reach::Content),
        None => call.write_working_directory(),
    }
}

/// `mise TASK` is short for `mise run TASK`.
fn mise_shorthand(call: &mut Call, args: &Args) {
    if !args.operand_or(0, "").is_one_of(MISE_COMMANDS) {
        mise::run(call, args);
    }
}
