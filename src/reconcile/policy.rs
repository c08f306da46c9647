//! The version policy: whether a part that has drifted may be rewritten now.

use semver::Version;

use super::part::Freeze;
use super::plan::{PartPlan, Plan, Status, Step};

/// What is known of the version of the team's server.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Server {
    /// The repo uses the local board.
    None,
    Unknown,
    Seen(Version),
}

/// The versions of this CLI and of the team's server.
///
/// A server that is ahead means that teammates have newer parts, which this CLI must not undo.
#[derive(Clone, Debug)]
pub struct Versions {
    cli: Version,
    server: Server,
}

impl Versions {
    pub fn new(has_server: bool, last_seen: Option<Version>) -> Self {
        let server = match last_seen {
            _ if !has_server => Server::None,
            Some(version) => Server::Seen(version),
            None => Server::Unknown,
        };
        Self {
            cli: crate::version(),
            server,
        }
    }

    /// Returns the versions for a scope that no team's server has a say in.
    pub fn without_server() -> Self {
        Self::new(false, None)
    }

    fn newer_server(&self) -> Option<&Version> {
        match &self.server {
            Server::Seen(version) if *version > self.cli => Some(version),
            _ => None,
        }
    }
}

/// All that the policy takes into account of one part.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    status: Status,
    is_permission: bool,
    modules_changed: bool,
    frozen_by: Option<&'a Freeze>,
    step: Step,
}

impl<'a> Standing<'a> {
    pub fn of(plan: &'a Plan, planned: &'a PartPlan<'a>) -> Self {
        Self {
            status: planned.status,
            is_permission: planned.part.permission.is_some(),
            modules_changed: plan.modules_changed(planned.part),
            frozen_by: plan.freeze_of(planned.part).or(planned.exposure.as_ref()),
            step: plan.step_for(planned),
        }
    }

    pub fn step(self) -> Step {
        self.step
    }
}

/// All that the unattended repair takes into account besides the part.
#[derive(Clone, Debug)]
pub struct Situation {
    pub versions: Versions,
    /// Whether both the repo's and the user's config allow unattended changes.
    pub auto_update: bool,
    /// Whether the parts are the user's own, which git could not restore.
    pub is_user_scope: bool,
    pub lock_is_lost: bool,
    /// The merge, rebase or similar operation that is under way.
    pub git_operation: Option<&'static str>,
}

/// Why a part is not rewritten.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hold {
    PartIsNewer,
    Frozen(Freeze),
    AutoUpdateOff,
    ServerIsNewer(Version),
    ServerUnknown,
    Blocked,
    LockIsLost,
    GitOperation(&'static str),
    ModulesChanged,
    PermissionChanged,
    ChangedByUser,
    /// A pack's item is gone, and would be removed.
    Removal,
    /// A pack's item is new or changed, and the user has not agreed to it.
    NoConsent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// There is nothing to do or to say.
    Leave,
    /// The part stays as it is, and the user is told why.
    Hint(Hold),
    /// The same, but those of its pieces that only need a repair get it.
    RepairAndHint(Hold),
    Rewrite,
}

impl Decision {
    pub fn hold(&self) -> Option<&Hold> {
        match self {
            Self::Hint(hold) | Self::RepairAndHint(hold) => Some(hold),
            Self::Leave | Self::Rewrite => None,
        }
    }
}

/// Decides for the unattended repair. The first rule that fits counts.
pub fn at_session_start(part: Standing, situation: &Situation) -> Decision {
    let status = part.status;
    if status == Status::Newer {
        return Decision::Hint(Hold::PartIsNewer);
    }
    if !status.is_drift() {
        return Decision::Leave;
    }
    if let Some(freeze) = part.frozen_by {
        return Decision::Hint(Hold::Frozen(freeze.clone()));
    }
    if !situation.auto_update {
        return Decision::Hint(Hold::AutoUpdateOff);
    }

    if let Some(server) = situation.versions.newer_server() {
        return Decision::Hint(Hold::ServerIsNewer(server.clone()));
    }
    if situation.versions.server == Server::Unknown {
        return Decision::Hint(Hold::ServerUnknown);
    }

    if status == Status::Blocked {
        return Decision::Hint(Hold::Blocked);
    }
    if situation.lock_is_lost {
        return Decision::Hint(Hold::LockIsLost);
    }
    if let Some(operation) = situation.git_operation {
        return Decision::Hint(Hold::GitOperation(operation));
    }

    if part.modules_changed {
        return Decision::Hint(Hold::ModulesChanged);
    }

    let was_changed = matches!(status, Status::Missing | Status::Edited);
    if was_changed && part.is_permission {
        return Decision::Hint(Hold::PermissionChanged);
    }
    if was_changed && situation.is_user_scope {
        return Decision::Hint(Hold::ChangedByUser);
    }

    match part.step {
        Step::Repair => Decision::Rewrite,
        Step::Regrant => Decision::RepairAndHint(Hold::PermissionChanged),
        Step::Removal => Decision::RepairAndHint(Hold::Removal),
        Step::Introduction => Decision::RepairAndHint(Hold::NoConsent),
    }
}

