//! A script is one scene, or several that each begin with a `scene` line. They share nothing, so a
//! session runs only one of them. It holds the whole script all the same, and counts lines in that.

use std::ops::Range;
use std::rc::Rc;

use highwater_syntax::{Command, format_duration};

use super::script::{end_last_line, title_of};
use super::{Session, Waiting};

impl Session {
    /// Counted from 0.
    pub fn scene(&self) -> usize {
        self.scene
    }

    /// One for each scene of the script. Only the first can be without a title.
    pub fn scene_titles(&self) -> Vec<Option<&str>> {
        let title = |index| self.script.scene(index).first().and_then(title_of);
        (0..self.script.scenes.len()).map(title).collect()
    }

    pub fn scene_title(&self) -> Option<&str> {
        self.statements().first().and_then(title_of)
    }

    pub fn has_next_scene(&self) -> bool {
        self.scene + 1 < self.script.scenes.len()
    }

    /// The scene that a line is in.
    pub fn scene_of(&self, line: u32) -> usize {
        let later = &self.script.scenes[1..];
        later.partition_point(|scene| self.script.statements[scene.start].line <= line)
    }

    /// The first scene with a `start-here`, or else the first of all.
    pub fn opening_scene(&self) -> usize {
        let start = self.script.statements.iter().find(|it| it.command == Command::StartHere);
        start.map_or(0, |it| self.scene_of(it.line))
    }

    /// Begins to boot a scene of the same script. There is none past the last.
    pub fn start_scene(&self, index: usize, seed: Option<u64>) -> Option<Session> {
        let script = Some(Rc::clone(&self.script)).filter(|it| index < it.scenes.len())?;
        // Its `cluster` line was checked when the script was read.
        Session::boot(script, index, seed).ok()
    }

    /// This scene and those after it, each run to its end in turn. A refused line ends them all.
    pub fn finish_scenes(self, seed: Option<u64>) -> impl Iterator<Item = Session> {
        let mut coming = Some(self);
        std::iter::from_fn(move || {
            let mut session = coming.take()?;
            session.finish();
            if !session.was_refused() {
                coming = session.start_scene(session.scene + 1, seed);
            }
            Some(session)
        })
    }

    /// For how long the scene has had no line left to run.
    pub fn time_since_end(&self) -> Option<u64> {
        (self.waiting == Waiting::Nothing).then(|| self.now() - self.waiting_since)
    }

    /// This scene as a script of its own, which is all of a script without `scene` lines.
    pub fn scene_script(&self) -> &str {
        &self.script.text[self.scene_span()]
    }

    /// [`Self::scene_script`], and a last `wait` for the time that has passed since it ended.
    pub fn scene_until_now(&self) -> String {
        let mut text = self.scene_script().to_string();
        if let Some(time) = self.time_since_end().filter(|&time| time > 0) {
            end_last_line(&mut text);
            text += &format!("wait {}\n", format_duration(time));
        }
        text
    }

    /// The whole script, with this scene as [`Self::scene_until_now`] has it.
    pub fn script_until_now(&self) -> String {
        self.script_with_scene(&self.scene_until_now())
    }

    /// The whole script, with `lines` in place of [`Self::scene_script`].
    pub fn script_with_scene(&self, lines: &str) -> String {
        let span = self.scene_span();
        let mut text = String::new();
        for part in [&self.script.text[..span.start], lines, &self.script.text[span.end..]] {
            if !part.is_empty() {
                end_last_line(&mut text);
                text += part;
            }
        }
        text
    }

    /// From after its `scene` line to its last command. A comment after that is about the next.
    pub(super) fn scene_span(&self) -> Range<usize> {
        let (script, statements) = (&self.script, self.statements());
        let heading = statements.first().filter(|it| title_of(it).is_some());
        let last = statements.last().filter(|_| self.has_next_scene());
        heading.map_or(0, |it| script.after(it))
            ..last.map_or(script.text.len(), |it| script.after(it))
    }
}
