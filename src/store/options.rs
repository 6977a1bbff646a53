//! Where a playground is, and what an element's attributes ask of it.

use highwater_syntax::{Detail, Framing, Keyword, View};

#[derive(Clone, Debug, PartialEq)]
pub enum Options {
    /// The stand-alone page, which has everything.
    Page,
    /// The copy that a video is made from. Its settings say what the run is about, and nobody can press anything else.
    Film,
    Element {
        /// None unless the author has listed them.
        controls: Option<Vec<Control>>,
        panels: Vec<Panel>,
        /// Its `view`, `topic`, `show` and `hide`.
        framing: Framing,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    Acks,
    MinIsr,
    Elr,
    Kill,
    /// The inspector, with its faults and configs.
    Menus,
    Why,
    Speed,
    /// The clock and the timeline, which a script with captions otherwise goes without.
    Timeline,
    /// The choice of view.
    Views,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Panel {
    Clients,
    Controllers,
    Legend,
    Events,
    Network,
    LogLines,
}

impl Options {
    /// The names that the `controls` and `panels` attributes take, and their defaults.
    pub const CONTROLS: [(&str, Control); 9] = [
        ("acks", Control::Acks),
        ("min-isr", Control::MinIsr),
        ("elr", Control::Elr),
        ("kill", Control::Kill),
        ("menus", Control::Menus),
        ("why", Control::Why),
        ("speed", Control::Speed),
        ("timeline", Control::Timeline),
        ("views", Control::Views),
    ];
    pub const PANELS: [(&str, Panel); 6] = [
        ("clients", Panel::Clients),
        ("controllers", Panel::Controllers),
        ("legend", Panel::Legend),
        ("events", Panel::Events),
        ("network", Panel::Network),
        ("log-lines", Panel::LogLines),
    ];
    pub const DEFAULT_CONTROLS: [Control; 5] =
        [Control::Acks, Control::MinIsr, Control::Kill, Control::Menus, Control::Why];
    pub const DEFAULT_PANELS: [Panel; 1] = [Panel::Clients];

    /// Reads an element's attributes, given as names and values. A refusal is in words.
    pub fn of_element(attributes: &[(&str, impl AsRef<str>)]) -> Result<Options, String> {
        let attribute = |wanted: &'static str| {
            let (_, value) = attributes.iter().find(|(name, _)| *name == wanted)?;
            Some(Attribute { name: wanted, value: value.as_ref() })
        };
        let views: Vec<_> = View::ALL.iter().map(|&view| (view.word(), view)).collect();
        let known_details: Vec<_> = Detail::ALL.iter().map(|&it| (it.word(), it)).collect();
        let mut details = Vec::new();
        for (name, is_shown) in [("show", true), ("hide", false)] {
            let listed = attribute(name).map(|it| it.list(&known_details)).transpose()?;
            details.extend(listed.into_iter().flatten().map(|detail| (detail, is_shown)));
        }
        let view = attribute("view").map(|it| it.list(&views)).transpose()?;
        let topic = attribute("topic").map(|it| it.value.trim()).filter(|it| !it.is_empty());
        let panels = attribute("panels").map(|it| it.list(&Self::PANELS)).transpose()?;
        Ok(Options::Element {
            controls: attribute("controls").map(|it| it.list(&Self::CONTROLS)).transpose()?,
            panels: panels.unwrap_or(Self::DEFAULT_PANELS.into()),
            framing: Framing {
                view: view.and_then(|listed| listed.first().copied()),
                focus: topic.map(String::from),
                details,
                ..Framing::default()
            },
        })
    }

    pub fn is_page(&self) -> bool {
        *self == Options::Page
    }

    /// Whether the user may have it. Some controls still wait until they matter.
    pub fn has_control(&self, control: Control) -> bool {
        match self {
            Options::Page => true,
            Options::Film => matches!(control, Control::Acks | Control::MinIsr),
            Options::Element { controls, .. } => {
                controls.as_deref().unwrap_or(&Self::DEFAULT_CONTROLS).contains(&control)
            }
        }
    }

    /// Whether an element's `controls` names it, so that it shows whether or not it matters.
    pub fn names_control(&self, control: Control) -> bool {
        matches!(self, Options::Element { controls: Some(named), .. } if named.contains(&control))
    }

    pub fn has_panel(&self, panel: Panel) -> bool {
        match self {
            Options::Page => true,
            Options::Film => matches!(panel, Panel::Clients | Panel::Controllers),
            Options::Element { panels, .. } => panels.contains(&panel),
        }
    }

    /// What an element's attributes ask of its stage.
    pub fn framing(&self) -> Option<&Framing> {
        match self {
            Options::Page | Options::Film => None,
            Options::Element { framing, .. } => Some(framing),
        }
    }
}

struct Attribute<'a> {
    name: &'static str,
    value: &'a str,
}

impl Attribute<'_> {
    fn list<T: Copy>(&self, known: &[(&str, T)]) -> Result<Vec<T>, String> {
        let lower_case = self.value.to_lowercase();
        let names = lower_case.split(|it: char| it == ',' || it.is_whitespace());
        let look_up = |unknown: &str| {
            known.iter().find(|(name, _)| *name == unknown).map(|(_, part)| *part).ok_or_else(
                || {
                    let given = format!("{}=\"{}\"", self.name, self.value);
                    let known = known.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
                    t!("{given}: there is no “{unknown}”. Choose from {known} or none.")
                },
            )
        };
        names.filter(|name| !["", "none"].contains(name)).map(look_up).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_are_read_as_people_type_them() {
        let options = Options::of_element(&[
            ("controls", " Acks,\n\tKILL ,"),
            ("panels", "none"),
            ("view", " Groups"),
            ("topic", "Orders "),
            ("show", "epochs"),
            ("hide", "counters, buttons"),
        ]);
        let details =
            vec![(Detail::Epochs, true), (Detail::Counters, false), (Detail::Buttons, false)];
        let expected = Options::Element {
            controls: Some(vec![Control::Acks, Control::Kill]),
            panels: Vec::new(),
            framing: Framing {
                view: Some(View::Groups),
                focus: Some("Orders".into()),
                details,
                ..Framing::default()
            },
        };
        assert_eq!(options, Ok(expected));
    }

    #[test]
    fn a_listed_control_is_told_from_a_default_one() {
        let plain = Options::of_element(&[("view", "logs")]).unwrap();
        assert!(plain.has_control(Control::Acks) && !plain.names_control(Control::Acks));
        assert!(!plain.has_control(Control::Views));
        assert!(Options::of_element(&[("controls", "acks")]).unwrap().names_control(Control::Acks));
    }

    #[test]
    fn an_unknown_name_is_refused_with_the_known_ones() {
        let refusal = Options::of_element(&[("panels", "event")]).unwrap_err();
        assert!(refusal.contains("no “event”") && refusal.contains("legend, events"), "{refusal}");
    }
}
