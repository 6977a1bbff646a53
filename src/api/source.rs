//! Where an element's script comes from: its `src`, its `lesson`, or its own text.

use gloo::net::http::Request;
use highwater_wording::language::Language;
use web_sys::{Element, Node};

use crate::assets;
use crate::store::talk::Translation;

/// The name of the element's lesson, unless a `src` takes its place.
pub fn lesson_of(host: &Element) -> Option<String> {
    let name = host.get_attribute("lesson")?.trim().to_lowercase();
    (!name.is_empty() && src_of(host).is_none()).then_some(name)
}

fn src_of(host: &Element) -> Option<String> {
    host.get_attribute("src").filter(|src| !src.is_empty())
}

/// Leaves `language` current, and words any failure in it.
pub async fn read_script(host: &Element, language: Language) -> Result<String, String> {
    let (attribute, url) = match (src_of(host), lesson_of(host)) {
        (Some(src), _) => (format!("src=\"{src}\""), src),
        (_, Some(name)) => {
            (format!("lesson=\"{name}\""), assets::locate(&format!("lessons/{name}.hw")))
        }
        _ => {
            language.make_current();
            return own_text(host).map(|text| unindent(&text));
        }
    };
    let script = download(&url).await;
    language.make_current();
    script.map_err(|absence| {
        let why = match absence {
            Absence::NoAnswer => t!("it did not answer, or forbids other sites"),
            Absence::WebPage => t!("it is a web page"),
            Absence::Status(status) => format!("HTTP {status}"),
        };
        t!("{attribute}: there is no script at {url} ({why}).")
    })
}

/// The captions in `language`: the element's `translation`, or else its lesson's. Without one they
/// stay as the script has them.
pub async fn read_translation(host: &Element, language: Language) -> Option<Translation> {
    if language == Language::English {
        return None;
    }
    let of_lesson =
        || Some(assets::locate(&format!("lessons/{}/{}.json", language.tag(), lesson_of(host)?)));
    let url = host.get_attribute("translation").filter(|it| !it.is_empty()).or_else(of_lesson)?;
    serde_json::from_str(&download(&url).await.ok()?).ok()
}

enum Absence {
    NoAnswer,
    /// Single-page sites answer every address with their front page.
    WebPage,
    Status(u16),
}

async fn download(url: &str) -> Result<String, Absence> {
    let response = Request::get(url).send().await.map_err(|_| Absence::NoAnswer)?;
    if !response.ok() {
        return Err(Absence::Status(response.status()));
    }
    if response.headers().get("Content-Type").is_some_and(|it| it.starts_with("text/html")) {
        return Err(Absence::WebPage);
    }
    response.text().await.map_err(|_| Absence::NoAnswer)
}

fn own_text(host: &Element) -> Result<String, String> {
    let find = |selector| host.query_selector(selector).ok().flatten();
    // Site generators put buttons around a code block.
    let block = find("pre code").or_else(|| find("pre, script"));
    if block.is_none() && find("p, h1, h2, h3").is_some() {
        return Err(t!(
            "Markdown has turned part of the script into a heading or a paragraph. Put the script in a code block, or remove its blank lines."
        ));
    }
    Ok(text_of(block.as_ref().unwrap_or(host)))
}

/// Unlike `textContent`, this keeps the line breaks that some generators write as `<br>`.
fn text_of(node: &Node) -> String {
    match node.node_type() {
        Node::TEXT_NODE => node.node_value().unwrap_or_default(),
        _ if node.node_name().eq_ignore_ascii_case("br") => "\n".into(),
        _ => std::iter::successors(node.first_child(), Node::next_sibling)
            .map(|child| text_of(&child))
            .collect(),
    }
}

/// Line 1 is the first with anything on it.
fn unindent(text: &str) -> String {
    let is_blank = |line: &&str| line.trim().is_empty();
    let lines = text.trim_end().lines().skip_while(is_blank);
    let indent_of = |line: &str| line.chars().take_while(|it| it.is_whitespace()).count();
    let indent = lines.clone().filter(|line| !is_blank(line)).map(indent_of).min().unwrap_or(0);
    lines.flat_map(|line| line.chars().skip(indent).chain(['\n'])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_indent_of_the_surrounding_html_goes() {
        let text = "\r\n  \n    topic a \\\r\n      replicas=1\n\n    wait 1s\n  ";
        assert_eq!(super::unindent(text), "topic a \\\n  replicas=1\n\nwait 1s\n");
    }
}
