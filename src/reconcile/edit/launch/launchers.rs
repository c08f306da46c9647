//! The programs that run another program, and where that one stands among their arguments.

use super::words::Word;

/// Where a launcher looks for the program that it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// On the PATH that it was given.
    Path,
    /// In an environment that it sets up, and that only running it would show.
    OwnEnvironment,
    /// In a container or another system, whose files are not this machine's.
    Elsewhere,
    /// Among the project's Node packages, and then on the PATH.
    Project,
    /// Among the project's Node packages, and then in a public registry.
    ProjectOrRegistry,
    /// In a public registry, whatever is installed.
    Registry,
}

/// Where the launched command starts.
#[derive(Clone, Copy)]
enum Start {
    AfterOptions,
    /// After the options and one more argument, such as the directory in `direnv exec .`.
    AfterOperand,
    /// After the first of these arguments.
    After(&'static str),
    /// After the options, one of which is a shell's `-c`, alone or as in `-lc`.
    ShellScript,
}

struct Launcher {
    /// The program and its subcommands. A bar separates alternatives.
    command: &'static str,
    start: Start,
    lookup: Lookup,
    /// The options that take the next argument as their value.
    valued_options: &'static str,
}

const fn row(
    command: &'static str,
    start: Start,
    lookup: Lookup,
    valued_options: &'static str,
) -> Launcher {
    Launcher {
        command,
        start,
        lookup,
        valued_options,
    }
}

const NPM: &str = "-p|--package|--prefix|-w|--workspace|--registry|--loglevel|--cache";
const PNPM: &str = "-C|--dir|-F|--filter|--package";
const YARN: &str = "--cwd|-p|--package";
const PYTHON: &str = "--from|--spec|--with|-p|--python|--project|--directory|-C|--group|--extra";
const CONDA: &str = "-n|--name|-p|--prefix|-e|--environment|--manifest-path";
const DOCKER: &str = "-e|--env|-u|--user|-w|--workdir|-f|--file|-p|--project-name";

/// The first row that fits counts.
#[rustfmt::skip]
const LAUNCHERS: &[Launcher] = {
    use Lookup::{Elsewhere, OwnEnvironment, Path, Project, ProjectOrRegistry, Registry};
    use Start::{After, AfterOperand, AfterOptions, ShellScript};
    &[
        row("env", AfterOptions, Path, "-u|--unset|-C|--chdir"),
        row("exec|command|time|nohup|node", AfterOptions, Path, ""),
        row("nice|ionice|stdbuf", AfterOptions, Path, "-n|-c"),
        row("timeout|gtimeout", AfterOperand, Path, "-k|-s|--kill-after|--signal"),
        row("sudo|doas", AfterOptions, OwnEnvironment, "-u|-g"),
        row("sh|bash|zsh|dash|ksh|fish", ShellScript, Path, "-o|-eo|-euo|--rcfile"),
        row("pwsh|powershell", After("-command|-c"), OwnEnvironment, ""),
        row("cmd", After("/c|//c"), Path, ""),

        row("npx|bunx", AfterOptions, ProjectOrRegistry, NPM),
        row("npm|bun exec|x", AfterOptions, ProjectOrRegistry, NPM),
        row("pnpx", AfterOptions, Registry, PNPM),
        row("pnpm dlx", AfterOptions, Registry, PNPM),
        row("pnpm exec", AfterOptions, Project, PNPM),
        row("pnpm", AfterOptions, Project, PNPM),
        row("yarn dlx", AfterOptions, Registry, YARN),
        row("yarn|bun exec|run", AfterOptions, OwnEnvironment, YARN),
        row("yarn|bun", AfterOptions, OwnEnvironment, YARN),
        row("volta|fnm run|exec", AfterOptions, OwnEnvironment, "--node|--using"),

        row("uvx", AfterOptions, Registry, PYTHON),
        row("uv tool run", AfterOptions, Registry, PYTHON),
        row("pipx run", AfterOptions, Registry, PYTHON),
        row("uv|poetry|pipenv|pdm|hatch|rye run", AfterOptions, OwnEnvironment, PYTHON),
        row("conda|mamba|micromamba|pixi run", AfterOptions, OwnEnvironment, CONDA),

        row("mise|rtx exec|x", After("--|-c|--command"), OwnEnvironment, "-C|--cd|-E|--env"),
        row("asdf|aqua|bundle|rbenv|pyenv|nodenv exec", AfterOptions, OwnEnvironment, ""),
        row("direnv exec", AfterOperand, OwnEnvironment, ""),
        row("dotenv", AfterOptions, OwnEnvironment, "-e|-f"),
        row("cross-env", AfterOptions, Path, ""),
        row("nix develop|shell", After("-c|--command"), OwnEnvironment, ""),
        row("nix run", AfterOptions, Elsewhere, ""),
        row("nix-shell", After("--run|--command"), OwnEnvironment, ""),
        row("devbox|devenv run|shell", AfterOptions, OwnEnvironment, "-c|--config|-e|--env"),

        row("docker|podman compose exec", AfterOperand, Elsewhere, DOCKER),
        row("docker|podman exec", AfterOperand, Elsewhere, DOCKER),
        row("devcontainer exec", AfterOptions, Elsewhere, "--workspace-folder|--config"),
        row("wsl", AfterOptions, Elsewhere, "-d|--distribution|-u|--user|--cd"),
    ]
};

/// Many more tools follow the convention `TOOL run … -- COMMAND`, with one of these subcommands.
const RUN_SUBCOMMANDS: &str = "exec|run|x|shell|activate|enter";
/// These only show or search their arguments, whatever those look like.
const NEVER_LAUNCHERS: &str = "echo|printf|logger|grep|rg|write-host|write-output";

/// With one of these, a package runner downloads nothing.
const OFFLINE_OPTIONS: &str = "--no-install|--no|--offline|--yes=false";
/// These name the package, which is otherwise taken to have the name of the program.
const PACKAGE_OPTIONS: &str = "-p|--package|--from|--spec";

/// A launcher at the start of a command.
pub struct Launched {
    /// How many words belong to the launcher.
    pub length: usize,
    pub lookup: Lookup,
}

/// Recognises the launcher with which `words` start.
pub fn recognise(words: &[Word]) -> Option<Launched> {
    let program = words.first()?.program_name();
    for launcher in LAUNCHERS {
        if let Some(arguments) = launcher.arguments_start(&program, words) {
            let length = launcher.command_start(words, arguments)?;
            let lookup = launcher.lookup_with(words.get(..length)?);
            return Some(Launched { length, lookup });
        }
    }

    if is_one_of(NEVER_LAUNCHERS, &program) || !is_one_of(RUN_SUBCOMMANDS, &words.get(1)?.text) {
        return None;
    }
    let separator = words.iter().position(|word| word.text == "--")?;
    Some(Launched {
        length: separator + 1,
        lookup: Lookup::Elsewhere,
    })
}

impl Launcher {
    /// The index after the program and its subcommands, if `words` start with those.
    fn arguments_start(&self, program: &str, words: &[Word]) -> Option<usize> {
        let mut names = self.command.split(' ');
        if !is_one_of(names.next()?, program) {
            return None;
        }

        let mut index = 1;
        for subcommand in names {
            index = self.skip_options(words, index);
            if !is_one_of(subcommand, &words.get(index)?.text) {
                return None;
            }
            index += 1;
        }
        Some(index)
    }

