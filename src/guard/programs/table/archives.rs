//! Programs that pack and unpack.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::effect::Target::{EachOperand, Operand, OperandOr, WorkingDirectory};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::trace::Reach;

const TAR_VALUE_OPTIONS: &str = "\
    -f -C -T -X -I -b --file --directory --exclude --files-from --transform \
    --strip-components";
/// How many letters of tar's old-style first word are read. No real one has more.
const MAX_TAR_LETTERS: usize = 32;

const SEVEN_ZIP: Program = program("7z 7za 7zr 7zz")
    .attached_value_options("-p -x -t -m")
    .unless("-s");

pub const ROWS: &[Row] = &[
    program("tar gtar bsdtar jar")
        .value_options(TAR_VALUE_OPTIONS)
        .value_options("--exclude-from --owner --group --mode --mtime --format --sort")
        .abbreviated_options("--extract --create --directory --to-stdout")
        .custom(tar),
    program(
        "gzip gunzip pigz bzip2 bunzip2 xz unxz lzma zstd unzstd lz4 brotli compress \
             uncompress",
    )
    .value_options("-S -T --suffix --threads")
    .destination_options("-o --output")
    .unless("-c --stdout --to-stdout -l --list -t --test -h -V")
    .writes(EachOperand(Reach::Name)),
    program("unzip")
        .value_options("-P")
        .destination_options("-d")
        .unless("-l -t -p -c -v -z -Z -h")
        .writes(WorkingDirectory),
    program("zip")
        .value_options("-P -b -n -t -Z")
        .destination_options("-O --out")
        .custom(zip),
    SEVEN_ZIP
        .subcommands("x e")
        .destination_options("-o")
        .writes(WorkingDirectory),
    SEVEN_ZIP.subcommands("a d u rn").writes(Operand(0)),
    program("unrar")
        .subcommands("x e")
        .writes(OperandOr(1, ".")),
    program("cpio")
        .directory_options("-D --directory")
        .only_with("-i --extract")
        .unless("-t --list")
        .writes(WorkingDirectory),
    program("zipfile tarfile").custom(python_module),
];

fn tar(call: &mut Call, args: &Args) {
    if let Some((first, rest)) = call.words.split_first()
        && !first.is_empty()
        && !first.starts_with('-')
    {
        call.run_program("tar", &from_old_style(first, rest));
        return;
    }

    // `-C` applies to the members only, so the archive comes first.
    if args.has("-c -r -u -A --create --append --update --delete --concatenate")
        && let Some(archive) = args.value("-f --file")
    {
        call.write_unless_stdout(archive, Reach::Content);
    }

    for directory in args.values("-C --directory") {
        call.change_directory(directory);
    }
    if args.has("-x --extract --get") && !args.has("-O --to-stdout") {
        call.write_working_directory();
    }
    if args.has("--remove-files") {
        call.write_all(&args.operands, Reach::Removal);
    }
}

/// Turns tar's old style, `xCf DIRECTORY ARCHIVE`, into `-x -C DIRECTORY -f ARCHIVE`.
fn from_old_style(letters: &Text, mut rest: &[Text]) -> Vec<Text> {
    let mut words = Vec::new();
    for letter in letters.characters().take(MAX_TAR_LETTERS) {
        let option = Text::from("-") + letter;
        let takes_value = option.is_one_of(TAR_VALUE_OPTIONS);
        words.push(option);

        if takes_value && let Some(value) = rest.split_off_first() {
            words.push(value.clone());
        }
    }
    words.extend_from_slice(rest);
    words
}

/// `zip ARCHIVE [MEMBER...]`
fn zip(call: &mut Call, args: &Args) {
    // `-sf` is one option, which the parser has taken for two.
    let only_lists = call.words.iter().any(|word| word == "-sf");
    if only_lists {
        return;
    }

    let Some((archive, members)) = args.operands.split_first() else {
        return;
    };
    call.write_unless_stdout(archive, Reach::Content);
    if args.has("-m --move") {
        call.write_all(members, Reach::Removal);
    }
}

/// `python -m zipfile -c ARCHIVE MEMBER...` or `python -m zipfile -e ARCHIVE [DIRECTORY]`.
fn python_module(call: &mut Call, args: &Args) {
    if args.has("-c --create") {
        if let Some(archive) = args.operands.first() {
            call.write_unless_stdout(archive, Reach::Content);
        }
    } else if args.has("-e --extract") {
        call.write(args.operand_or(1, "."), Reach::Content);
    }
}
