//! Detail appears when it matters. These are the rules for when that is.

use highwater_analysis::view::{self, Consumer, Group, Life, MemberSetting, Progress, RaftRole};
use highwater_analysis::view::{Column, Fate, Kind, Replica, Stage, Standstill};

use crate::store::{Selection, Side, Store};

/// They do once brokers share one, or a consumer reads in one.
pub fn racks_matter(stage: &Stage) -> bool {
    let mut consumers = stage.groups.iter().flat_map(|group| &group.consumers);
    stage.racks().len() < stage.brokers.len() || consumers.any(|it| it.rack.is_some())
}

impl Store {
    /// Whether a group's work is drawn offset by offset. One consumer that keeps up with a steady
    /// stream needs no more than its next offset.
    pub fn has_lane(&self, stage: &Stage, group: &Group) -> bool {
        let Some(id) = &group.id else { return stage.columns.len() > 1 };
        let is_selected = self.ui.side == Side::Inspector(Selection::Group(id.clone()));
        let is_alone = stage.groups.len() == 1 && group.consumers.len() == 1;
        let is_stream = stage.producers.iter().any(|it| it.rate.is_some());
        let is_simple = is_alone && is_stream && stage.columns.len() == 1;
        let is_special = group.is_share || stage.has_transactions() || has_slow_work(group);
        let is_stuck = |it: &Consumer| {
            it.process.life != Life::Running || it.process.strain.unreadable.is_some()
        };
        let is_troubled = group.progress.iter().flatten().any(is_troubled)
            || group.consumers.iter().any(is_stuck);
        !stage.columns.is_empty() && (is_selected || !is_simple || is_special || is_troubled)
    }

    /// Whether each controller is drawn with its role, and not as a bare hexagon.
    pub fn controllers_matter(&self, stage: &Stage) -> bool {
        let is_quiet = |it: &view::Controller| {
            matches!(it.role, RaftRole::Leader | RaftRole::Follower)
                && it.process.life == Life::Running
                && it.process.countdown.is_none()
                && !it.process.strain.is_fault()
        };
        let controllers = &stage.quorum.controllers;
        let is_cut_off = |it: &view::Controller| {
            let is_peer = |peer: &view::Controller| {
                stage.fault_between(&it.process.name, &peer.process.name).is_some()
            };
            controllers.iter().any(is_peer)
        };
        let is_selected = matches!(
            self.ui.side,
            Side::Inspector(Selection::Quorum | Selection::Process(Kind::Controller, _))
        );
        stage.topic.is_none()
            || is_selected
            || controllers.iter().any(|it| !is_quiet(it) || is_cut_off(it))
    }
}

/// A new leader starts from the high watermark that it had last heard of, which can be behind what
/// is committed.
pub fn is_watermark_behind(column: &Column, leader: &Replica) -> bool {
    let mut committed = leader.log.cells.iter().filter(|cell| cell.fate == Fate::Committed);
    committed.any(|cell| column.axis.high_watermark.is_some_and(|it| it <= cell.offset))
}

pub fn has_slow_work(group: &Group) -> bool {
    group
        .controls
        .iter()
        .any(|it| it.setting == MemberSetting::Work && it.current.as_deref() != Some("0ms"))
}

fn is_troubled(progress: &Progress) -> bool {
    let has_stood_still = !matches!(progress.standstill, Standstill::Past { count: 0, .. });
    has_stood_still || progress.skipped.records > 0 || progress.reprocessed.records > 0
}
