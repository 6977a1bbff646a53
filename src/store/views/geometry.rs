//! Points and upright boxes. A straight stretch of wire is a box without thickness.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Point {
    pub fn distance_to(self, other: Point) -> f64 {
        (other.x - self.x).hypot(other.y - self.y)
    }

    /// The point `ahead` along the line to `target`, and `aside` to the right of it.
    pub fn along(self, target: Point, ahead: f64, aside: f64) -> Point {
        let length = self.distance_to(target).max(f64::EPSILON);
        let (dx, dy) = ((target.x - self.x) / length, (target.y - self.y) / length);
        Point { x: self.x + dx * ahead - dy * aside, y: self.y + dy * ahead + dx * aside }
    }

    /// So far from here on the way to `other`, and no further than that.
    pub fn towards(self, other: Point, distance: f64) -> Point {
        self.along(other, distance.min(self.distance_to(other)), 0.0)
    }
}

impl Rect {
    pub fn between(a: Point, b: Point) -> Rect {
        Rect { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    pub(super) fn around(Point { x, y }: Point, (width, height): (f64, f64)) -> Rect {
        let (dx, dy) = (width / 2.0, height / 2.0);
        Rect { left: x - dx, top: y - dy, right: x + dx, bottom: y + dy }
    }

    /// The smallest box that holds both.
    pub fn with(self, other: Rect) -> Rect {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        Rect {
            left,
            top,
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn map(self, change: impl Fn(f64) -> f64) -> Rect {
        let [left, top, right, bottom] = [self.left, self.top, self.right, self.bottom].map(change);
        Rect { left, top, right, bottom }
    }

    pub fn grown(self, by: f64) -> Rect {
        let Rect { left, top, right, bottom } = self;
        Rect { left: left - by, top: top - by, right: right + by, bottom: bottom + by }
    }

    pub fn meets(self, other: Rect) -> bool {
        self.part_of(other).is_some()
    }

    pub(super) fn part_of(self, other: Rect) -> Option<Rect> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        (left <= right && top <= bottom).then_some(Rect { left, top, right, bottom })
    }

    /// The same box, moved sideways until it is within `bounds`.
    pub(super) fn kept_within(self, bounds: Rect) -> Rect {
        let by = (bounds.left - self.left).max(0.0) + (bounds.right - self.right).min(0.0);
        Rect { left: self.left + by, right: self.right + by, ..self }
    }

    pub(super) fn holds(self, other: Rect) -> bool {
        self.with(other) == self
    }

    pub(super) fn at(self, share: f64) -> Point {
        let Rect { left, top, right, bottom } = self;
        Point { x: left + (right - left) * share, y: top + (bottom - top) * share }
    }

    pub(super) fn centre(self) -> Point {
        self.at(0.5)
    }

    pub(super) fn distance_to(self, other: Rect) -> f64 {
        Rect::between(self.centre(), other.centre()).span()
    }

    pub fn span(self) -> f64 {
        self.right - self.left + self.bottom - self.top
    }

    pub(super) fn is_upright(self) -> bool {
        self.bottom - self.top > self.right - self.left
    }
}
