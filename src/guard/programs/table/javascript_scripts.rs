//! Runs the scripts of `package.json` as each package manager does. The rows are in
//! `javascript_packages` and `javascript_runners`.

use crate::guard::call::args::Args;
use crate::guard::call::{Call, prepend};
use crate::guard::partial_text::Text;
use crate::guard::project::interpreter;
use crate::guard::project::package::Package;
use crate::guard::project::workspace::{self, PNPM_WORKSPACE, Workspace};
use crate::guard::project_file;

/// A program that cannot be read is taken to change files if a script passes it one of these.
const FIX_OPTIONS: &str = "--fix --write";
/// The first version of pnpm that runs `pre` and `post` scripts unless it is told not to.
const PNPM_WITH_HOOKS: u32 = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    /// `node --run` and `deno task`, which run nothing but the script itself.
    Runtime,
}

impl Manager {
    /// The manager whose row `call` has matched.
    fn of(call: &Call) -> Self {
        match call.label.split(' ').next() {
            Some("pnpm") => Self::Pnpm,
            Some("yarn" | "yarnpkg") => Self::Yarn,
            Some("bun") => Self::Bun,
            _ => Self::Npm,
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Npm | Self::Runtime => "npm",
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
            Self::Bun => "bun",
        }
    }

    /// Whether it runs `preNAME` and `postNAME` around the script `NAME`.
    fn runs_hooks(self, call: &mut Call, package: &Package) -> bool {
        let directory = package.directory();
        match self {
            Self::Npm | Self::Bun => true,
            Self::Runtime => false,
            Self::Yarn => is_yarn_1(call, &directory),
            Self::Pnpm => match pnpm_hook_setting(call, &directory) {
                Some(setting) => setting == "true",
                None => pinned_major(call, &directory, "pnpm").is_none_or(|m| m >= PNPM_WITH_HOOKS),
            },
        }
    }
}

/// Only the later versions have a `.yarnrc.yml`.
pub fn is_yarn_1(call: &mut Call, directory: &Text) -> bool {
    match pinned_major(call, directory, "yarn") {
        Some(major) => major == 1,
        None => project_file::find_upwards(call.trace, directory, &[".yarnrc.yml"]).is_none(),
    }
}

/// The version of `manager` that a package in `directory` or above it pins.
fn pinned_major(call: &mut Call, directory: &Text, manager: &str) -> Option<u32> {
    for folder in project_file::folders_upwards(call.trace, directory) {
        if let Some(package) = Package::at(call.trace, &folder)
            && let Some(major) = package.pinned_major(manager)
        {
            return Some(major);
        }
    }
    None
}

fn pnpm_hook_setting(call: &mut Call, directory: &Text) -> Option<String> {
    if let Some(file) = project_file::find_upwards(call.trace, directory, &[PNPM_WORKSPACE])
        && let Some(setting) = workspace::yaml_values(&file.text, "enablePrePostScripts").pop()
    {
        return Some(setting);
    }

    let npmrc = project_file::find_upwards(call.trace, directory, &[".npmrc"])?;
    for line in npmrc.text.lines() {
        if let Some((key, value)) = line.split_once('=')
            && key.trim() == "enable-pre-post-scripts"
        {
            return Some(value.trim().to_owned());
        }
    }
    None
}

/// Runs the script `name` of `package`, if it has one, between its `pre` and `post` scripts.
pub fn run(call: &mut Call, manager: Manager, package: &Package, name: &str, passed: &[Text]) {
    if package.script(name).is_none() {
        return;
    }

    let pre = format!("pre{name}");
    let post = format!("post{name}");
    let has_hooks = package.script(&pre).is_some() || package.script(&post).is_some();
    let runs_hooks = has_hooks && manager.runs_hooks(call, package);

    if runs_hooks {
        run_alone(call, manager, package, &pre, &[]);
    }
    run_alone(call, manager, package, name, passed);
    if runs_hooks {
        run_alone(call, manager, package, &post, &[]);
    }
}

