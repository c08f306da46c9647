//! The handlers that export and import a whole board.
//!
//! Both pass it through a temporary file. While a client is slow, it holds no thread and no lock.

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

use super::extract::ProjectRequest;
use super::lanes::{EXPORTS, FILES, IMPORTS};
use crate::base::error::{Error, Result};
use crate::board::Board;
use crate::board::api::{EXPORT_MEDIA_TYPE, Imported, MAX_EXPORT_BYTES};
use crate::board::spool::{self, Export, Spool};

pub async fn export(project: ProjectRequest) -> Result<Response> {
    let export = project.in_lane(&EXPORTS).call(|it| it.export()).await?;

    // By the length, any client can tell a download that broke off.
    let headers = [
        (header::CONTENT_TYPE, EXPORT_MEDIA_TYPE.to_owned()),
        (header::CONTENT_LENGTH, export.size.to_string()),
    ];
    let body = Body::from_stream(stream::try_unfold(export, next_chunk));
    Ok((headers, body).into_response())
}

async fn next_chunk(mut export: Export) -> Result<Option<(Vec<u8>, Export)>> {
    FILES
        .run(move || {
            let chunk = export.next_chunk()?;
            if chunk.is_empty() {
                return Ok(None);
            }
            Ok(Some((chunk, export)))
        })
        .await
}

pub async fn import(project: ProjectRequest, headers: HeaderMap, body: Body) -> Result<Response> {
    if content_length(&headers).is_some_and(|length| length > MAX_EXPORT_BYTES) {
        return Ok((StatusCode::PAYLOAD_TOO_LARGE, spool::too_large()).into_response());
    }

    let spool = receive(body, project.spool()?).await?;
    let tasks = project
        .in_lane(&IMPORTS)
        .call(|board| board.import(spool.finish()?))
        .await?;
    Ok(Json(Imported { tasks }).into_response())
}

/// The body cannot tell its own length through the layer that times it out.
fn content_length(headers: &HeaderMap) -> Option<u64> {
    let length = headers.get(header::CONTENT_LENGTH)?.to_str().ok()?;
    length.parse().ok()
}

async fn receive(body: Body, mut spool: Spool) -> Result<Spool> {
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|cause| {
            Error::invalid("the upload broke off")
                .because(cause)
                .hint("nothing was imported")
        })?;

        spool = FILES
            .run(move || {
                spool.append(&chunk)?;
                Ok(spool)
            })
            .await?;
    }
    Ok(spool)
}
