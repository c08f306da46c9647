//! Database clients. Those that keep the database in a file have their SQL read. For the others,
//! only a dump or a log is a write.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::effect::Target::OutputOptionsOnly;
use crate::guard::programs::row::{Row, program};
use crate::guard::trace::Reach;

const IN_MEMORY: &str = ":memory:";
/// The first words of the statements that change the database.
const CHANGING_VERBS: &str = "\
    insert update delete create drop alter replace vacuum reindex .import .read \
    .restore";
/// The dot commands that write the file in their last word.
const EXPORTING_VERBS: &str = ".output .once .backup .save";
const QUOTES: [char; 2] = ['\'', '"'];

pub const ROWS: &[Row] = &[
    program("sqlite3 duckdb")
        .single_dash_long_options()
        .value_options(
            "-cmd -c -s -separator -newline -init -nullvalue -vfs --cmd --separator --init",
        )
        .unless("-readonly --readonly -version")
        .custom(file_database),
    program("pg_dump pg_dumpall")
        .value_options("-d -h -p -U -F -t -n")
        .output_options("-f --file")
        .writes(OutputOptionsOnly),
    program("psql")
        .value_options("-c -d -h -p -U -f -F -v")
        .output_options("-o --output -L --log-file")
        .writes(OutputOptionsOnly),
    program("mysqldump")
        .attached_value_options("-p -u -h")
        .output_options("-r --result-file")
        .writes(OutputOptionsOnly),
];

/// `sqlite3 [DATABASE [SQL...]]`. Without SQL among the operands, it reads its input.
fn file_database(call: &mut Call, args: &Args) {
    let database = args.operand_or(0, IN_MEMORY);

    let mut scripts: Vec<&Text> = args.values("-cmd --cmd -c -s").collect();
    match args.operands_from(1) {
        [] => scripts.extend(&call.process.stdin),
        operands => scripts.extend(operands),
    }

    for statement in statements(&Text::join(scripts, "\n;\n")) {
        let first_word = statement.split_whitespace().next().unwrap_or_default();
        let verb = first_word.to_lowercase();

        if let Some(file) = exported_file(&verb, &statement) {
            call.write_unless_stdout(file, Reach::Content);
        }

        let may_change = verb.is_one_of(CHANGING_VERBS) || !verb.is_known();
        if may_change && database != IN_MEMORY {
            call.write(&database, Reach::Content);
        }
    }
}

/// The dot commands, which end with their line, and then the SQL statements, which end with `;`.
fn statements(script: &Text) -> Vec<Text> {
    let mut statements = Vec::new();
    let mut sql_lines = Vec::new();
    for line in script.lines() {
        let line = line.trim();
        if line.starts_with('.') {
            statements.push(line);
        } else {
            sql_lines.push(line);
        }
    }

    statements.extend(Text::join(sql_lines, " ").split(';'));
    statements
}

/// The file that a statement such as `.output FILE` or `COPY t TO 'FILE'` writes.
fn exported_file(verb: &Text, statement: &Text) -> Option<Text> {
    if verb == "copy" {
        let (_, rest) = statement
            .split_once(" TO '")
            .or_else(|| statement.split_once(" to '"))?;
        return Some(rest.before('\''));
    }

    if verb.is_one_of(EXPORTING_VERBS) {
        let last_word = statement.split_whitespace().skip(1).last()?;
        let file = last_word
            .trim_start_matches(QUOTES)
            .trim_end_matches(QUOTES);
        if file != "stdout" {
            return Some(file);
        }
    }
    None
}
