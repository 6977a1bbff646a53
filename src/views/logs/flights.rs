//! Requests in flight. They move on every frame, so they are painted and not rendered.

use std::rc::Rc;

use gloo::utils::window;
use highwater_analysis::view::{Cargo, Flight, Stage};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, Element, HtmlCanvasElement};
use yew::prelude::*;

use crate::hooks::{Phase, use_listener, use_on_frame, use_store};
use crate::states::Tone;
use crate::store::Subject;
use crate::store::views::Point;
use crate::views::parts::access::{is_within, use_access};
use crate::views::parts::arrow_keys::all;
use crate::views::parts::ports::{Bounds, Ports};
use crate::views::parts::ruler::Ruler;

const TONES: [Tone; 6] = [Tone::Plain, Tone::Info, Tone::Good, Tone::Warn, Tone::Bad, Tone::Stale];
/// How near a press must be to a request, in pixels.
const REACH: f64 = 12.0;
const TRAIL_STEPS: u8 = 8;

/// What is on the canvas.
#[derive(Default)]
struct Painted {
    /// The moment and the stage that it shows.
    of: Option<(u64, Rc<Stage>)>,
    places: Vec<(Point, Flight)>,
}

#[component]
pub fn Flights() -> Html {
    let (store, access, canvas) = (use_store(), use_access(), use_node_ref());
    let painted = use_mut_ref(Painted::default);
    let of_compared_run = access.of_compared_run;
    use_on_frame({
        let (store, canvas, painted) = (store.clone(), canvas.clone(), painted.clone());
        move || {
            store.read(|store| {
                let (now, stage) = (store.timeline().now(), store.stage_of(of_compared_run));
                let painted = &mut *painted.borrow_mut();
                if painted.of.as_ref().is_some_and(|of| of.0 == now && Rc::ptr_eq(&of.1, stage)) {
                    return;
                }
                painted.of = Some((now, stage.clone()));
                let flights = store.visible_flights(of_compared_run);
                // Clearing a blank canvas costs as much as painting it.
                if !flights.is_empty() || !painted.places.is_empty() {
                    painted.places = paint(&canvas, stage, flights, !painted.places.is_empty())
                        .unwrap_or_default();
                }
            })
        }
    });
    let (layer, pressed) = (canvas.clone(), canvas.clone());
    let stage = move || Some(layer.get()?.parent_element()?.into());
    use_listener(stage, "mousedown", Phase::Bubble, move |press: &MouseEvent| {
        let subject = request_under(press, &pressed, &painted.borrow().places);
        if let Some(subject) = subject.filter(|_| access.can_ask && !is_within(press, "button")) {
            store.dispatch(access.ask(subject));
        }
    });
    html! {
        <canvas ref={canvas} class="logs-flights" aria-hidden="true">
            // Swatches, from which the theme's colours are read.
            for tone in TONES { <i data-tone={tone.name()} /> }
        </canvas>
    }
}

fn request_under(
    press: &MouseEvent,
    canvas: &NodeRef,
    places: &[(Point, Flight)],
) -> Option<Subject> {
    let at = Ruler::on(&canvas.cast()?)?.point(press.client_x().into(), press.client_y().into());
    let (_, flight) = places.iter().find(|(it, _)| it.distance_to(at) < REACH)?;
    Some(Subject::Request { from: flight.from.clone(), to: flight.to.clone() })
}

/// Returns where each flight has been drawn. One with an end that is not on the stage is left out.
fn paint(
    canvas: &NodeRef,
    stage: &Stage,
    mut flights: Vec<Flight>,
    is_inked: bool,
) -> Option<Vec<(Point, Flight)>> {
    let canvas: HtmlCanvasElement = canvas.cast()?;
    let ports = Ports::under(&canvas)?;
    flights.retain(|flight| ports.has(&flight.from) && ports.has(&flight.to));
    if flights.is_empty() && !is_inked {
        return None;
    }
    let painter = Painter::on_blank(&canvas)?;
    let place = |flight: Flight| {
        let path = Path::of(&flight, stage, &ports, painter.em)?;
        Some((painter.draw(&flight, &path), flight))
    };
    Some(flights.into_iter().filter_map(place).collect())
}

/// Bowed to the right, further going up than going down, so that the two directions do not meet.
struct Path {
    start: Point,
    end: Point,
    bow: f64,
}

