//! Pan and zoom.

use shared::drawing::Viewport;
use shared::instance::Point;

const ZOOMS: (f64, f64) = (0.5, 5000.0);

#[derive(Clone, Copy)]
pub struct Camera {
    /// At 1 the whole instance fits.
    pub zoom: f64,
    /// In pixels.
    shift: Point,
}

/// A part of the canvas that shows the instance once.
#[derive(Clone, Copy)]
pub struct Pane {
    pub corner: Point,
    pub size: Point,
    viewport: Viewport,
    camera: Camera,
}

impl Default for Camera {
    fn default() -> Self {
        Self { zoom: 1.0, shift: [0.0; 2] }
    }
}

impl Camera {
    pub fn pan(&mut self, by: Point) {
        self.shift = [0, 1].map(|axis| self.shift[axis] + by[axis]);
    }

    /// `anchor` stays where it is. It is measured from a pane's middle.
    pub fn zoom_by(&mut self, factor: f64, anchor: Point) {
        let zoom = (self.zoom * factor).clamp(ZOOMS.0, ZOOMS.1);
        self.shift = [0, 1].map(|axis| anchor[axis] + (self.shift[axis] - anchor[axis]) * zoom / self.zoom);
        self.zoom = zoom;
    }

    /// Side by side on a wide canvas, and one above the other on a tall one.
    pub fn panes(self, points: &[Point], canvas: Point, count: usize) -> Vec<Pane> {
        let (axis, mut size) = (usize::from(canvas[1] > canvas[0]), canvas);
        size[axis] /= count as f64;
        let viewport = Viewport::fitting(points, size);
        let pane = |index: usize| {
            let corner = [0, 1].map(|along| if along == axis { index as f64 * size[axis] } else { 0.0 });
            Pane { corner, size, viewport, camera: self }
        };
        (0..count).map(pane).collect()
    }
}

impl Pane {
    #[inline]
    pub fn place(&self, point: Point) -> Point {
        let (fitted, Camera { zoom, shift }) = (self.viewport.place(point), self.camera);
        let along = |axis: usize| {
            self.corner[axis] + self.size[axis] / 2.0 * (1.0 - zoom) + fitted[axis] * zoom + shift[axis]
        };
        [along(0), along(1)]
    }

    pub fn zoom(&self) -> f64 {
        self.camera.zoom
    }

    pub fn offset_from_middle(&self, at: Point) -> Point {
        [0, 1].map(|axis| at[axis] - self.corner[axis] - self.size[axis] / 2.0)
    }

    /// A bit for each side that the position is beyond. A line whose ends share one is out of sight.
    #[inline]
    pub fn sides_beyond(&self, [x, y]: Point) -> u8 {
        let [left, top] = self.corner;
        u8::from(x < left)
            | u8::from(x > left + self.size[0]) << 1
            | u8::from(y < top) << 2
            | u8::from(y > top + self.size[1]) << 3
    }
}
