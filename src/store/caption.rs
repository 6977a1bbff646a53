//! The line under the stage: what is going on, and the one next move.

use super::{Action, Dialog, Drawer, Playback, Store, Tone, hints};

#[derive(Clone, PartialEq)]
pub struct Caption {
    pub tone: Tone,
    pub text: String,
    pub next_move: Option<NextMove>,
}

#[derive(Clone, PartialEq)]
pub struct NextMove {
    pub label: String,
    pub action: Action,
}

impl Caption {
    pub(super) fn new(tone: Tone, text: &str) -> Caption {
        Caption { tone, text: text.into(), next_move: None }
    }

    pub(super) fn offering(self, next_move: NextMove) -> Caption {
        Caption { next_move: Some(next_move), ..self }
    }
}

impl NextMove {
    pub(super) fn new(label: &str, action: Action) -> NextMove {
        NextMove { label: label.into(), action }
    }

    pub(super) fn more_scenarios() -> NextMove {
        NextMove::new(&t!("Try another question"), Action::SetDialog(Some(Dialog::Scenarios)))
    }
}

impl Store {
    pub fn caption(&self) -> Caption {
        if let Some(caption) = self.served_caption() {
            return caption;
        }
        let (caption, session) = (self.caption_within_scene(), self.session());
        if !(session.has_next_scene() && session.time_since_end().is_some()) {
            return caption;
        }
        let go_on = Playback::OpenScene(session.scene() + 1);
        caption.offering(NextMove::new(&t!("Next scene"), go_on.into()))
    }

    /// The script's own caption, a ready scene's, or else a hint that fits what is on show.
    fn caption_within_scene(&self) -> Caption {
        if let Some(stop) = self.session().out_of_memory() {
            let text = t!(
                "Line {}: {} You can still go back in time and act there.",
                stop.line,
                stop.reason
            );
            let caption = Caption::new(Tone::Bad, &text);
            let edit =
                NextMove::new(&t!("Edit the script"), Action::SetDrawer(Some(Drawer::Script)));
            return if self.options.is_page() { caption.offering(edit) } else { caption };
        }
        if let Some(refusal) = self.session().refusal().filter(|_| self.session().is_broken_drill())
        {
            return Caption::new(Tone::Bad, &refusal.to_string());
        }
        if let Some(caption) = self.session().caption() {
            return match self.session().refusal() {
                Some(refusal) => Caption::new(Tone::Bad, &refusal.to_string()),
                None => Caption::new(Tone::Plain, caption),
            };
        }
        if self.run.scene().is_some() && self.session().now() < self.run.set_at() {
            return Caption::new(Tone::Plain, &t!("The scene is still being set up."));
        }
        if self.drill().is_some() {
            return hints::gravest(self.stage(), &self.options, || {
                Some(t!("The drill is over. Rewind to see what really happened."))
            });
        }
        let guided = || self.demo_caption().or_else(|| self.scene_caption());
        let is_guided = self.options.is_page() && self.run.compared.is_none();
        is_guided.then(guided).flatten().unwrap_or_else(|| hints::hint(self.stage(), &self.options))
    }
}
