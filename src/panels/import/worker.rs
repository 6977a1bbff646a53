//! Hands an import or an export to a worker. Each has a worker of its own, and ending that cancels it.

use std::cell::OnceCell;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use highwater_import::messages::{Reply, Request, Task};
use highwater_wording::language::Language;
use wasm_bindgen::JsCast;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};
use yew::prelude::*;

use crate::assets;
use crate::hooks::use_language;

/// A task waits this long for the next key, so that typing does not start a worker for each.
const TYPING_PAUSE_MS: u32 = 250;

/// None if the worker did not load, or has failed.
pub type Outcome = Option<Reply>;

pub struct Answer {
    pub outcome: Outcome,
    /// If not, it is the answer to an earlier input.
    pub is_current: bool,
}

pub fn failure() -> String {
    t!(
        "The importer did not load, or has failed. Your run is as it was. Check the connection, then try again."
    )
}

/// The latest answer in the current language. A new `input`, or none, cancels the work on the last.
#[hook]
pub fn use_worker<I>(input: Option<I>, task_of: fn(&I) -> Task) -> Option<Answer>
where
    I: Clone + PartialEq + 'static,
{
    let language = use_language();
    let latest = use_state(|| None::<(I, Language, Outcome)>);
    let set_latest = latest.setter();
    use_effect_with((input.clone(), language), move |(input, language)| {
        let (job, language) = (Rc::new(OnceCell::new()), *language);
        if let Some(input) = input.clone() {
            let job = Rc::downgrade(&job);
            yew::platform::spawn_local(async move {
                TimeoutFuture::new(TYPING_PAUSE_MS).await;
                let Some(task) = job.upgrade().map(|_| task_of(&input)) else { return };
                let request = request(task, language).await;
                let Some(job) = job.upgrade() else { return };
                let onoutcome = Callback::from(move |outcome| {
                    set_latest.set(Some((input.clone(), language, outcome)))
                });
                match request.and_then(|request| Job::start(&request, onoutcome.clone())) {
                    Some(started) => _ = job.set(started),
                    None => onoutcome.emit(None),
                }
            });
        }
        move || drop(job)
    });
    let (answered, _, outcome) =
        latest.as_ref().filter(|(_, worded_in, _)| *worded_in == language)?;
    Some(Answer { outcome: outcome.clone(), is_current: input.as_ref() == Some(answered) })
}

async fn request(task: Task, language: Language) -> Option<Request> {
    let japanese = match language {
        Language::English => None,
        Language::Japanese => Some(assets::json("locales/ja.json").await.ok()?),
    };
    Some(Request { task, japanese })
}

struct Job {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Job {
    fn start(request: &Request, onoutcome: Callback<Outcome>) -> Option<Job> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker =
            Worker::new_with_options(&assets::locate("import-worker.js"), &options).ok()?;
        let on_error = EventListener::new(&worker, "error", {
            let onoutcome = onoutcome.clone();
            move |_| onoutcome.emit(None)
        });
        let on_message = EventListener::new(&worker, "message", move |event| {
            let reply =
                serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data());
            onoutcome.emit(reply.ok());
        });
        let job = Job { worker, _listeners: [on_error, on_message] };
        job.worker.post_message(&serde_wasm_bindgen::to_value(request).ok()?).ok()?;
        Some(job)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
