//! Line charts as SVG.

use anyhow::Result;
use poloto::build::{PlotIterator, markers, plot};
use poloto::ticks::{self, TickDist, TickDistGen};
use tagu::elem::Elem;

/// Okabe and Ito's colours, less the yellow that is lost on white.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
/// So that colour is never all that tells two lines apart.
const DASHES: [&str; 4] = ["none", "9 6", "1 5", "9 5 1 5"];
/// Wider than poloto's frame of 800, which leaves little room for names.
const SIZE: [f64; 2] = [880.0, 500.0];
const STYLE: &str = ".poloto_background{fill:white} .poloto_grid{stroke:#ccc} .poloto_name{font-size:17px} \
    .poloto_text.poloto_legend{font-size:15px} .poloto_imgs.poloto_ticks{stroke-width:1} .poloto_scatter{stroke-width:9}";

pub struct Line {
    pub name: String,
    /// Finite, in the order that they are joined, and with x above 0.
    pub points: Vec<(f64, f64)>,
}

impl Line {
    fn placed(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.points.iter().map(|&(x, y)| (x.log10(), y))
    }
}

/// The x axis is logarithmic, and the y axis includes 0.
pub struct Chart<'a> {
    pub title: &'a str,
    pub x_label: &'a str,
    pub y_label: &'a str,
    pub lines: Vec<Line>,
}

impl Chart<'_> {
    pub fn to_svg(&self) -> Result<String> {
        let points = || self.lines.iter().flat_map(|line| &line.points);
        let x_ticks = logarithmic_ticks(points().map(|&(x, _)| x));
        // Headroom for the highest dot, and a scale where every y is 0.
        let top = points().map(|&(_, y)| 1.05 * y).filter(|&y| y > 0.0).reduce(f64::max).unwrap_or(1.0);
        let strokes: Vec<_> = self
            .lines
            .iter()
            .map(|line| plot(line.name.replace(char::is_control, " ")).line(line.placed()))
            .collect();
        let dots: Vec<_> = self.lines.iter().map(|line| plot("").scatter(line.placed())).collect();
        let bounds = markers(x_ticks.iter().map(|x| x.log10()), [0.0, top]);
        // As f32, a tick prints without its rounding error.
        let x_ticks = ticks::from_iter(x_ticks.iter().map(|x| x.log10()))
            .with_tick_fmt(|&exponent| 10_f64.powf(exponent) as f32);
        let style = tagu::build::elem("style").append(tagu::build::raw(self.style()));
        Ok(poloto::frame()
            .with_tick_lines([true, true])
            .num_css_class(None)
            .build()
            .data(strokes.chain(dots).chain(bounds))
            .map_xticks(|_| x_ticks)
            .map_yticks(|usual| {
                ticks::from_closure(|bounds, frame, index| {
                    ticks::from_iter(usual.generate(bounds, frame, index).unwrap().iter)
                        .with_tick_fmt(|&y| y as f32)
                })
            })
            .build_and_label((self.title, self.x_label, self.y_label))
            .append_to(poloto::header().with_dim(SIZE).with_viewbox(SIZE).light_theme().append(style))
            .render_string()?)
    }

    /// poloto's classes count the plots: the strokes, and then their dots.
    fn style(&self) -> String {
        let rules = (0..self.lines.len()).map(|index| {
            let (colour, dashes) = (COLOURS[index % COLOURS.len()], DASHES[index % DASHES.len()]);
            let dots = self.lines.len() + index;
            format!(
                "\n.poloto{index}.poloto_stroke{{stroke:{colour};stroke-dasharray:{dashes}}} \
                .poloto{dots}.poloto_stroke{{stroke:{colour}}}"
            )
        });
        [STYLE.to_owned()].into_iter().chain(rules).collect()
    }
}

/// Round numbers from below the least value to above the most: at least two.
fn logarithmic_ticks(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let least = values.clone().reduce(f64::min).unwrap_or(1.0);
    let most = values.reduce(f64::max).unwrap_or(1.0);
    let steps: &[f64] = if most / least > 1e3 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let decades = least.log10().floor() as i32 - 1..=most.log10().ceil() as i32 + 1;
    let ticks: Vec<_> =
        decades.flat_map(|decade| steps.iter().map(move |step| step * 10_f64.powi(decade))).collect();
    ticks[ticks.partition_point(|&tick| tick < least) - 1..=ticks.partition_point(|&tick| tick <= most)]
        .to_vec()
}
