//! The handlers of the routes for prices.

use axum::Json;
use axum::extract::Query;
use axum::response::Response;

use super::extract::ProjectRequest;
use super::lanes::WRITES;
use super::site::Caller;
use crate::base::config::prices::PriceTable;
use crate::base::error::Result;
use crate::board::Board;
use crate::board::api::{Empty, ImportedPrices, PriceQuery, Prices};
use crate::board::model::PriceList;

pub async fn show(project: ProjectRequest, Query(query): Query<PriceQuery>) -> Result<Response> {
    project
        .respond(move |board| board.prices(query.model.as_deref()))
        .await
}

pub async fn set_own(
    project: ProjectRequest,
    Json(body): Json<Prices<PriceTable>>,
) -> Result<Json<Empty>> {
    project
        .call(move |board| board.set_own_prices(&body.prices))
        .await?;
    Ok(Json(Empty {}))
}

/// A list holds for all projects, so the request names none.
pub async fn import(
    caller: Caller,
    Json(body): Json<Prices<PriceList>>,
) -> Result<Json<ImportedPrices>> {
    let changed = WRITES
        .run(move || caller.board_of_all()?.import_prices(&body.prices))
        .await?;
    Ok(Json(ImportedPrices { changed }))
}
