//! What the team has chosen in its config. None of it is a fault.

use crate::VERSION;
use crate::base::config::{Config, GuardMode, Module};
use crate::base::finding::Finding;

pub fn modules(config: &Config) -> Finding {
    let modules = &config.modules;
    Finding::ok(if !modules.use_board() {
        "none is on, so workban only manages files".to_owned()
    } else if modules.has(Module::Guard) && config.guard_mode == GuardMode::Warn {
        format!("{modules}; the guard only warns")
    } else {
        modules.to_string()
    })
}

pub fn requires(config: &Config) -> Option<Finding> {
    let range = config.requires.as_ref()?;
    if config.range_without(&crate::version()).is_none() {
        return Some(Finding::ok(format!("{VERSION} is within {range}")));
    }
    Some(Finding::warn(
        format!("the repo requires workban {range}, so this {VERSION} writes none of its parts"),
        "install a release within that range, or change `requires` with your team",
    ))
}
