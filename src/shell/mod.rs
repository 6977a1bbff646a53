//! What surrounds the views: the page's frame, and the smaller one of an element.

mod announcer;
mod app;
mod caption;
mod counters;
mod dialogs;
mod drawer;
mod embed;
mod header;
mod heading;
mod input;
mod live;
mod notice;
mod page;
mod scrubber;
mod setting;
mod side;
mod story;
mod toolbar;
mod transport;
mod visit;

pub use app::{App, AppProps};
pub use counters::Counters;
pub use dialogs::DialogProps;
pub use header::theme_in_force;
pub use input::comes_from;
pub use setting::Setting;
pub use toolbar::{AcksSetting, ElrSetting, Toolbar};
pub use visit::{browser_language, chosen_language, load_language, resume_visit};