impl Path {
    /// From the end of one log to the end of another, or else between the edges of two processes,
    /// where a press that is meant for it does not land on a button.
    fn of(flight: &Flight, stage: &Stage, ports: &Ports, em: f64) -> Option<Path> {
        let log_end = |name: &str| ports.bounds(&format!("{name} {}", flight.partition));
        let (from, to, widest) = match log_end(&flight.from).zip(log_end(&flight.to)) {
            Some((from, to)) => (from, to, 3.0 * em),
            None => {
                let [from, to] = stage.ports_of(flight);
                (ports.bounds(&from)?, ports.bounds(&to)?, 0.5 * em)
            }
        };
        let facing = |own: Bounds, other: Bounds| Point {
            x: if other.left > own.right { own.right } else { own.left },
            y: own.middle,
        };
        let (start, end) = (facing(from, to), facing(to, from));
        let bow = ((end.y - start.y).abs() / 4.0).min(widest);
        Some(Path { start, end, bow: bow * if end.y > start.y { 0.6 } else { 1.2 } })
    }

    fn at(&self, t: f64) -> Point {
        let Path { start, end, bow } = self;
        let x = start.x + (end.x - start.x) * t + 4.0 * bow * t * (1.0 - t);
        Point { x, y: start.y + (end.y - start.y) * t }
    }
}

struct Painter {
    pen: CanvasRenderingContext2d,
    em: f64,
    width: f64,
    paper: String,
    /// In the order of `TONES`.
    colours: Vec<String>,
    is_motion_reduced: bool,
}

impl Painter {
    fn on_blank(canvas: &HtmlCanvasElement) -> Option<Painter> {
        let (scale, width) = (window().device_pixel_ratio(), f64::from(canvas.client_width()));
        let size = [width, canvas.client_height().into()].map(|length| (length * scale) as u32);
        if size != [canvas.width(), canvas.height()] {
            canvas.set_width(size[0]);
            canvas.set_height(size[1]);
        }
        let pen: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        pen.set_transform(scale, 0.0, 0.0, scale, 0.0, 0.0).ok()?;
        pen.clear_rect(0.0, 0.0, width, canvas.client_height().into());
        let em = js_sys::parse_float(&computed(canvas, "font-size")?);
        pen.set_font(&format!("600 {}px {}", 0.9 * em, computed(canvas, "font-family")?));
        pen.set_text_align("center");
        pen.set_text_baseline("middle");
        pen.set_line_cap("round");
        Some(Painter {
            pen,
            em,
            width,
            paper: computed(canvas, "color")?,
            colours: all(canvas, "i").iter().filter_map(|it| computed(it, "color")).collect(),
            is_motion_reduced: window()
                .match_media("(prefers-reduced-motion: reduce)")
                .ok()??
                .matches(),
        })
    }

    /// A pill with a label or a ring without, and a short trail. Returns where it is.
    fn draw(&self, flight: &Flight, path: &Path) -> Point {
        let Painter { pen, em, .. } = self;
        let (tone, label) = look(flight);
        let colour = TONES.iter().zip(&self.colours).find(|(it, _)| **it == tone);
        let colour = colour.map_or("gray", |(_, colour)| colour);
        let progress =
            if self.is_motion_reduced { 0.5 } else { f64::from(flight.per_mille) / 1000.0 };
        let trail =
            (0..=TRAIL_STEPS).map(|step| path.at((progress - f64::from(step) * 0.04).max(0.0)));
        pen.set_global_alpha(0.3);
        self.stroke(trail, colour, em / 8.0);
        pen.set_global_alpha(1.0);

        let half = pen.measure_text(&label).map_or(0.0, |it| it.width() / 2.0);
        let Point { x, y } = path.at(progress);
        let x = x.min(self.width - half - em / 2.0).max(half + em / 2.0);
        let body = [-1.0, 1.0].map(|side| Point { x: x + side * (half - em / 4.0).max(0.01), y });
        if label.is_empty() {
            self.stroke(body, colour, 0.7 * em);
            self.stroke(body, &self.paper, 0.4 * em);
        } else {
            self.stroke(body, colour, 1.35 * em);
            pen.set_fill_style_str(&self.paper);
            _ = pen.fill_text(&label, x, y + em / 20.0);
        }
        Point { x, y }
    }

    fn stroke(&self, points: impl IntoIterator<Item = Point>, colour: &str, width: f64) {
        self.pen.set_stroke_style_str(colour);
        self.pen.set_line_width(width);
        self.pen.begin_path();
        points.into_iter().for_each(|Point { x, y }| self.pen.line_to(x, y));
        self.pen.stroke();
    }
}

fn look(flight: &Flight) -> (Tone, String) {
    match flight.cargo {
        Cargo::Records => (Tone::Info, flight.records.to_string()),
        Cargo::Ack => (Tone::Good, t!("ack")),
        Cargo::Error => (Tone::Bad, flight.label.into()),
        Cargo::Fetch => (Tone::Plain, String::new()),
        Cargo::Control => (Tone::Stale, flight.label.into()),
        Cargo::Held => (Tone::Warn, t!("held")),
        Cargo::Routine => (Tone::Plain, flight.label.into()),
    }
}

fn computed(element: &Element, property: &str) -> Option<String> {
    window().get_computed_style(element).ok()??.get_property_value(property).ok()
}
