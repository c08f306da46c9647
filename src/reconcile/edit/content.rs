//! The bytes of one file.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use super::{Editor, Readings};
use crate::base::error::Problem;
use crate::base::{crypto, text};

/// Hashes a text that an editor has freed of its layout.
pub fn hash(meaning: impl AsRef<[u8]>) -> String {
    format!("sha256:{}", crypto::sha256(meaning))
}

/// A file's bytes. A clone shares them, and they are hashed and parsed only once.
#[derive(Clone)]
pub struct Content(Arc<Shared>);

struct Shared {
    data: Data,
    hash: OnceLock<String>,
    readings: Readings,
}

enum Data {
    Text(String),
    /// Anything that is not UTF-8, or has a NUL byte.
    Binary(Vec<u8>),
}

impl Content {
    fn new(data: Data) -> Self {
        Self(Arc::new(Shared {
            data,
            hash: OnceLock::new(),
            readings: Readings::default(),
        }))
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.0.data {
            Data::Text(text) => text.as_bytes(),
            Data::Binary(bytes) => bytes,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.0.data {
            Data::Text(text) => Some(text),
            Data::Binary(_) => None,
        }
    }

    /// Returns the text, or says where and why it is none.
    pub fn text(&self) -> Result<&str, Problem> {
        match &self.0.data {
            Data::Text(text) => Ok(text),
            Data::Binary(bytes) => {
                Err(text::decode(bytes.clone()).expect_err("these bytes are no text"))
            }
        }
    }

    /// Returns the meaning of what `editor`'s slot holds here, as [`Editor::found`] does.
    pub fn found_by(&self, editor: &Editor) -> Result<Option<String>, Problem> {
        self.0.readings.found(editor, self.text()?)
    }

    /// Returns a hash that is the same with either kind of line ending.
    pub fn hash(&self) -> &str {
        self.0.hash.get_or_init(|| match &self.0.data {
            Data::Text(text) => hash(without_layout(text)),
            // git converts the line endings of any file without a NUL byte.
            Data::Binary(bytes) if !bytes.contains(&0) => hash(bytes.replace("\r\n", "\n")),
            Data::Binary(bytes) => hash(bytes),
        })
    }
}

/// Returns the text without a byte order mark, with LF line endings, and exactly one at its end.
pub fn without_layout(file: &str) -> String {
    format!("{}\n", text::normalised(file).trim_end_matches('\n'))
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(error) => Self::new(Data::Binary(error.into_bytes())),
        }
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        if text.contains('\0') {
            return Self::new(Data::Binary(text.into_bytes()));
        }
        Self::new(Data::Text(text))
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for Content {}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bytes().as_bstr().fmt(f)
    }
}
