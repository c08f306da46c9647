//! Python's installers, environments and project managers.

use crate::guard::call::args::Args;
use crate::guard::call::{Call, prepend};
use crate::guard::partial_text::Text;
use crate::guard::programs::effect::Target::{
    Dependencies, LockFileIfMissing, LockFileUnless, OperandOr, OutputOptionsOnly, WorkingDirectory,
};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::programs::table::packages::{is_variable_on, write_if_given_a_change};
use crate::guard::trace::Reach;

const UV: Program = program("uv")
    .value_options(
        "-p -w -i -f -P -C --python --with --with-editable --with-requirements --group \
             --no-group --only-group --extra --no-extra --index --default-index \
             --index-url --extra-index-url --find-links --index-strategy --keyring-provider \
             --upgrade-package --reinstall-package --refresh-package --resolution --prerelease \
             --exclude-newer --link-mode --config-setting --python-platform --cache-dir --color \
             --config-file --allow-insecure-host --name --description --vcs --build-backend \
             --prompt --author-from",
    )
    .directory_options("--directory")
    .unless("-h --check");
/// For the subcommands that write in the project that `--project` names.
const UV_PROJECT: Program = UV.directory_options("--project").value_options("--package");

const PIP: Program = program("pip uv")
    .value_options(
        "-r -c -e -i -f -p -t --requirement --constraint --editable --index-url --python \
             --target --prefix --root --proxy --retries --timeout --exists-action --trusted-host \
             --cert --client-cert --cache-dir --use-feature --use-deprecated --keyring-provider \
             --color --config-file --project",
    )
    .output_options("--log --report")
    .directory_options("--directory")
    .unless("-h");

/// Starts a row for some of the project managers besides uv, which share these options.
const fn project_manager(names: &'static str) -> Program {
    program(names)
        .value_options("-G -E -e --group --with --without --only --extras --environment")
        .directory_options("-C --directory -P --project")
        .unless("--check -g --global --system -h")
}

pub const ROWS: &[Row] = &[
    PIP.subcommands("install uninstall pip:install pip:uninstall pip:sync")
        .custom(pip_install),
    program("pip-sync").unless("-n").custom(pip_install),
    PIP.subcommands("download wheel")
        .destination_options("-d --dest -w --wheel-dir")
        .writes(WorkingDirectory),
    UV_PROJECT
        .subcommands("add remove")
        .destination_options("--script")
        .writes(WorkingDirectory),
    UV_PROJECT
        .subcommands("sync")
        .destination_options("--script")
        .custom(uv_sync),
    UV_PROJECT
        .subcommands("lock")
        .destination_options("--script")
        .unless("--locked --frozen --check-exists")
        .writes(WorkingDirectory),
    // Here `--package` has no value.
    UV.directory_options("--project")
        .subcommands("init")
        .writes(OperandOr(0, ".")),
    UV_PROJECT.subcommands("venv").custom(uv_venv),
    UV_PROJECT
        .subcommands("python:pin")
        .unless("--global")
        .custom(write_if_given_a_change),
    UV_PROJECT
        .subcommands("version")
        .custom(write_if_given_a_change),
    UV_PROJECT
        .subcommands("format")
        .options_after_double_dash()
        .unless("--diff")
        .writes(WorkingDirectory),
    UV_PROJECT
        .subcommands("export pip:compile")
        .output_options("-o --output-file")
        .writes(OutputOptionsOnly),
    UV.subcommands("run tool:run")
        .value_options("--project --package --from --env-file")
        .options_end_at_first_operand()
        .custom(uv_run),
    project_manager("poetry")
        .subcommands("install sync")
        .writes(LockFileIfMissing("poetry.lock")),
    project_manager("pdm pipenv")
        .subcommands("sync")
        .writes(Dependencies),
    project_manager("rye")
        .subcommands("sync")
        .writes(LockFileUnless("--no-lock")),
    project_manager("pdm pipenv pixi")
        .subcommands("install")
        .writes(LockFileUnless(
            "--frozen-lockfile --no-lock --deploy --ignore-pipfile --locked --frozen",
        )),
    project_manager("poetry pdm pipenv rye pixi")
        .subcommands("add remove uninstall update upgrade lock init import")
        .writes(WorkingDirectory),
    program("poetry hatch pdm")
        .subcommands("new")
        .value_options("--name --readme --description --author --python --license")
        .writes(OperandOr(0, ".")),
    program("poetry hatch")
        .subcommands("version")
        .custom(write_if_given_a_change),
    program("poetry pdm")
        .subcommands("export")
        .output_options("-o --output")
        .writes(OutputOptionsOnly),
    program("pip-compile")
        .destination_options("-o --output-file")
        .unless("-n")
        .writes(WorkingDirectory),
    // These fail without a directory, and an empty path is no write.
    program("venv virtualenv")
        .value_options("-p --python --prompt --seeder --activators --app-data")
        .writes(OperandOr(0, "")),
    program("conda mamba micromamba")
        .subcommands("create install env:create")
        .output_options("-p --prefix")
        .writes(OutputOptionsOnly),
];

