//! lessons/course.json, as `cargo xtask dist` completes it.

use super::judge::Challenge;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The folders of lessons/ that the challenges and the drills are in. Their names start with these.
pub const CHALLENGES: &str = "challenges/";
pub const DRILLS: &str = "drills/";

#[derive(PartialEq, Deserialize)]
pub struct Contents {
    pub chapters: Vec<Chapter>,
    pub challenges: Vec<Challenge>,
    #[serde(default)]
    pub drills: Vec<String>,
    #[serde(default)]
    pub about: BTreeMap<String, About>,
}

#[derive(PartialEq, Deserialize)]
pub struct Chapter {
    pub title: String,
    pub lessons: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub title: String,
    /// The address of the public report that an incident retells.
    pub source: Option<String>,
    /// The version of real Kafka that it was checked on.
    pub kafka: Option<String>,
}

/// A lesson, a challenge or a drill, and its place in the course.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// Its path in lessons/, without the extension.
    pub name: String,
    /// Such as `2.3` for a lesson, and `4` for a challenge or a drill.
    pub number: String,
    pub about: About,
    pub kind: Kind,
    /// The name of the unit that follows.
    pub next: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Lesson { chapter: String },
    Challenge(Challenge),
    Drill,
}

impl Contents {
    /// Every lesson, then every challenge, and then every drill.
    pub fn units(&self) -> Vec<Unit> {
        let lessons = self.chapters.iter().zip(1..).flat_map(|(chapter, chapter_number)| {
            chapter.lessons.iter().zip(1..).map(move |(name, number)| {
                let kind = Kind::Lesson { chapter: chapter.title.clone() };
                (name.clone(), format!("{chapter_number}.{number}"), kind)
            })
        });
        let challenges = self.challenges.iter().zip(1..).map(|(challenge, number)| {
            let name = format!("{CHALLENGES}{}", challenge.name);
            (name, format!("{number}"), Kind::Challenge(challenge.clone()))
        });
        let drills = self.drills.iter().zip(1..);
        let drills = drills
            .map(|(name, number)| (format!("{DRILLS}{name}"), format!("{number}"), Kind::Drill));
        let (mut all, mut units) = (lessons.chain(challenges).chain(drills).peekable(), Vec::new());
        while let Some((name, number, kind)) = all.next() {
            let about = self.about.get(&name).cloned().unwrap_or_default();
            let next = all.peek().map(|(name, ..)| name.clone());
            units.push(Unit { name, number, about, kind, next });
        }
        units
    }

    pub fn unit(&self, name: &str) -> Option<Unit> {
        self.units().into_iter().find(|unit| unit.name == name)
    }
}

impl Unit {
    /// The title of a lesson's chapter.
    pub fn chapter(&self) -> Option<&str> {
        if let Kind::Lesson { chapter } = &self.kind { Some(chapter) } else { None }
    }

    pub fn challenge(&self) -> Option<&Challenge> {
        if let Kind::Challenge(challenge) = &self.kind { Some(challenge) } else { None }
    }
}
