//! JavaScript's package managers. `javascript_scripts` follows the scripts that they run, and `npx`
//! and its like are in `runners`.

use super::javascript_scripts::{self as scripts, Root, run_alias, run_script};
use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::effect::Target::{
    Dependencies, OperandOr, OutputOptionsOnly, WorkingDirectory,
};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::programs::table::packages::write_if_given_a_change;
use crate::guard::trace::Reach;

/// With one of these, a package manager works outside the project or only prints.
const GLOBAL_OR_HELP: &str = "-g --global --location=global -h -v";
/// With one of these, an install of the listed dependencies cannot change a lock file.
const KEEPS_LOCK_FILE: &str = "--frozen-lockfile --immutable --pure-lockfile --no-lockfile \
                               --no-package-lock --package-lock=false --frozen";
const SETS_CONFIG: &str = "set config:set config:delete config:del config:rm config:edit config:fix \
                           c:set c:delete c:del c:rm";

const NPM: Program = program("npm")
    .value_options(
        "-w --workspace --registry --loglevel --location --cache --omit --include --userconfig \
         --script-shell --tag --install-strategy",
    )
    .directory_options("--prefix -C");
/// For the subcommands that `-g` moves out of the project.
const NPM_PROJECT: Program = NPM.unless(GLOBAL_OR_HELP);
/// For the subcommands that neither `-g` nor `--dry-run` keeps from running.
const NPM_ALWAYS: Program = NPM.ignores_dry_run().unless("-h -v");
const PNPM: Program = program("pnpm")
    .value_options(
        "-F --filter --filter-prod --reporter --registry --loglevel --store-dir --package \
         --workspace-concurrency --resume-from --location",
    )
    .directory_options("-C --dir --prefix")
    .unless(GLOBAL_OR_HELP);
const YARN: Program = program("yarn yarnpkg")
    .value_options("--registry --network-timeout --mutex --cache-folder --mode --package")
    .directory_options("--cwd")
    .unless(GLOBAL_OR_HELP);
const BUN: Program = program("bun")
    .value_options(
        "-F --filter --env-file -r --preload --elide-lines --shell --registry --linker --package \
         --define --conditions --tsconfig-override",
    )
    .directory_options("--cwd")
    .unless(GLOBAL_OR_HELP);

