//! Where a playground is, and which of its parts an element's attributes ask for.

#[derive(Clone, Debug, PartialEq)]
pub enum Options {
    /// The stand-alone page, which has everything.
    Page,
    Element {
        controls: Vec<Control>,
        panels: Vec<Panel>,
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Panel {
    Clients,
    Controllers,
    Legend,
    Events,
    Network,
}

impl Options {
    /// The names that the `controls` and `panels` attributes take, and their defaults.
    pub const CONTROLS: [(&str, Control); 7] = [
        ("acks", Control::Acks),
        ("min-isr", Control::MinIsr),
        ("elr", Control::Elr),
        ("kill", Control::Kill),
        ("menus", Control::Menus),
        ("why", Control::Why),
        ("speed", Control::Speed),
    ];
    pub const PANELS: [(&str, Panel); 5] = [
        ("clients", Panel::Clients),
        ("controllers", Panel::Controllers),
        ("legend", Panel::Legend),
        ("events", Panel::Events),
        ("network", Panel::Network),
    ];
    pub const DEFAULT_CONTROLS: &str = "acks,min-isr,kill,menus,why";
    pub const DEFAULT_PANELS: &str = "clients";

    /// Reads an element's attributes. A refusal is in words.
    pub fn of_element(controls: &str, panels: &str) -> Result<Options, String> {
        Ok(Options::Element {
            controls: parse_list("controls", controls, &Self::CONTROLS)?,
            panels: parse_list("panels", panels, &Self::PANELS)?,
        })
    }

    pub fn is_page(&self) -> bool {
        *self == Options::Page
    }

    pub fn has_control(&self, control: Control) -> bool {
        match self {
            Options::Page => true,
            Options::Element { controls, .. } => controls.contains(&control),
        }
    }

    pub fn has_panel(&self, panel: Panel) -> bool {
        match self {
            Options::Page => true,
            Options::Element { panels, .. } => panels.contains(&panel),
        }
    }
}

fn parse_list<T: Copy>(
    attribute: &str,
    value: &str,
    known: &[(&str, T)],
) -> Result<Vec<T>, String> {
    let lower_case = value.to_lowercase();
    let names = lower_case.split(|it: char| it == ',' || it.is_whitespace());
    let look_up = |unknown: &str| {
        known.iter().find(|(name, _)| *name == unknown).map(|(_, part)| *part).ok_or_else(|| {
            let given = format!("{attribute}=\"{value}\"");
            let known = known.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            t!("{given}: there is no “{unknown}”. Choose from {known} or none.")
        })
    };
    names.filter(|name| !["", "none"].contains(name)).map(look_up).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_read_as_people_type_them() {
        let options = Options::of_element(" Acks,\n\tKILL ,", "none").unwrap();
        let controls = vec![Control::Acks, Control::Kill];
        assert_eq!(options, Options::Element { controls, panels: Vec::new() });
    }

    #[test]
    fn an_unknown_name_is_refused_with_the_known_ones() {
        let refusal = Options::of_element("acks", "event").unwrap_err();
        assert!(refusal.contains("no “event”") && refusal.contains("legend, events"), "{refusal}");
    }
}
