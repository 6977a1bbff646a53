//! Writing a talk: adding, rewording and removing the `say` lines of the script.

use highwater_session::rewrite::with_captions_translated;
use highwater_syntax::{Framing, quote};
use serde::{Deserialize, Serialize};

use super::script::steps_of;
use super::stepping::Talk;
use crate::store::{Refused, Store};

/// What a step says, and what its speaker alone reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Words {
    pub text: String,
    pub notes: String,
}

/// Steps are counted from 0.
#[derive(Clone, PartialEq)]
pub enum Edit {
    TypeDraft(Words),
    /// Makes the draft the caption of the moment in view, framed as the stage is.
    AddDraft,
    TypeStep(usize, Words),
    /// Writes what has been typed into a step to the script.
    Commit,
    Remove(usize),
}

impl Words {
    fn say_line(&self, framing: &Framing) -> String {
        let notes = Some(self.notes.as_str()).filter(|notes| !notes.trim().is_empty());
        let notes = notes.map(|notes| format!(" notes={}", quote(notes))).unwrap_or_default();
        format!("say {}{notes}{}", quote(&self.text), framing.options())
    }
}

impl Store {
    /// The words of each step, with what is being typed into one.
    pub fn talk_words(&self) -> Vec<Words> {
        let words = |(index, step): (usize, super::Step)| match &self.talk.revision {
            Some((revised, typed)) if *revised == index => typed.clone(),
            _ => Words { text: step.text, notes: step.notes },
        };
        self.talk_steps().into_iter().enumerate().map(words).collect()
    }

    /// The talk as a script that may leave the page.
    pub fn talk_script(&self) -> String {
        self.talk_behind_what_if().map_or_else(|| self.shareable_script(), |(script, _)| script)
    }

    /// The same with its captions as they are shown, for a file that holds no translations.
    pub fn worded_talk_script(&self) -> String {
        with_captions_translated(&self.talk_script(), |text| self.talk.word(text))
    }

    pub(super) fn edit_talk(&mut self, edit: Edit) -> Result<(), Refused> {
        match edit {
            Edit::TypeDraft(words) => self.talk.draft = words,
            Edit::AddDraft => {
                let framing = self.framing();
                self.change_talk(|store| store.add_draft(&framing))?
            }
            Edit::TypeStep(index, words) => self.talk.revision = Some((index, words)),
            Edit::Commit => {
                let Some((index, words)) = self.talk.revision.take() else { return Ok(()) };
                self.change_talk(|store| store.rewrite_step(index, Some(&words)))?;
            }
            Edit::Remove(index) => self.change_talk(|store| store.rewrite_step(index, None))?,
        }
        Ok(())
    }

    /// A change to a talk that is under way is no what-if: the talk goes on with it.
    fn change_talk(
        &mut self,
        change: impl FnOnce(&mut Store) -> Result<(), Refused>,
    ) -> Result<(), Refused> {
        let index = self.talk.under_way.as_ref().map(Talk::index);
        self.end_talk();
        let outcome = change(self);
        if let Some(index) = index {
            self.begin_talk(index);
        }
        outcome
    }

    fn add_draft(&mut self, framing: &Framing) -> Result<(), Refused> {
        let player = &mut self.run.player;
        // A caption changes nothing, so one in the past keeps what follows.
        player.timeline.drops_rest = Some(false);
        let outcome = player.act(&self.talk.draft.say_line(framing));
        player.timeline.drops_rest = None;
        outcome.map(|()| self.talk.draft = Words::default())
    }

    /// Without words, the step goes.
    fn rewrite_step(&mut self, index: usize, words: Option<&Words>) -> Result<(), Refused> {
        let (now, head) = (self.timeline().now(), self.timeline().head());
        let Some(step) = steps_of(head.all_statements()).into_iter().nth(index) else {
            return Ok(());
        };
        let statement = head.statement_on(step.line);
        let through = head.script_through(step.line);
        let before = statement.and_then(|it| through.strip_suffix(&it.text)).unwrap_or(through);
        let after = &head.script()[through.len()..];
        let script = match words {
            Some(words) => [before, &words.say_line(&step.framing), after].concat(),
            None => [before, without_line_break(after)].concat(),
        };
        let scene = head.scene();
        self.run.player.restart(&script)?;
        self.run.player.replay_to(scene, now);
        Ok(())
    }
}

fn without_line_break(text: &str) -> &str {
    text.strip_prefix("\r\n").or(text.strip_prefix('\n')).unwrap_or(text)
}
