//! Linters that can fix what they find, and codemods.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::programs::effect::Target::{
    EachOperand, OperandsOrWorkingDirectory, WorkingDirectory,
};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::trace::Reach;

const RUFF: Program = program("ruff")
    .value_options(
        "--config --select --ignore --extend-select --extend-ignore --per-file-ignores \
             --extend-per-file-ignores --fixable --unfixable --extend-fixable --exclude \
             --extend-exclude --line-length --target-version --output-format --stdin-filename \
             --extension --cache-dir --range --color",
    )
    .output_options("-o --output-file")
    .unless("--diff --stdin-filename -h");
const GOLANGCI_LINT: Program = program("golangci-lint")
    .value_options("-c --config --color")
    .unless("-h");

pub const ROWS: &[Row] = &[
    // Python.
    RUFF.subcommands("format")
        .unless("--check")
        .writes(OperandsOrWorkingDirectory),
    // The configuration can turn fixing on.
    RUFF.subcommands("check")
        .only_with("--fix --fix-only --add-noqa")
        .unless("--no-fix --show-files --show-settings")
        .writes(OperandsOrWorkingDirectory),
    // Older versions of ruff check without a subcommand.
    RUFF.only_with("--fix").writes(OperandsOrWorkingDirectory),
    program("hatch rye")
        .subcommands("fmt format")
        .unless("--check -h")
        .writes(OperandsOrWorkingDirectory),
    program("djlint")
        .value_options("-e --extension --profile --indent --configuration")
        .only_with("--reformat")
        .unless("--check")
        .writes(EachOperand(Reach::Tree)),
    // JavaScript, and the formats around it.
    program(
        "eslint eslint_d oxlint stylelint standard ts-standard xo tslint markdownlint \
         markdownlint-cli markdownlint-cli2 textlint",
    )
    .value_options(
        "-c -f -A -D -W --config --ext --format --formatter --rule --rulesdir --max-warnings \
             --ignore-pattern --ignore-path --ignore --fix-type --cache-location \
             --cache-strategy --parser --parser-options --plugin --env --global --concurrency \
             --flag --tsconfig --custom-syntax --allow --deny --warn --threads",
    )
    .output_options("-o --output-file")
    .only_with("--fix --fix-suggestions --fix-dangerously --suppress-all --prune-suppressions")
    .writes(OperandsOrWorkingDirectory),
    program("biome")
        .subcommands("format check lint migrate")
        .value_options(
            "--config-path --max-diagnostics --diagnostic-level --reporter --colors --only \
             --skip --since --log-level --line-width --indent-style --indent-width",
        )
        .only_with("--write --fix --apply --apply-unsafe")
        .unless("--stdin-file-path")
        .writes(OperandsOrWorkingDirectory),
    program("biome dprint ultracite")
        .subcommands("init")
        .writes(WorkingDirectory),
    program("deno next ng expo vp")
        .subcommands("lint")
        .value_options("-c --config")
        .only_with("--fix")
        .writes(OperandsOrWorkingDirectory),
    program("vue-cli-service")
        .subcommands("lint")
        .value_options("--format --max-errors --max-warnings --output-file --mode --ext")
        .unless("--no-fix --fix=false -h")
        .writes(OperandsOrWorkingDirectory),
    // Its tasks are not followed, but it hands these options on to them.
    program("nx")
        .subcommands("run run-many affected lint")
        .options_after_double_dash()
        .only_with("--fix --write")
        .unless("--graph")
        .writes(WorkingDirectory),
    program("ultracite syncpack manypkg")
        .subcommands("fix fix-mismatches format")
        .unless("--check -h")
        .writes(OperandsOrWorkingDirectory),
    // These take packages or nothing, and fix the project that they run in.
    program("knip sherif swiftlint tflint ansible-lint zizmor")
        .only_with("--fix --autocorrect")
        .writes(WorkingDirectory),
    // Go.
    GOLANGCI_LINT
        .subcommands("fmt migrate")
        .unless("-d --diff --diff-colored --stdin")
        .writes(WorkingDirectory),
    GOLANGCI_LINT.only_with("--fix").writes(WorkingDirectory),
    program("modernize fieldalignment betteralign testifylint perfsprint tagalign")
        .single_dash_long_options()
        .only_with("-fix --fix -apply")
        .unless("-diff --diff")
        .writes(WorkingDirectory),
    program("gopls")
        .subcommands("format imports rename codeaction")
        .single_dash_long_options()
        .only_with("-w -write --write")
        .writes(WorkingDirectory),
    // Other languages.
    program("clang-tidy run-clang-tidy")
        .single_dash_long_options()
        .value_options("-p -j -checks --checks --config --config-file --header-filter")
        .only_with("-fix --fix -fix-errors --fix-errors --fix-notes")
        .writes(OperandsOrWorkingDirectory),
    program("ktlint")
        .only_with("-F --format")
        .writes(OperandsOrWorkingDirectory),
    program("rubocop standardrb")
        .value_options("-c -f -r --config --only --except --format --require --plugin --fail-level")
        .output_options("-o --out")
        .only_with(
            "-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all --fix \
             --fix-layout --fix-unsafely --auto-gen-config --regenerate-todo",
        )
        .unless("-s --stdin")
        .writes(OperandsOrWorkingDirectory),
    program("erb_lint erblint")
        .value_options("-f --config --format --enable-linters --fail-level --cache-dir")
        .only_with("-a --autocorrect")
        .unless("-s --stdin")
        .writes(OperandsOrWorkingDirectory),
    program("rake")
        .subcommands(
            "rubocop:autocorrect rubocop:autocorrect_all rubocop:auto_correct standard:fix",
        )
        .directory_options("-C --directory")
        .unless("-n -T -D -W -P -h --tasks --describe --where --prereqs")
        .writes(WorkingDirectory),
    program("phpstan")
        .value_options("-b --generate-baseline")
        .only_with("-b --generate-baseline")
        .unless("-h")
        .custom(phpstan_baseline),
    program("sqlfluff sqruff php-cs-fixer")
        .subcommands("fix format")
        .value_options(
            "-d -r -e -t -p --dialect --rules --exclude-rules --templater --config --processes",
        )
        .unless("-h")
        .writes(OperandsOrWorkingDirectory),
    program("rector")
        .subcommands("- process")
        .value_options("-c --config")
        .unless("-n -h")
        .writes(OperandsOrWorkingDirectory),
    program("dart")
        .subcommands("fix")
        .value_options("--code")
        .only_with("--apply")
        .writes(OperandsOrWorkingDirectory),
    // Any text or language.
    program("2to3 codespell typos")
        .value_options(
            "-c -f -x -I -L -S --config --exclude --skip --ignore-words --ignore-words-list \
             --format",
        )
        .only_with("-w --write --write-changes")
        .writes(OperandsOrWorkingDirectory),
    program("misspell")
        .single_dash_long_options()
        .value_options("-i -locale")
        .only_with("-w")
        .writes(EachOperand(Reach::Tree)),
    program("rumdl")
        .subcommands("check")
        .value_options("-c -d -e --config --disable --enable --exclude")
        .only_with("-f --fix")
        .unless("--diff")
        .writes(OperandsOrWorkingDirectory),
    program("ast-grep sg semgrep")
        .value_options(
            "-p -r -l -c -e --pattern --rewrite --rule --lang --config --globs --selector \
             --inline-rules --filter --include --exclude",
        )
        .only_with("-U --update-all --autofix")
        .unless("--dryrun --stdin")
        .custom(rewrite_matches),
    program("jscodeshift")
        .value_options("-t -c --transform --cpus --parser --extensions --ignore-pattern")
        .unless("-d --dry")
        .writes(EachOperand(Reach::Tree)),
];

/// The name of the baseline is optional, so another option may follow in its place.
fn phpstan_baseline(call: &mut Call, args: &Args) {
    match args.value("-b --generate-baseline") {
        Some(file) if !file.starts_with('-') => call.write(file, Reach::Content),
        _ => call.write("phpstan-baseline.neon", Reach::Content),
    }
}

/// `ast-grep [run | scan] [PATH...]`
fn rewrite_matches(call: &mut Call, args: &Args) {
    let paths = match args.operands.split_first() {
        Some((first, rest)) if first.is_one_of("run scan test") => rest,
        _ => &args.operands,
    };

    if paths.is_empty() {
        call.write_working_directory();
    }
    call.write_all(paths, Reach::Tree);
}
