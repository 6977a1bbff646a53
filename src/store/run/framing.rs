//! Who decides what the stage shows. The script does, as of the moment in view. A user's own choice
//! holds until the script next chooses the same thing, or a talk comes to a step.

use highwater_analysis::view::{Scripted, colouring_of};
use highwater_syntax::{Framing, Lookup, View};

use super::Run;
use crate::store::Store;

impl Run {
    /// Gives way to each choice that the script has made, or taken back, since the last call.
    pub(in crate::store) fn follow_script(&mut self) {
        if self.player.timeline.is_seeking() {
            return;
        }
        let now = Scripted::of(self.player.session());
        let before = std::mem::take(&mut self.scripted);
        if now.scene != before.scene {
            self.forget_choices();
        }
        if now.view != before.view {
            self.focus.view = None;
        }
        if now.colouring != before.colouring {
            self.focus.colouring = None;
        }
        if now.graphs != before.graphs {
            self.focus.graphs = None;
        }
        if now.details != before.details {
            self.focus.details.clear();
        }
        if now.spotlight != before.spotlight {
            self.spotlight = now.spotlight.clone().map(|it| it.value).unwrap_or_default();
        }
        if now.partition != before.partition && !self.has_new_topic {
            self.focus.topic.clear();
            let (topic, index) = now.partition.clone().map(|it| it.value).unzip();
            (self.awaited_topic, self.focus.partition) = (topic, index.unwrap_or(0));
        }
        (self.scripted, self.has_new_topic) = (now, false);
    }

    /// A restored view was chosen after all the lines that are run again on the way back to it.
    pub(in crate::store) fn restore_view(&mut self) {
        self.focus.view = self.awaited_view.or(self.focus.view);
        self.awaited_view.take_if(|_| !self.player.timeline.is_seeking());
    }

    /// Drops the user's choices, so that the stage is as the script alone would have it.
    pub(in crate::store) fn frame_as_scripted(&mut self) {
        (self.scripted, self.has_new_topic) = Default::default();
        self.forget_choices();
        self.follow_script();
    }

    fn forget_choices(&mut self) {
        let partition = self.focus.partition;
        (self.focus, self.spotlight) = Default::default();
        match self.has_new_topic {
            true => self.focus.partition = partition,
            false => self.awaited_topic = None,
        }
    }
}

impl Store {
    /// The partition that a speaker means: the one in the spotlight, or else the one in focus.
    pub fn partition_meant(&self) -> Option<String> {
        let is_partition = |name: &&String| {
            name.parse().is_ok_and(|it| self.session().read(&Lookup::Leader(it)).is_ok())
        };
        self.run.spotlight.iter().find(is_partition).cloned().or_else(|| {
            let topic = self.stage().topic.as_ref()?;
            let index = self.run.focus.partition.min(topic.partitions.saturating_sub(1));
            Some(format!("{}-{index}", topic.name))
        })
    }

    /// Whether the view would draw more of the topic's partitions if it had more room.
    pub fn lacks_room_for_partitions(&self) -> bool {
        let stage = self.stage();
        stage.view == View::Logs
            && stage.topic.as_ref().is_some_and(|topic| stage.columns.len() < topic.partitions)
    }

    /// What is on the stage, whoever chose it. [`Framing::line`] and [`Framing::options`] write it
    /// as script words.
    pub fn framing(&self) -> Framing {
        let (stage, focus) = (self.stage(), &self.run.focus);
        let subject = stage.topic.as_ref().map(|topic| match focus.partition {
            0 => topic.name.clone(),
            index => format!("{}-{index}", topic.name),
        });
        let has_keys = !stage.keys.named.is_empty();
        Framing {
            view: Some(stage.view),
            focus: subject,
            colouring: colouring_of(self.session(), focus)
                .or_else(|| has_keys.then(|| stage.keys.colouring.clone())),
            graphs: (stage.view == View::Metrics).then(|| self.graphs()),
            details: stage.details.chosen(),
            spotlight: self.run.spotlight.clone(),
        }
    }
}
