//! The HTML that puts a run in someone else's page.

mod scripts;

use std::rc::Rc;

use highwater_session::rewrite::without_speaker_notes;
use highwater_syntax::{Command, Detail, Keyword, View};
use highwater_wording::language::Language;

use super::link::Link;
use super::{Control, Options, Panel, Store, Theme};
use scripts::Scripts;

/// Where the reader comes in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opening {
    /// At the caption in view, with the other steps before and after it.
    Step,
    /// At the moment in view, with nothing more to come.
    Scene,
    /// At the start, with all that the author did still to come.
    Replay,
}

/// A run, and the attributes of the element that is to show it.
#[derive(Clone, PartialEq)]
pub struct Embedding {
    scripts: Rc<Scripts>,
    pub opening: Opening,
    pub skips_idle_time: bool,
    pub is_paused: bool,
    /// Whether the speaker's notes go along. Whoever reads the page can read them in its source.
    pub keeps_notes: bool,
    /// Without one, the script chooses.
    pub view: Option<View>,
    /// None if the user has made no other.
    topic: Option<String>,
    pub details: Vec<(Detail, bool)>,
    pub controls: Vec<Control>,
    pub panels: Vec<Panel>,
    pub theme: Option<Theme>,
    language: Language,
}

impl Embedding {
    pub fn of(store: &Store) -> Embedding {
        let (scripts, stage) = (Scripts::of(store), store.stage());
        // The captions are no longer true of a run that has left them.
        let is_free_play = store.is_in_free_play();
        let mut statements = store.timeline().head().statements().iter();
        let has_captions = statements.any(|it| matches!(it.command, Command::Say { .. }));
        let has_steps =
            has_captions && scripts.steps.is_some() && !store.talk.is_in_what_if() && !is_free_play;
        let has_rival = |name: &str| stage.topics.iter().any(|it| !it.internal && it.name != name);
        let topic = stage.topic.as_ref().filter(|topic| has_rival(&topic.name));
        Embedding {
            scripts: Rc::new(scripts),
            opening: if has_steps { Opening::Step } else { Opening::Scene },
            skips_idle_time: true,
            is_paused: false,
            keeps_notes: false,
            view: store.run.focus.view,
            topic: topic.map(|topic| topic.name.clone()),
            details: store.run.focus.details.clone(),
            controls: Options::DEFAULT_CONTROLS.into(),
            panels: Options::DEFAULT_PANELS.into(),
            theme: None,
            language: store.language,
        }
    }

    /// Those that this run has.
    pub fn openings(&self) -> Vec<Opening> {
        let step = self.scripts.steps.as_ref().map(|_| Opening::Step);
        step.into_iter().chain([Opening::Scene, Opening::Replay]).collect()
    }

    /// The script that the element and the iframe hold.
    pub fn script(&self) -> String {
        let script = self.script_with_notes();
        if self.keeps_notes { script.into() } else { without_speaker_notes(script) }
    }

    fn script_with_notes(&self) -> &str {
        let Scripts { scene, shorter_scene, steps, replay } = &*self.scripts;
        match self.opening {
            Opening::Step => steps.as_ref().unwrap_or(scene),
            Opening::Scene => {
                shorter_scene.as_ref().filter(|_| self.skips_idle_time).unwrap_or(scene)
            }
            Opening::Replay => replay,
        }
    }

    pub fn has_captions(&self) -> bool {
        self.scripts.steps.is_some() && self.opening != Opening::Scene
    }

    pub fn has_notes(&self) -> bool {
        without_speaker_notes(self.script_with_notes()) != self.script_with_notes()
    }

    /// Whether there is any that can be left out.
    pub fn has_idle_time(&self) -> bool {
        self.opening == Opening::Scene && self.scripts.shorter_scene.is_some()
    }

    /// With None, the view decides.
    pub fn choose_detail(&mut self, detail: Detail, is_shown: Option<bool>) {
        self.details.retain(|(chosen, _)| *chosen != detail);
        self.details.extend(is_shown.map(|is_shown| (detail, is_shown)));
    }

    /// Any that would only repeat the default is left out.
    pub fn attributes(&self) -> Vec<(&'static str, String)> {
        let is_english = self.language == Language::English;
        let details = |is_shown: bool| {
            let chosen = self.details.iter().filter(|it| it.1 == is_shown);
            let words: Vec<_> = chosen.map(|(detail, _)| detail.word()).collect();
            (!words.is_empty()).then(|| words.join(","))
        };
        let all = [
            ("view", self.view.map(|view| view.word().into())),
            ("topic", self.topic.clone()),
            ("show", details(true)),
            ("hide", details(false)),
            ("controls", list(&self.controls, &Options::CONTROLS, &Options::DEFAULT_CONTROLS)),
            ("panels", list(&self.panels, &Options::PANELS, &Options::DEFAULT_PANELS)),
            ("autoplay", (self.is_paused && !self.has_captions()).then(|| "false".into())),
            ("theme", self.theme.map(|theme| theme.name().into())),
            ("language", (!is_english).then(|| self.language.tag().into())),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// `site` is where Highwater's files are, with its last slash. `height` is in CSS pixels.
    pub fn as_element(&self, site: &str, height: u32) -> String {
        let script = escape_text(self.script().trim_end()).replace("\r\n", "\n");
        let indent = |line: &str| match line.trim() {
            // Markdown would end the element at a blank line.
            "" => format!("&#10;  {line}"),
            _ => format!("\n  {line}"),
        };
        let text: String = script.split(['\n', '\r']).map(indent).collect();
        let attributes = [self.attributes(), vec![("height", height.to_string())]].concat();
        let (site, attributes) = (escape_attribute(site), written(&attributes));
        format!(
            "<link rel=\"stylesheet\" href=\"{site}highwater.css\">\n\
             <script type=\"module\" src=\"{site}highwater.js\"></script>\n\
             <kafka-playground{attributes}>{text}\n</kafka-playground>"
        )
    }

    pub fn as_iframe(&self, site: &str, height: u32) -> String {
        let link = Link { script: self.script(), ..Link::default() }.encode();
        let options: String =
            self.attributes().iter().map(|(name, value)| format!("&{name}={value}")).collect();
        let attributes = [
            ("src", format!("{site}embed.html{link}{options}")),
            ("width", "100%".into()),
            ("height", height.to_string()),
            ("title", t!("Kafka playground")),
            ("loading", "lazy".into()),
            ("allow", "fullscreen".into()),
            ("frameborder", "0".into()),
        ];
        format!("<iframe{}></iframe>", written(&attributes))
    }
}

/// The chosen names in their documented order, unless they are the default.
fn list<T: PartialEq>(chosen: &[T], known: &[(&str, T)], default: &[T]) -> Option<String> {
    let names = |parts: &[T]| {
        let listed = known.iter().filter(|(_, part)| parts.contains(part));
        listed.map(|(name, _)| *name).collect::<Vec<_>>().join(",")
    };
    match names(chosen) {
        list if list == names(default) => None,
        list if list.is_empty() => Some("none".into()),
        list => Some(list),
    }
}

fn written(attributes: &[(&str, String)]) -> String {
    let write = |(name, value): &(&str, String)| format!(" {name}=\"{}\"", escape_attribute(value));
    attributes.iter().map(write).collect()
}

fn escape_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn escape_attribute(value: &str) -> String {
    escape_text(value).replace('"', "&quot;")
}
