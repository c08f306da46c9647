//! The readers of the team's config, the user's config, the lock and a price list.
#![no_main]

use libfuzzer_sys::fuzz_target;
use workban::base::config::{Config, UserConfig};
use workban::board::prices::litellm;
use workban::reconcile::lock::Lock;

fuzz_target!(|file: &str| {
    let accepted = accepted_by(file);
    if !file.contains('\r') {
        let with_crlf = accepted_by(&file.replace('\n', "\r\n"));
        assert_eq!(with_crlf, accepted, "the line endings changed a verdict");
    }

    if let Ok(lock) = Lock::parse(file) {
        let written = Lock::new("").render(&lock.entries);
        let read = Lock::parse(&written).unwrap();
        assert_eq!(read.entries, lock.entries, "a new lock lost something");
    }
});

fn accepted_by(file: &str) -> [bool; 4] {
    [
        Config::parse(file).is_ok(),
        UserConfig::parse(file, "config.toml").is_ok(),
        Lock::parse(file).is_ok(),
        litellm::parse(file.as_bytes()).is_ok(),
    ]
}
