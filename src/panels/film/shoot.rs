//! Plays a film on a stage out of sight, and has www/camera.js take each frame.

use crate::format::clock_in_seconds;
use crate::hooks::{focus, use_focus_while_open, use_store};
use crate::shell::{App, AppProps};
use crate::store::StoreHandle;
use crate::store::talk::film::{Film, Format, Plan, Take};
use crate::widgets::{Button, download};
use futures::future::abortable;
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Element};
use yew::prelude::*;
use yew::{AppHandle, Renderer};

/// Real milliseconds that the rehearsal works for, before the page has its turn.
const SLICE_MS: f64 = 30.0;
/// A layout that has not come to rest after this many turns is filmed as it is.
const MOST_SETTLING_TURNS: usize = 40;

#[wasm_bindgen(raw_module = "../picture.js")]
extern "C" {
    type Camera;

    /// Fetches the camera. It gives none if the browser has no encoder for the format.
    #[wasm_bindgen(catch, js_name = openCamera)]
    async fn open_camera(
        set: &Element,
        canvas: &Element,
        is_gif: bool,
        frame_ms: u32,
    ) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, getter)]
    fn root(camera: &Camera) -> Element;

    #[wasm_bindgen(method, getter)]
    fn extension(camera: &Camera) -> String;

    #[wasm_bindgen(method, js_name = hasSettled)]
    async fn has_settled(camera: &Camera) -> JsValue;

    #[wasm_bindgen(method, catch)]
    async fn shoot(camera: &Camera, has_moved: bool) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    async fn finish(camera: &Camera) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method)]
    fn close(camera: &Camera);
}

#[derive(Properties, PartialEq)]
pub struct ShootProps {
    pub plan: Plan,
    /// What became of it, or why nothing did, in words.
    pub onend: Callback<Result<String, String>>,
}

/// Filming goes on only while this is rendered.
#[component]
pub fn Shoot(ShootProps { plan, onend }: &ShootProps) -> Html {
    let (store, set, canvas) = (use_store(), use_node_ref(), use_node_ref());
    let (progress, cancel) = (use_state_eq(|| None), use_node_ref());
    use_focus_while_open(cancel.clone(), focus);
    use_effect_with(*plan, {
        let (set, canvas, progress) = (set.clone(), canvas.clone(), progress.setter());
        let onend = onend.clone();
        move |&plan| {
            let (shooting, handle) = abortable(async move {
                let (Some(set), Some(canvas)) = (set.cast(), canvas.cast()) else { return };
                let report = |done_us: u64, all_us: u64| {
                    progress.set(Some([done_us, all_us].map(|us| us / 1_000_000)));
                };
                onend.emit(shoot(&store, plan, &set, &canvas, report).await);
            });
            yew::platform::spawn_local(async { _ = shooting.await });
            move || handle.abort()
        }
    });
    let (width, height) = plan.format.size();
    let words = match progress.map(|seconds| seconds.map(|it| clock_in_seconds(it * 1000))) {
        Some([done, all]) => t!("{done} of {all}. Keep this tab in view."),
        None => t!("Getting ready…"),
    };
    html! {
        <>
            <canvas ref={canvas} class="film-preview" width={width.to_string()} height={height.to_string()}
                aria-hidden="true" />
            <div class="dialog-row film-progress">
                <progress aria-label={t!("Filmed so far")} value={progress.map(|[done, _]| done.to_string())}
                    max={progress.map(|[_, all]| all.to_string())} />
                <Button node={cancel} onclick={onend.reform(|_| Ok(t!("Cancelled.")))}>{ t!("Cancel") }</Button>
                <span class="note">{ words }</span>
            </div>
            <div ref={set} class="film-set" inert=true />
        </>
    }
}

/// A camera and the playground in front of it. Both are put away when this is dropped.
struct Studio {
    camera: Camera,
    app: Option<AppHandle<App>>,
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.app.take().into_iter().for_each(AppHandle::destroy);
        self.camera.close();
    }
}

async fn shoot(
    original: &StoreHandle,
    plan: Plan,
    set: &Element,
    canvas: &Element,
    report: impl Fn(u64, u64),
) -> Result<String, String> {
    let length_us = rehearse(original, plan).await?;
    let mut film = original.read(|store| Film::new(store, plan)).map_err(|it| it.message)?;
    let camera =
        open_camera(set, canvas, plan.format == Format::Gif, plan.format.frame_us() / 1000);
    let camera = camera
        .await
        .map_err(|_| t!("The encoder did not load. Check the connection, then reload."))?;
    if camera.is_undefined() {
        return Err(t!(
            "This browser has no video encoder, or keeps it from pages without HTTPS. A GIF needs none."
        ));
    }
    let camera: Camera = camera.unchecked_into();
    let props = AppProps { store: film.store.clone() };
    let app = Some(Renderer::with_root_and_props(camera.root(), props).render());
    let Studio { camera, .. } = &Studio { camera, app };
    let failed = |_| t!("This browser could not encode the film.");
    loop {
        let take = film.advance().map_err(|it| it.message)?;
        if take == Take::Over {
            break;
        }
        settle(&film, camera).await;
        if take != Take::NotReady {
            camera.shoot(take == Take::Moving).await.map_err(failed)?;
            report(film.played_us(), length_us);
        }
    }
    let file: Blob = camera.finish().await.map_err(failed)?.unchecked_into();
    let name = format!("highwater.{}", camera.extension());
    let (length, size) = (clock_in_seconds(film.played_us() / 1000), file.size() / 1e6);
    download(&name, file);
    Ok(t!("Saved {name}: {length}, {size} MB.", size = format!("{:.1}", size.max(0.1))))
}

/// The film's length. The pace follows what happens, so it is found by playing without drawing.
async fn rehearse(original: &StoreHandle, plan: Plan) -> Result<u64, String> {
    let mut film = original.read(|store| Film::new(store, plan)).map_err(|it| it.message)?;
    let clock = original.read(|store| store.clock.clone());
    let mut take = Ok(Take::NotReady);
    while !clock.work_for(SLICE_MS, &mut |_| {
        take = film.advance();
        matches!(take, Ok(Take::Over) | Err(_))
    }) {
        TimeoutFuture::new(0).await;
    }
    take.map(|_| film.played_us()).map_err(|it| it.message)
}

/// Views measure themselves and fit their room over several of the browser's frames. A film shows
/// only where they end up.
async fn settle(film: &Film, camera: &Camera) {
    for _ in 0..MOST_SETTLING_TURNS {
        film.store.repaint();
        if camera.has_settled().await.is_truthy() {
            return;
        }
    }
}
