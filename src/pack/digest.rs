//! The digest that ties an entry in a client's file to the scripts that it was approved with.

use serde::de::IgnoredAny;

use super::{File, Files, layout};
use crate::base::{crypto, text};
use crate::reconcile::edit::content;

/// 128 bits.
const HEX_DIGITS: usize = 32;

/// Returns a digest of the files that could run, with their paths.
///
/// It is the same on every platform and after a formatter's run over the JSON files: line endings,
/// the executable bit and the white space between JSON's tokens do not count.
pub fn digest(files: &Files) -> String {
    let mut listing = String::new();
    for (path, file) in files.iter().filter(|(path, _)| counts_for_digest(path)) {
        let compact = compact_json(path, file).map(content::hash);
        let hash = compact.as_deref().unwrap_or_else(|| file.content.hash());
        listing.extend([path, "\0", hash, "\0"]);
    }
    let mut digest = crypto::sha256(listing);
    digest.truncate(HEX_DIGITS);
    digest
}

/// Whether `digest` looks at the file with this path.
pub fn counts_for_digest(path: &str) -> bool {
    !layout::is_markdown(path)
}

/// Returns a valid JSON file without its layout. Keys keep their order, which a script may heed.
fn compact_json(path: &str, file: &File) -> Option<Vec<u8>> {
    layout::without_suffix(path, ".json")?;
    let json = text::without_bom(file.content.as_text()?);
    serde_json::from_str::<IgnoredAny>(json).ok()?;

    let (mut is_in_string, mut is_escaped) = (false, false);
    let mut compact = json.as_bytes().to_vec();
    compact.retain(|&byte| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_in_string || !byte.is_ascii_whitespace()
    });
    Some(compact)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(files: &[(&str, &str)]) -> String {
        let file = |(path, text): &(&str, &str)| {
            let file = File {
                content: (*text).into(),
                is_executable: text.contains('\r'),
            };
            ((*path).to_owned(), file)
        };
        digest(&files.iter().map(file).collect())
    }

    #[test]
    fn markdown_and_layout_do_not_count() {
        let plain = of(&[("a.sh", "x\ny\n"), ("b.json", r#"{"k":["\\",2]}"#)]);
        let saved_otherwise = of(&[
            ("a.sh", "x\r\ny\r\n"),
            ("b.json", "\u{feff}{\r\n  \"k\": [\"\\\\\", 2]\r\n}\r\n"),
            ("rules/new.md", "Text"),
        ]);
        assert_eq!(plain, saved_otherwise);
        assert_eq!(plain.len(), 32);
    }

    #[test]
    fn paths_and_meanings_count() {
        let packs: [&[(&str, &str)]; 9] = [
            &[],
            &[("a.sh", "")],
            &[("b.sh", "")],
            &[("a.sh", "x")],
            &[("a.md/run", "x")],
            &[("a.json", r#"["\" a"]"#)],
            &[("a.json", r#"["\"a"]"#)],
            &[("a.json", r#"{"k":1,"k":2}"#)],
            &[("a.json", r#"{"k":2,"k":1}"#)],
        ];
        let digests: std::collections::BTreeSet<String> = packs.into_iter().map(of).collect();
        assert_eq!(digests.len(), packs.len());
    }
}
