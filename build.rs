//! Tells the code its target, and rebuilds it when an embedded file changes.

#![expect(clippy::disallowed_methods, reason = "Cargo speaks to a build script through the environment")]

fn main() {
    let target = std::env::var("TARGET").expect("Cargo sets the target");
    println!("cargo::rustc-env=WORKBAN_TARGET={target}");
    println!("cargo::rerun-if-changed=embedded");
}
