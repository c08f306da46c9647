//! Programs whose output matters, because a command may go on to use it as a path or as code.

use crate::guard::call::Call;
use crate::guard::call::args::{Args, or_default};
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::printf::formatted;
use crate::guard::programs::row::{Row, program};
use crate::guard::trace::{OpenMode, Reach};

pub const ROWS: &[Row] = &[
    program("echo").options_end_at_first_operand().custom(echo),
    program("printf")
        .options_end_at_first_operand()
        .custom(printf),
    program("cat").custom(cat),
    // A filter prints some of its input, in some order. Printing all of it covers that.
    program("head tail tac")
        .value_options("-n -c --lines --bytes")
        .custom(cat),
    program("sort shuf")
        .value_options(
            "-k -t -S -T --key --field-separator --buffer-size --temporary-directory --parallel",
        )
        .abbreviated_options("--output")
        .output_options("-o --output")
        .custom(cat),
    program("uniq")
        .value_options("-f -s -w --skip-fields --skip-chars --check-chars")
        .custom(uniq),
    program("tee").custom(tee),
    program("pwd").custom(pwd),
    program(
        "date seq whoami id hostname uname uuidgen nproc wc expr md5sum sha1sum sha256sum \
             shasum",
    )
    .custom(print_name),
    program("dirname").custom(dirname),
    program("basename")
        .value_options("-s --suffix")
        .custom(basename),
    program("realpath readlink").custom(realpath),
    program("cygpath which").custom(print_operand),
    program("mktemp gmktemp")
        .value_options("-p --suffix")
        .custom(mktemp),
];

/// `echo` prints a word such as `-x` that is not one of its flags, so it reads its own words.
fn echo(call: &mut Call, _: &Args) {
    let flag_count = call
        .words
        .iter()
        .take_while(|word| is_echo_flag(word))
        .count();
    let (flags, words) = call.words.split_at(flag_count);
    let flags = Text::join(flags, "");

    let mut line = Text::join(words, " ");
    if flags.contains('e') {
        line = line.unescape();
    }

    if flags.contains('n') {
        call.print(line);
    } else {
        call.print_line(line);
    }
}

fn is_echo_flag(word: &Text) -> bool {
    match word.strip_prefix('-') {
        Some(letters) => !letters.is_empty() && letters.consists_of(|c| "neE".contains(c)),
        None => false,
    }
}

fn printf(call: &mut Call, _: &Args) {
    call.print(formatted(call.words));
}

fn cat(call: &mut Call, args: &Args) {
    for path in &or_default(&args.operands, "-") {
        if let Some(content) = call.content(path)
            && call.trace.spend(content.size())
        {
            call.print(content);
        } else {
            call.print(Unknown::Any);
        }
    }
}

/// `uniq [INPUT [OUTPUT]]`
fn uniq(call: &mut Call, args: &Args) {
    match args.operands.get(1) {
        Some(output) => call.write_unless_stdout(output, Reach::Content),
        None => cat(call, args),
    }
}

fn tee(call: &mut Call, args: &Args) {
    let input = call.stdin();
    for file in &args.operands {
        call.write(file, Reach::Content);
        call.trace
            .store_output(&call.process.cwd, file, &input, OpenMode::Truncate);
    }
    call.print(input);
}

fn pwd(call: &mut Call, _: &Args) {
    call.print_line(call.process.cwd.clone());
}

/// The output is a date, a number or a word, which a command may use as part of a file name.
pub fn print_name(call: &mut Call, _: &Args) {
    call.print_line(Unknown::Name);
}

/// The output is another spelling of the same file or program, so the operand can stand for it.
fn print_operand(call: &mut Call, args: &Args) {
    call.print_line(Text::join(&args.operands, ""));
}

fn dirname(call: &mut Call, args: &Args) {
    for path in &args.operands {
        call.print_line(path.parent());
    }
}

/// `basename PATH [SUFFIX]`
fn basename(call: &mut Call, args: &Args) {
    let name = args.operand_or(0, "").file_name();
    let suffix = match args.value("-s --suffix") {
        Some(suffix) => suffix.clone(),
        None => args.operand_or(1, ""),
    };
    call.print_line(name.strip_suffix(&suffix).unwrap_or(name));
}

fn realpath(call: &mut Call, args: &Args) {
    // A relative path is not worked out, so the output stays unknown.
    if args.has("--relative-to") {
        return;
    }

    for path in &args.operands {
        call.print_line(call.real_path(path));
    }
}

/// `mktemp [TEMPLATE]`. A template by itself is relative to the working directory.
fn mktemp(call: &mut Call, args: &Args) {
    let directory = if let Some(directory) = args.value("-p --tmpdir") {
        directory.clone()
    } else if args.operands.is_empty() || args.has("-t --tmpdir") {
        call.process.temp_dir(call.trace.machine)
    } else {
        Text::default()
    };

    let path = directory.join_path(args.operand_or(0, "tmp.")) + Unknown::Name;
    let only_prints = args.has("-u");
    if !only_prints {
        call.write(&path, Reach::Name);
    }
    call.print_line(path);
}
