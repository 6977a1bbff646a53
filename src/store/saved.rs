//! What outlives the page: the link to a run, and what a tab keeps across a reload.

use highwater_session::rewrite::{Setting, without_secrets};
use highwater_syntax::{Keyword, View};
use serde::{Deserialize, Serialize};

use super::attachment::{Attachment, token_in};
use super::course::SavedCourse;
use super::link::Link;
use super::talk::SavedTalk;
use super::{Action, Compared, Detour, Refused, Run, Store};

/// A tab's state, without secrets. Any part may be missing, as in what an earlier release kept.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    /// The user's own run.
    #[serde(flatten)]
    pub own: SavedRun,
    pub detour: Option<(Detour, SavedRun)>,
    pub script_edits: Option<String>,
    pub talk: Option<SavedTalk>,
    pub course: Option<SavedCourse>,
    /// The fragment of the link that the run came from, if the run is still that link's.
    pub link: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedRun {
    pub script: String,
    pub scene: usize,
    pub at: u64,
    pub playing: bool,
    pub compare: Option<String>,
    pub topic: Option<String>,
    pub partition: usize,
    /// The word for the view that the user has chosen.
    pub view: Option<String>,
}

impl Run {
    fn save(&self) -> SavedRun {
        let setting = self.compared.as_ref().map(|compared| compared.comparison.setting());
        SavedRun {
            script: without_secrets(&self.player.timeline.head().script_until_now()),
            scene: self.player.session().scene(),
            at: self.player.timeline.now(),
            playing: self.player.playing,
            compare: setting.map(ToString::to_string),
            topic: Some(self.topic().to_string()).filter(|topic| !topic.is_empty()),
            partition: self.focus.partition,
            view: self.focus.view.map(|view| view.word().into()),
        }
    }

    /// Goes to where `saved` was in the script that has just been opened.
    fn resume(&mut self, saved: &SavedRun) -> Result<(), Refused> {
        self.player.replay_to(saved.scene, saved.at);
        self.player.playing = saved.playing;
        if let Some(topic) = &saved.topic {
            self.show(topic.clone(), saved.partition);
        }
        self.awaited_view = saved.view.as_deref().and_then(|word| View::parse(word).ok());
        let Some(setting) = &saved.compare else { return Ok(()) };
        let compared = Compared::new(&self.player.timeline, setting)
            .map_err(|refusal| t!("The run is open, but not its comparison. {refusal}"))?;
        self.compared = Some(compared);
        Ok(())
    }
}

impl Store {
    /// A link to the run on the stage, as it is being looked at.
    pub fn link(&self) -> Link {
        let SavedRun { script, scene, at, compare, topic, .. } = self.run.save();
        let (script, at) = self.talk_behind_what_if().unwrap_or((script, at));
        let edits = self.ui.script_edits.as_deref().map(without_secrets);
        let view = self.run.focus.view;
        Link { script, scene, at, compare, topic, view, theme: self.ui.theme, edits }
    }

    /// The fragment that the address bar should hold, with its `#`, or nothing.
    pub fn address(&self) -> String {
        let attached = self.attachment.as_ref().map(Attachment::address);
        attached.or_else(|| self.course_address()).or_else(|| self.link.clone()).unwrap_or_default()
    }

    pub fn save(&self) -> Saved {
        let detour = self.detour().filter(|detour| **detour != Detour::Served);
        Saved {
            own: self.own_run().save(),
            detour: detour.map(|detour| (detour.clone(), self.run.save())),
            script_edits: self.ui.script_edits.as_deref().map(without_secrets),
            talk: self.save_talk(),
            course: self.save_course(),
            link: self.link.clone(),
        }
    }

    /// Takes up a visit where a reload interrupted it. What cannot be restored is told in a notice.
    pub fn restore(&mut self, saved: Saved) {
        if let Err(refused) = self.restore_parts(&saved) {
            self.ui.notice = Some(refused.message);
        }
        self.catch_up();
        self.link = saved.link;
    }

    fn restore_parts(&mut self, saved: &Saved) -> Result<(), Refused> {
        self.ui.script_edits.clone_from(&saved.script_edits);
        self.swap_run(Run::new(&saved.own.script, self.clock.clone())?);
        self.run.resume(&saved.own)?;
        if let Some((detour, run)) = &saved.detour {
            self.start_detour(detour.clone(), &run.script)?;
            self.run.resume(run)?;
        }
        saved.talk.clone().map_or(Ok(()), |talk| self.restore_talk(talk))?;
        saved.course.clone().map_or(Ok(()), |course| self.restore_course(course))
    }

    /// Opens what the address names. A link that cannot be opened leaves the run as it is.
    pub(super) fn follow_address(&mut self, fragment: &str) -> Result<(), Refused> {
        if fragment == self.address() {
            return Ok(());
        }
        if let Some(token) = token_in(fragment) {
            self.attach(token);
            return Ok(());
        }
        let link = Link::decode(fragment).map_err(|error| error.to_string())?;
        self.detach();
        match link {
            Some(link) => self.open_link(link, fragment),
            None => self.follow_course_address(fragment),
        }
    }

    fn open_link(&mut self, link: Link, fragment: &str) -> Result<(), Refused> {
        let Link { script, scene, at, compare, topic, view, theme, edits } = link;
        // A link that was made by hand, or by an earlier release, may hold what is now kept out.
        let is_clean = |text: &String| without_secrets(text) == *text;
        let may_stay_in_address = is_clean(&script)
            && edits.iter().all(is_clean)
            && compare
                .iter()
                .all(|it| Setting::parse(it).is_ok_and(|read| read.to_string() == *it));
        self.reduce(Action::OpenAsOwn(script)).map_err(|refused| {
            t!("The run in this link cannot be played. {error}", error = refused.message)
        })?;
        (self.ui.notice, self.ui.dialog) = (None, None);
        self.ui.theme = theme.or(self.ui.theme);
        self.ui.script_edits = edits.or(self.ui.script_edits.take());
        let view = view.map(|view| view.word().into());
        let outcome =
            self.run.resume(&SavedRun { scene, at, compare, topic, view, ..SavedRun::default() });
        self.catch_up();
        self.link = may_stay_in_address.then(|| fragment.into());
        outcome
    }
}
