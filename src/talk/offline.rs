//! Makes the one HTML file that holds a talk: its script, the page's code, and the wasm.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gloo::file::Blob;
use gloo::net::http::Request;
use highwater_wording::language::Language;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReadableStream, Response};

use crate::assets::{self, NotLoaded};

/// Whatever its text says, the file can reach nothing but what it holds.
const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; connect-src data:";

/// What www/offline-page.js reads.
#[derive(Serialize)]
struct Payload<'a> {
    script: &'a str,
    /// Gzipped, as a `data:` address.
    wasm: String,
    /// The site's files that a presentation fetches, as `data:` addresses by their paths.
    files: BTreeMap<&'a str, String>,
}

/// `script` must already be without its secrets.
pub async fn offline_file(script: &str, language: Language) -> Result<Blob, NotLoaded> {
    let tag = language.tag();
    let mut files = BTreeMap::new();
    for &path in files_for(language) {
        let json = STANDARD.encode(assets::text(path).await?);
        files.insert(path, format!("data:application/json;base64,{json}"));
    }
    let wasm = gzipped("highwater_web_bg.wasm").await.ok_or(NotLoaded)?;
    let payload = serde_json::to_string(&Payload { script, wasm, files }).map_err(|_| NotLoaded)?;
    // No text of the talk's may end the element that it is in.
    let (payload, code) = (payload.replace('<', "\\u003c"), assets::text("offline-page.js").await?);
    let html = format!(
        r#"<!doctype html>
<html lang="{tag}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>Highwater</title>
<body>
<script type="application/json" id="talk">{payload}</script>
<script type="module">{code}</script>
"#
    );
    Ok(Blob::new_with_options(&*html, Some("text/html")))
}

fn files_for(language: Language) -> &'static [&'static str] {
    match language {
        Language::English => &["glossary/en.json"],
        Language::Japanese => &["glossary/en.json", "glossary/ja.json", "locales/ja.json"],
    }
}

// The browser's compressor does not hold up the page. web-sys has it only as an unstable API.
#[wasm_bindgen]
extern "C" {
    type CompressionStream;

    #[wasm_bindgen(constructor)]
    fn new(format: &str) -> CompressionStream;

    type Source;

    #[wasm_bindgen(method, js_name = pipeThrough)]
    fn pipe_through(source: &Source, compressor: &CompressionStream) -> ReadableStream;
}

async fn gzipped(path: &str) -> Option<String> {
    let response = Request::get(&assets::locate(path)).send().await.ok().filter(|it| it.ok())?;
    let source = response.body()?.unchecked_into::<Source>();
    let stream = source.pipe_through(&CompressionStream::new("gzip"));
    let packed = Response::new_with_opt_readable_stream(Some(&stream)).ok()?.blob().ok()?;
    let packed: web_sys::Blob = JsFuture::from(packed).await.ok()?.unchecked_into();
    gloo::file::futures::read_as_data_url(&packed.into()).await.ok()
}
