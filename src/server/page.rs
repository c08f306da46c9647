//! Serves the files of the board's page, which are built into the binary.
//!
//! They need no token, because they hold no data. The page gets all of that from the API.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/page");

pub async fn serve_file(uri: Uri) -> Response {
    let name = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        name => name,
    };

    if let Some(file) = FILES.get_file(name)
        && let Some(media_type) = media_type(name)
    {
        return ([(header::CONTENT_TYPE, media_type)], file.contents()).into_response();
    }
    StatusCode::NOT_FOUND.into_response()
}

fn media_type(name: &str) -> Option<&'static str> {
    let (_stem, extension) = name.rsplit_once('.')?;
    match extension {
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css"),
        "js" => Some("text/javascript"),
        "svg" => Some("image/svg+xml"),
        _ => None,
    }
}
