//! A server's address. Logins are kept per origin, so every spelling of one must compare equal.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// Scheme, host and port, as in `https://board.example`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Origin(Url);

impl Origin {
    pub fn url(&self) -> &Url {
        &self.0
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.0)
    }

    /// Whether a token would cross the network unencrypted on its way there.
    pub fn is_open_to_the_network(&self) -> bool {
        self.0.scheme() == "http" && !self.is_loopback()
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

impl TryFrom<String> for Origin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Origin> for String {
    fn from(origin: Origin) -> Self {
        origin.to_string()
    }
}

impl FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => return Err("a server is a URL such as https://board.example".to_owned()),
        };

        if !url.username().is_empty() || url.password().is_some() {
            let cause =
                "a server's URL takes no user or password; `workban login` stores the token";
            return Err(cause.to_owned());
        }
        if url.path() != "/" || url.query().is_some() || url.fragment().is_some() {
            let origin = url.origin().ascii_serialization();
            return Err(format!("a server's URL takes no path; use {origin}"));
        }
        Ok(Self(url))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_origin_are_equal() {
        for spelling in [
            "https://board.example",
            "HTTPS://Board.Example:443/",
            " https://board.example ",
        ] {
            assert_eq!(
                spelling.parse::<Origin>().unwrap().to_string(),
                "https://board.example"
            );
        }
    }

    #[test]
    fn anything_but_an_origin_is_refused() {
        for text in [
            "board.example",
            "ftp://board.example",
            "https://a:b@board.example",
            "https://board.example/x",
        ] {
            assert!(text.parse::<Origin>().is_err(), "{text}");
        }
    }
}
