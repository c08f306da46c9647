//! The managers of git hooks. A run counts as a write only if it is certain to run a fixer.
//!
//! Their YAML files are searched line by line for the usual layout. In any other layout no fixer
//! is found, which leaves the run to the audit.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::programs::effect::Target::WorkingDirectory;
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::strings::listed;

/// The ids of the well-known hooks of pre-commit that rewrite files unless they are told not to.
const FIXING_HOOKS: &str = "\
    ruff-format black black-jupyter isort pyupgrade prettier mdformat nbstripout \
    trailing-whitespace end-of-file-fixer mixed-line-ending requirements-txt-fixer clang-format \
    go-fmt go-imports go-mod-tidy terraform_fmt uv-lock";
const FIX_OPTIONS: &str = "--fix --write --autofix --in-place --write-changes";
const CHECK_OPTIONS: &str = "--check --check-only --diff --dry-run --fix=no --locked";

const HK: Program = program("hk")
    .value_options(
        "-e -g -j -p -S --exclude --glob --jobs --profile --step --skip-step --from-ref \
             --to-ref --stash --format",
    )
    .unless("-c --check -P --plan -W --why -h");
const PRE_COMMIT: Program = program("pre-commit pre_commit prek")
    .value_options(
        "-c -s -o --config --color --hook-stage --stage --from-ref --to-ref --source \
             --origin --skip --files",
    )
    .directory_options("-C --cd")
    .unless("-h");

pub const ROWS: &[Row] = &[
    HK.subcommands("fix f init").writes(WorkingDirectory),
    HK.only_with("-f --fix").writes(WorkingDirectory),
    PRE_COMMIT
        .subcommands("autoupdate auto-update migrate-config")
        .unless("--check")
        .writes(WorkingDirectory),
    PRE_COMMIT.subcommands("run -").custom(pre_commit_run),
    program("lefthook").subcommands("run").custom(lefthook_run),
];

/// One hook in the configuration of pre-commit.
struct Hook<'a> {
    id: &'a str,
    /// The words of its other settings, keys included.
    words: Vec<&'a str>,
}

impl Hook<'_> {
    fn has(&self, words: &str) -> bool {
        self.words.iter().any(|word| listed(words, word))
    }

    fn fixes(&self) -> bool {
        // A hook with an `entry` runs a command of its own, whatever its id.
        let is_known_fixer = listed(FIXING_HOOKS, self.id) && !self.has("entry:");
        (is_known_fixer || self.has(FIX_OPTIONS)) && !self.has(CHECK_OPTIONS)
    }

    fn runs_before_commit(&self) -> bool {
        !self.has("stages:") || self.has("pre-commit commit")
    }
}

/// `pre-commit run [HOOK] [--files FILE...]`
fn pre_commit_run(call: &mut Call, args: &Args) {
    let file = match args.value("-c --config") {
        Some(path) => call.read_file(path),
        None => call.find_file_upwards(&[".pre-commit-config.yaml"]),
    };
    let Some(file) = file else {
        return;
    };

    let hooks = hooks_in(&file.text);
    let is_named = |hook: &Hook| args.operands.iter().any(|operand| operand == hook.id);
    let runs_all = args.operands.is_empty() || (args.has("--files") && !hooks.iter().any(is_named));

    let skipped = call
        .process
        .variable("SKIP", call.trace.machine)
        .unwrap_or_default();
    for hook in &hooks {
        let is_skipped = skipped.split(',').any(|id| id == hook.id)
            || args.values("--skip").any(|id| id == hook.id);
        let runs_by_default = hook.runs_before_commit() && !args.has("--hook-stage --stage");

        if hook.fixes() && !is_skipped && (is_named(hook) || (runs_all && runs_by_default)) {
            call.follow(file.task_step(hook.id), |call| {
                call.write_working_directory();
            });
            return;
        }
    }
}

fn hooks_in(configuration: &str) -> Vec<Hook<'_>> {
    let mut hooks = Vec::new();
    let mut current: Option<Hook> = None;

    for line in configuration.lines() {
        match words_of(line).as_slice() {
            ["-", "id:", id] => {
                let words = Vec::new();
                hooks.extend(current.replace(Hook { id, words }));
            }
            // Any other item that starts with a key ends the hook.
            ["-", key, ..] if key.ends_with(':') => hooks.extend(current.take()),
            words => {
                if let Some(hook) = &mut current {
                    hook.words.extend(words);
                }
            }
        }
    }

    hooks.extend(current);
    hooks
}

/// `lefthook run HOOK`. A hook that stages what it has fixed is a fixer.
fn lefthook_run(call: &mut Call, args: &Args) {
    // An option may choose some of the hook's commands.
    let [hook] = args.operands.as_slice() else {
        return;
    };
    if args.has("--command --commands --job --jobs --tag --exclude") {
        return;
    }
    let Some(file) = call.find_file_upwards(&["lefthook.yml", "lefthook.yaml", ".lefthook.yml"])
    else {
        return;
    };

    let mut section = "";
    for line in file.text.lines() {
        match words_of(line).as_slice() {
            [key, ..] if !line.starts_with(' ') => section = key.trim_end_matches(':'),
            ["stage_fixed:", "true"] if hook == section => {
                call.follow(file.task_step(section), |call| {
                    call.write_working_directory();
                });
                return;
            }
            _ => {}
        }
    }
}

/// The words of a line of YAML, without its comment, quotes and brackets.
fn words_of(line: &str) -> Vec<&str> {
    line.split([' ', '\t', ',', '[', ']', '"', '\''])
        .filter(|word| !word.is_empty())
        .take_while(|word| !word.starts_with('#'))
        .collect()
}