pub const ROWS: &[Row] = &[
    NPM_ALWAYS
        .subcommands("run run-script rum urn")
        .custom(run_script),
    NPM_ALWAYS
        .subcommands("test t tst start stop restart")
        .custom(run_alias),
    NPM_PROJECT
        .subcommands("create init innit")
        .ignores_dry_run()
        .value_options("--template -t")
        .options_after_double_dash()
        .writes(OperandOr(1, ".")),
    NPM_PROJECT
        .subcommands(
            "install i in ins inst insta instal isnt isnta isntal isntall add install-test it",
        )
        .custom(install),
    NPM_PROJECT
        .subcommands(
            "ci clean-install ic install-clean isntall-clean install-ci-test cit sit \
             clean-install-test rebuild rb",
        )
        .writes(Dependencies),
    NPM_PROJECT
        .subcommands(
            "uninstall un remove rm r unlink update u up upgrade udpate dedupe ddp prune \
             shrinkwrap audit:fix",
        )
        .writes(WorkingDirectory),
    NPM_PROJECT
        .ignores_dry_run()
        .subcommands("pkg:set pkg:delete pkg:fix")
        .writes(WorkingDirectory),
    NPM_PROJECT
        .ignores_dry_run()
        .subcommands("version verison")
        .custom(write_if_given_a_change),
    NPM_ALWAYS
        .subcommands(SETS_CONFIG)
        .value_options("-L")
        .custom(set_config),
    NPM_PROJECT
        .subcommands("link ln")
        .custom(write_if_given_a_change),
    NPM_PROJECT
        .subcommands("pack")
        .destination_options("--pack-destination")
        .custom(pack),
    NPM_ALWAYS
        .subcommands("exec x")
        .value_options("-p --package -c --call")
        .options_end_at_first_operand()
        .custom(npm_exec),
    PNPM.subcommands("run run-script")
        .options_end_at_first_operand()
        .custom(run_script),
    PNPM.subcommands("t tst")
        .options_end_at_first_operand()
        .custom(run_alias),
    PNPM.subcommands("create")
        .value_options("--template -t")
        .options_after_double_dash()
        .writes(OperandOr(1, ".")),
    PNPM.subcommands("install i install-test it")
        .custom(install),
    PNPM.subcommands("ci clean-install fetch rebuild rb")
        .writes(Dependencies),
    PNPM.subcommands(
        "add remove rm uninstall un update up upgrade dedupe prune link ln unlink dislink import \
         init patch-commit patch-remove approve-builds pkg:set pkg:delete pkg:fix",
    )
    .unless("--check")
    .writes(WorkingDirectory),
    PNPM.subcommands("audit")
        .only_with("--fix")
        .writes(WorkingDirectory),
    PNPM.subcommands("version").custom(write_if_given_a_change),
    PNPM.subcommands("pack")
        .destination_options("--pack-destination --out")
        .custom(pack),
    PNPM.subcommands("exec dlx")
        .options_end_at_first_operand()
        .custom(pnpm_exec),
    PNPM.subcommands(SETS_CONFIG).custom(set_config),
    // A script cannot hide a subcommand.
    PNPM.subcommands(
        "list ls ll la why outdated licenses root bin store config c get env view info help \
         doctor pkg",
    )
    .writes(OutputOptionsOnly),
    YARN.subcommands("run")
        .options_end_at_first_operand()
        .custom(run_script),
    YARN.subcommands("create")
        .value_options("--template -t")
        .options_after_double_dash()
        .writes(OperandOr(1, ".")),
    YARN.subcommands("- install").custom(install),
    YARN.subcommands("rebuild workspaces:focus")
        .writes(Dependencies),
    YARN.subcommands(
        "add remove upgrade up upgrade-interactive dedupe link unlink init import unplug \
         patch-commit set:version set:resolution policies:set-version plugin:import plugin:remove",
    )
    .unless("--check")
    .writes(WorkingDirectory),
    YARN.subcommands("constraints")
        .only_with("--fix")
        .writes(WorkingDirectory),
    YARN.subcommands("version").custom(write_if_given_a_change),
    YARN.subcommands("pack")
        .destination_options("-o --out -f --filename")
        .custom(pack),
    YARN.subcommands("workspace")
        .options_end_at_first_operand()
        .custom(yarn_workspace),
    YARN.subcommands("workspaces:foreach workspaces:run")
        .value_options("-j --jobs --from --include --exclude")
        .options_end_at_first_operand()
        .custom(yarn_workspaces),
    YARN.subcommands("exec dlx")
        .value_options("-p")
        .runs_command(),
    YARN.subcommands("config:set config:unset")
        .unless("-H --home")
        .custom(yarn_set_config),
    YARN.subcommands("why info list outdated config cache bin global help licenses workspaces")
        .writes(OutputOptionsOnly),
    BUN.subcommands("run")
        .value_options("-d")
        .options_end_at_first_operand()
        .custom(run_script),
    BUN.subcommands("create c")
        .value_options("--template -t")
        .options_after_double_dash()
        .writes(OperandOr(1, ".")),
    BUN.subcommands("install i").custom(install),
    BUN.subcommands("ci").writes(Dependencies),
    BUN.subcommands(
        "add a remove rm update link unlink init patch patch-commit pm:trust pm:migrate",
    )
    .writes(WorkingDirectory),
    BUN.subcommands("pm:version")
        .custom(write_if_given_a_change),
    BUN.subcommands("pm:pack")
        .destination_options("--destination --filename")
        .custom(pack),
    BUN.subcommands("pm:pkg").custom(bun_pkg),
    BUN.subcommands("x").value_options("-p").runs_command(),
    BUN.subcommands("exec").runs_shell_code(),
    BUN.subcommands("build")
        .output_options("--outdir --outfile")
        .writes(OutputOptionsOnly),
    BUN.subcommands("test").custom(bun_test),
    BUN.subcommands("pm outdated why info audit upgrade")
        .writes(OutputOptionsOnly),
    // Any other subcommand is the name of a script or of an installed program.
    PNPM.options_end_at_first_operand().custom(run_script),
    YARN.options_end_at_first_operand().custom(run_script),
    BUN.value_options("-d")
        .options_end_at_first_operand()
        .custom(run_script),
    program("deno")
        .subcommands("install i")
        .unless(GLOBAL_OR_HELP)
        .custom(install),
    program("deno")
        .subcommands("add remove uninstall init update")
        .unless(GLOBAL_OR_HELP)
        .writes(WorkingDirectory),
    program("corepack")
        .subcommands("use up")
        .writes(WorkingDirectory),
    program("npm-check-updates ncu")
        .only_with("-u --upgrade")
        .writes(WorkingDirectory),
];

