//! Reads the release feed, and verifies what it gets from there.
//!
//! The feed is a static directory. Its manifest, `latest.json`, names the latest version and each
//! platform's archive with its checksum. The manifest is signed with minisign, so neither the host
//! nor the connection has to be trusted.

use std::collections::BTreeMap;
use std::io::Read;
use std::time::Duration;

use minisign_verify::{PublicKey, Signature};
use reqwest::blocking::Response;
use reqwest::redirect::Policy;
use semver::Version;
use serde::Deserialize;
use url::Url;

use crate::base::config::UserConfig;
use crate::base::crypto;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::http::{self, Network};

/// The platform that this binary was built for, such as `x86_64-unknown-linux-gnu`.
const TARGET: &str = env!("WORKBAN_TARGET");
/// The feed that a release build has built in. A plain build from source has none.
const BUILT_IN_URL: Option<&str> = option_env!("WORKBAN_FEED_URL");
/// The public keys that a release build has built in, separated by white space.
const BUILT_IN_KEYS: Option<&str> = option_env!("WORKBAN_PUBLIC_KEYS");

const MANIFEST: &str = "latest.json";
const SIGNATURE: &str = "latest.json.minisig";
const MAX_MANIFEST_BYTES: u64 = 1 << 20;
const MAX_ARCHIVE_BYTES: u64 = 100 << 20;
const MAX_REDIRECTS: usize = 5;
/// A download reports its progress after each chunk of this size.
const CHUNK_BYTES: u64 = 64 * 1024;
/// How long a download may go without any data. A slow one that keeps going has no limit.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Feed {
    /// The feed's directory. It ends in a slash, so a file's name can be appended.
    pub url: Url,
    /// A signature by any one of these is accepted, which allows keys to be changed.
    keys: Vec<PublicKey>,
    network: Network,
}

/// The content of a manifest whose signature has been verified.
#[derive(Deserialize)]
pub struct Release {
    pub version: Version,
    targets: BTreeMap<String, Archive>,
}

#[derive(Deserialize)]
struct Archive {
    /// An absolute URL, or one that is relative to the feed.
    url: String,
    sha256: String,
}

/// How far a download has come.
#[derive(Clone, Copy)]
pub struct Progress {
    pub received_bytes: u64,
    /// `None` if the host did not announce the size.
    pub total_bytes: Option<u64>,
}

impl Feed {
    /// The feed that the user's config names, or else the built-in one, or `None` without either.
    ///
    /// Whoever chooses the feed can run code as the user, so no repo and no server has a say.
    pub fn configured(user: &UserConfig, env: &Env) -> Result<Option<Self>> {
        let url = match user.feed_url.as_deref().or(BUILT_IN_URL) {
            None | Some("") => return Ok(None),
            Some(url) => parse_feed_url(url)?,
        };

        let keys = public_keys(user)?;
        if keys.is_empty() {
            let message = format!("the release feed {url} has no public key");
            return Err(config_error(message));
        }

        let network = Network::from_env(env).with_direct_loopback();
        Ok(Some(Self { url, keys, network }))
    }

    /// Downloads the manifest, and parses it once its signature is verified.
    pub fn latest(&self) -> Result<Release> {
        let manifest = self.fetch(MANIFEST, MAX_MANIFEST_BYTES, &mut |_| {})?;
        let signature = self.fetch(SIGNATURE, MAX_MANIFEST_BYTES, &mut |_| {})?;

        let feed = &self.url;
        if !self.is_signed(&manifest, &signature) {
            let message = format!("the signature of {feed}{MANIFEST} fits none of the public keys");
            let hint = "try again later, and tell whoever runs the feed if it stays so";
            return Err(Error::new(message).hint(hint));
        }

        serde_json::from_slice(&manifest)
            .map_err(|cause| Error::new(format!("cannot read {feed}{MANIFEST}")).because(cause))
    }

