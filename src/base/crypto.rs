//! Hashes and random secrets, as lowercase hexadecimal text.

use sha2::{Digest, Sha256};

use crate::base::error::{Error, Result};

pub fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";

    let mut hex = String::with_capacity(bytes.len() * 2);
    for byte in bytes {
        hex.push(DIGITS[usize::from(byte >> 4)].into());
        hex.push(DIGITS[usize::from(byte & 0xf)].into());
    }
    hex
}

pub fn sha256(data: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(data))
}

/// Returns 256 random bits from the operating system.
pub fn random_hex() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new("cannot get random numbers").because(cause))?;
    Ok(hex(&bytes))
}
