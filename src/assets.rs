//! The site's own files that are fetched when first needed: Japanese, lessons and the glossary.

use std::collections::BTreeMap;

use gloo::net::http::Request;
use highwater_wording::language::{self, Language};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "../assets.js")]
extern "C" {
    /// The address of a file of the site, wherever a bundler or an offline talk has put it.
    pub fn locate(path: &str) -> String;
}

/// The file did not arrive, or is not what it should be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NotLoaded;

pub async fn text(path: &str) -> Result<String, NotLoaded> {
    let response = Request::get(&locate(path)).send().await.map_err(|_| NotLoaded)?;
    if response.ok() { response.text().await.map_err(|_| NotLoaded) } else { Err(NotLoaded) }
}

pub async fn json<T: DeserializeOwned>(path: &str) -> Result<T, NotLoaded> {
    serde_json::from_str(&text(path).await?).map_err(|_| NotLoaded)
}

/// Fetches a language's catalogue, unless it is here already.
pub async fn load_language(language: Language) -> Result<(), NotLoaded> {
    if !language.is_loaded() {
        let path = format!("locales/{}.json", language.tag());
        language::load_catalogue(json::<BTreeMap<String, String>>(&path).await?);
    }
    Ok(())
}
