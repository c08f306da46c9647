//! The handlers of the routes that list the sessions of the last week.

use axum::Json;
use axum::extract::Query;

use super::extract::ProjectRequest;
use super::lanes::READS;
use super::site::Caller;
use crate::base::error::{Error, Result};
use crate::board::Board;
use crate::board::model::{Actor, PAGE_SIZE, SessionFilter, SessionPage};

/// Stands between the project and the session in a cursor. No project's name has it.
const CURSOR_SEPARATOR: char = '\t';

pub async fn of_project(
    project: ProjectRequest,
    Query(filter): Query<SessionFilter>,
) -> Result<Json<SessionPage>> {
    let (name, actor) = (project.name().to_owned(), project.actor(Actor::default()));
    let mut page = project
        .call(move |board| board.sessions(&filter, &actor))
        .await?;
    page.name_project(&name);
    Ok(Json(page))
}

pub async fn of_all_projects(
    caller: Caller,
    Query(filter): Query<SessionFilter>,
) -> Result<Json<SessionPage>> {
    READS
        .run(move || read_page(&caller, &filter))
        .await
        .map(Json)
}

fn read_page(caller: &Caller, filter: &SessionFilter) -> Result<SessionPage> {
    let (last_project, last_session) = match filter.after.split_once(CURSOR_SEPARATOR) {
        Some(cursor) => cursor,
        None if filter.after.is_empty() => ("", ""),
        None => return Err(Error::invalid("`after` is not the `next` of a page")),
    };
    let actor = Actor {
        user: caller.user().to_owned(),
        ..Actor::default()
    };

    let mut projects = caller.projects()?;
    projects.retain(|name| name.as_str() >= last_project);

    let mut items = Vec::new();
    for project in projects {
        let mut within = filter.clone();
        within.after.clear();
        if project == last_project {
            within.after.push_str(last_session);
        }

        let mut page = caller.board(&project)?.sessions(&within, &actor)?;
        page.name_project(&project);
        items.extend(page.items);

        if page.next.is_some() || items.len() > PAGE_SIZE {
            items.truncate(PAGE_SIZE);
            let last = items.last();
            let next = last.map(|last| format!("{}{CURSOR_SEPARATOR}{}", last.project, last.id));
            return Ok(SessionPage { items, next });
        }
    }
    Ok(SessionPage { items, next: None })
}
