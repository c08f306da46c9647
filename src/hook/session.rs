//! `hook session`: what an agent reads when its session starts.

use super::{Call, repair};
use crate::config::Config;

pub fn run(call: &Call) -> String {
    match Config::load(&call.repo) {
        Ok(config) => repair::run(call, &config).join("\n"),
        Err(error) => format!("workban: {}", error.in_one_line()),
    }
}
