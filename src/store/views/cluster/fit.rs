//! How many brokers and zones go side by side.

use highwater_analysis::view::Stage;

use super::Site;

/// More brokers than this are drawn small, and arrows end at their zones.
const UNCROWDED: usize = 9;
/// So few brokers go one under another, if they do not fit side by side.
const MOST_IN_A_COLUMN: usize = 3;
// Lengths are in em, and each includes the gap that follows it.
const CARD: f64 = 10.3;
const SMALL_CARD: f64 = 9.8;
const BAND_LABEL: f64 = 9.0;
/// What a zone's frame adds to its cards.
const FRAME: f64 = 1.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    pub is_crowded: bool,
    /// Zones go one under another when they do not all fit in a row.
    pub is_stacked: bool,
    pub is_one_row: bool,
    /// The brokers are in no zone, and in one row that leaves room for a label before it.
    pub has_room_for_band: bool,
    /// For each site, the cards in a row.
    pub columns: Vec<usize>,
}

pub(super) fn is_crowded(stage: &Stage) -> bool {
    stage.brokers.len() > UNCROWDED
}

impl Fit {
    pub(super) fn of(stage: &Stage, sites: &[Site], width: f64) -> Fit {
        let is_crowded = is_crowded(stage);
        let card = if is_crowded { SMALL_CARD } else { CARD };
        let counts = || sites.iter().map(|site| site.servers.len().max(1));
        let in_rows = |rows: usize| counts().map(move |count| count.div_ceil(rows));
        let needs = |columns: usize| columns as f64 * card + FRAME;
        let most_rows = counts().max().unwrap_or(1);
        let most_rows = if sites.len() > 1 { most_rows } else { 1 };
        let rows = (1..=most_rows).find(|&rows| in_rows(rows).map(needs).sum::<f64>() <= width);
        let alone = |count: usize| {
            let fitting = (((width - FRAME) / card) as usize).max(1);
            if count <= MOST_IN_A_COLUMN && fitting < count {
                1
            } else {
                count.div_ceil(count.div_ceil(fitting))
            }
        };
        let columns =
            rows.map_or_else(|| counts().map(alone).collect(), |it| in_rows(it).collect());
        let has_room_for_band = matches!(sites, [Site { zone: None, servers, .. }] if needs(servers.len()) + BAND_LABEL <= width);
        Fit {
            is_crowded,
            is_one_row: rows == Some(1),
            has_room_for_band,
            is_stacked: rows.is_none(),
            columns,
        }
    }
}
