//! git. A command that edits, discards or adds files is a write. Commits and work on branches,
//! stashes and work trees are free, and so is taking one side of a conflict.

use super::output::print_name;
use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::host::Entry;
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::programs::effect::Target::{
    EachOperand, Operand, OperandOr, OperandsOrWorkingDirectory, OutputOptionsOnly,
    WorkingDirectory,
};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::trace::Reach;

const GIT: Program = program("git")
    .value_options(
        "-c --git-dir --namespace --config-env --attr-source -b -B --branch --source --orphan \
         --depth --origin --reference --filter --reason --exclude --directory --file --conflict",
    )
    .directory_options("-C --work-tree")
    .unless("-h");

pub const ROWS: &[Row] = &[
    // These edit or discard files.
    GIT.subcommands("apply").custom(apply),
    GIT.subcommands("am")
        .unless("--abort --quit --show-current-patch")
        .writes(WorkingDirectory),
    GIT.subcommands("restore")
        .value_options("-s --pathspec-from-file")
        .abbreviated_options("--staged --worktree")
        .custom(restore),
    GIT.subcommands("checkout").custom(checkout),
    GIT.subcommands("switch")
        .only_with("-f --force --discard-changes")
        .writes(WorkingDirectory),
    GIT.subcommands("reset")
        .abbreviated_options("--hard --merge --keep")
        .only_with("--hard --merge --keep")
        .writes(WorkingDirectory),
    GIT.subcommands("clean")
        .value_options("-e")
        .abbreviated_options("--dry-run")
        .unless("-n")
        .writes(OperandsOrWorkingDirectory),
    GIT.subcommands("rm mv")
        .unless("-n --cached")
        .writes(EachOperand(Reach::Name)),
    // These add files.
    GIT.subcommands("format-patch")
        .destination_options("-o --output-directory --output")
        .unless("--stdout")
        .writes(WorkingDirectory),
    GIT.subcommands("clone")
        .value_options(
            "-o -j -u --config --jobs --template --upload-pack --reference-if-able \
             --separate-git-dir --shallow-since --shallow-exclude --server-option --revision \
             --ref-format",
        )
        .custom(clone),
    GIT.subcommands("init")
        .value_options(
            "--initial-branch --template --separate-git-dir --object-format --ref-format",
        )
        .custom(init),
    GIT.subcommands("bundle:create").writes(Operand(0)),
    GIT.subcommands("worktree:move").writes(Operand(1)),
    GIT.subcommands("submodule:add")
        .value_options("--name")
        .writes(OperandOr(1, ".")),
    // These are rarer ways to do either.
    GIT.subcommands(
        "submodule:update submodule:deinit subtree:add sparse-checkout:set sparse-checkout:add \
         mergetool lfs:untrack",
    )
    .writes(WorkingDirectory),
    GIT.subcommands("lfs:track").custom(lfs_track),
    GIT.subcommands("checkout-index")
        .destination_options("--prefix")
        .writes(WorkingDirectory),
    GIT.subcommands("read-tree")
        .only_with("-u")
        .writes(WorkingDirectory),
    GIT.subcommands("merge-file")
        .value_options("-L --marker-size --diff-algorithm")
        .unless("-p --stdout")
        .writes(Operand(0)),
    GIT.subcommands("archive")
        .output_options("-o --output")
        .writes(OutputOptionsOnly),
    GIT.subcommands("config").value_options("-f").custom(config),
    // These are free, but matter to what the command does next.
    GIT.subcommands("worktree:add").custom(add_work_tree),
    GIT.subcommands("merge rebase cherry-pick revert pull")
        .unless("--abort --quit --ff-only")
        .custom(start_merge),
    // These run other commands.
    GIT.subcommands("bisect:run").runs_command(),
    GIT.subcommands("submodule:foreach")
        .options_end_at_first_operand()
        .runs_shell_code(),
    // These print, unless an option names a file.
    GIT.subcommands("rev-parse").custom(rev_parse),
    GIT.subcommands("show")
        .output_options("--output")
        .writes(OutputOptionsOnly),
    GIT.subcommands("diff ls-files ls-tree grep status")
        .output_options("--output")
        .custom(print_path),
    GIT.subcommands("cliff")
        .output_options("-o --output -p --prepend")
        .writes(OutputOptionsOnly),
    GIT.subcommands("log branch describe rev-list tag symbolic-ref merge-base")
        .output_options("--output")
        .custom(print_name),
];

fn apply(call: &mut Call, args: &Args) {
    let only_reports = args.has("--check --stat --numstat --summary") && !args.has("--apply");
    if only_reports || args.has("--cached") {
        return;
    }

    match args.value("--directory") {
        Some(directory) => call.write(directory, Reach::Content),
        None => call.write_working_directory(),
    }
}

fn restore(call: &mut Call, args: &Args) {
    let only_index = args.has("-S --staged") && !args.has("-W --worktree");
    if !only_index && !takes_side_in_merge(call, args) {
        write_pathspecs(call, &args.operands);
    }
}

