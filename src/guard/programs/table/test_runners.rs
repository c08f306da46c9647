//! Test runners. A run is free, unless it is told to update its snapshots or golden files.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::strings::listed;

/// With one of these, the tests of a Go or Rust project store what they would compare with. Each
/// project defines its own, and these are the usual names.
const CUSTOM_UPDATE_OPTIONS: &str = "\
    -update --update -update-golden --update-golden -update-goldens -update-snapshots \
    --update-snapshots -test.update-golden -rewrite --bless";
/// The variables that ask for the same, besides `UPDATE_*` and `*_BLESS`.
const UPDATE_VARIABLES: &str = "\
    UPDATE BLESS INSTA_UPDATE GOLDEN_UPDATE SNAPSHOT_UPDATE SNAPSHOTS TRYBUILD TRYCMD \
    REGENERATE_GOLDENFILES TAP_SNAPSHOT";
/// The values that turn such a variable on.
const UPDATE_VALUES: &str = "1 true yes on all always force unseen overwrite";

/// A test can write anything.
const fn runner(names: &'static str) -> Program {
    program(names).single_dash_long_options()
}

pub const ROWS: &[Row] = &[
    runner("pytest py.test")
        .value_options("-k -m")
        .output_options("--junitxml --junit-xml --html")
        .unless("--collect-only --co -h")
        .custom(pytest),
    runner("jest vitest ava")
        .value_options("-t --testNamePattern")
        .output_options("--outputFile")
        .custom(javascript),
    runner("react-scripts craco")
        .subcommands("test")
        .value_options("-t --testNamePattern")
        .custom(javascript),
    runner("playwright")
        .value_options("-g --grep")
        .unless("--list --update-snapshots=none")
        .custom(javascript),
    runner("flutter").subcommands("test").custom(flutter),
    runner("go")
        .subcommands("test")
        .value_options("-run -skip -bench")
        .directory_options("-C")
        .output_options(
            "-o -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace",
        )
        .unless("-n -h")
        .custom(compiled),
    runner("gotestsum ginkgo")
        .options_after_double_dash()
        .output_options("--junitfile --jsonfile -coverprofile")
        .custom(compiled),
    runner("cargo")
        .subcommands("test t nextest:run nextest:r uitest")
        .value_options("--color --config -Z")
        .directory_options("-C")
        .options_after_double_dash()
        .unless("--no-run --list -h")
        .custom(compiled),
    runner("mocha tap rspec phpunit pest unittest").custom(other),
];

fn pytest(call: &mut Call, args: &Args) {
    // inline-snapshot takes a list of what it may change.
    let mut categories = args
        .values("--inline-snapshot")
        .flat_map(|list| list.split(','));
    if categories.any(|category| category.is_one_of("create fix update trim")) {
        call.write_working_directory();
    }

    let options = "--snapshot-update --update-snapshots --force-regen --regen-all --update-goldens";
    write_if_updating(call, args, options);
}

fn javascript(call: &mut Call, args: &Args) {
    let options = "-u --update --updateSnapshot --update-snapshot --update-snapshots";
    write_if_updating(call, args, options);
}

fn flutter(call: &mut Call, args: &Args) {
    write_if_updating(call, args, "--update-goldens");
}

fn compiled(call: &mut Call, args: &Args) {
    write_if_updating(call, args, CUSTOM_UPDATE_OPTIONS);
}

fn other(call: &mut Call, args: &Args) {
    write_if_updating(call, args, "--update-snapshots");
}

/// Reports a write if one of `options`, or a variable that the command set, asks for an update.
fn write_if_updating(call: &mut Call, args: &Args, options: &'static str) {
    let variables = &call.process.variables;
    let by_variable = variables
        .names()
        .any(|name| asks_for_update(name, variables.get(name).unwrap_or_default()));

    if by_variable || args.is_on(options) {
        call.write_working_directory();
    }
}

fn asks_for_update(name: &str, values: &[Text]) -> bool {
    let [value] = values else {
        return false;
    };

    let is_switch =
        name.starts_with("UPDATE_") || name.ends_with("_BLESS") || listed(UPDATE_VARIABLES, name);
    is_switch && value.to_lowercase().is_one_of(UPDATE_VALUES)
}
