//! Answers the page's request for its columns, and lets open pages share the work.
//!
//! A busy board changes between any two polls, so each of hundreds of pages would have it read
//! again. Instead, the pages with the same view wait for one read, and its result serves them for a
//! short while. A page that has to see its own change sends no revision, and gets a read of its own.
//!
//! The backlog is in the order in which the user would claim it. That is the same for all to whom
//! none of it is assigned, so they share a view.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::Query;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::extract::ProjectRequest;
use super::lanes::PAGES;
use crate::base::error::{Error, Result};
use crate::board::sqlite::View;

/// A result is shared for this many times as long as it took to read.
///
/// So the polls of one view take about a tenth of a core, however large the board is.
pub const SHARING_FACTOR: u32 = 10;

/// The columns of one view as JSON.
struct Snapshot {
    revision: i64,
    body: Bytes,
    /// The users whom it does not serve, in upper case.
    assignees: Vec<String>,
    shared_until: Instant,
}

/// The last snapshot of one view. Whoever holds the lock is the one to read the next.
type Slot = Arc<tokio::sync::Mutex<Option<Arc<Snapshot>>>>;

/// The slots of the views that are being polled, by project and view.
#[derive(Clone, Default)]
pub struct Snapshots(Arc<Mutex<HashMap<(String, View), Slot>>>);

#[derive(Deserialize)]
pub struct Poll {
    /// The revision that the page shows already.
    revision: Option<i64>,
}

pub async fn respond(
    project: ProjectRequest,
    Extension(snapshots): Extension<Snapshots>,
    Query(poll): Query<Poll>,
    Query(view): Query<View>,
) -> Result<Response> {
    let user = project.user();
    let own_view = View {
        claimant: Some(user.clone()),
        ..view.clone()
    };
    let Some(shown) = poll.revision else {
        return Ok(response(read(project, None, own_view).await?.as_ref()));
    };

    let mut snapshot = read_shared(project.clone(), &snapshots, shown, view).await?;
    let is_for_others = |it: &Arc<Snapshot>| it.assignees.contains(&user.to_uppercase());
    if snapshot.as_ref().is_some_and(is_for_others) {
        snapshot = read_shared(project, &snapshots, shown, own_view).await?;
    }
    Ok(response(snapshot.as_deref()))
}

/// As [`read`], but takes what has just been read for another page.
async fn read_shared(
    project: ProjectRequest,
    snapshots: &Snapshots,
    shown: i64,
    view: View,
) -> Result<Option<Arc<Snapshot>>> {
    let slot = snapshots.slot(project.name(), &view);
    let mut last = slot.lock().await;

    let is_news = |last: &Snapshot| last.is_shared() && last.revision > shown;
    if !last.as_deref().is_some_and(is_news) {
        let Some(snapshot) = read(project, Some(shown), view).await? else {
            return Ok(None);
        };
        *last = Some(Arc::new(snapshot));
    }
    Ok(last.clone())
}

/// Returns `None` if the board is still at the revision `shown`.
async fn read(project: ProjectRequest, shown: Option<i64>, view: View) -> Result<Option<Snapshot>> {
    let call = project.in_lane(&PAGES).call(move |board| {
        let started = Instant::now();
        let Some(columns) = board.columns(shown, &view)? else {
            return Ok(None);
        };

        let body = serde_json::to_vec(&columns)
            .map_err(|cause| Error::new("cannot send the columns").because(cause))?;
        Ok(Some(Snapshot {
            revision: columns.revision,
            body: body.into(),
            assignees: columns
                .assignees
                .iter()
                .map(|it| it.to_uppercase())
                .collect(),
            shared_until: Instant::now() + SHARING_FACTOR * started.elapsed(),
        }))
    });
    call.await
}

fn response(snapshot: Option<&Snapshot>) -> Response {
    let Some(snapshot) = snapshot else {
        return StatusCode::NO_CONTENT.into_response();
    };
    let headers = [(header::CONTENT_TYPE, "application/json")];
    (headers, snapshot.body.clone()).into_response()
}

impl Snapshot {
    fn is_shared(&self) -> bool {
        Instant::now() < self.shared_until
    }
}

impl Snapshots {
    fn slot(&self, project: &str, view: &View) -> Slot {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| is_needed(slot));

        let key = (project.to_owned(), view.clone());
        Arc::clone(slots.entry(key).or_default())
    }
}

/// Whether a request is using the slot, or its snapshot can still serve one.
fn is_needed(slot: &mut Slot) -> bool {
    match Arc::get_mut(slot) {
        Some(unused) => unused.get_mut().as_deref().is_some_and(Snapshot::is_shared),
        None => true,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_view_keeps_its_slot_only_while_that_is_of_use() {
        let snapshots = Snapshots::default();
        let view = View::default();
        let fill = |project, lifetime| {
            *snapshots.slot(project, &view).blocking_lock() = Some(Arc::new(Snapshot {
                revision: 1,
                body: Bytes::new(),
                assignees: Vec::new(),
                shared_until: Instant::now() + lifetime,
            }));
        };
        fill("shared", Duration::from_hours(1));
        fill("outdated", Duration::ZERO);
        let in_use = snapshots.slot("in use", &view);

        assert!(Arc::ptr_eq(&in_use, &snapshots.slot("in use", &view)));
        assert_eq!(snapshots.0.lock().unwrap().len(), 2);
        assert!(snapshots.slot("shared", &view).blocking_lock().is_some());

        let archive = View {
            archived: true,
            ..View::default()
        };
        assert!(snapshots.slot("shared", &archive).blocking_lock().is_none());
    }
}