/// Checking out paths discards their changes. Checking out a branch is free.
fn checkout(call: &mut Call, args: &Args) {
    if takes_side_in_merge(call, args) {
        return;
    }

    if let Some(paths) = args.after_double_dash()
        && !paths.is_empty()
    {
        write_pathspecs(call, paths);
        return;
    }

    if args.has("-f --force -p --patch --ours --theirs --pathspec-from-file") {
        call.write_working_directory();
        return;
    }

    // A `--` with nothing after it says that the operand is a branch, and so do these options.
    if args.double_dash.is_some() || args.has("-b -B --orphan -t --track --detach") {
        return;
    }

    let Some((first, rest)) = args.operands.split_first() else {
        return;
    };
    if is_pathspec(call, first) && !(rest.is_empty() && branch_wins(call, args, first)) {
        write_pathspecs(call, &args.operands);
    } else if !rest.is_empty() {
        write_pathspecs(call, rest);
    }
}

/// Outside a merge, `--ours` and `--theirs` discard changes as any checkout of paths does.
fn takes_side_in_merge(call: &Call, args: &Args) -> bool {
    if !args.has("--ours --theirs -2 -3") {
        return false;
    }
    if call.content(&merge_marker(call)).is_some() {
        return true;
    }

    match call.real_path(&".".into()).known() {
        Some(directory) => call.trace.machine.is_merging(directory),
        None => false,
    }
}

/// Notes that a merge may be under way for the rest of the command.
fn start_merge(call: &mut Call, _: &Args) {
    let marker = merge_marker(call);
    call.trace
        .disk
        .set_content(&call.process.cwd, &marker, Text::unknown());
}

fn merge_marker(call: &Call) -> Text {
    top_level(call) + "/.git/MERGE_HEAD"
}

/// Notes the new directory, so that a `cd` into it is expected to succeed.
fn add_work_tree(call: &mut Call, args: &Args) {
    if let Some(directory) = args.operands.first() {
        let directory = call.real_path(directory);
        call.trace.disk.add_created(directory);
    }
}

/// Whether `operand` names files rather than a branch or a commit.
fn is_pathspec(call: &Call, operand: &Text) -> bool {
    operand.is_glob() || operand.starts_with([':', '.']) || call.entry(operand) != Entry::Missing
}

/// Git prefers a branch to a path of the same name, and refuses if only a remote has that branch.
fn branch_wins(call: &mut Call, args: &Args, name: &Text) -> bool {
    let (Some(directory), Some(name)) = (call.process.cwd.known(), name.known()) else {
        return false;
    };

    // The command may have deleted the branch by then.
    call.trace.note_may_write_more();
    call.trace
        .machine
        .is_branch(directory, name, !args.has("--no-guess"))
}

fn write_pathspecs(call: &mut Call, paths: &[Text]) {
    // git refuses a path outside its work tree, so an unknown one lies in it.
    if paths.is_empty() || paths.iter().any(|path| path.starts_with(Unknown::Any)) {
        call.write_working_directory();
    } else {
        call.write_all(paths, Reach::Content);
    }
}

fn clone(call: &mut Call, args: &Args) {
    let directory = match args.operands.as_slice() {
        [] => return,
        [source] => source.file_name().trim_end_matches(".git"),
        [.., directory] => directory.clone(),
    };
    call.write(directory, Reach::Content);
}

fn init(call: &mut Call, args: &Args) {
    call.write(args.operand_or(0, ".").join_path(".git"), Reach::Content);
}

/// Without a pattern, it only lists those that are tracked.
fn lfs_track(call: &mut Call, args: &Args) {
    if !args.operands.is_empty() {
        call.write(".gitattributes", Reach::Content);
    }
}

/// Only a file that the command names counts. git's own files are not in the work tree.
fn config(call: &mut Call, args: &Args) {
    let Some(file) = args.value("-f --file") else {
        return;
    };
    if args.has("--get --get-all --get-regexp --get-urlmatch -l --list") {
        return;
    }

    let sets_value = args.operands.len() > 1 && args.operands[0] != "get";
    if sets_value || args.has("--unset --unset-all --add --remove-section") {
        call.write_unless_stdout(file, Reach::Content);
    }
}

fn rev_parse(call: &mut Call, args: &Args) {
    if args.has("--show-toplevel") {
        call.print_line(top_level(call));
    } else if args.has("--git-dir --git-common-dir --absolute-git-dir --git-path") {
        call.print_line(top_level(call) + "/.git/" + Text::join(&args.operands, ""));
    } else {
        call.print_line(Unknown::Name);
    }
}

/// The root of the work tree that git runs in.
fn top_level(call: &Call) -> Text {
    // The root of another repository is not known. The working directory stands in for it, since
    // that lies outside this repo too.
    let cwd = &call.process.cwd;
    call.trace
        .disk
        .work_tree_around(cwd)
        .unwrap_or_else(|| cwd.clone())
}

/// The output stands for some file below the working directory.
fn print_path(call: &mut Call, _: &Args) {
    call.print_line(Text::from("./") + Unknown::Name);
}