    /// Downloads the archive for this platform, and checks it against the signed checksum.
    pub fn download(
        &self,
        release: &Release,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<u8>> {
        let Some(archive) = release.targets.get(TARGET) else {
            let message = format!("release {} has no build for {TARGET}", release.version);
            return Err(Error::new(message));
        };

        let bytes = self.fetch(&archive.url, MAX_ARCHIVE_BYTES, on_progress)?;
        if !crypto::sha256(&bytes).eq_ignore_ascii_case(&archive.sha256) {
            let message = format!("the checksum of {} is not the signed one", archive.url);
            return Err(Error::new(message).hint("try again later"));
        }
        Ok(bytes)
    }

    fn is_signed(&self, manifest: &[u8], signature: &[u8]) -> bool {
        const ALLOW_LEGACY_SIGNATURES: bool = false;

        let Ok(signature) = Signature::decode(&String::from_utf8_lossy(signature)) else {
            return false;
        };
        for key in &self.keys {
            let verified = key.verify(manifest, &signature, ALLOW_LEGACY_SIGNATURES);
            if verified.is_ok() {
                return true;
            }
        }
        false
    }

    /// Downloads one file. `location` is a name in the feed, or an absolute URL.
    fn fetch(
        &self,
        location: &str,
        max_bytes: u64,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<u8>> {
        let url = self.url.join(location).map_err(|cause| {
            Error::new(format!("`{location}` in the feed is no URL")).because(cause)
        })?;

        let redirects = Policy::limited(MAX_REDIRECTS);
        let client = http::client(&url, redirects, IDLE_TIMEOUT, &self.network)?;
        let response = client
            .get(url.clone())
            .send()
            .map_err(|error| http::request_error(&url, error, &self.network))?;

        if !response.status().is_success() {
            return Err(Error::new(format!("{url} answered {}", response.status())));
        }
        read_body(response, &url, max_bytes, on_progress)
    }
}

fn read_body(
    mut response: Response,
    url: &Url,
    max_bytes: u64,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Vec<u8>> {
    let total_bytes = response.content_length();
    if total_bytes.unwrap_or(0) > max_bytes {
        return Err(too_large(url, max_bytes));
    }

    let mut body = Vec::new();
    loop {
        match response.by_ref().take(CHUNK_BYTES).read_to_end(&mut body) {
            Ok(0) => return Ok(body),
            Ok(_) => {}
            Err(_) => {
                let message = format!("the download of {url} was cut off");
                return Err(Error::new(message).hint("try again"));
            }
        }

        let received_bytes = body.len() as u64;
        on_progress(Progress {
            received_bytes,
            total_bytes,
        });

        // A host need not announce the size, so the limit is checked here as well.
        if received_bytes > max_bytes {
            return Err(too_large(url, max_bytes));
        }
    }
}

fn too_large(url: &Url, max_bytes: u64) -> Error {
    let mebibytes = max_bytes >> 20;
    Error::new(format!("{url} is over the limit of {mebibytes} MiB"))
}

/// Takes the URL of the feed's directory, with or without a slash, or that of its manifest.
fn parse_feed_url(typed: &str) -> Result<Url> {
    let directory = typed
        .trim()
        .trim_end_matches(MANIFEST)
        .trim_end_matches('/');

    match Url::parse(&format!("{directory}/")) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => {
            let message = format!("the release feed `{typed}` is no HTTP or HTTPS URL");
            Err(config_error(message))
        }
    }
}

/// The keys in the user's config, or the built-in ones if it names none.
fn public_keys(user: &UserConfig) -> Result<Vec<PublicKey>> {
    let typed_keys: Vec<&str> = if user.public_keys.is_empty() {
        BUILT_IN_KEYS
            .unwrap_or_default()
            .split_whitespace()
            .collect()
    } else {
        user.public_keys.iter().map(String::as_str).collect()
    };
    typed_keys.into_iter().map(parse_public_key).collect()
}

/// Takes a key alone, or the whole of minisign's `.pub` file, whose last line is the key.
fn parse_public_key(typed: &str) -> Result<PublicKey> {
    let last_line = typed.trim().lines().last().unwrap_or_default();
    PublicKey::from_base64(last_line.trim())
        .map_err(|_| config_error(format!("`{typed}` is no minisign public key")))
}

fn config_error(message: String) -> Error {
    Error::invalid(message).hint("see `[update]` in your config.toml")
}
