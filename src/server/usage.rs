//! The handlers that report tokens and their cost, for one project or across all.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use serde::Deserialize;

use super::extract::ProjectRequest;
use super::lanes::{Lane, READS, REPORTS};
use super::site::{Caller, Site};
use crate::base::error::{Error, Result};
use crate::board::costs::Costs;
use crate::board::grouping::{Grouping, monday_of};
use crate::board::model::{UsageFilter, UsagePage, parse_time};
use crate::board::tally::Tally;
use crate::board::{Board, spreadsheet};

/// A parameter that was ignored would give a wrong figure, so an unknown one is refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UsageQuery {
    session: Option<String>,
    task: Option<i64>,
    since: Option<String>,
    until: Option<String>,
    /// How many calendar weeks to cover, up to and with the present one.
    weeks: Option<String>,
    by: Option<Grouping>,
    #[serde(default)]
    format: Format,
    #[serde(default)]
    after: i64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Json,
    Csv,
}

/// What to answer with, if it is not a page of 200 tasks.
#[derive(Clone, Copy)]
enum Answer {
    Usage,
    Costs,
    Csv,
}

pub async fn of_project(
    State(site): State<Arc<Site>>,
    project: ProjectRequest,
    Query(query): Query<UsageQuery>,
) -> Result<Response> {
    if query.by.is_some() || query.format == Format::Csv {
        return respond_for_project(&site, project, query, Answer::Usage).await;
    }
    let filter = query.into_filter((site.clock)())?;
    let project = project.in_lane(lane_of(&filter));
    project.respond(move |board| board.usage(&filter)).await
}

pub async fn costs_of_project(
    State(site): State<Arc<Site>>,
    project: ProjectRequest,
    Query(query): Query<UsageQuery>,
) -> Result<Response> {
    respond_for_project(&site, project, query, Answer::Costs).await
}

pub async fn of_all(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Query(query): Query<UsageQuery>,
) -> Result<Response> {
    respond_for_all(&site, caller, query, Answer::Usage).await
}

pub async fn costs_of_all(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Query(query): Query<UsageQuery>,
) -> Result<Response> {
    respond_for_all(&site, caller, query, Answer::Costs).await
}

async fn respond_for_project(
    site: &Site,
    project: ProjectRequest,
    query: UsageQuery,
    answer: Answer,
) -> Result<Response> {
    let answer = answer.in_format(query.format);
    let filter = query.into_filter((site.clock)())?;
    project
        .in_lane(lane_of(&filter))
        .call(move |board| answer.respond(&filter, |by| board.tally(&filter, by)))
        .await
}

async fn respond_for_all(
    site: &Site,
    caller: Caller,
    query: UsageQuery,
    answer: Answer,
) -> Result<Response> {
    let answer = answer.in_format(query.format);
    let filter = UsageFilter {
        all_projects: true,
        ..query.into_filter((site.clock)())?
    };

    REPORTS
        .run(move || {
            answer.respond(&filter, |by| {
                let mut tally = Tally::default();
                for project in caller.projects()? {
                    tally.merge(caller.board(&project)?.tally(&filter, by)?);
                }
                Ok(tally)
            })
        })
        .await
}

/// The sum of one task or session is quick, and should not wait behind a year's report.
fn lane_of(filter: &UsageFilter) -> &'static Lane {
    if filter.task.is_some() || filter.session.is_some() {
        &READS
    } else {
        &REPORTS
    }
}

impl UsageQuery {
    fn into_filter(self, now: Timestamp) -> Result<UsageFilter> {
        let time = |name, typed: Option<String>| {
            let parse = |typed: String| {
                parse_time(&typed).map_err(|cause| invalid_value(name, &typed, &cause))
            };
            typed.map(parse).transpose()
        };
        let first_monday = self.weeks.map(|count| first_monday(&count, now));

        Ok(UsageFilter {
            session: self.session,
            task: self.task,
            since: time("since", self.since)?.max(first_monday.transpose()?),
            until: time("until", self.until)?,
            by: self.by,
            all_projects: false,
            after: self.after,
        })
    }
}

/// The start of the last `count` calendar weeks.
fn first_monday(count: &str, now: Timestamp) -> Result<Timestamp> {
    let Ok(count) = count.parse::<u16>() else {
        return Err(invalid_value("weeks", count, "it is a number such as 4"));
    };
    let this_monday = monday_of(Offset::UTC.to_datetime(now).date());
    let monday = this_monday.saturating_sub((i32::from(count) - 1).weeks());
    Ok(Offset::UTC.to_timestamp(monday.into()).unwrap_or(now))
}

fn invalid_value(name: &str, value: &str, cause: &str) -> Error {
    Error::invalid(format!("`{value}` is not valid for `{name}`: {cause}"))
}

impl Answer {
    fn in_format(self, format: Format) -> Self {
        match format {
            Format::Json => self,
            Format::Csv => Self::Csv,
        }
    }

    /// `tally` adds the tokens up by the grouping that it is given.
    fn respond(
        self,
        filter: &UsageFilter,
        tally: impl FnOnce(&Grouping) -> Result<Tally>,
    ) -> Result<Response> {
        filter.check_for_one_page()?;
        let by = match self {
            Self::Costs => Costs::grouping(filter),
            Self::Usage | Self::Csv => filter.grouping(),
        };
        let tally = tally(&by)?;

        Ok(match self {
            Self::Usage => Json(UsagePage::of(tally, by)?).into_response(),
            Self::Costs => Json(Costs::of(&tally, filter)).into_response(),
            Self::Csv => {
                let headers = [
                    (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
                    (
                        header::CONTENT_DISPOSITION,
                        "attachment; filename=usage.csv",
                    ),
                ];
                (headers, spreadsheet::csv_of(&UsagePage::of(tally, by)?)).into_response()
            }
        })
    }
}
