//! Points and rectangles. They are `f64` because a tree can be millions of units tall, where
//! `f32` would make boxes jitter.

use std::ops::{Add, Mul, Sub};

/// A place, an offset or a size. `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The point at the fraction `t` of the way to `other`.
    pub fn towards(self, other: Point, t: f64) -> Point {
        self + (other - self) * t
    }
}

impl Add for Point {
    type Output = Point;
    #[inline]
    fn add(self, other: Point) -> Point {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;
    #[inline]
    fn sub(self, other: Point) -> Point {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Point;
    #[inline]
    fn mul(self, factor: f64) -> Point {
        point(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn new(min: Point, size: Point) -> Rect {
        Rect {
            min,
            max: min + size,
        }
    }

    pub fn around(center: Point, size: Point) -> Rect {
        Rect::new(center - size * 0.5, size)
    }

    /// The smallest rectangle that holds all of `points`.
    pub fn holding(points: &[Point]) -> Rect {
        let dots = points.iter().map(|&at| Rect { min: at, max: at });
        dots.reduce(Rect::union).unwrap_or_default()
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    pub fn width(self) -> f64 {
        self.max.x - self.min.x
    }

    pub fn height(self) -> f64 {
        self.max.y - self.min.y
    }

    pub fn center(self) -> Point {
        self.min.towards(self.max, 0.5)
    }

    pub fn left_center(self) -> Point {
        point(self.min.x, self.center().y)
    }

    pub fn right_center(self) -> Point {
        point(self.max.x, self.center().y)
    }

    pub fn expand(self, by: f64) -> Rect {
        Rect {
            min: self.min - point(by, by),
            max: self.max + point(by, by),
        }
    }

    #[inline]
    pub fn union(self, other: Rect) -> Rect {
        Rect {
            min: point(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: point(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    #[inline]
    pub fn contains(self, at: Point) -> bool {
        (self.min.x..=self.max.x).contains(&at.x) && (self.min.y..=self.max.y).contains(&at.y)
    }

    pub fn encloses(self, other: Rect) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    /// Whether the two share more than a border.
    #[inline]
    pub fn overlaps(self, other: Rect) -> bool {
        self.min.x < other.max.x
            && other.min.x < self.max.x
            && self.min.y < other.max.y
            && other.min.y < self.max.y
    }

    /// The part of the segment that lies inside, as fractions of its length.
    pub fn clip(self, from: Point, to: Point) -> Option<(f64, f64)> {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (start, end, min, max) in [
            (from.x, to.x, self.min.x, self.max.x),
            (from.y, to.y, self.min.y, self.max.y),
        ] {
            if start == end {
                if !(min..=max).contains(&start) {
                    return None;
                }
                continue;
            }
            let (a, b) = ((min - start) / (end - start), (max - start) / (end - start));
            enter = enter.max(a.min(b));
            leave = leave.min(a.max(b));
        }
        (enter < leave).then_some((enter, leave))
    }
}

/// Scales, then moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub scale: f64,
    pub offset: Point,
}

impl Transform {
    pub const IDENTITY: Transform = Transform::shift(point(0.0, 0.0));

    pub const fn shift(offset: Point) -> Transform {
        Transform { scale: 1.0, offset }
    }

    #[inline]
    pub fn point(self, at: Point) -> Point {
        at * self.scale + self.offset
    }

    #[inline]
    pub fn rect(self, rect: Rect) -> Rect {
        Rect {
            min: self.point(rect.min),
            max: self.point(rect.max),
        }
    }

    pub fn inverse(self) -> Transform {
        Transform {
            scale: 1.0 / self.scale,
            offset: self.offset * (-1.0 / self.scale),
        }
    }

    /// This transform followed by `outer`.
    pub fn then(self, outer: Transform) -> Transform {
        Transform {
            scale: self.scale * outer.scale,
            offset: outer.point(self.offset),
        }
    }
}
