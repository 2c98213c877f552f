//! What the map can show of a run.

use frontend::{Edge, Patterns};
use shared::drawing::ROUTE_COLOURS;
use shared::event::Segmentation;
use shared::instance::{DEPOT, Node, Problem};
use shared::plan::{Plan, closed_walk};

use super::painter::{Painter, Pen};
use crate::numbers::rough;
use crate::run_view::RunView;

/// The legends in the style sheet have the same three.
const NEUTRAL: &str = "#8c95a1";
const COOL: &str = "#1b8ad6";
const WARM: &str = "#ee6622";
/// A route's edges at the depot are faint, or they would cover the stops near it.
const DEPOT_EDGE_OPACITY: f64 = 0.25;
const DIMMED_OPACITY: f64 = 0.3;
/// Probabilities are drawn in so many shades.
const SHADES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Plan,
    Policy,
    Patterns,
    Segments,
    Rival,
}

impl Layer {
    pub fn is_available(self, run: &RunView) -> bool {
        match self {
            Self::Plan => true,
            Self::Policy => !run.playback.steps.is_empty(),
            Self::Patterns | Self::Segments => run.best.is_some(),
            Self::Rival => run.rival.is_some(),
        }
    }

    pub fn panes(self) -> usize {
        if matches!(self, Self::Patterns | Self::Rival) { 2 } else { 1 }
    }
}

pub struct Picture<'a> {
    pub painter: &'a Painter<'a>,
    pub run: &'a RunView,
    pub selected_route: Option<usize>,
    /// The theme's ink and paper.
    pub colours: [&'a str; 2],
}

