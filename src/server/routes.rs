//! The routes of the API under `/api/v1`, and their handlers. docs/api.md describes each one.
//!
//! A handler decides nothing. It makes one call of a board, which applies the rules.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Query, State};
use axum::middleware::{from_fn_with_state, map_request};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::activity::{self, RecentReads};
use super::auth::{self, Gate};
use super::columns::{self, Snapshots};
use super::extract::{ProjectRequest, TaskPath};
use super::idempotency::attach_key;
use super::lanes::{READS, WRITES};
use super::site::{Caller, Site};
use super::{middleware, page, people, prices, sessions, transfer, usage};
use crate::agent::Agent;
use crate::base::error::Result;
use crate::board::Board;
use crate::board::api::{Acting, Claim, Conditional, Empty, MAX_BODY_BYTES, Named, PageQuery};
use crate::board::api::{Health, MAX_PRICE_LIST_BYTES, MAX_TRACKED_BYTES, TrackedTasks};
use crate::board::model::{
    Actor, Change, NewTask, PAGE_SIZE, StateReport, TaskFilter, UsageReport,
};

pub fn router(site: Arc<Site>) -> Router {
    let tracked_limit = DefaultBodyLimit::max(MAX_TRACKED_BYTES);
    let price_list_limit = DefaultBodyLimit::max(MAX_PRICE_LIST_BYTES);
    let snapshots = Extension(Snapshots::default());
    let recent_reads = Extension(RecentReads::default());
    let project_routes = Router::new()
        .route("/tasks", get(list_tasks).post(create_task))
        .route("/tasks/{number}", get(show_task))
        .route("/tasks/{number}/history", get(task_history))
        .route("/tasks/{number}/changes", post(change_task))
        .route("/tracked-tasks", post(add_tracked).layer(tracked_limit))
        .route("/claims", post(claim_task))
        .route("/reassignments", post(people::hand_over))
        .route("/known-user", get(people::is_known))
        .route("/standing", get(standing))
        .route("/briefing", get(briefing))
        .route("/sessions", get(sessions::of_project))
        .route("/states", post(report_state))
        .route("/usage", get(usage::of_project).post(report_usage))
        .route("/columns", get(columns::respond).layer(snapshots))
        .route("/costs", get(usage::costs_of_project))
        .route("/prices", get(prices::show).post(prices::set_own))
        .route("/export", get(transfer::export))
        .route("/import", post(transfer::import));

    // A layer covers only the routes above it, so `/health` needs no token.
    let api_routes = Router::new()
        .route("/user", get(auth::show_user))
        .route("/agents", get(list_agents))
        .route("/sessions", get(sessions::of_all_projects))
        .route("/activity", get(activity::respond).layer(recent_reads))
        .route("/projects", get(list_projects).post(create_project))
        .route("/prices", post(prices::import).layer(price_list_limit))
        .route("/usage", get(usage::of_all))
        .route("/costs", get(usage::costs_of_all))
        .nest("/projects/{project}", project_routes)
        .layer(map_request(attach_key))
        .layer(from_fn_with_state(Gate::of(&site), auth::require_token))
        .route("/health", get(health));

    Router::new()
        .nest("/api/v1", api_routes)
        .fallback(get(page::serve_file))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn_with_state(site.clone(), middleware::handle))
        .with_state(site)
}

async fn health(State(site): State<Arc<Site>>) -> Json<Health> {
    Json(Health {
        status: "ok".to_owned(),
        version: crate::VERSION.to_owned(),
        local: site.owner.is_some(),
    })
}

/// Lists the agents that this server knows, so that the page needs no list of its own.
async fn list_agents() -> Json<Value> {
    let mut agents = Vec::new();
    for agent in Agent::with_guests() {
        agents.push(json!({"name": agent.name(), "title": agent.title()}));
    }
    Json(json!({"items": agents, "next": null}))
}

