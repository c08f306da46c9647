//! Whether Gemini CLI trusts the folder that it starts in. It runs no hook in any other, not even
//! the user's.

use std::path::Path;

use super::settings::{self, Layer};
use crate::agent::selection::Start;
use crate::base::error::{Error, Result};

const TRUST_VARIABLE: &str = "GEMINI_CLI_TRUST_WORKSPACE";

pub fn check(layers: &[Layer], start: Start) -> Result<()> {
    let env = start.env;
    for (variable, value) in [
        ("GEMINI_RESTRICTED_MODE", "true"),
        (TRUST_VARIABLE, "false"),
    ] {
        if env.var(variable) == Some(value) {
            let cause = format!("{variable}={value} turns Gemini CLI's hooks off");
            return Err(Error::new(cause).hint(format!("unset {variable}")));
        }
    }

    // A project cannot vouch for itself.
    let outside_project = layers.iter().filter(|layer| !layer.is_project);
    let asks_for_trust =
        settings::turned_off_by(outside_project, "/security/folderTrust/enabled").is_none();
    if !asks_for_trust || env.var(TRUST_VARIABLE) == Some("true") {
        return Ok(());
    }

    let path = settings::path_in(env, "GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let path = path.unwrap_or_else(|| settings::user_dir(env).join("trustedFolders.json"));
    if let Some(rules) = Layer::read(&path, start)?
        && is_trusted(&env.cwd, &rules)?
    {
        return Ok(());
    }
    Err(
        Error::new("Gemini CLI does not trust this folder, so it runs no hooks here")
            .hint("trust it when Gemini CLI asks, or with `/permissions`"),
    )
}

/// Among the rules that cover `folder`, the one with the longest path decides.
fn is_trusted(folder: &Path, rules: &Layer) -> Result<bool> {
    let real_path =
        |path: &Path| crate::base::fs::real_path(path).unwrap_or_else(|_| path.to_owned());
    let folder = real_path(folder);

    let mut longest = 0;
    let mut is_trusted = false;
    for (rule, level) in rules.value.as_object().into_iter().flatten() {
        let path = Path::new(rule);
        let (covered, trusts) = match level.as_str() {
            Some("TRUST_FOLDER") => (path, true),
            Some("TRUST_PARENT") => (path.parent().unwrap_or(path), true),
            Some("DO_NOT_TRUST") => (path, false),
            _ => {
                let file = &rules.name;
                let cause = format!("Gemini CLI does not start: {file} has an unknown trust level");
                return Err(Error::new(cause).hint(format!("correct {file}")));
            }
        };

        if rule.len() > longest && folder.starts_with(real_path(covered)) {
            longest = rule.len();
            is_trusted = trusts;
        }
    }
    Ok(is_trusted)
}
