//! Reading a hook's JSON from stdin, however large or broken it is.

use std::fmt;
use std::io::{self, Read};

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// This has room for the largest command that the guard analyses, even if JSON doubled its length.
pub const MAX_BYTES: usize = 40 << 20;
/// How far into a payload that is too large the key of the tool's input is looked for.
const MAX_HEAD_BYTES: usize = 1 << 16;
/// The length of an escape such as `\ud83d`.
const UNICODE_ESCAPE_BYTES: usize = 6;

pub struct Received<T> {
    pub payload: T,
    /// Whether the tool's input was too large to read. It is absent then, with all that follows it.
    pub is_truncated: bool,
}

/// Returns `None` unless the input is a JSON object. The tool's input has one of `input_keys`.
pub fn read<T: DeserializeOwned>(stdin: &mut dyn Read, input_keys: &[&str]) -> Option<Received<T>> {
    let mut input = Vec::with_capacity(8192);
    match stdin.take(MAX_BYTES as u64).read_to_end(&mut input) {
        Ok(length) if length < MAX_BYTES => {
            return Some(Received {
                payload: parse(input)?,
                is_truncated: false,
            });
        }
        Err(error) if error.kind() != io::ErrorKind::OutOfMemory => return None,
        _ => input.truncate(MAX_HEAD_BYTES),
    }

    // The rest is read too, so that the client never meets a closed pipe.
    io::copy(stdin, &mut io::sink()).ok()?;
    parse_head(&input, input_keys)
}

fn parse<T: DeserializeOwned>(mut input: Vec<u8>) -> Option<T> {
    replace_lone_surrogates(&mut input);
    let text = String::from_utf8_lossy(&input);
    let json = text.trim_start_matches(crate::base::text::BOM).trim_start();

    // serde would also fill a struct from an array.
    if !json.starts_with('{') {
        return None;
    }
    serde_json::from_str(json).ok()
}

/// Parses the fields in front of the tool's input. The clients put the session's id there.
pub fn parse_head<T: DeserializeOwned>(head: &[u8], input_keys: &[&str]) -> Option<Received<T>> {
    let key_end = input_keys
        .iter()
        .filter_map(|key| end_of_key(head, key))
        .min()?;

    let mut json = head[..key_end].to_vec();
    json.extend_from_slice(b":null}");
    Some(Received {
        payload: parse(json)?,
        is_truncated: true,
    })
}

fn end_of_key(json: &[u8], key: &str) -> Option<usize> {
    let quoted = format!("\"{key}\"");
    let mut windows = json.windows(quoted.len());
    let offset = windows.position(|window| window == quoted.as_bytes())?;
    Some(offset + quoted.len())
}

/// Whether the object that begins with `start` has one of `keys` at its top, as far as it goes.
pub fn has_any_key(start: &[u8], keys: &[&str]) -> bool {
    let bom = crate::base::text::BOM.as_bytes();
    let start = start.strip_prefix(bom).unwrap_or(start);
    let mut search = KeySearch {
        keys,
        is_found: false,
    };
    // The search stops at the key, so the parser's complaint about the rest means nothing.
    let _ = serde_json::Deserializer::from_slice(start).deserialize_map(&mut search);
    search.is_found
}

struct KeySearch<'a> {
    keys: &'a [&'a str],
    is_found: bool,
}

impl<'de> Visitor<'de> for &mut KeySearch<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if self.keys.contains(&key.as_str()) {
                self.is_found = true;
                break;
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// Replaces each escape of half a surrogate pair with that of the replacement character.
///
/// JavaScript writes such an escape for an emoji that was cut in two. No Rust string can hold it,
/// so the whole command would read as absent.
fn replace_lone_surrogates(json: &mut [u8]) {
    let mut offset = 0;
    while offset < json.len() {
        if json[offset] != b'\\' {
            offset += 1;
            continue;
        }

        let next_offset = offset + UNICODE_ESCAPE_BYTES;
        match (code_unit_at(json, offset), code_unit_at(json, next_offset)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => offset += 2 * UNICODE_ESCAPE_BYTES,
            (Some(0xd800..=0xdfff), _) => {
                json[offset..next_offset].copy_from_slice(br"\ufffd");
                offset = next_offset;
            }
            // This skips the escaped character, which may be another backslash.
            _ => offset += 2,
        }
    }
}

/// Returns the value of the `\uXXXX` escape at `offset`, if there is one.
fn code_unit_at(json: &[u8], offset: usize) -> Option<u16> {
    let escape = json.get(offset..offset + UNICODE_ESCAPE_BYTES)?;
    let digits = std::str::from_utf8(escape.strip_prefix(br"\u")?).ok()?;
    u16::from_str_radix(digits, 16).ok()
}

/// Reads a field of an unexpected type as absent.
pub fn lenient<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    let raw = <&RawValue>::deserialize(deserializer)?;
    Ok(serde_json::from_str(raw.get()).ok())
}
