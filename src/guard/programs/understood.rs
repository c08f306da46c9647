//! The programs that write nothing but what the table says. Most of them only read.
//!
//! Having a row is not enough: `pytest` has one for its report files, and still runs any code. A
//! call with a program that is not listed here is opaque, so the audit looks at the work tree
//! after it. A name that is missing here costs only that look. No task runner is listed, so
//! whatever the reader of a task skips or gives up on is audited without its saying so.

use super::parser::is_long_cluster;
use crate::guard::call::Call;
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::strings::listed;

/// These write only through an option or an operand that their row knows.
const READERS: &str = "ls cat rg grep echo head tail wc find sort uniq cut tr test [ pwd printf jq \
    diff cmp comm egrep fgrep ggrep ag fd fdfind gfind tac nl rev paste join column fold fmt \
    expand unexpand shuf seq yes true false sleep date cal expr bc stat file du df tree basename \
    dirname realpath readlink cygpath which whereis type hash od xxd hexdump strings base64 iconv \
    md5 md5sum sha1sum sha256sum sha512sum shasum cksum zcat zgrep bat eza tokei whoami id groups \
    hostname uname arch nproc uptime free ps pgrep lsof ss netstat printenv locale getconf tty \
    uuidgen umask ulimit jobs dirs getopts clear";

/// Their rows name every file that they write.
const FILE_TOOLS: &str =
    "mkdir rm rmdir cp mv ln touch tee chmod mktemp truncate unlink curl apply_patch applypatch";

/// These only run another command, which is judged in its turn.
const WRAPPERS: &str = "xargs gxargs env timeout gtimeout time gtime nice nohup stdbuf sudo rtk";

/// Of those above, these can be made to write by a word that is not known.
const WRITERS_BY_OPTION: &str =
    "sed gsed find gfind fd fdfind sort uniq shuf iconv base64 xxd tree curl git";

const SHELLS: &str = "sh bash zsh dash ksh ash";

/// `commit` and `push` are missing, since their hooks often run formatters and tests.
const GIT_SUBCOMMANDS: &str = "status diff log show branch tag add fetch remote config blame grep \
    rev-parse rev-list ls-files ls-tree ls-remote cat-file describe shortlog reflog merge-base \
    name-rev show-ref for-each-ref symbolic-ref check-ignore check-attr diff-tree diff-index \
    diff-files range-diff cherry count-objects version help switch checkout restore reset merge \
    pull cherry-pick revert stash worktree";
/// Those of them that can make or discard a commit.
const GIT_COMMITTING: &str = "merge pull cherry-pick revert rebase reset";
const GIT_VALUE_OPTIONS: &str = "-C -c --git-dir --work-tree --namespace";

/// What follows `gh pr`, `gh issue` and the like.
const GH_ACTIONS: &str = "view list status diff checks watch comment";

/// Whether the guard has found out anything about a program.
#[derive(Clone, Copy)]
pub enum Reading {
    /// It has a row in the table, or is a script that was evaluated.
    Read,
    Unknown,
}

/// Tells the trace what a run of the program `name` means for the audit.
pub fn note(call: &mut Call, name: &str, reading: Reading) {
    if !is_understood(name, call.words) {
        match reading {
            Reading::Read => call.trace.note_may_write_more(),
            Reading::Unknown => call.trace.note_opaque(),
        }
    }

    if leaves_no_sign(name, call.words) {
        call.trace.skip_audit();
    }
}

/// Tells the trace where the program `name`, which was started in `cwd`, may commit.
pub fn note_commits(call: &mut Call, name: &str, cwd: &Text) {
    let mut directory = call.process.cwd.clone();
    if name == "git" {
        let mut operands = operands(call.words, GIT_VALUE_OPTIONS);
        if is_understood_git(call.words) && !is_next(&mut operands, GIT_COMMITTING) {
            return;
        }
        // `commit` and aliases have no row that would follow `-C`.
        directory = cwd.clone();
        let mut words = call.words.iter();
        while let Some(option) = words.next().filter(|word| word.starts_with('-')) {
            if option.is_one_of(GIT_VALUE_OPTIONS)
                && let Some(value) = words.next().filter(|_| option == "-C")
            {
                directory = call.trace.disk.real_path(&directory, value);
            }
        }
    } else if is_understood(name, call.words) {
        return;
    }
    call.trace
        .commits_in
        .extend(directory.known().map(str::to_owned));
}