fn run_alone(call: &mut Call, manager: Manager, package: &Package, name: &str, passed: &[Text]) {
    let Some(code) = package.script(name) else {
        return;
    };

    call.follow(package.file.task_step(name), |call| {
        let process = &mut call.process;
        process.variables.set("INIT_CWD", &process.cwd);
        process.variables.set("npm_execpath", manager.program());
        process.variables.set("npm_lifecycle_event", name);
        package.export(&mut process.variables);
        process.cwd = package.directory();

        let opaque_before = call.trace.opaque_count();
        call.run_shell(&with_arguments(code, passed));
        if call.trace.opaque_count() > opaque_before {
            assume_fix(call, passed);
        }
    });
}

/// Code that cannot be read, is told to fix and is given no path is taken to fix the project.
fn assume_fix(call: &mut Call, passed: &[Text]) {
    let has_only_options = passed.iter().all(|word| word.starts_with('-'));
    if has_only_options && passed.iter().any(|word| word.is_one_of(FIX_OPTIONS)) {
        call.write_working_directory();
    }
}

/// `code` with `arguments` quoted and appended, so that they go to its last command.
pub fn with_arguments(code: &str, arguments: &[Text]) -> Text {
    let mut line = Text::from(code.trim_end());
    for argument in arguments {
        line = line + " " + quoted(argument);
    }
    line
}

pub fn quoted(word: &Text) -> Text {
    let is_plain = word.consists_of(|c| c.is_ascii_alphanumeric() || "-_./:=".contains(c));
    if is_plain && !word.is_empty() {
        return word.clone();
    }
    interpreter::quote(word)
}

/// The package around the working directory. Without one, the call is opaque.
pub fn nearest_package(call: &mut Call) -> Option<Package> {
    let package = Package::around(call.trace, &call.process.cwd);
    if package.is_none() {
        call.trace.note_opaque();
    }
    package
}

/// Whether a selection without a filter that names the root has the root too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    Included,
    Excluded,
}

/// The packages of the workspace that `filters` pick, which are all if there is no filter.
pub fn select(call: &mut Call, filters: &[Text], root: Root) -> Vec<Package> {
    let Some(workspace) = Workspace::around(call.trace, &call.process.cwd) else {
        // A single package is a workspace of one.
        call.trace.note_opaque();
        let package = nearest_package(call).filter(|_| filters.is_empty());
        return Vec::from_iter(package);
    };
    let Some(selected) = workspace.select(call.trace, filters, &call.process.cwd) else {
        call.trace.note_opaque();
        return Vec::new();
    };

    let may_name_root = filters
        .iter()
        .any(|filter| !filter.starts_with('!') && !filter.is_glob());
    let skips_root = root == Root::Excluded && !may_name_root;

    let mut packages = Vec::new();
    for (index, package) in workspace.packages.into_iter().enumerate() {
        let is_skipped = skips_root && Some(index) == workspace.root;
        if selected.contains(&index) && !is_skipped {
            packages.push(package);
        }
    }
    packages
}

/// The packages that a manager's options pick, or `None` if it has no such option.
fn selected_by_options(call: &mut Call, args: &Args) -> Option<Vec<Package>> {
    let manager = Manager::of(call);
    let (filter_options, all_options, root_options) = match manager {
        Manager::Pnpm => (
            "-F --filter --filter-prod",
            "-r --recursive",
            "-w --workspace-root",
        ),
        Manager::Bun => ("-F --filter", "--workspaces", ""),
        Manager::Yarn => ("", "", "-T --top-level"),
        Manager::Npm | Manager::Runtime => ("-w --workspace", "--workspaces --ws", ""),
    };

    let mut filters: Vec<Text> = args.values(filter_options).cloned().collect();
    let mut picks_all = args.is_on(all_options);
    // npm's `-ws` is one option, and not `-w s`.
    if manager == Manager::Npm && call.words.iter().any(|word| word == "-ws") {
        filters.retain(|filter| filter != "s");
        picks_all = true;
    }

    if picks_all || !filters.is_empty() {
        // pnpm leaves the root out only if no filter picks packages, and its `-w` picks the root.
        let has_pick =
            manager == Manager::Pnpm && filters.iter().any(|filter| !filter.starts_with('!'));
        if has_pick && args.has(root_options) {
            filters.push("//".into());
        }
        let includes_root =
            has_pick || args.is_on("--include-workspace-root") || args.has(root_options);
        let root = if includes_root {
            Root::Included
        } else {
            Root::Excluded
        };
        return Some(select(call, &filters, root));
    }
    if args.has(root_options)
        && let Some(workspace) = Workspace::around(call.trace, &call.process.cwd)
    {
        call.process.cwd = workspace.directory;
    }
    None
}

