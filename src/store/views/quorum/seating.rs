//! Where the voters sit, so that the lines between them cross no voter and no caption.

use crate::store::views::Point;
use std::f64::consts::{PI, TAU};

const CAPTION_HEIGHT: f64 = 3.3;
const WIDE_CAPTION: f64 = 11.6;
const NARROW_CAPTION: f64 = 7.6;
/// The smallest dial whose hexagon has room for an epoch.
const FULL_DIAL: f64 = 5.8;
const LARGEST_DIAL: f64 = 9.5;
const SMALL_DIAL: f64 = 3.4;
/// With more voters than this, they sit in two columns.
const MOST_IN_A_RING: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Above,
    Below,
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seat {
    pub centre: Point,
    pub caption: Side,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Seating {
    pub width: f64,
    pub height: f64,
    /// The diameter of a voter's timer.
    pub dial: f64,
    pub caption_width: f64,
    pub seats: Vec<Seat>,
}

impl Seating {
    pub fn least_height(voters: usize) -> f64 {
        match voters {
            0..=2 => 12.0,
            3 => 18.0,
            4..=MOST_IN_A_RING => 25.0,
            _ => voters.div_ceil(2) as f64 * (SMALL_DIAL + 1.6),
        }
    }

    pub fn new(voters: usize, width: f64, height: f64) -> Seating {
        let height = height.max(Seating::least_height(voters));
        let dial = |share_of_width: f64, share_of_height: f64| {
            (width * share_of_width).min(height * share_of_height).clamp(FULL_DIAL, LARGEST_DIAL)
        };
        let (dial, caption_width) = match voters {
            0..=2 => (dial(0.27, 0.6), WIDE_CAPTION.min(width / 2.0)),
            3 => (dial(0.26, 0.34), WIDE_CAPTION.min(width / 2.0)),
            4..=MOST_IN_A_RING => (dial(0.2, 0.24), NARROW_CAPTION),
            _ => (SMALL_DIAL, NARROW_CAPTION.min(width / 3.6)),
        };
        let mut seating = Seating { width, height, dial, caption_width, seats: Vec::new() };
        seating.seats = match voters {
            0..=2 => seating.in_a_row(voters),
            3 => seating.in_a_triangle(),
            4..=MOST_IN_A_RING => seating.in_a_ring(voters),
            _ => seating.in_two_columns(voters),
        };
        seating
    }

    /// Whether so many need more than a column of the view.
    pub fn is_crowd(voters: usize) -> bool {
        voters > MOST_IN_A_RING
    }

    /// Whether there is room for words on the lines, and for each timer's name.
    pub fn is_roomy(&self) -> bool {
        self.seats.len() <= 3
    }

    pub fn has_room_for_epochs(&self) -> bool {
        self.dial >= FULL_DIAL
    }

    pub fn middle(&self) -> Point {
        Point { x: self.width / 2.0, y: self.height / 2.0 }
    }

    /// How far to either side a voter can sit, with its caption above or below it.
    fn reach(&self) -> f64 {
        (self.width - self.dial.max(self.caption_width)) / 2.0
    }

    fn seat(&self, right: f64, down: f64, caption: Side) -> Seat {
        let middle = self.middle();
        Seat { centre: Point { x: middle.x + right, y: middle.y + down }, caption }
    }

    fn in_a_row(&self, voters: usize) -> Vec<Seat> {
        let reach = self.reach().min(self.dial * 1.4);
        let places: &[f64] = if voters == 2 { &[-reach, reach] } else { &[0.0] };
        places.iter().map(|&right| self.seat(right, -CAPTION_HEIGHT / 2.0, Side::Below)).collect()
    }

    fn in_a_triangle(&self) -> Vec<Seat> {
        let rise = (self.height - self.dial - CAPTION_HEIGHT).min(self.reach() * 1.8);
        let (reach, top) = (self.reach().min(rise * 0.9), -(rise + CAPTION_HEIGHT) / 2.0);
        vec![
            self.seat(0.0, top, Side::Right),
            self.seat(-reach, top + rise, Side::Below),
            self.seat(reach, top + rise, Side::Below),
        ]
    }

    /// A regular polygon, stretched to fill the room, with each caption on its outside.
    fn in_a_ring(&self, voters: usize) -> Vec<Seat> {
        // Four make a square, since a diamond would have captions on its lines.
        let first = if voters == 4 { PI / 4.0 } else { 0.0 };
        let corner = |index| (first + TAU * index as f64 / voters as f64).sin_cos();
        let corners: Vec<(f64, f64)> = (0..voters).map(corner).collect();
        let widest = corners.iter().map(|(sin, _)| *sin).fold(0.0, f64::max);
        let (top, bottom) = (corners[0].1, corners[voters / 2].1);
        let rise = (self.height - self.dial - 2.0 * CAPTION_HEIGHT).min(self.reach() * 2.2);
        let reach = self.reach().min(rise * 0.85);
        let seat = |&(sin, cos): &(f64, f64)| {
            let down = ((top - cos) / (top - bottom) - 0.5) * rise;
            self.seat(
                -sin / widest * reach,
                down,
                if cos > 0.0 { Side::Above } else { Side::Below },
            )
        };
        corners.iter().map(seat).collect()
    }

    /// Down the left and up the right of an oval.
    fn in_two_columns(&self, voters: usize) -> Vec<Seat> {
        let reach =
            ((self.width - self.dial) / 2.0 - self.caption_width - 0.3).min(self.height * 0.7);
        let on_the_left = voters.div_ceil(2);
        let seat = |index: usize| {
            let (place, count, turn, caption) = match index.checked_sub(on_the_left) {
                None => (index, on_the_left, 1.0, Side::Left),
                Some(place) => (place, voters - on_the_left, -1.0, Side::Right),
            };
            let along = (2 * place + 1) as f64 / count as f64 - 1.0;
            let (sin, cos) = (along * PI / 2.0).sin_cos();
            // Half way between even steps and even angles, so that captions and lines both fit.
            let down = (along + sin) / 2.0 * (self.height - self.dial / 2.0) / 2.0;
            self.seat(-turn * (reach * cos).max(self.dial * 0.6), turn * down, caption)
        };
        (0..voters).map(seat).collect()
    }
}
