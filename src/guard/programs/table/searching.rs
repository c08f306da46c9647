//! Programs that list files, and those that run a command for each item of a list.
//!
//! No directory is read. A search prints one glob that covers all that it may find, so the output
//! of `find src -name '*.py'` is `src/**/*.py`.

use crate::guard::call::Call;
use crate::guard::call::args::{Args, or_default};
use crate::guard::host::Entry;
use crate::guard::partial_text::Text;
use crate::guard::programs::row::{Row, program};
use crate::guard::trace::Reach;

/// How many items of their input `xargs` and `parallel` are followed for.
const MAX_ITEMS: usize = 4096;
/// A word that would grow by this much when its placeholders are filled gets unknown ones.
const MAX_FILLED_BYTES: usize = 1 << 20;

const FD_EXEC_OPTIONS: &str = "-x -X --exec --exec-batch";
/// The letters of the short options of `fd` that take no value.
const FD_FLAGS: &str = "HIusigFalLp01q";
const FIND_EXEC_ACTIONS: &str = "-exec -ok -execdir -okdir";

pub const ROWS: &[Row] = &[
    program("grep egrep fgrep ggrep")
        .value_options(
            "-e -f -m -d -D -A -B -C --include --exclude --exclude-dir --exclude-from --regexp \
             --file --max-count --context --before-context --after-context",
        )
        .custom(grep),
    program("rg ag")
        .value_options(
            "-e -f -g -t -T -m -r -A -B -C -j -M --glob --iglob --type --type-not --regexp \
             --replace --max-depth -d -E --file --max-count --context --before-context \
             --after-context --sort --sortr --color --max-filesize --ignore-file --threads",
        )
        .custom(grep),
    program("ls").custom(ls),
    program("find gfind")
        .single_dash_long_options()
        .custom(find),
    program("fd fdfind")
        .value_options(
            "-e -t -E -d -S -j -c -o --extension --type --exclude --max-depth --min-depth \
             --exact-depth --size --threads --color --owner --changed-within --changed-before \
             --newer --older --max-results --ignore-file --search-path --and",
        )
        .directory_options("-C --base-directory")
        .last_options(FD_EXEC_OPTIONS)
        .custom(fd),
    program("xargs gxargs")
        .value_options(
            "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs \
             --max-chars --process-slot-var",
        )
        .attached_value_options("-i -l -e")
        .options_end_at_first_operand()
        .custom(xargs),
    program("parallel")
        .value_options(
            "-j -n -N -I -L -P -d --jobs --colsep --max-args --delay --timeout --halt --retries",
        )
        .output_options("--joblog")
        .options_end_at_first_operand()
        .custom(parallel),
];

/// The glob for all that a search in `path` may find.
fn everything_in(call: &Call, path: &Text) -> Text {
    if path.is_glob() || call.entry(path) == Entry::File {
        path.clone()
    } else {
        path + "/**/*"
    }
}

fn grep(call: &mut Call, args: &Args) {
    let paths = args.operands_after_first_unless("-e -f --regexp --file --files");
    if args.has("-l -L --files --files-with-matches --files-without-match") {
        for path in &or_default(paths, ".") {
            call.print_line(everything_in(call, path));
        }
        return;
    }

    // As a plain filter, it prints some of the lines of its input.
    if paths.is_empty() && !args.has("-o -c -n -r -R") {
        call.print(call.stdin());
    }
}

fn ls(call: &mut Call, args: &Args) {
    for path in &or_default(&args.operands, ".") {
        // The names in a directory are printed without that directory.
        if call.is_directory(path) && !args.has("-d") {
            call.print_line("*");
        } else {
            call.print_line(path);
        }
    }
}

/// `find [OPTION...] [START...] [EXPRESSION]`. The order of its words matters, so it reads them
/// itself.
fn find(call: &mut Call, _: &Args) {
    let (_, words) = split_before(call.words, |word| !word.is_one_of("-H -L -P -E"));
    let (starts, expression) = split_before(words, |word| word.starts_with(['-', '(', '!']));

    let pattern = find_pattern(expression);
    let mut found = Vec::new();
    for start in or_default(starts, ".") {
        if !start.is_glob() && call.entry(&start) == Entry::File {
            found.push(start);
        } else {
            found.push(start + &pattern);
        }
    }

    find_actions(call, expression, &found);

    let prints_other_text = expression
        .iter()
        .any(|word| word.is_one_of(FIND_EXEC_ACTIONS) || word == "-printf");
    if !prints_other_text {
        for path in found {
            call.print_line(path);
        }
    }
}

/// The glob, to be appended to a start, for all that `expression` may match.
fn find_pattern(expression: &[Text]) -> Text {
    let directories = match word_after(expression, "-maxdepth") {
        Some(depth) if depth == "1" => Text::from("/"),
        _ => Text::from("/**/"),
    };

    // With an alternative or a negation, files with other names match too.
    let may_match_others = expression
        .iter()
        .any(|word| word.is_one_of("-o -or ! -not"));
    match word_after(expression, "-name") {
        Some(name) if !may_match_others => directories + name,
        _ => directories + "*",
    }
}

/// Applies each action in `expression` to all that is `found`.
fn find_actions(call: &mut Call, expression: &[Text], found: &[Text]) {
    let mut words = expression.iter();
    while let Some(word) = words.next() {
        if word == "-delete" {
            call.write_all(found, Reach::Name);
        } else if word.is_one_of("-fprint -fprint0 -fprintf -fls") {
            if let Some(file) = words.next() {
                call.write_unless_stdout(file, Reach::Content);
            }
        } else if word.is_one_of(FIND_EXEC_ACTIONS) {
            let command: Vec<Text> = words
                .by_ref()
                .take_while(|word| !word.is_one_of("; +"))
                .cloned()
                .collect();
            for path in found {
                find_exec(call, word, &command, path);
            }
        } else if word.is_one_of("-name -iname -path -regex -printf") {
            // The value is skipped, since it may look like an action.
            words.next();
        }
    }
}

