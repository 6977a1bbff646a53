//! What monitoring would show of a run: graphs of the processes' own metrics, and the alerts.

mod alerts;
mod boards;
mod graphs;

pub use alerts::{AlertStatus, Firing, alert_statuses, condition, firings};
pub use boards::{BOARDS, Board};
pub use graphs::{Graph, Line, Point, Unit, graph};
