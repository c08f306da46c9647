//! The handlers that ask about a project's users, and hand their tasks over.

use axum::Json;
use axum::extract::Query;
use axum::response::Response;

use super::extract::ProjectRequest;
use crate::base::error::Result;
use crate::board::Board;
use crate::board::api::{Acting, Known, Named};
use crate::board::model::{Actor, HandOver};

pub async fn is_known(project: ProjectRequest, Query(user): Query<Named>) -> Result<Response> {
    let actor = project.actor(Actor::default());
    project
        .respond(move |board| {
            let known = board.knows_user(&user.name, &actor)?;
            Ok(Known { known })
        })
        .await
}

pub async fn hand_over(
    project: ProjectRequest,
    Json(body): Json<Acting<HandOver>>,
) -> Result<Response> {
    let actor = project.actor(body.actor);
    project
        .respond(move |board| board.hand_over(&body.request, &actor))
        .await
}