    fn command_start(&self, words: &[Word], arguments: usize) -> Option<usize> {
        let after_options = self.skip_options(words, arguments);
        match self.start {
            Start::AfterOptions => Some(after_options),
            Start::AfterOperand => Some(self.skip_options(words, after_options + 1)),
            Start::After(separators) => {
                let separator = words[arguments..]
                    .iter()
                    .position(|word| is_one_of(separators, &word.text.to_lowercase()))?;
                Some(arguments + separator + 1)
            }
            Start::ShellScript => {
                let options = words.get(arguments..after_options)?;
                has_short_option(options, 'c').then_some(after_options)
            }
        }
    }

    fn skip_options(&self, words: &[Word], mut index: usize) -> usize {
        while let Some(word) = words.get(index)
            && word.text.starts_with('-')
        {
            index += 1;
            if is_one_of(self.valued_options, &word.text) {
                index += 1;
            }
        }
        index
    }

    /// The lookup, as the launcher's own `words` change it.
    fn lookup_with(&self, words: &[Word]) -> Lookup {
        if let Start::ShellScript = self.start {
            // These shells read the user's start-up files, which may set the PATH.
            let reads_profile = has_short_option(words, 'l')
                || has_short_option(words, 'i')
                || words.iter().any(|word| word.text == "--login")
                || is_one_of("zsh|fish", &words[0].program_name());
            if reads_profile {
                return Lookup::OwnEnvironment;
            }
        }

        if matches!(self.lookup, Lookup::ProjectOrRegistry | Lookup::Registry) {
            if words.iter().any(|it| is_one_of(OFFLINE_OPTIONS, &it.text)) {
                return Lookup::Project;
            }
            if named_package(words).is_some_and(|package| !is_workban_package(package)) {
                return Lookup::Elsewhere;
            }
        }
        self.lookup
    }
}

fn named_package(words: &[Word]) -> Option<&str> {
    let mut pieces = words.iter().flat_map(|word| word.text.splitn(2, '='));
    pieces.find(|piece| is_one_of(PACKAGE_OPTIONS, piece))?;
    pieces.next()
}

/// Whether a registry would take `package` for the one named workban, in any version.
pub fn is_workban_package(package: &str) -> bool {
    package.split(['@', '=']).next() == Some("workban")
}

fn has_short_option(words: &[Word], letter: char) -> bool {
    words.iter().any(|word| {
        word.text.starts_with('-') && !word.text.starts_with("--") && word.text.contains(letter)
    })
}

fn is_one_of(alternatives: &str, word: &str) -> bool {
    !word.is_empty() && alternatives.split('|').any(|name| name == word)
}
