//! `dotnet`, and the tools that it runs.

use crate::guard::budget::SEARCH_COST;
use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::globs;
use crate::guard::partial_text::Text;
use crate::guard::programs::effect::Target::{EachOperand, OutputOptionsOnly, WorkingDirectory};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::trace::Reach;

const PROJECT_EXTENSIONS: &str = "csproj fsproj vbproj proj sln slnx slnf";

/// The options of the build engine, such as `-p:Name=value`, have one dash.
const DOTNET: Program = program("dotnet")
    .single_dash_long_options()
    .value_options("-v --verbosity")
    .unless("-h");

pub const ROWS: &[Row] = &[
    DOTNET
        .subcommands("restore")
        .value_options(
            "-s -r -a --source --runtime --arch --os --packages --configfile --lock-file-path \
             --artifacts-path",
        )
        .custom(restore),
    // These only concern templates. This row keeps them from the next one.
    DOTNET
        .subcommands("new:list new:search new:details new:install new:uninstall new:update")
        .writes(OutputOptionsOnly),
    DOTNET
        .subcommands("new")
        .destination_options("-o --output")
        .unless("--list")
        .writes(WorkingDirectory),
    DOTNET
        .subcommands("package:add package:remove reference:add reference:remove")
        .destination_options("--project")
        .writes(WorkingDirectory),
    DOTNET.subcommands("add remove").custom(change_project),
    DOTNET.subcommands("sln solution").custom(change_solution),
    DOTNET
        .subcommands("format")
        .value_options("--include --exclude --diagnostics --severity --report --binarylog")
        .unless("--verify-no-changes")
        .custom(format),
    // A tool that is not global is listed in the project's manifest.
    DOTNET
        .subcommands("tool:install tool:update tool:uninstall")
        .destination_options("--tool-path --tool-manifest")
        .unless("-g --global")
        .writes(WorkingDirectory),
    DOTNET.subcommands("tool:run").runs_command(),
    DOTNET
        .subcommands("ef dotnet-ef csharpier dotnet-csharpier")
        .custom(run_tool),
    program("dotnet-ef")
        .subcommands("migrations:add migrations:remove migrations:bundle dbcontext:scaffold")
        .value_options("-s -c --startup-project --context")
        .destination_options("-p --project")
        .unless("-h")
        .writes(WorkingDirectory),
    program("csharpier dotnet-csharpier")
        .subcommands("format")
        .value_options("--config-path --ignore-path --log-level --log-format --stdin-path")
        .unless("--write-stdout --skip-write -h")
        .writes(EachOperand(Reach::Tree)),
];

/// `dotnet restore [PROJECT]`. A project has no lock file unless it asks for one.
fn restore(call: &mut Call, args: &Args) {
    enter_project(call, &args.operands);
    if !args.has("--locked-mode") && (args.has("--use-lock-file") || has_lock_file(call)) {
        call.write_working_directory();
    } else {
        call.install_locked();
    }
}

/// Whether a project in or below the working directory has a lock file.
fn has_lock_file(call: &mut Call) -> bool {
    let Some(directory) = call.process.cwd.known() else {
        return false;
    };
    if !call.trace.spend_on_project(SEARCH_COST) {
        return false;
    }

    let found = globs::expand(call.trace.machine, directory, "**/packages.lock.json");
    !found.paths.is_empty()
}

/// `dotnet add [PROJECT] package NAME` and `dotnet add [PROJECT] reference OTHER`
fn change_project(call: &mut Call, args: &Args) {
    write_if_action(call, args, "package reference");
}

/// `dotnet sln [SOLUTION] add PROJECT...`
fn change_solution(call: &mut Call, args: &Args) {
    write_if_action(call, args, "add remove migrate");
}

/// Only an operand before the action names the project that changes.
fn write_if_action(call: &mut Call, args: &Args, actions: &str) {
    if let Some(action) = args
        .operands
        .iter()
        .position(|word| word.is_one_of(actions))
    {
        enter_project(call, &args.operands[..action]);
        call.write_working_directory();
    }
}

/// `dotnet format [whitespace | style | analyzers] [PROJECT]`
fn format(call: &mut Call, args: &Args) {
    enter_project(call, &args.operands);
    call.write_working_directory();
}

/// Changes to the folder of the first project or solution among `operands`, if there is one.
fn enter_project(call: &mut Call, operands: &[Text]) {
    for operand in operands {
        if operand.after_last('.').is_one_of(PROJECT_EXTENSIONS) {
            let folder = call.real_path(operand).parent();
            call.change_directory(&folder);
            return;
        }

        // An option of the build engine may start with a slash too, as `/m` and `/p:Out=a/b` do.
        let has_folder = operand.trim_start_matches('/').contains('/') && !operand.contains('=');
        if has_folder || call.is_directory(operand) {
            call.change_directory(operand);
            return;
        }
    }
}

/// `dotnet NAME` runs the tool `dotnet-NAME`, and gives it all the words that follow.
fn run_tool(call: &mut Call, args: &Args) {
    let name = &args.subcommand[0];
    let mut parts = call.words.splitn(2, |word| word == name);
    let arguments = parts.nth(1).unwrap_or_default();

    let tool = Text::from("dotnet-") + name.trim_start_matches("dotnet-");
    call.run_program(tool, arguments);
}
