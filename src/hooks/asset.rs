//! A file of the site, fetched when a component first needs it.

use crate::assets;
use serde::de::DeserializeOwned;
use std::rc::Rc;
use yew::prelude::*;

#[derive(PartialEq)]
pub enum Asset<T> {
    Loading,
    Loaded(Rc<T>),
    Failed,
}

impl<T> Asset<T> {
    pub fn get(&self) -> Option<Rc<T>> {
        if let Asset::Loaded(value) = self { Some(value.clone()) } else { None }
    }
}

/// The JSON file at `path`. It stays `Loading` while there is no path.
#[hook]
pub fn use_json<T: DeserializeOwned + 'static>(path: Option<String>) -> Asset<T> {
    let fetched = use_mut_ref(Vec::<(String, Option<Rc<T>>)>::new);
    let render_again = use_force_update();
    let asset = match fetched.borrow().iter().rfind(|(known, _)| Some(known) == path.as_ref()) {
        Some((_, Some(value))) => Asset::Loaded(value.clone()),
        Some((_, None)) => Asset::Failed,
        None => Asset::Loading,
    };
    let is_needed = asset.get().is_none();
    use_effect_with(path, move |path| {
        let Some(path) = path.clone().filter(|_| is_needed) else { return };
        yew::platform::spawn_local(async move {
            let value = assets::json(&path).await.ok().map(Rc::new);
            fetched.borrow_mut().push((path, value));
            render_again.force_update();
        });
    });
    asset
}
