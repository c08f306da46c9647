//! The formats of `printf`, which is both a program and a builtin of the shell.

use std::slice;

use super::partial_text::Text;

/// `printf` repeats its format for its values. Output that could grow past this is unknown.
const MAX_PRINTF_BYTES: usize = 4 << 20;

/// What `printf` makes of a format and its values. Widths and precisions are ignored.
pub fn formatted(words: &[Text]) -> Text {
    let words = words.strip_prefix(&["--".into()]).unwrap_or(words);
    let Some((format, values)) = words.split_first() else {
        return Text::default();
    };
    if format.size() * values.len() > MAX_PRINTF_BYTES {
        return Text::unknown();
    }

    // The format is used again for as long as it takes values and some are left.
    let format = format.unescape();
    let mut values = values.iter();
    let mut output = Text::default();
    loop {
        let values_before = values.len();
        format_once(&format, &mut values, &mut output);
        if values.len() == 0 || values.len() == values_before {
            return output;
        }
    }
}

/// Appends `format` to `output`, with the next of `values` in place of each directive.
fn format_once(format: &Text, values: &mut slice::Iter<Text>, output: &mut Text) {
    let ends_directive = |c: char| c.is_ascii_alphabetic() || c == '%';

    let mut rest = format.clone();
    while let Some((literal, directive)) = rest.split_once('%') {
        output.push(literal);
        let Some((_, after)) = directive.split_once(ends_directive) else {
            break;
        };

        if directive.starts_with('%') {
            output.push("%");
        } else if let Some(value) = values.next() {
            output.push(value);
        }
        rest = after;
    }
    output.push(rest);
}