/// Runs `body` in the folder of each of `packages`.
pub fn in_each(call: &mut Call, packages: &[Package], mut body: impl FnMut(&mut Call, &Package)) {
    let cwd = call.process.cwd.clone();
    for package in packages {
        call.process.cwd = package.directory();
        body(call, package);
    }
    call.process.cwd = cwd;
}

/// Runs `body` in each package that the options pick, or else in the working directory.
pub fn in_selected(call: &mut Call, args: &Args, mut body: impl FnMut(&mut Call)) {
    match selected_by_options(call, args) {
        Some(packages) if !packages.is_empty() => in_each(call, &packages, |call, _| body(call)),
        // The working directory stands in for packages that were not found.
        _ => body(call),
    }
}

/// `MANAGER run NAME [ARGUMENT...]`
pub fn run_script(call: &mut Call, args: &Args) {
    run_command(call, args, &args.operands);
}

/// `MANAGER test [ARGUMENT...]`, and the other subcommands that stand for a script.
pub fn run_alias(call: &mut Call, args: &Args) {
    let name = match args.subcommand.first() {
        Some(name) if !name.is_one_of("t tst") => name.clone(),
        _ => "test".into(),
    };
    run_command(call, args, &prepend(name, &args.operands));
}

/// `command` starts with the name of a script or, except for npm, of a program.
fn run_command(call: &mut Call, args: &Args, command: &[Text]) {
    let Some((name, passed)) = command.split_first() else {
        return;
    };
    let Some(name) = name.known() else {
        call.trace.note_opaque();
        return;
    };

    let mut manager = Manager::of(call);
    // Yarn and Bun drop a `--` after the name, and pnpm hands it on. npm's has ended its options.
    let passed = match passed {
        [dashes, rest @ ..]
            if dashes == "--" && matches!(manager, Manager::Yarn | Manager::Bun) =>
        {
            rest
        }
        _ => passed,
    };
    let may_be_program = manager != Manager::Npm;
    let is_pattern = manager == Manager::Pnpm && name.len() > 2 && name.starts_with('/');
    if args.is_on("--ignore-scripts") {
        manager = Manager::Runtime;
    }

    let packages = match selected_by_options(call, args) {
        Some(packages) => packages,
        None => Vec::from_iter(nearest_package(call)),
    };

    let mut has_script = false;
    for package in &packages {
        for script in package.script_names() {
            if script == name || (is_pattern && matches_expression(name, script)) {
                has_script = true;
                run(call, manager, package, script, passed);
            }
        }
    }
    if has_script {
        return;
    }

    let opaque_before = call.trace.opaque_count();
    if may_be_program {
        in_selected(call, args, |call| run_program(call, name, passed));
    }
    if packages.is_empty() || call.trace.opaque_count() > opaque_before {
        assume_fix(call, passed);
    }
}

/// Bun runs a source file too, whose extension may be left out.
fn run_program(call: &mut Call, name: &str, arguments: &[Text]) {
    if Manager::of(call) == Manager::Bun {
        for extension in ["", ".ts", ".js"] {
            let file = Text::from(name) + extension;
            if file.file_name().contains('.')
                && project_file::exists(call.trace, &call.process.cwd, &file)
            {
                // Bun has a shell of its own.
                let interpreter = if file.ends_with(".sh") { "sh" } else { "node" };
                call.run_program(interpreter, &prepend(file, arguments));
                return;
            }
        }
    }
    call.run_program(name, arguments);
}

/// Whether pnpm's `/EXPRESSION/` matches `script`. Only anchors, `.*` and `.+` are understood.
fn matches_expression(expression: &str, script: &str) -> bool {
    let expression = expression.trim_matches('/');
    let start = if expression.starts_with('^') { "" } else { "*" };
    let end = if expression.ends_with('$') { "" } else { "*" };

    let middle = expression
        .trim_matches(['^', '$'])
        .replace(".*", "*")
        .replace(".+", "?*");
    let pattern = format!("{start}{middle}{end}").replace("**", "*");
    glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(script))
}
