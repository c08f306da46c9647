//! A JSON value apart from any file, to compare with another or to write into a file.

/// Unlike `serde_json::Value`, this keeps the order of keys and the spelling of numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A string, number, boolean or null, as JSON text.
    Scalar(String),
    Array(Vec<Value>),
    /// Keys and their values.
    Object(Vec<(String, Value)>),
}

impl Value {
    pub fn string(content: &str) -> Self {
        Self::Scalar(quote(content))
    }

    pub fn number(number: u64) -> Self {
        Self::Scalar(number.to_string())
    }

    /// An object with these members, in this order.
    pub fn of_members<'k>(members: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        let members = members.into_iter();
        Self::Object(members.map(|(key, it)| (key.to_owned(), it)).collect())
    }

    /// An object with one member.
    pub fn object(key: &str, value: Self) -> Self {
        Self::Object(vec![(key.to_owned(), value)])
    }

    /// The member `key` of an object. Of two equal keys the last counts.
    pub fn member(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else {
            return None;
        };
        let (_, value) = members.iter().rfind(|(name, _)| name == key)?;
        Some(value)
    }

    /// Replaces the member `key` of an object, or appends it. Any other value stays as it is.
    pub fn set(&mut self, key: &str, value: Self) {
        let Self::Object(members) = self else {
            return;
        };
        match members.iter_mut().rfind(|(name, _)| name == key) {
            Some((_, old)) => *old = value,
            None => members.push((key.to_owned(), value)),
        }
    }

    /// Appends `item` to the array that `keys` lead to, and creates what is missing on the way.
    pub fn push(&mut self, keys: &[&str], item: Self) {
        match self.inner(keys) {
            Self::Array(items) => items.push(item),
            other => *other = Self::Array(vec![item]),
        }
    }

    /// The value that `keys` lead to. Each that is missing on the way becomes an empty object.
    pub fn inner(&mut self, keys: &[&str]) -> &mut Self {
        let Some((key, rest)) = keys.split_first() else {
            return self;
        };
        let Self::Object(members) = self else {
            *self = Self::Object(Vec::new());
            return self.inner(keys);
        };
        let index = members.iter().rposition(|(name, _)| name == key);
        let index = index.unwrap_or_else(|| {
            members.push(((*key).to_owned(), Self::Object(Vec::new())));
            members.len() - 1
        });
        members[index].1.inner(rest)
    }

    /// The content of a string.
    pub fn as_string(&self) -> Option<String> {
        match self {
            Self::Scalar(text) => serde_json::from_str(text).ok(),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Scalar(_))
    }

    /// Compact JSON with sorted members, which is the same for every layout, escape and key order.
    pub fn canonical(&self) -> String {
        match self {
            Self::Scalar(text) => text.clone(),
            Self::Array(elements) => {
                let texts: Vec<String> = elements.iter().map(Self::canonical).collect();
                ["[", &texts.join(","), "]"].concat()
            }
            Self::Object(members) => {
                let mut texts = Vec::new();
                for (key, value) in members {
                    texts.push(quote(key) + ":" + &value.canonical());
                }
                texts.sort_unstable();
                ["{", &texts.join(","), "}"].concat()
            }
        }
    }
}

/// `content` as a JSON string.
pub fn quote(content: &str) -> String {
    serde_json::to_string(content).expect("any string can be written as JSON")
}
