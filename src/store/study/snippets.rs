//! The HTML that puts a run in someone else's page.

use crate::store::link::Link;
use crate::store::{Options, Store, Theme};
use highwater_script::language::Language;
use highwater_script::rewrite::without_speaker_notes;

/// highwater.css keeps room for no more rows than this.
const MOST_ROWS: usize = 10;

const DEFAULT_CONTROLS: &str = "acks,min-isr,kill,menus,why";
const DEFAULT_PANELS: &str = "clients";

/// A run, and the attributes of the element that is to show it.
#[derive(Clone, PartialEq)]
pub struct Embedding {
    /// Without its secrets.
    script: String,
    /// Whether the speaker's notes go along. Whoever reads the page can read them in its source.
    pub keeps_notes: bool,
    /// Names from [`Options::CONTROLS`].
    pub controls: Vec<&'static str>,
    /// Names from [`Options::PANELS`].
    pub panels: Vec<&'static str>,
    pub theme: Option<Theme>,
    /// Each broker takes a row of the stage, and so may each group.
    brokers: usize,
    groups: usize,
    language: Language,
}

impl Embedding {
    pub fn of(store: &Store) -> Embedding {
        let cast = store.cast(false);
        Embedding {
            script: store.shareable_script(),
            keeps_notes: false,
            controls: DEFAULT_CONTROLS.split(',').collect(),
            panels: DEFAULT_PANELS.split(',').collect(),
            theme: None,
            brokers: cast.brokers.len(),
            groups: cast.groups.len(),
            language: store.language,
        }
    }

    /// The script that the element and the iframe hold.
    pub fn script(&self) -> String {
        if self.keeps_notes { self.script.clone() } else { without_speaker_notes(&self.script) }
    }

    pub fn has_notes(&self) -> bool {
        without_speaker_notes(&self.script) != self.script
    }

    /// A list, theme or language that would only repeat the default is left out.
    pub fn attributes(&self) -> Vec<(&'static str, String)> {
        let is_english = self.language == Language::English;
        let all = [
            ("controls", list(&self.controls, &Options::CONTROLS, DEFAULT_CONTROLS)),
            ("panels", list(&self.panels, &Options::PANELS, DEFAULT_PANELS)),
            ("rows", Some(self.rows().to_string())),
            ("theme", self.theme.map(|theme| theme.name().into())),
            ("language", (!is_english).then(|| self.language.tag().into())),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// `site` is where Highwater's files are, with its last slash.
    pub fn as_element(&self, site: &str) -> String {
        let script = escape_text(self.script().trim_end()).replace("\r\n", "\n");
        let indent = |line: &str| match line.trim() {
            // Markdown would end the element at a blank line.
            "" => format!("&#10;  {line}"),
            _ => format!("\n  {line}"),
        };
        let text: String = script.split(['\n', '\r']).map(indent).collect();
        let (site, attributes) = (escape_attribute(site), written(&self.attributes()));
        format!(
            "<link rel=\"stylesheet\" href=\"{site}highwater.css\">\n\
             <script type=\"module\" src=\"{site}highwater.js\"></script>\n\
             <kafka-playground{attributes}>{text}\n</kafka-playground>"
        )
    }

    /// `height` is in CSS pixels.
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

    fn rows(&self) -> usize {
        let groups = if self.panels.contains(&"clients") { self.groups } else { 0 };
        (self.brokers + groups).clamp(1, MOST_ROWS)
    }
}

/// The chosen names in their documented order, unless they are the default.
fn list<T>(chosen: &[&str], known: &[(&str, T)], default: &str) -> Option<String> {
    let names = known.iter().map(|(name, _)| *name).filter(|name| chosen.contains(name));
    match names.collect::<Vec<_>>().join(",") {
        list if list == default => None,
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
