//! The one way for a `Text` to pass through a parser.
//!
//! In `bash -c "rm $X/a"`, partly unknown text is source code, and parsers read a `&str`.
//! `to_source` spells each unknown piece as a rare letter, which every parser takes as part of a
//! word or a string. `from_source` turns a literal that the parser found back into a `Text`.
//!
//! Whatever is cut from source is still source. It must come back through `from_source` exactly
//! once, and before its backslash escapes are resolved, since `\ua66e` spells a rare letter too.
//!
//! Where the known text has one of the rare letters, the source has `ESCAPE` and a digit. A parser
//! that cuts between the two, as a shell does after a backslash, garbles that letter. It still
//! cannot make an unknown piece of it.

use std::borrow::Cow;

use super::{Text, Unknown};

// These letters have no upper case, so a parser that folds case leaves them alone.
const ANY: char = '\u{a66e}';
const NAME: char = '\u{a6a0}';
const ESCAPE: char = '\u{a6a1}';

/// Each rare letter, with the digit that stands for it after `ESCAPE`.
const ESCAPED: [(char, char); 3] = [(ANY, '0'), (NAME, '1'), (ESCAPE, '2')];

impl Text {
    /// The text as input for a parser. Use it for nothing else.
    pub fn to_source(&self) -> Cow<'_, str> {
        if let Some(known) = self.known()
            && !has_rare_letter(known)
        {
            return Cow::Borrowed(known);
        }

        let mut source = String::with_capacity(self.size());
        for (known, unknown) in self.pieces() {
            push_escaped(&mut source, known);
            match unknown {
                Some(Unknown::Any) => source.push(ANY),
                Some(Unknown::Name) => source.push(NAME),
                None => {}
            }
        }
        Cow::Owned(source)
    }

    /// The text that `source`, or any part of what `to_source` gave, stands for.
    pub fn from_source(source: &str) -> Self {
        if !has_rare_letter(source) {
            return source.into();
        }

        let mut bytes = Vec::with_capacity(source.len());
        let mut characters = source.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                ANY => bytes.push(Unknown::Any as u8),
                NAME => bytes.push(Unknown::Name as u8),
                ESCAPE => {
                    let next = characters.peek().copied();
                    match ESCAPED.iter().find(|(_, digit)| Some(*digit) == next) {
                        Some((letter, _)) => {
                            characters.next();
                            push_character(&mut bytes, *letter);
                        }
                        None => push_character(&mut bytes, ESCAPE),
                    }
                }
                _ => push_character(&mut bytes, character),
            }
        }
        Self::from_bytes(bytes)
    }
}

fn has_rare_letter(text: &str) -> bool {
    !text.is_ascii() && text.contains([ANY, NAME, ESCAPE])
}

fn push_escaped(source: &mut String, known: &str) {
    if !has_rare_letter(known) {
        source.push_str(known);
        return;
    }

    for character in known.chars() {
        match ESCAPED.iter().find(|(letter, _)| *letter == character) {
            Some((_, digit)) => source.extend([ESCAPE, *digit]),
            None => source.push(character),
        }
    }
}

fn push_character(bytes: &mut Vec<u8>, character: char) {
    bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}
