//! Tells the code its target, rebuilds it when an embedded file changes, and links the binary for a fast start.

#![expect(
    clippy::disallowed_methods,
    reason = "Cargo speaks to a build script through the environment"
)]

use std::env::var;
use std::process::Command;

/// The first glibc whose loader reads packed relocations.
const GLIBC_WITH_PACKED_RELOCATIONS: (u32, u32) = (2, 36);

fn main() {
    let target = var("TARGET").expect("Cargo sets the target");
    println!("cargo::rustc-env=WORKBAN_TARGET={target}");
    println!("cargo::rerun-if-changed=embedded");

    // Only where this was measured, and only with the toolchain's own linker and flags.
    let is_stock = var("RUSTC_LINKER").is_err()
        && var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.is_empty());
    let is_native = target == "x86_64-unknown-linux-gnu" && var("HOST") == Ok(target);

    // Every hook starts the binary anew, so what the loader has to do is a large part of its time.
    // Packed relocations take a fortieth of the room.
    if is_stock && is_native && glibc_version() >= Some(GLIBC_WITH_PACKED_RELOCATIONS) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output();
    let answer = String::from_utf8(output.ok()?.stdout).ok()?;
    let mut numbers = answer.trim().strip_prefix("glibc ")?.split('.');
    let major = numbers.next()?.parse().ok()?;
    let minor = numbers.next()?.parse().ok()?;
    Some((major, minor))
}