fn uv_sync(call: &mut Call, args: &Args) {
    if args.has("--locked --frozen")
        || is_variable_on(call, "UV_LOCKED")
        || is_variable_on(call, "UV_FROZEN")
    {
        // Only the environment changes, and that may lie outside the project.
        if let Some(environment) = uv_environment(call) {
            call.change_directory(&environment);
        }
        call.install_locked();
    } else {
        call.write_working_directory();
    }
}

/// `uv venv [DIRECTORY]`
fn uv_venv(call: &mut Call, args: &Args) {
    let named = args.operands.first().cloned();
    let directory = named.or_else(|| uv_environment(call));
    call.write(directory.unwrap_or_else(|| ".venv".into()), Reach::Content);
}

/// The project's environment, if a variable moves it from `.venv`.
fn uv_environment(call: &Call) -> Option<Text> {
    call.process
        .variable("UV_PROJECT_ENVIRONMENT", call.trace.machine)
        .filter(|path| !path.is_empty())
}

/// The environment counts as the project's own, unless the command names another.
fn pip_install(call: &mut Call, args: &Args) {
    // An editable install leaves its metadata with the source.
    for source in args.values("-e --editable") {
        if !source.contains("://") {
            let directory = call.real_path(&source.before('['));
            call.trace.install_locked(&call.label, &directory);
        }
    }

    if args.has("--user --system --break-system-packages") {
        return;
    }

    match named_environment(call, args) {
        Some(environment) => call.write(environment, Reach::Content),
        // pip has no lock file to change.
        None => call.install_locked(),
    }
}

/// A path in the environment that the command installs into, if the command shows one.
fn named_environment(call: &Call, args: &Args) -> Option<Text> {
    const SLASHES: [char; 2] = ['/', '\\'];

    if let Some(directory) = args.value("-t --target --prefix --root") {
        return Some(directory.clone());
    }
    if let Some(python) = args.value("-p --python")
        && python.contains(SLASHES)
    {
        return Some(python.parent());
    }
    if call.program.contains(SLASHES) {
        return Some(call.program.parent());
    }

    // Only an environment that the command itself activated counts.
    let activated = call.process.variables.get("VIRTUAL_ENV")?;
    Some(Text::join(activated, ""))
}

/// `uv run` takes a module, a Python script or any command.
fn uv_run(call: &mut Call, args: &Args) {
    if args.has("-m --module") {
        call.run_program("python", &prepend("-m", &args.operands));
    } else if let Some(first) = args.operands.first()
        && (first == "-" || first.after_last('.') == "py")
    {
        call.run_program("python", &args.operands);
    } else {
        call.run(&args.operands);
    }
}
