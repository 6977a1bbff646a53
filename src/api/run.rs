//! A handle on a run, for programs. www/engine.js wraps it.

use std::rc::Rc;

use highwater_engine::ids::NoteId;
use highwater_session::Session;
use highwater_syntax as syntax;
use highwater_wording::language::Language;
use highwater_wording::{self as wording, Importance};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::{Failure, RealTime, to_js};
use crate::store::{Options, Refused, Store, StoreHandle};

/// `Happening` in www/package/engine.d.ts.
#[derive(Serialize)]
struct Happening {
    kind: &'static str,
    time: u64,
    text: String,
}

/// How many notes and outputs a session has.
#[derive(Clone, Copy, Default)]
struct Progress {
    scene: usize,
    notes: u32,
    outputs: usize,
}

impl Progress {
    fn of(session: &Session) -> Progress {
        Progress {
            scene: session.scene(),
            notes: session.world().notes().next_id().number(),
            outputs: session.output().len(),
        }
    }
}

#[wasm_bindgen]
pub struct Run {
    store: StoreHandle,
    told: Progress,
    /// What has happened and has not been asked for, in scenes that have been left.
    untold: Vec<Happening>,
}

impl Run {
    pub(super) fn of(store: StoreHandle) -> Run {
        Run { told: store.read(|store| Progress::of(store.session())), store, untold: Vec::new() }
    }

    fn gather_news(&mut self) {
        self.store.read(|store| {
            self.untold.extend(happenings_since(self.told, store.session()));
            self.told = Progress::of(store.session());
        });
    }
}

#[wasm_bindgen]
impl Run {
    /// A run that nothing draws.
    #[wasm_bindgen(constructor)]
    pub fn new(script: &str) -> Result<Run, Failure> {
        Language::English.make_current();
        let mut store = Store::new(script, Options::Page, Rc::new(RealTime))?;
        // Every scene is to run, even those before a `start-here`.
        store.run.player.timeline.open_scene(0);
        Ok(Run { store: StoreHandle::new(store), told: Progress::default(), untold: Vec::new() })
    }

    pub fn now(&self) -> f64 {
        self.store.read(|store| store.timeline().now() as f64)
    }

    /// Without its secrets.
    pub fn script(&self) -> String {
        self.store.read(Store::shareable_script)
    }

    #[wasm_bindgen(js_name = traceHash)]
    pub fn trace_hash(&self) -> String {
        self.store.read(|store| format!("{:016x}", store.session().trace_hash()))
    }

    pub fn digest(&self) -> String {
        self.store.read(|store| format!("{:016x}", store.session().world().digest()))
    }

    pub fn fact(&self, query: &str) -> Result<String, Failure> {
        Ok(self.store.read(|store| store.session().fact(query).map_err(Refused::from))?)
    }

    /// Puts lines into the script. Returns whether they held anything to run.
    pub fn insert(&self, lines: &str) -> Result<bool, Failure> {
        let has_commands = !syntax::parse(lines).is_ok_and(|statements| statements.is_empty());
        if has_commands {
            self.store
                .write(|store| store.run.player.timeline.insert(lines).map_err(Refused::from))?;
        }
        Ok(has_commands)
    }

    /// Goes on with the inserted lines. Returns whether they have ended.
    #[wasm_bindgen(js_name = runInserted)]
    pub fn run_inserted(&mut self, steps: u32) -> bool {
        if !self.store.write(|store| store.run.player.timeline.run_inserted(steps)) {
            return false;
        }
        if !self.store.read(|store| store.timeline().has_inserted_scene_to_come()) {
            return true;
        }
        self.gather_news();
        self.store.write(|store| store.run.player.timeline.open_inserted_scene());
        false
    }

    /// Throws if any of the lines that have just ended was refused, or did not hold.
    #[wasm_bindgen(js_name = judgeInserted)]
    pub fn judge_inserted(&self, lines: &str) -> Result<(), Failure> {
        self.store.write(|store| {
            let error = store.run.player.timeline.judge_inserted(lines);
            store.run.player.catch_up();
            error.map_or(Ok(()), |it| {
                let message = t!("line {}: {}", it.line, it.cause);
                Err(Refused { line: Some(it.line), cause: it.cause, message }.into())
            })
        })
    }

    /// Goes towards a moment. Returns whether it is there.
    pub fn seek(&self, time: f64) -> bool {
        self.store.write(|store| {
            store.run.player.seek(time as u64);
            !store.timeline().is_seeking()
        })
    }

    /// What has happened since this handle last asked, in order.
    pub fn news(&mut self) -> JsValue {
        self.gather_news();
        to_js(&std::mem::take(&mut self.untold))
    }
}

fn happenings_since(told: Progress, session: &Session) -> Vec<Happening> {
    let (world, now) = (session.world(), Progress::of(session));
    let told = if told.scene == now.scene { told } else { Progress::default() };
    let notes = world.notes().since(NoteId::numbered(told.notes.min(now.notes)));
    let events = notes.filter(|(_, note)| wording::is_event(note)).filter_map(|(id, note)| {
        let sentence = session.describe(id, note);
        let kind = sentence.importance.name();
        let happening = Happening { kind, time: note.at, text: sentence.text };
        (sentence.importance != Importance::Routine).then_some(happening)
    });
    let outputs = session.output().iter_from(told.outputs.min(now.outputs));
    let printed =
        outputs.map(|it| Happening { kind: it.kind.name(), time: it.at, text: it.to_string() });
    let mut all: Vec<_> = events.chain(printed).collect();
    all.sort_by_key(|happening| happening.time);
    all
}
