//! Finds characters with which a text says one thing to a reviewer and another to a model.

use bstr::ByteSlice;

use super::offer::refusal as in_file;
use crate::base::config::packs::HIDDEN_TEXT_KEY;
use crate::base::error::{Error, Problem};
use crate::pack::Document;
use crate::reconcile::edit::content::Content;

/// The first bytes of these characters in UTF-8.
const LEADS: [u8; 2] = [0xe2, 0xf3];
const BLACK_FLAG: &str = "\u{1f3f4}";
/// The tags that make the flags of England, Scotland and Wales of a black one. No others are shown.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Works on bytes, since a file that is not all UTF-8 may still reach a model.
pub fn find(bytes: &[u8]) -> Option<Problem> {
    if bytes.is_ascii() {
        return None;
    }
    let mut offset = 0;
    loop {
        offset += bytes[offset..].find_byteset(LEADS)?;
        let (before, rest) = bytes.split_at(offset);
        if before.ends_with_str(BLACK_FLAG)
            && let Some(tags) = FLAG_TAGS.iter().find(|it| rest.starts_with_str(it))
        {
            offset += tags.len();
            continue;
        }

        let character = bstr::decode_utf8(rest).0.unwrap_or_default();
        let what = match character {
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => "a bidirectional control",
            '\u{e0000}'..='\u{e007f}' => "a tag character",
            _ => {
                offset += 1;
                continue;
            }
        };
        let cause = format!("hidden text: U+{:04X} is {what}", u32::from(character));
        let before = before.to_str_lossy();
        return Some(Problem::at(&before, before.len(), cause));
    }
}

/// Finds such a character where the front matter spells it as an escape, which a client undoes.
pub fn find_escaped(content: &Content) -> Option<Problem> {
    let document = Document::new(content.clone());
    if !document.text()[..document.body_start].contains('\\') {
        return None;
    }
    let problem = find(document.with_front_matter(&[]).bytes())?;
    let cause = format!(
        "{}, written as an escape in the front matter",
        problem.cause
    );
    Some(Problem::new(cause))
}

pub fn refusal(path: &str, problem: &Problem) -> Error {
    in_file(path, problem).hint(format!(
        "if it is meant, pass `--allow-hidden-text`, or set `{HIDDEN_TEXT_KEY} = true` in the pack's table"
    ))
}
