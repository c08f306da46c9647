//! Formatters. Those of cargo, go, uv, dotnet and the JVM's build tools are with those programs.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::programs::effect::Target::{
    EachOperand, OperandsOrWorkingDirectory, WorkingDirectory,
};
use crate::guard::programs::row::{Row, program};
use crate::guard::trace::Reach;

pub const ROWS: &[Row] = &[
    // Python.
    program("black blue pyink")
        .value_options(
            "-l -t -c -W --code --line-length --line-ranges --target-version --config --workers \
             --include --exclude --extend-exclude --force-exclude --required-version --cache-dir \
             --stdin-filename --python-cell-magics",
        )
        .unless("--check --diff -h")
        .writes(EachOperand(Reach::Tree)),
    program("isort")
        .value_options(
            "-l -w -s -a -i -m -t -b -f -o -p --profile --line-length --line-width --sp \
             --settings-path --settings-file --settings --cr --config-root --skip --extend-skip \
             --sg --skip-glob --extend-skip-glob --filename --add-import --rm --remove-import \
             --indent --multi-line --src --src-path --project --thirdparty --py --python-version \
             --lai --lines-after-imports --le --line-ending --virtual-env",
        )
        .unless("--check --check-only -c --diff --df -d --stdout --show-config --show-files -h -V")
        .writes(EachOperand(Reach::Tree)),
    program("autopep8 autoflake yapf docformatter")
        .value_options(
            "-j --jobs --style --max-line-length --select --ignore --exclude --imports --config \
             --lines --wrap-summaries --wrap-descriptions",
        )
        .only_with("-i --in-place")
        .writes(EachOperand(Reach::Tree)),
    program("pyupgrade mdformat nbstripout pyproject-fmt blacken-docs add-trailing-comma")
        .value_options("--wrap --end-of-line --exclude --extra-keys --column-width --indent")
        .unless("--check --verify --stdout --textconv")
        .writes(EachOperand(Reach::Tree)),
    // JavaScript, and the formats around it.
    program("prettier")
        .value_options(
            "--config --config-precedence --ignore-path --parser --print-width --tab-width \
             --log-level --loglevel --plugin --trailing-comma --end-of-line --prose-wrap \
             --arrow-parens --quote-props --object-wrap --html-whitespace-sensitivity \
             --embedded-language-formatting --range-start --range-end --cache-location \
             --cache-strategy --stdin-filepath",
        )
        .only_with("-w --write")
        .writes(OperandsOrWorkingDirectory),
    program("oxfmt")
        .value_options("-c --config --ignore-path --threads")
        .unless("--check --list-different --stdin-filepath --lsp -h -V")
        .writes(OperandsOrWorkingDirectory),
    program("deno dprint taplo tombi zig rumdl gleam forge")
        .subcommands("fmt format")
        .value_options(
            "-c -o --config --option --ext --line-width --indent-width --excludes --exclude \
             --log-level --colors",
        )
        .unless("--check --diff --stdin -h")
        .writes(OperandsOrWorkingDirectory),
    program("sort-package-json")
        .unless("-c --check --stdin -h -v")
        .writes(OperandsOrWorkingDirectory),
    program("nx")
        .subcommands("format format:write")
        .unless("-h")
        .writes(WorkingDirectory),
    program("svgo")
        .value_options(
            "-i -f -s -p --input --folder --string --precision --config \
             --indent --eol --datauri --exclude",
        )
        .destination_options("-o --output")
        .unless("--show-plugins -h -v")
        .custom(svgo),
    // Go and the shell.
    program("gofmt goimports gofumpt golines")
        .single_dash_long_options()
        .value_options("-r -local -srcdir -lang -modpath -m -t --max-len --base-formatter")
        .only_with("-w --w --write-output")
        .writes(EachOperand(Reach::Tree)),
    program("gci")
        .subcommands("write")
        .value_options("-s --section")
        .writes(EachOperand(Reach::Tree)),
    program("templ cue")
        .subcommands("fmt")
        .single_dash_long_options()
        .unless("-stdout -fail --check -d --diff -h -help")
        .writes(EachOperand(Reach::Tree)),
    program("shfmt")
        .single_dash_long_options()
        .value_options("-i -ln --indent --language-dialect --filename")
        .only_with("-w --write")
        .writes(EachOperand(Reach::Tree)),
    // Other languages.
    program("rustfmt")
        .value_options("--edition --style-edition --config --config-path --emit --color")
        .unless("--check --emit=stdout --emit=json --emit=checkstyle --print-config -h")
        .custom(rustfmt),
    program("clang-format swift-format cmake-format")
        .single_dash_long_options()
        .value_options("-style --style -lines --lines --configuration")
        .only_with("-i --in-place")
        .unless("-n")
        .writes(EachOperand(Reach::Tree)),
    program("google-java-format")
        .value_options("--lines --offset --length")
        .only_with("-i -r --replace")
        .writes(EachOperand(Reach::Tree)),
    program("terraform tofu packer")
        .subcommands("fmt")
        .single_dash_long_options()
        .directory_options("-chdir")
        .unless("-check --check -write=false --write=false -h -help")
        .writes(OperandsOrWorkingDirectory),
    program("stylua swiftformat yamlfmt nixfmt nixpkgs-fmt alejandra phpcbf pint scalafmt")
        .single_dash_long_options()
        .value_options(
            "-f -g -conf --config --config-path --glob --exclude --swiftversion --preset \
             --column-width --indent-type --indent-width",
        )
        .unless(
            "--check -c --lint -lint -dry --dryrun --test --bail -in --stdin --stdout -h -version",
        )
        .writes(OperandsOrWorkingDirectory),
    program("treefmt")
        .value_options("-f --formatters --config-file --tree-root --excludes")
        .directory_options("-C --working-dir")
        .unless("--stdin -h -V")
        .writes(OperandsOrWorkingDirectory),
    program("nix")
        .subcommands("fmt")
        .options_after_double_dash()
        .unless("--check -c")
        .writes(OperandsOrWorkingDirectory),
    program("mix")
        .subcommands("format")
        .value_options("--dot-formatter --stdin-filename")
        .unless("--check-formatted")
        .writes(OperandsOrWorkingDirectory),
    program("dart")
        .subcommands("format")
        .value_options("-o -l --output --line-length --page-width")
        .unless("-o=none -o=show -o=json --output=none --output=show --output=json -h")
        .writes(OperandsOrWorkingDirectory),
    program("buf")
        .subcommands("format")
        .value_options("--path --exclude-path --config --error-format")
        .output_options("-o --output")
        .only_with("-w --write")
        .writes(OperandsOrWorkingDirectory),
    // Any text.
    program("dos2unix unix2dos fromdos todos")
        .value_options("-c --convmode")
        .unless("-i --info -O --to-stdout -h")
        .custom(convert_line_ends),
    program("yq")
        .value_options("-o -p -I --output-format --input-format --indent")
        .only_with("-i --inplace --in-place")
        .custom(yq),
    program("addlicense")
        .single_dash_long_options()
        .value_options("-c -f -l -y -ignore")
        .unless("-check")
        .writes(EachOperand(Reach::Tree)),
];

/// `rustfmt [+TOOLCHAIN] FILE...`
fn rustfmt(call: &mut Call, args: &Args) {
    let files = args.operands.iter().filter(|word| !word.starts_with('+'));
    call.write_all(files, Reach::Tree);
}

/// Without an output, it rewrites its input.
fn svgo(call: &mut Call, args: &Args) {
    let inputs = args.values("-i --input -f --folder").chain(&args.operands);
    call.write_all(inputs, Reach::Content);
}

/// `dos2unix FILE...` or `dos2unix -n INPUT OUTPUT...`
fn convert_line_ends(call: &mut Call, args: &Args) {
    if args.has("-n --newfile") {
        call.write_all(args.operands_from(1).iter().step_by(2), Reach::Content);
    } else {
        call.write_all(&args.operands, Reach::Content);
    }
}

/// `yq [eval] EXPRESSION FILE...`
fn yq(call: &mut Call, args: &Args) {
    let files = match args.operands.first() {
        Some(first) if first.is_one_of("e eval ea eval-all") => args.operands_from(2),
        _ => args.operands_from(1),
    };
    call.write_all(files, Reach::Content);
}
