//! Hands the code of a task to the program that would run it, so that the table of programs
//! decides how the code is read.

use crate::guard::call::Call;
use crate::guard::partial_text::Text;
use crate::guard::shell;

/// Runs `code` as the next argument of `shell`, which is a command such as `bash -c`.
pub fn run_inline(call: &mut Call, shell: &[Text], code: Text, arguments: &[Text]) {
    let mut command = shell.to_vec();
    command.push(code);
    command.extend_from_slice(arguments);
    call.run(&command);
}

/// Runs `code` as a script file that is given to `interpreter`.
pub fn run_script(call: &mut Call, interpreter: &[Text], code: Text, arguments: &[Text]) {
    let stdin = call.process.stdin.replace(code);
    run_inline(call, interpreter, "/dev/stdin".into(), arguments);
    call.process.stdin = stdin;
}

/// The command on the `#!` line of `code`, if it starts with one.
pub fn shebang(code: &Text) -> Option<Vec<Text>> {
    let line = code.before('\n').strip_prefix("#!")?;

    // `env -S` only splits the line into words, which is done here.
    let words = line.split_whitespace().filter(|word| word != "-S");
    Some(words.collect())
}

/// What the shell code prints, as far as `$(…)` would know it, without the last line breaks.
pub fn capture(call: &mut Call, code: &Text) -> Text {
    shell::run(call.trace, code, &call.process, &["sh".into()]).trim_end_matches('\n')
}

/// The value, if a condition can be decided by it. A program that lists files is taken to print
/// the glob that they match, so a glob may stand for any number of names.
pub fn certain(value: &Text) -> Option<&str> {
    if value.is_glob() {
        return None;
    }
    value.known()
}

/// `word` as a shell reads it back.
pub fn quote(word: &Text) -> Text {
    Text::from("'") + word.replace('\'', r"'\''") + "'"
}