/// Decides for a command. Someone asked for it, so only versions can hold it back.
///
/// What it would introduce also needs the user's consent, which `Terms` asks for.
pub fn on_request(part: Standing, force: bool, versions: &Versions) -> Decision {
    match part.status {
        Status::Kept | Status::Sparse | Status::Current => Decision::Leave,
        Status::Blocked => Decision::Hint(Hold::Blocked),
        _ if let Some(freeze) = part.frozen_by => Decision::Hint(Hold::Frozen(freeze.clone())),
        _ if force => Decision::Rewrite,
        Status::Newer => Decision::Hint(Hold::PartIsNewer),
        Status::Missing | Status::Outdated | Status::Edited => match versions.newer_server() {
            Some(server) => Decision::Hint(Hold::ServerIsNewer(server.clone())),
            None => Decision::Rewrite,
        },
    }
}

#[cfg(test)]
mod tests {
    use Decision::{Hint, Leave, RepairAndHint, Rewrite};
    use Status::{Blocked, Current, Edited, Kept, Missing, Newer, Outdated};

    use super::*;

    /// Starts from a calm repo and adds the named troubles.
    fn situation(troubles: &str) -> Situation {
        let has = |word: &str| troubles.split(' ').any(|trouble| trouble == word);
        let server = if has("ahead") {
            Server::Seen(Version::new(3, 0, 0))
        } else if has("level") {
            Server::Seen(Version::new(2, 0, 0))
        } else if has("behind") {
            Server::Seen(Version::new(1, 0, 0))
        } else if has("unknown") {
            Server::Unknown
        } else {
            Server::None
        };
        Situation {
            versions: Versions {
                cli: Version::new(2, 0, 0),
                server,
            },
            auto_update: !has("off"),
            is_user_scope: has("user"),
            lock_is_lost: has("lost"),
            git_operation: has("rebase").then_some("rebase"),
        }
    }

    fn standing(status: Status, is_permission: bool) -> Standing<'static> {
        Standing {
            status,
            is_permission,
            modules_changed: false,
            frozen_by: None,
            step: Step::Repair,
        }
    }

    fn ahead() -> Decision {
        Hint(Hold::ServerIsNewer(Version::new(3, 0, 0)))
    }

    /// Each row also has the troubles of all later rows, which shows that the first one decides.
    #[test]
    fn session_start_row_by_row() {
        for (status, is_permission, troubles, expected) in [
            (
                Newer,
                true,
                "off ahead lost rebase",
                Hint(Hold::PartIsNewer),
            ),
            (Current, true, "off ahead lost rebase", Leave),
            (Kept, true, "off ahead lost rebase", Leave),
            (
                Blocked,
                true,
                "off ahead lost rebase",
                Hint(Hold::AutoUpdateOff),
            ),
            (Blocked, true, "ahead lost rebase", ahead()),
            (
                Blocked,
                true,
                "unknown lost rebase",
                Hint(Hold::ServerUnknown),
            ),
            (Blocked, true, "level lost rebase", Hint(Hold::Blocked)),
            (Edited, true, "lost rebase", Hint(Hold::LockIsLost)),
            (Edited, true, "rebase", Hint(Hold::GitOperation("rebase"))),
            (Edited, true, "", Hint(Hold::PermissionChanged)),
            (Missing, true, "", Hint(Hold::PermissionChanged)),
            (Edited, false, "user", Hint(Hold::ChangedByUser)),
            (Missing, false, "user", Hint(Hold::ChangedByUser)),
            (Outdated, false, "user", Rewrite),
            (Outdated, true, "", Rewrite),
            (Missing, false, "", Rewrite),
            (Edited, false, "level", Rewrite),
            (Outdated, false, "behind", Rewrite),
        ] {
            assert_eq!(
                at_session_start(standing(status, is_permission), &situation(troubles)),
                expected,
                "{status:?} {troubles}"
            );
        }
    }

    #[test]
    fn a_session_start_only_repairs_a_packs_part() {
        for (step, expected) in [
            (Step::Repair, Rewrite),
            (Step::Regrant, RepairAndHint(Hold::PermissionChanged)),
            (Step::Removal, RepairAndHint(Hold::Removal)),
            (Step::Introduction, RepairAndHint(Hold::NoConsent)),
        ] {
            let part = Standing {
                step,
                ..standing(Missing, false)
            };
            assert_eq!(at_session_start(part, &situation("")), expected);
            let in_home = at_session_start(part, &situation("user"));
            assert_eq!(in_home, Hint(Hold::ChangedByUser));
        }
    }

    #[test]
    fn sync_needs_force_only_against_newer_versions() {
        for (status, force, troubles, expected) in [
            (Edited, false, "off unknown lost rebase", Rewrite),
            (Newer, false, "", Hint(Hold::PartIsNewer)),
            (Newer, true, "", Rewrite),
            (Missing, false, "ahead", ahead()),
            (Missing, true, "ahead", Rewrite),
            (Blocked, true, "", Hint(Hold::Blocked)),
            (Kept, true, "", Leave),
            (Current, false, "ahead", Leave),
        ] {
            assert_eq!(
                on_request(
                    standing(status, false),
                    force,
                    &situation(troubles).versions
                ),
                expected,
                "{status:?} {troubles}"
            );
        }
    }
}
