//! MCP servers and permissions for Claude Code.

use super::{FORMAT, LISTS, PERMISSIONS, SERVERS};
use crate::agent::place::server::{self, Transport};
use crate::agent::place::{Placement, Placing, permission, variables};
use crate::pack::{Permissions, Server};
use crate::reconcile::edit::{Editor, Element};

const SERVER_KEYS: [&str; 4] = ["timeout", "oauth", "headersHelper", "alwaysLoad"];

pub fn server(server: &Server, placing: &Placing) -> Result<Placement, String> {
    let transport = Transport::of(server, placing)?;
    let entry = transport.entry(server, transport.names_root(), placing);
    let placement = server::place_member(&server.name, entry, &SERVERS, placing);
    Ok(placement.without(transport.losses(server, &SERVER_KEYS)))
}

pub fn permissions(permissions: &Permissions, placing: &Placing) -> Placement {
    let mut placement = Placement::default();
    let lists = [&permissions.allow, &permissions.ask, &permissions.deny];
    for (keys, rules) in LISTS.iter().zip(lists) {
        let verdict = keys[1];
        let names_root = |rule: &&String| variables::references(rule).any(|it| it.is_root());
        let (lost, rules): (Vec<&String>, Vec<&String>) = rules.iter().partition(names_root);
        let cause = "a rule cannot name the pack's root";
        placement
            .not_carried
            .extend(permission::lost(verdict, &lost, cause));

        for rule in rules {
            let element = Element {
                keys,
                value: variables::with_plain_tool_names(rule, placing.pack).into_owned(),
                dialect: FORMAT.dialect,
            };
            for mut piece in placing.piece(&PERMISSIONS, Editor::Element(element)) {
                // workban's own rule is a part that says so as a whole.
                piece.grants = verdict == "allow" && !placing.is_built_in();
                placement.pieces.push(piece);
            }
        }
    }
    placement
}