#[derive(Deserialize)]
struct ProjectsQuery {
    /// The last name on the previous page.
    #[serde(default)]
    after: String,
}

async fn list_projects(caller: Caller, Query(query): Query<ProjectsQuery>) -> Result<Json<Value>> {
    let mut names = READS.run(move || caller.projects()).await?;
    names.retain(|name| *name > query.after);

    let mut next = None;
    if names.len() > PAGE_SIZE {
        names.truncate(PAGE_SIZE);
        next = names.last();
    }
    Ok(Json(json!({"items": names, "next": next})))
}

async fn create_project(caller: Caller, Json(project): Json<Named>) -> Result<Json<Empty>> {
    WRITES
        .run(move || caller.board(&project.name)?.create_project())
        .await?;
    Ok(Json(Empty {}))
}

async fn list_tasks(project: ProjectRequest, Query(filter): Query<TaskFilter>) -> Result<Response> {
    let actor = project.actor(Actor::default());
    project
        .respond(move |board| board.list(&filter, &actor))
        .await
}

async fn create_task(
    project: ProjectRequest,
    Json(body): Json<Acting<NewTask>>,
) -> Result<Response> {
    let actor = project.actor(body.actor);
    project
        .respond(move |board| board.create(&body.request, &actor))
        .await
}

async fn show_task(project: ProjectRequest, task: TaskPath) -> Result<Response> {
    project.respond(move |board| board.task(task.number)).await
}

async fn task_history(
    project: ProjectRequest,
    task: TaskPath,
    Query(query): Query<PageQuery>,
) -> Result<Response> {
    project
        .respond(move |board| board.history(task.number, query.after))
        .await
}

async fn change_task(
    project: ProjectRequest,
    task: TaskPath,
    Json(body): Json<Conditional<Change>>,
) -> Result<Response> {
    let actor = project.actor(body.actor);
    project
        .respond(move |board| {
            board.change_as_seen(task.number, &body.request, body.if_revision, &actor)
        })
        .await
}

async fn claim_task(
    project: ProjectRequest,
    Json(body): Json<Conditional<Claim>>,
) -> Result<Response> {
    let actor = project.actor(body.actor);
    project
        .respond(move |board| board.claim_as_seen(body.request.number, body.if_revision, &actor))
        .await
}

async fn add_tracked(
    project: ProjectRequest,
    Json(body): Json<Acting<TrackedTasks>>,
) -> Result<Response> {
    let actor = project.actor(body.actor);
    let TrackedTasks { tasks, update } = body.request;
    project
        .respond(move |board| board.add_tracked(&tasks, update, &actor))
        .await
}

async fn standing(project: ProjectRequest, Query(actor): Query<Actor>) -> Result<Response> {
    let actor = project.actor(actor);
    let read_only = project.is_read_only();
    let call = project.urgent().call(move |board| board.standing(&actor));
    let mut standing = call.await?;
    standing.read_only = read_only;
    Ok(Json(standing).into_response())
}

async fn briefing(project: ProjectRequest, Query(actor): Query<Actor>) -> Result<Response> {
    let actor = project.actor(actor);
    let read_only = project.is_read_only();
    let call = project.urgent().call(move |board| board.briefing(&actor));
    let mut briefing = call.await?;
    briefing.read_only = read_only;
    Ok(Json(briefing).into_response())
}

async fn report_state(
    project: ProjectRequest,
    Json(mut report): Json<StateReport>,
) -> Result<Json<Empty>> {
    report.sender.user = project.user();
    project
        .call(move |board| board.report_state(&report))
        .await?;
    Ok(Json(Empty {}))
}

async fn report_usage(
    project: ProjectRequest,
    Json(mut report): Json<UsageReport>,
) -> Result<Json<Empty>> {
    report.sender.user = project.user();
    project
        .call(move |board| board.report_usage(&report))
        .await?;
    Ok(Json(Empty {}))
}
