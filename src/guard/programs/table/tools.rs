//! Compilers, converters and other tools that write where an argument says.
//!
//! A build that writes where its project says, such as `cargo build`, is free and has no row.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::programs::effect::Target::{
    EachOperand, Operand, OperandOr, OutputOptionsOnly, WorkingDirectory,
};
use crate::guard::programs::row::{Program, Row, program};
use crate::guard::trace::Reach;

const GH: Program =
    program("gh glab").value_options("-R --repo -p --pattern -n --name -A --archive");

pub const ROWS: &[Row] = &[
    GH.subcommands("repo:clone gist:clone")
        .writes(OperandOr(1, ".")),
    GH.subcommands("release:download run:download")
        .destination_options("-D --dir -O --output")
        .writes(WorkingDirectory),
    program("json.tool")
        .value_options("--indent")
        .writes(Operand(1)),
    program("cc c++ gcc g++ clang clang++ rustc as ld nasm")
        .single_dash_long_options()
        .attached_value_options("-o")
        .output_options("-o --output --out-dir -MF")
        .writes(OutputOptionsOnly),
    program("tsc")
        .single_dash_long_options()
        .output_options("--outDir --outdir --outFile --declarationDir")
        .only_with("--init")
        .unless("--noEmit --showConfig")
        .writes(WorkingDirectory),
    program("esbuild")
        .output_options("--outfile --outdir")
        .writes(OutputOptionsOnly),
    program(
        "pandoc dot mmdc gpg age terser uglifyjs postcss tailwindcss coverage git-cliff cProfile \
         openapi-typescript cbindgen bindgen datamodel-codegen json2ts",
    )
    .output_options("-o --output")
    .writes(OutputOptionsOnly),
    program("openssl")
        .single_dash_long_options()
        .output_options("-out -keyout")
        .writes(OutputOptionsOnly),
    program("ssh-keygen")
        .value_options("-t -b -C -N")
        .output_options("-f")
        .unless("-l -y -F -e -i -B -L -Q -Y")
        .writes(OutputOptionsOnly),
    program("xmllint")
        .single_dash_long_options()
        .output_options("-o --output")
        .writes(OutputOptionsOnly),
    program("docker podman")
        .subcommands("save export image:save")
        .output_options("-o --output")
        .writes(OutputOptionsOnly),
    program("terraform tofu")
        .subcommands("plan")
        .single_dash_long_options()
        .output_options("-out")
        .writes(OutputOptionsOnly),
    program("robocopy xcopy").writes(Operand(1)),
    // `magick identify` only reads. This row keeps it from the next one.
    program("magick")
        .subcommands("identify")
        .single_dash_long_options()
        .writes(OutputOptionsOnly),
    program("convert magick ffmpeg")
        .single_dash_long_options()
        .value_options("-i -f -format -list -v -loglevel")
        .unless("-version -list")
        .custom(write_last_operand),
    program("mogrify optipng strip")
        .single_dash_long_options()
        .value_options("-resize -format -quality")
        .destination_options("-o -out -path")
        .writes(EachOperand(Reach::Content)),
    program("pdftotext")
        .single_dash_long_options()
        .value_options("-f -l -r -x -y -W -H -enc -eol -opw -upw")
        .unless("-v -h -help")
        .custom(pdftotext),
    program("ctags")
        .destination_options("-f -o")
        .unless("-x --list-languages --list-kinds --list-features")
        .writes(WorkingDirectory),
    program("jupyter")
        .subcommands("nbconvert")
        .value_options("--to --template --output")
        .destination_options("--output-dir")
        .unless("--stdout")
        .writes(EachOperand(Reach::Content)),
];

/// `pdftotext PDF [TEXT]`. By default the text goes beside the PDF.
fn pdftotext(call: &mut Call, args: &Args) {
    match args.operands.as_slice() {
        [] => {}
        [pdf] => call.write(pdf.trim_end_matches(".pdf") + ".txt", Reach::Content),
        [_, text, ..] => call.write_unless_stdout(text, Reach::Content),
    }
}

fn write_last_operand(call: &mut Call, args: &Args) {
    let Some(output) = args.operands.last() else {
        return;
    };

    // `info:`, `png:-` and `pipe:1` all name standard output.
    let is_stream = output.ends_with(':') || output.ends_with(":-") || output.starts_with("pipe:");
    if !is_stream {
        call.write_unless_stdout(output, Reach::Content);
    }
}