/// Whether changes that needed no task may afterwards look as if they did.
fn leaves_no_sign(name: &str, words: &[Text]) -> bool {
    match name {
        // The board no longer shows that the task was running when the call did its work.
        "workban" => {
            let mut operands = operands(words, "-C");
            is_next(&mut operands, "task") && is_next(&mut operands, "done move archive")
        }
        // Once such branch work is committed, it looks like any other commit.
        "git" => {
            let mut operands = operands(words, GIT_VALUE_OPTIONS);
            is_next(&mut operands, "merge pull cherry-pick revert")
                && words
                    .iter()
                    .any(|word| word.is_one_of("--squash --no-commit -n"))
        }
        _ => false,
    }
}

fn is_understood(name: &str, words: &[Text]) -> bool {
    let is_unread = |word: &Text| word.contains(Unknown::Any) || is_long_cluster(word);
    if listed(WRITERS_BY_OPTION, name) && words.iter().any(is_unread) {
        return false;
    }

    match name {
        "git" => is_understood_git(words),
        // `hook run` and `pack serve` start a pack's scripts.
        "workban" => {
            let mut operands = operands(words, "-C");
            match operands.next() {
                Some(first) if first.is_one_of("hook pack") => !is_next(&mut operands, "run serve"),
                first => first.is_none_or(|it| it != "update"),
            }
        }
        "gh" => {
            let mut operands = operands(words, "-R --repo");
            is_next(&mut operands, "pr issue run repo release workflow auth")
                && is_next(&mut operands, GH_ACTIONS)
        }
        "sed" | "gsed" => !words.iter().any(names_script_file),
        "awk" | "gawk" | "mawk" | "nawk" => words.iter().all(is_plain_awk_word),
        _ if listed(SHELLS, name) => runs_inline_code(words),
        _ => listed(READERS, name) || listed(FILE_TOOLS, name) || listed(WRAPPERS, name),
    }
}

fn is_understood_git(words: &[Text]) -> bool {
    let Some(subcommand) = operands(words, GIT_VALUE_OPTIONS).next() else {
        return true;
    };
    if subcommand == "rebase" {
        let runs_command = |word: &Text| word.starts_with("-x") || word.starts_with("--exec");
        return !words.iter().any(runs_command);
    }
    subcommand.is_one_of(GIT_SUBCOMMANDS)
}

fn names_script_file(word: &Text) -> bool {
    let is_short_options = word.starts_with('-') && !word.starts_with("--");
    word.starts_with("--file") || (is_short_options && word.contains('f'))
}

/// An awk program can write only through a redirection, a pipe, `system` or code from a file.
fn is_plain_awk_word(word: &Text) -> bool {
    let Some(word) = word.known() else {
        return false;
    };
    if word.starts_with('-') {
        return word.starts_with("-F") || word.starts_with("-v");
    }
    !word.contains(['>', '|', '@']) && !word.contains("system")
}

/// Whether one of a shell's own options is `-c`, alone or with other letters as in `-lc`.
fn runs_inline_code(words: &[Text]) -> bool {
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            return false;
        }
        if word.starts_with("--") {
            continue;
        }
        if word.contains('c') {
            return true;
        }
        // The name of a setting follows, as in `-euo pipefail`.
        if word.contains(['o', 'O']) {
            words.next();
        }
    }
    false
}

/// Yields the words that are neither options nor the values of `value_options`.
fn operands<'w>(words: &'w [Text], value_options: &str) -> impl Iterator<Item = &'w Text> {
    let mut words = words.iter();
    std::iter::from_fn(move || {
        loop {
            let word = words.next()?;
            if word.is_one_of(value_options) {
                words.next();
            } else if !word.starts_with('-') {
                return Some(word);
            }
        }
    })
}

fn is_next<'w>(operands: &mut impl Iterator<Item = &'w Text>, names: &str) -> bool {
    operands.next().is_some_and(|word| word.is_one_of(names))
}
