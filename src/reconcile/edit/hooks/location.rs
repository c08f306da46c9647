//! Finds a handler again in the syntax tree from which it was read.

use crate::reconcile::edit::handlers::{self, HANDLERS_KEY, Handler};
use crate::reconcile::edit::json::Json;
use crate::reconcile::edit::json::node::{self, Node};

/// The nodes that an edit of one handler may change.
pub struct Location<'n, 'a> {
    pub group: &'n Node<'a>,
    /// The group's array of handlers.
    pub list: &'n Node<'a>,
    pub handler: &'n Node<'a>,
}

impl<'n, 'a> Location<'n, 'a> {
    /// `handler` must have been read from `json`.
    pub fn of(json: &'n Json<'a>, handler: &Handler) -> Self {
        let groups = json
            .at(&handlers::event_keys(&handler.event))
            .expect("the handler was read from this file");
        let group = &node::elements(groups)[handler.group];
        let list = node::member(group, HANDLERS_KEY).expect("the handler was read from this group");
        Self {
            group,
            list,
            handler: &node::elements(list)[handler.index],
        }
    }
}
