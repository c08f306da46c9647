//! The package managers of the languages that have no file of their own.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::effect::Target::{
    LockFileIfMissing, LockFileUnless, OperandOr, OutputOptionsOnly, WorkingDirectory,
};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::trace::Reach;

const CARGO: Program = program("cargo")
    .value_options(
        "-p --package -F --features --vcs --name --edition --color -Z --config --target \
             --registry",
    )
    .directory_options("-C")
    .unless("-h")
    .options_after_double_dash();
/// For the subcommands that write in the package that `--manifest-path` names.
const CARGO_PROJECT: Program = CARGO.destination_options("--manifest-path");
const GO: Program = program("go")
    .single_dash_long_options()
    .directory_options("-C")
    .unless("-n -h");

const BUNDLE: Program = program("bundle bundler")
    .value_options("-j --jobs --retry --gemfile --path --without --with")
    .unless("-v -h --print");
const COMPOSER: Program = program("composer").directory_options("-d --working-dir");

pub const ROWS: &[Row] = &[
    CARGO_PROJECT
        .subcommands(
            "add remove rm update upgrade generate-lockfile fix set-version generate \
             insta:accept insta:approve insta:review insta:reject hakari:generate \
             hakari:manage-deps autoinherit",
        )
        .unless("-n")
        .writes(WorkingDirectory),
    CARGO_PROJECT
        .subcommands("new init")
        .writes(OperandOr(0, ".")),
    CARGO_PROJECT
        .subcommands("vendor")
        .value_options("-s --sync")
        .writes(OperandOr(0, "vendor")),
    CARGO_PROJECT
        .subcommands("fmt sort")
        .value_options("--emit")
        .unless("--check -c --print --emit=stdout --print-config")
        .writes(WorkingDirectory),
    CARGO_PROJECT
        .subcommands("clippy machete shear dylint")
        .only_with("--fix")
        .writes(WorkingDirectory),
    CARGO_PROJECT
        .subcommands("insta:test")
        .only_with("--accept --accept-unseen --force-update-snapshots --unreferenced=delete")
        .writes(WorkingDirectory),
    // Without `--execute`, it only says what it would do.
    CARGO_PROJECT
        .subcommands("release")
        .only_with("-x --execute")
        .writes(WorkingDirectory),
    CARGO
        .subcommands("sqlx")
        .options_end_at_first_operand()
        .custom(cargo_sqlx),
    CARGO
        .subcommands("install")
        .output_options("--root")
        .unless("-n")
        .writes(OutputOptionsOnly),
    GO.subcommands(
        "get generate fmt fix mod:tidy mod:init mod:edit mod:vendor work:init work:use work:sync \
         work:edit",
    )
    .unless("-diff --diff -print -json")
    .writes(WorkingDirectory),
    GO.subcommands("build tool:cover")
        .output_options("-o")
        .writes(OutputOptionsOnly),
    GO.subcommands("run tool")
        .value_options("-tags -ldflags -gcflags -mod -modfile -exec -p")
        .options_end_at_first_operand()
        .custom(go_run),
    BUNDLE.subcommands("- install i").custom(bundle_install),
    BUNDLE
        .subcommands("add remove update lock init binstubs cache package pack gem")
        .writes(WorkingDirectory),
    COMPOSER
        .subcommands("install i dump-autoload dumpautoload")
        .writes(LockFileIfMissing("composer.lock")),
    COMPOSER
        .subcommands("require r req remove rm uninstall update u upgrade init bump reinstall")
        .writes(WorkingDirectory),
    COMPOSER
        .subcommands("create-project")
        .writes(OperandOr(1, ".")),
    COMPOSER
        .subcommands("config")
        .value_options("-f --file")
        .unless("-g --global -l --list -h")
        .custom(composer_config),
    program("mix")
        .subcommands("deps.get")
        .value_options("--only")
        .writes(LockFileUnless("--check-locked")),
    program("mix")
        .subcommands(
            "deps.update deps.unlock new ecto.gen.migration gettext.extract \
             gettext.merge",
        )
        .unless("--check-unused --check-up-to-date")
        .writes(WorkingDirectory),
    program("pod")
        .subcommands("install update init")
        .writes(LockFileUnless("--deployment")),
    program("swift")
        .subcommands("package:init package:update package:resolve")
        .writes(LockFileUnless(
            "--force-resolved-versions --disable-automatic-resolution",
        )),
    program("dart flutter")
        .subcommands(
            "pub:add pub:get pub:remove pub:upgrade pub:downgrade create gen-l10n \
             run:build_runner",
        )
        .unless("-n -h")
        .writes(LockFileUnless("--enforce-lockfile")),
    program("terraform tofu")
        .subcommands("init")
        .single_dash_long_options()
        .directory_options("-chdir")
        .writes(LockFileUnless("-lockfile=readonly")),
    program("helm")
        .subcommands(
            "create dependency:update dependency:up dependency:build dep:update dep:up dep:build \
             pull fetch package",
        )
        .destination_options("-d --destination --untardir")
        .writes(WorkingDirectory),
    program("nix")
        .subcommands("flake:update flake:lock flake:init")
        .writes(WorkingDirectory),
];

fn bundle_install(call: &mut Call, args: &Args) {
    if args.is_on("--frozen --deployment")
        || is_variable_on(call, "BUNDLE_FROZEN")
        || is_variable_on(call, "BUNDLE_DEPLOYMENT")
    {
        call.install_locked();
    } else {
        call.write_working_directory();
    }
}

/// `composer config KEY` prints a setting, and `composer config KEY VALUE...` changes it.
fn composer_config(call: &mut Call, args: &Args) {
    if args.operands.len() < 2 && !args.has("--unset") {
        return;
    }

    match args.value("-f --file") {
        Some(file) => call.write(file, Reach::Content),
        None => call.write("composer.json", Reach::Content),
    }
}

/// Whether the environment turns on a setting of a package manager.
pub fn is_variable_on(call: &Call, name: &str) -> bool {
    match call.process.variable(name, call.trace.machine) {
        Some(value) => value.is_one_of("1 true"),
        None => false,
    }
}

fn cargo_sqlx(call: &mut Call, args: &Args) {
    call.run_program("sqlx", &args.operands);
}

/// `go run PACKAGE` and `go tool NAME` run a program that is named after its package.
fn go_run(call: &mut Call, args: &Args) {
    let Some((package, arguments)) = args.operands.split_first() else {
        return;
    };

    // Only a published package, whose path starts with a host, can be a program of the table.
    let path = package.before('@');
    let host = path.before('/');
    let is_published = host != path && host.contains('.') && !host.starts_with('.');
    if !is_published && args.subcommand[0] == "run" {
        call.trace.note_opaque();
        return;
    }

    if is_major_version(&path.file_name()) {
        call.run_program(path.parent().file_name(), arguments);
    } else {
        call.run_program(path.file_name(), arguments);
    }
}

/// Whether `name` is like the `v2` at the end of a module's path.
fn is_major_version(name: &Text) -> bool {
    match name.strip_prefix('v') {
        Some(number) => number.parse::<u32>().is_some(),
        None => false,
    }
}

/// For a subcommand that changes the project only if it is told how. `npm version 2.0.0` and
/// `yarn version --patch` do, but `npm version` prints, and `npm link` makes a global link.
pub fn write_if_given_a_change(call: &mut Call, args: &Args) {
    if !args.operands.is_empty() || args.has("--bump --major --minor --patch --new-version --rm") {
        call.write_working_directory();
    }
}