impl Picture<'_> {
    pub fn draw(&self, layer: Layer, pane: usize) {
        let (run, best) = (self.run, self.run.best.as_ref());
        match (layer, pane, best) {
            (Layer::Policy, ..) | (_, _, None) => self.steps(),
            (Layer::Plan, _, Some(best)) => self.routes(&best.plan, self.selected_route),
            (Layer::Patterns, _, Some(best)) => {
                run.patterns.iter().for_each(|patterns| self.patterns(patterns, &best.plan, pane == 1))
            }
            (Layer::Segments, _, Some(best)) => {
                if !self.painter.is_crowded {
                    let edges = self.edges(best.plan.routes.iter()).filter(|&edge| !self.is_at_depot(edge));
                    self.painter.lines(edges, Pen::new(NEUTRAL, 0.7, 0.8));
                }
                run.segmentation.iter().flatten().for_each(|segmentation| self.segments(segmentation));
            }
            (Layer::Rival, 0, Some(best)) => {
                self.routes(&best.plan, self.selected_route);
                self.title(&format!("Routeloom: {}", rough(best.cost)));
            }
            (Layer::Rival, ..) => run.rival.iter().for_each(|rival| {
                self.routes(&rival.plan, None);
                self.title(&format!("{}: {}", rival.name, rough(rival.cost)));
            }),
        }
        if run.scene.problem == Problem::Cvrp {
            self.painter.square(DEPOT);
        }
    }

    fn title(&self, text: &str) {
        self.painter.text(text, None, self.colours);
    }

    fn edges<'r>(
        &self,
        routes: impl Iterator<Item = &'r Vec<Node>> + Clone,
    ) -> impl Iterator<Item = Edge> + Clone {
        let problem = self.run.scene.problem;
        routes.flat_map(move |stops| closed_walk(problem, stops).zip(closed_walk(problem, stops).skip(1)))
    }

    fn is_at_depot(&self, (from, to): Edge) -> bool {
        self.run.scene.problem == Problem::Cvrp && (from == DEPOT || to == DEPOT)
    }

    /// `has_company` says that there are many routes beside these.
    fn strokes(&self, edges: &[Edge], pen: Pen<'_>, has_company: bool) {
        let is_faint = |edge: &Edge| has_company && self.is_at_depot(*edge);
        if !self.painter.is_crowded {
            self.painter.lines(
                edges.iter().copied().filter(is_faint),
                Pen { opacity: pen.opacity * DEPOT_EDGE_OPACITY, ..pen },
            );
            self.painter.dots(edges.iter().map(|&(_, to)| to), Pen { weight: 1.0, ..pen });
        }
        self.painter.lines(edges.iter().copied().filter(|edge| !is_faint(edge)), pen);
    }

    fn routes(&self, plan: &Plan, selected: Option<usize>) {
        let selected = selected.filter(|&route| route < plan.routes.len());
        for (first, colour) in ROUTE_COLOURS.into_iter().enumerate() {
            let edges: Vec<_> =
                self.edges(plan.routes.iter().skip(first).step_by(ROUTE_COLOURS.len())).collect();
            self.strokes(
                &edges,
                Pen::new(colour, 1.0, if selected.is_some() { DIMMED_OPACITY } else { 1.0 }),
                plan.routes.len() > 4,
            );
        }
        if let Some(route) = selected {
            let edges: Vec<_> = self.edges(plan.routes[route..=route].iter()).collect();
            self.strokes(&edges, Pen::new(ROUTE_COLOURS[route % ROUTE_COLOURS.len()], 1.8, 1.0), false);
        }
    }

    fn steps(&self) {
        let (playback, painter) = (&self.run.playback, self.painter);
        let (played, coming) = playback.steps.split_at(playback.position());
        let (mut by_colour, mut routes) = (ROUTE_COLOURS.map(|_| Vec::new()), 0);
        let mut is_served = vec![false; self.run.scene.points.len()];
        for step in played {
            routes += usize::from(routes == 0 || step.from.is_none_or(|from| self.is_at_depot((from, from))));
            by_colour[(routes - 1) % ROUTE_COLOURS.len()].push((step.from.unwrap_or(step.to), step.to));
            is_served[step.to] = true;
        }
        painter.dots((0..is_served.len()).filter(|&node| !is_served[node]), Pen::new(NEUTRAL, 1.0, 0.8));
        ROUTE_COLOURS
            .iter()
            .zip(&by_colour)
            .for_each(|(colour, edges)| self.strokes(edges, Pen::new(colour, 1.0, 1.0), routes > 4));

        let Some(next) = coming.first() else { return };
        for (rank, &(candidate, chance)) in next.odds.iter().enumerate().rev() {
            let (chance, ink) = (f64::from(chance), self.colours[0]);
            painter.lines(
                next.from.map(|from| (from, candidate)),
                Pen::new(ink, 0.5 + 1.5 * chance, 0.25 + 0.75 * chance),
            );
            painter.ring(candidate, 2.0 + 8.0 * chance.sqrt(), Pen::new(ink, 1.5, 0.35 + 0.65 * chance));
            if rank == 0 || !playback.is_playing && chance >= 0.05 {
                painter.text(&format!("{:.0}%", 100.0 * chance), Some(candidate), self.colours);
            }
        }
    }

    fn patterns(
        &self,
        Patterns { rollout, marked: [positive, negative], .. }: &Patterns,
        elite: &Plan,
        is_elite: bool,
    ) {
        let edges: Vec<_> = self.edges(if is_elite { elite } else { rollout }.routes.iter()).collect();
        let inner = |edges: &'_ [Edge]| {
            edges.iter().copied().filter(|&edge| !self.is_at_depot(edge)).collect::<Vec<_>>()
        };
        // Each of the rollout's edges is in one pattern or another.
        if is_elite || !self.painter.is_crowded {
            self.strokes(&edges, Pen::new(NEUTRAL, 0.7, 0.8), true);
        }
        if !is_elite {
            self.painter.lines(
                inner(negative),
                Pen { is_dashed: !self.painter.is_crowded, ..Pen::new(WARM, 1.2, 1.0) },
            );
        }
        self.painter.lines(inner(positive), Pen::new(COOL, 1.8, 1.0));
        self.title(if is_elite { "Elite: the best plan" } else { "Rollout: the first plan" });
    }

    fn segments(&self, Segmentation { routes, probabilities }: &Segmentation) {
        let frozen = || routes.iter().flatten().filter(|segment| segment.len() > 1);
        self.painter.lines(
            frozen().flat_map(|segment| segment.windows(2).map(|pair| (pair[0], pair[1]))),
            Pen::new(COOL, 2.0, 1.0),
        );
        if self.painter.is_crowded {
            return;
        }
        let highest = probabilities.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        for shade in 0..SHADES {
            let stops = routes.iter().flatten().flatten().zip(probabilities);
            let alike = stops.filter(|&(_, chance)| {
                ((chance / highest * SHADES as f32) as usize).min(SHADES - 1) == shade
            });
            let strength = (shade as f64 + 0.5) / SHADES as f64;
            self.painter
                .dots(alike.map(|(&stop, _)| stop), Pen::new(WARM, 0.5 + 2.2 * strength, 0.8 * strength));
        }
        self.painter.dots(
            frozen().flat_map(|segment| [segment[0], segment[segment.len() - 1]]),
            Pen::new(self.colours[0], 0.75, 1.0),
        );
    }
}
