//! Windows hands a program one line of UTF-16, which the program itself splits into arguments.

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;
const SPACE: u16 = b' ' as u16;

/// Returns the line that Rust's runtime splits into `words`.
pub fn join(words: &[Vec<u16>]) -> Vec<u16> {
    let quoted: Vec<Vec<u16>> = words.iter().map(|word| quote(word)).collect();
    quoted.join(&SPACE)
}

/// Backslashes stand for themselves, except in front of a quote, where they count in pairs.
fn quote(word: &[u16]) -> Vec<u16> {
    let mut quoted = vec![QUOTE];
    let mut backslashes = 0;
    for &unit in word {
        if unit == QUOTE {
            quoted.extend(std::iter::repeat_n(BACKSLASH, backslashes + 1));
        }
        backslashes = if unit == BACKSLASH {
            backslashes + 1
        } else {
            0
        };
        quoted.push(unit);
    }

    quoted.extend(std::iter::repeat_n(BACKSLASH, backslashes));
    quoted.push(QUOTE);
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_backslashes_before_a_quote_are_doubled() {
        for (word, expected) in [
            ("", r#""""#),
            (r"C:\My files\a.jsonl", r#""C:\My files\a.jsonl""#),
            (r"C:\folder\", r#""C:\folder\\""#),
            (r#"a" --agent "b"#, r#""a\" --agent \"b""#),
            (r#"a\\"b"#, r#""a\\\\\"b""#),
        ] {
            let words = ["workban", word].map(|word| word.encode_utf16().collect());
            let line = String::from_utf16(&join(&words)).unwrap();
            assert_eq!(line, format!(r#""workban" {expected}"#));
        }
    }
}
