//! Completes the course's contents from its scripts and their recordings.

use crate::dist::DIST;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// Adds each script's title, its source, and the Kafka that it was recorded on. The tests see to
/// it that a recording is of the present script, and agrees with the model.
pub fn write_contents() -> Result<()> {
    let mut contents = read_json("lessons/course.json")?;
    let mut japanese = read_json("lessons/ja/course.json")?;
    for name in names(&contents) {
        let script = fs::read_to_string(format!("lessons/{name}.hw")).context(name.clone())?;
        let comment = |start| script.lines().find_map(|line| line.strip_prefix(start));
        let title = comment("# ").with_context(|| format!("{name} has no title"))?;
        let recording = read_json(&format!("conformance/recordings/lessons/{name}.json"));
        let kafka = recording.ok().map(|mut it| it["kafka"].take());
        contents["about"][&name] =
            json!({ "title": title, "source": comment("# Source: "), "kafka": kafka });
        japanese[title] = read_json(&format!("lessons/ja/{name}.json"))?[title].take();
    }
    let lessons = Path::new(DIST).join("lessons");
    fs::write(lessons.join("course.json"), contents.to_string())?;
    Ok(fs::write(lessons.join("ja/course.json"), japanese.to_string())?)
}

fn names(contents: &Value) -> Vec<String> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let lessons = list(&contents["chapters"]).into_iter().flat_map(|it| list(&it["lessons"]));
    let challenges = list(&contents["challenges"]).into_iter();
    let drills = list(&contents["drills"]).into_iter();
    (lessons.filter_map(|name| name.as_str().map(String::from)))
        .chain(challenges.filter_map(|it| Some(format!("challenges/{}", it["name"].as_str()?))))
        .chain(drills.filter_map(|it| Some(format!("drills/{}", it.as_str()?))))
        .collect()
}

fn read_json(path: &str) -> Result<Value> {
    let text = fs::read_to_string(path).with_context(|| format!("reading {path}"))?;
    serde_json::from_str(&text).with_context(|| format!("reading {path}"))
}
