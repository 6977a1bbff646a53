//! A figure shows only what its idea needs. These are the parts around a view, and when they matter.

use highwater_analysis::view::{Health, Kind};
use highwater_syntax::{Colouring, Detail, View};

use crate::store::{Control, Counter, Selection, Side, Store};

impl Store {
    /// Whether to draw a detail: the author's choice, or else whether it matters here.
    pub fn shows(&self, detail: Detail) -> bool {
        self.stage().details.shows(detail, self.matters(detail))
    }

    /// Captions tell what to look at. Without them, the stage is for trying things out.
    pub(super) fn is_narrated(&self) -> bool {
        self.talk.position().is_some() && !self.is_in_free_play()
    }

    pub(in crate::store) fn is_in_free_play(&self) -> bool {
        self.course.visit.is_some() && !self.course.is_in_steps()
    }

    fn matters(&self, detail: Detail) -> bool {
        let stage = self.stage();
        let is_figure = self.is_narrated() || !self.options.is_page();
        let is_about_keys = is_figure && stage.keys.colouring != Colouring::Epochs;
        let draws_replicas = matches!(stage.view, View::Logs | View::Cluster);
        match detail {
            Detail::Settings if self.is_narrated() => draws_replicas && self.concerns.durability,
            Detail::Settings => draws_replicas && (self.concerns.durability || !is_about_keys),
            Detail::Counters => {
                self.matters(Detail::Settings) || (draws_replicas && self.concerns.loss)
            }
            Detail::Replication => {
                let is_replicated =
                    stage.topic.as_ref().is_some_and(|it| it.replication_factor > 1);
                let is_troubled = stage.columns.iter().any(|it| it.health != Health::Healthy);
                !is_figure || is_replicated || is_troubled
            }
            Detail::Epochs => self.shows(Detail::Replication),
            Detail::PageCache => !self.is_narrated() || self.concerns.page_cache,
            _ => true,
        }
    }

    /// A switch that an element's `controls` name is there in any figure.
    pub fn shows_setting(&self, control: Control) -> bool {
        let matters = self.options.names_control(control) || self.matters(Detail::Settings);
        self.options.has_control(control) && self.stage().details.shows(Detail::Settings, matters)
    }

    /// Harm is told wherever records are drawn, unless its author has hidden the counters. Captions that lead up
    /// to it have its counter from the start.
    pub fn shows_counter(&self, counter: Counter, count: u64) -> bool {
        let is_awaited = |concern| concern && self.is_narrated() && self.stage().view == View::Logs;
        match counter {
            Counter::Acked => self.shows(Detail::Counters),
            _ if !self.stage().details.shows(Detail::Counters, true) => false,
            _ if count > 0 => self.stage().view != View::Quorum || self.shows(Detail::Counters),
            Counter::Lost => self.shows(Detail::Counters),
            Counter::Duplicated => is_awaited(self.concerns.duplicates),
            Counter::Failed => is_awaited(self.concerns.failures),
        }
    }

    /// Whether each producer says if it is idempotent, and not only one that is so unexpectedly.
    pub fn tells_idempotence(&self) -> bool {
        self.is_narrated() && self.concerns.duplicates
    }

    /// Whether the page cache is also told in words: where power is, or may be about to be, cut.
    pub fn tells_page_cache(&self) -> bool {
        let is_inspected =
            matches!(self.ui.side, Side::Inspector(Selection::Process(Kind::Broker, _)));
        let matters = self.concerns.page_cache || is_inspected;
        self.stage().details.shows(Detail::PageCache, matters)
    }
}
