//! Icons, each one stroked path on a 16 by 16 grid.

use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Icon(pub &'static str);

impl Icon {
    pub const LOGO: Icon = Icon("M2.5 4.5h11M2.5 8h7M2.5 11.5h7M9.5 2v12");
    pub const MORE: Icon = Icon("M2.6 8h.8M7.6 8h.8M12.6 8h.8");
    pub const DOWN: Icon = Icon("m4 6 4 4 4-4");
    pub const PLAY: Icon = Icon("M5 3v10l8-5z");
    pub const PAUSE: Icon = Icon("M5.5 3.5v9M10.5 3.5v9");
    pub const STEP: Icon = Icon("m4 3.5 5 4.5-5 4.5M12 3v10");
    pub const SKIP: Icon = Icon("m2.5 3.5 5 4.5-5 4.5m6-9 5 4.5-5 4.5");
    pub const STEP_BACK: Icon = Icon("M12 3.5 7 8l5 4.5M4 3v10");
    pub const SKIP_BACK: Icon = Icon("M13.5 3.5 8.5 8l5 4.5m-6-9L2.5 8l5 4.5");
    pub const UNDO: Icon = Icon("M5.5 2.5 2.5 5.5l3 3m-3-3h7a4 4 0 0 1 0 8H6");
    pub const REDO: Icon = Icon("m10.5 2.5 3 3-3 3m3-3h-7a4 4 0 0 0 0 8H10");
    pub const DATABASE: Icon =
        Icon("M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0");
    pub const DONE: Icon = Icon("m3.5 8.5 3 3 6-7");
    pub const QUESTION: Icon = Icon("M5 5.5a3 3 0 1 1 4.5 2.6C8.5 8.7 8 9.2 8 10.3M8 13.2v.1");
    pub const HOURGLASS: Icon = Icon("M4 2h8M4 14h8M5 2c0 5 6 7 6 12M11 2c0 5-6 7-6 12");
    pub const BELL: Icon =
        Icon("M2.5 11.5h11C12 10 12 9 12 6.5a4 4 0 0 0-8 0c0 2.5 0 3.5-1.5 5M6.8 14h2.4");
    pub const CROSS: Icon = Icon("m4 4 8 8m0-8-8 8");

    /// It says nothing that the text or label beside it does not.
    pub fn draw(self) -> Html {
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={self.0} /></svg> }
    }
}