fn find_exec(call: &mut Call, action: &Text, command: &[Text], path: &Text) {
    let placeholder = Text::from("{}");
    if action.is_one_of("-exec -ok") {
        call.run(&fill(command, &placeholder, path));
        return;
    }

    // `-execdir` and `-okdir` run the command in the directory of each file.
    let cwd = call.process.cwd.clone();
    call.change_directory(&path.parent());
    call.run(&fill(command, &placeholder, &path.file_name()));
    call.process.cwd = cwd;
}

/// `fd [PATTERN [PATH...]] [-x COMMAND [;]]`
fn fd(call: &mut Call, args: &Args) {
    let (_, from_exec) = split_before(call.words, is_fd_exec_option);
    let after_exec = from_exec.get(1..).unwrap_or_default();
    let (command, _) = split_before(after_exec, |word| word == ";");

    // The parser has taken the words after `-x` for operands too.
    let own_operands = args.operands.len().saturating_sub(after_exec.len());
    let mut paths = args
        .operands
        .get(1..own_operands)
        .unwrap_or_default()
        .to_vec();
    paths.extend(args.values("--search-path").cloned());

    for path in &or_default(&paths, ".") {
        let found = everything_in(call, path);
        if command.is_empty() {
            call.print_line(found);
        } else {
            call.run(&fill_or_append(command, &found));
        }
    }
}

/// Whether `word` is such an option, alone or after flags, as in `-Hx`.
fn is_fd_exec_option(word: &Text) -> bool {
    if word.is_one_of(FD_EXEC_OPTIONS) {
        return true;
    }

    match word.strip_prefix('-') {
        Some(letters) => {
            let last = letters.trim_start_matches(|letter| FD_FLAGS.contains(letter));
            last.is_one_of("x X")
        }
        None => false,
    }
}

fn xargs(call: &mut Call, args: &Args) {
    let input = match args.value("-a --arg-file") {
        Some(file) => call.content(file).unwrap_or_else(Text::unknown),
        None => call.stdin(),
    };
    // The command does not get the input that `xargs` has read.
    call.process.stdin = None;

    let command = args.operands.as_slice();
    if command.is_empty() {
        call.print(input);
        return;
    }

    let placeholder = match args.value("-I -J -i --replace") {
        Some(placeholder) => Some(placeholder.clone()),
        None if args.has("-i --replace") => Some("{}".into()),
        None => None,
    };
    let splits_at_blanks = placeholder.is_none() && !args.has("-0 --null -d --delimiter");
    let items =
        input.split(|c: char| c == '\n' || c == '\0' || (splits_at_blanks && c.is_whitespace()));
    let items = first_items(call, items);

    if let Some(placeholder) = placeholder {
        for item in &items {
            call.run(&fill(command, &placeholder, item));
        }
        return;
    }

    let max_args = args.value("-n --max-args").and_then(Text::parse);
    for batch in items.chunks(max_args.unwrap_or(MAX_ITEMS).max(1)) {
        call.run(&[command, batch].concat());
    }
}

/// `parallel COMMAND [::: ITEM...]`. Without `:::`, the items are the lines of its input.
fn parallel(call: &mut Call, args: &Args) {
    let (command, rest) = split_before(&args.operands, |word| word == ":::");
    let items: Vec<Text> = match rest.split_first() {
        Some((_, items)) => items.to_vec(),
        None => first_items(call, call.stdin().lines()),
    };

    for item in &items {
        call.run_shell(&Text::join(fill_or_append(command, item), " "));
    }
}

/// The items beyond the limit are left to the audit.
fn first_items(call: &mut Call, items: impl Iterator<Item = Text>) -> Vec<Text> {
    let items: Vec<Text> = items
        .filter(|item| !item.is_empty())
        .take(MAX_ITEMS)
        .collect();
    if items.len() == MAX_ITEMS {
        call.trace.note_opaque();
    }
    items
}

/// `command` with `item` in place of each `placeholder`.
fn fill(command: &[Text], placeholder: &Text, item: &Text) -> Vec<Text> {
    let mut filled = Vec::with_capacity(command.len());
    for word in command {
        let occurrences = word.split(placeholder).skip(1).count();
        if occurrences * item.size() < MAX_FILLED_BYTES {
            filled.push(word.replace(placeholder, item));
        } else {
            filled.push(word.replace(placeholder, Text::unknown()));
        }
    }
    filled
}

/// Fills the placeholders of `fd` and `parallel`. Without any, the item becomes the last word.
fn fill_or_append(command: &[Text], item: &Text) -> Vec<Text> {
    let name = item.file_name();
    let parent = item.parent();

    // A dot removes the extension. That is ignored, since the directory stays the same.
    let placeholders = [
        ("{}", item),
        ("{.}", item),
        ("{/}", &name),
        ("{/.}", &name),
        ("{//}", &parent),
    ];
    let mut words = command.to_vec();
    for (placeholder, value) in placeholders {
        words = fill(&words, &placeholder.into(), value);
    }

    if words == command {
        words.push(item.clone());
    }
    words
}

/// Splits `words` before the first one that passes `test`, or else at their end.
fn split_before(words: &[Text], test: impl Fn(&Text) -> bool) -> (&[Text], &[Text]) {
    words.split_at(words.iter().position(test).unwrap_or(words.len()))
}

/// The word that follows the first `name`.
fn word_after<'a>(words: &'a [Text], name: &str) -> Option<&'a Text> {
    let (_, from_name) = split_before(words, |word| word == name);
    from_name.get(1)
}
