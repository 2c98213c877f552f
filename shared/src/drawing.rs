//! How a plan looks, on the page and in an exported picture alike.

use crate::instance::Point;
use crate::spatial::bounds;

/// Hues that readers with colour blindness can tell apart, on light and on dark.
pub const ROUTE_COLOURS: [&str; 8] =
    ["#0077bb", "#ee7733", "#009988", "#cc3311", "#33aadd", "#ee3377", "#999933", "#9966cc"];
const MARGIN_SHARE: f64 = 0.03;

pub fn route_colour(route: usize) -> &'static str {
    ROUTE_COLOURS[route % ROUTE_COLOURS.len()]
}

pub fn stop_radius(nodes: usize, side: f64) -> f64 {
    (0.07 * side / (nodes as f64).sqrt()).clamp(0.5, 4.5)
}

/// Maps an instance's points into a picture: centred, in proportion, and with north up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    centre: Point,
    size: [f64; 2],
    zoom: f64,
}

impl Viewport {
    pub fn fitting(points: &[Point], size: [f64; 2]) -> Self {
        let [x, y] = bounds(points);
        let margins = 2.0 * (MARGIN_SHARE * size[0].min(size[1])).max(8.0);
        let zoom = ((size[0] - margins) / (x.1 - x.0)).min((size[1] - margins) / (y.1 - y.0));
        Self {
            centre: [x.0.midpoint(x.1), y.0.midpoint(y.1)],
            size,
            zoom: if zoom.is_finite() { zoom } else { 1.0 },
        }
    }

    pub fn place(&self, [x, y]: Point) -> Point {
        [
            self.size[0] / 2.0 + (x - self.centre[0]) * self.zoom,
            self.size[1] / 2.0 - (y - self.centre[1]) * self.zoom,
        ]
    }
}