/// An install may change the lock file unless it is told not to, and a package that it is given
/// goes into `package.json`.
fn install(call: &mut Call, args: &Args) {
    let keeps_lock_file = args.is_on(KEEPS_LOCK_FILE) && args.operands.is_empty();
    if keeps_lock_file || args.is_on("--no-save --save=false") {
        call.install_locked();
    } else {
        call.write_working_directory();
    }
}

/// npm and pnpm change the user's own settings unless they are told otherwise.
fn set_config(call: &mut Call, args: &Args) {
    if args.is_on("--location=project -L=project") {
        call.write(".npmrc", Reach::Content);
    }
}

/// Yarn 1 changes the user's own settings, and later versions the project's.
fn yarn_set_config(call: &mut Call, _: &Args) {
    let directory = call.process.cwd.clone();
    if !scripts::is_yarn_1(call, &directory) {
        call.write(".yarnrc.yml", Reach::Content);
    }
}

/// The archive's name depends on the package, but an ignore rule needs only its extension.
fn pack(call: &mut Call, _: &Args) {
    call.write(Text::unknown_name() + ".tgz", Reach::Content);
}

/// npm keeps the first `--` for itself, even after the name of the program.
fn npm_exec(call: &mut Call, args: &Args) {
    let mut command = args.operands.clone();
    if args.double_dash.is_none()
        && let Some(dashes) = command.iter().position(|word| word == "--")
    {
        command.remove(dashes);
    }

    scripts::in_selected(call, args, |call| match args.value("-c --call") {
        Some(code) => call.run_shell(code),
        None => call.run(&command),
    });
}

fn pnpm_exec(call: &mut Call, args: &Args) {
    scripts::in_selected(call, args, |call| {
        if args.has("-c --shell-mode") {
            call.run_shell(&Text::join(&args.operands, " "));
        } else {
            call.run(&args.operands);
        }
    });
}

/// `yarn workspace NAME SUBCOMMAND...`
fn yarn_workspace(call: &mut Call, args: &Args) {
    if let Some((name, subcommand)) = args.operands.split_first() {
        yarn_in_packages(call, std::slice::from_ref(name), Root::Included, subcommand);
    }
}

/// `yarn workspaces foreach SUBCOMMAND...`, and `yarn workspaces run SCRIPT...` of Yarn 1.
fn yarn_workspaces(call: &mut Call, args: &Args) {
    let mut filters: Vec<Text> = args.values("--include").cloned().collect();
    for start in args.values("--from") {
        filters.push(start + "...");
    }
    for excluded in args.values("--exclude") {
        filters.push(Text::from("!") + excluded);
    }

    let is_foreach = args.subcommand.iter().any(|word| word == "foreach");
    let root = if is_foreach {
        Root::Included
    } else {
        Root::Excluded
    };
    yarn_in_packages(call, &filters, root, &args.operands);
}

fn yarn_in_packages(call: &mut Call, filters: &[Text], root: Root, subcommand: &[Text]) {
    if subcommand.is_empty() {
        return;
    }

    let packages = scripts::select(call, filters, root);
    if packages.is_empty() {
        // The working directory stands in for packages that were not found. Its scripts do not.
        if subcommand[0].is_one_of("add remove upgrade up exec dlx version") {
            call.run_program("yarn", subcommand);
        }
        return;
    }
    scripts::in_each(call, &packages, |call, _| {
        call.run_program("yarn", subcommand);
    });
}

/// `bun pm pkg ACTION...`
fn bun_pkg(call: &mut Call, args: &Args) {
    if args.operand_or(0, "").is_one_of("set delete fix") {
        call.write_working_directory();
    }
}

fn bun_test(call: &mut Call, args: &Args) {
    call.trace.note_opaque();
    if args.has("-u --update-snapshots") {
        call.write_working_directory();
    }
}
