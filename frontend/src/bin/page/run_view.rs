//! What the page knows of the current run.

use std::rc::Rc;

use frontend::{Choice, Patterns, Phase, Rival, Scene, SearchEffort, SegmentChoice, Shown, Source, Update};
use shared::event::{Origin, Segmentation};
use shared::generate::Sample;
use shared::instance::{Node, Problem};
use shared::plan::Plan;

use crate::playback::Playback;

/// Where the instance came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Provenance {
    Own,
    Sample(Sample),
    /// A link, or a sample that no link can name.
    Passing,
}

/// A run's best cost against its seconds of search.
#[derive(Clone)]
pub struct Curve {
    pub label: String,
    pub points: Vec<(f64, f64)>,
}

pub struct RunView {
    pub scene: Rc<Scene>,
    pub provenance: Provenance,
    pub phase: Phase,
    pub origin: Origin,
    pub search: SearchEffort,
    pub playback: Playback,
    pub best: Option<Shown>,
    pub curve: Curve,
    /// Those of the runs before on the same instance.
    pub earlier_curves: Vec<Curve>,
    pub rival: Option<Rival>,
    pub patterns: Option<Patterns>,
    pub segmentation: Option<Result<Segmentation, String>>,
    /// Whether the search itself sends its segments.
    pub is_segmenting: bool,
}

fn label(scene: &Scene) -> String {
    let choices = scene.choices;
    let start = match (scene.origin, scene.models.iter().find(|model| model.is_policy)) {
        (Origin::Policy, Some(model)) => &model.file.name,
        (Origin::Policy, None) => choices.backbone.name(),
        (Origin::Savings, _) => "Savings",
        (Origin::Plan, _) => "Continued",
    };
    let segment = match choices.segment {
        SegmentChoice::Auto => "",
        SegmentChoice::Learned => " + L2Seg",
        SegmentChoice::None => " alone",
    };
    format!("{start}, {}{segment}, seed {}", choices.search.name(), choices.seed)
}

impl RunView {
    /// What `before` knew of the same instance carries over.
    pub fn new(scene: Scene, provenance: Provenance, is_watched: bool, before: Option<&Self>) -> Self {
        const MOST_EARLIER_CURVES: usize = 4;
        let same = before.filter(|before| before.source() == &scene.subject.source);
        let curves =
            same.into_iter().flat_map(|before| [&before.curve].into_iter().chain(&before.earlier_curves));
        let mut playback = Playback::new(is_watched && scene.origin == Origin::Policy);
        if !playback.is_playing {
            playback.finish();
        }
        Self {
            provenance,
            phase: Phase::Constructing,
            origin: scene.origin,
            search: SearchEffort::default(),
            playback,
            best: None,
            curve: Curve { label: label(&scene), points: Vec::new() },
            earlier_curves: curves
                .filter(|curve| curve.points.len() > 1)
                .take(MOST_EARLIER_CURVES)
                .cloned()
                .collect(),
            rival: same.and_then(|before| before.rival.clone()),
            patterns: None,
            segmentation: None,
            is_segmenting: false,
            scene: scene.into(),
        }
    }

    pub fn source(&self) -> &Source {
        &self.scene.subject.source
    }

    pub fn stop_count(&self) -> usize {
        self.scene.points.len() - usize::from(self.scene.problem == Problem::Cvrp)
    }

    /// Whether the policy's steps are still on show for the first time.
    pub fn is_constructing(&self) -> bool {
        matches!(self.phase, Phase::Constructing | Phase::Waiting)
    }

    pub fn apply(&mut self, Update { phase, origin, search, steps, better, segmentation }: Update) {
        (self.phase, self.origin, self.search) = (phase, origin.unwrap_or(self.origin), search);
        self.playback.steps.extend(steps);
        if let Some(better) = better {
            if search.iterations > 0 || self.curve.points.is_empty() {
                self.curve.points.push((search.seconds, better.cost));
            }
            self.best = Some(better);
        }
        self.is_segmenting = phase != Phase::Done && (self.is_segmenting || segmentation.is_some());
        self.segmentation = segmentation.map(Ok).or(self.segmentation.take());
    }

    /// The stop's route and its place on it, from 0.
    pub fn place_of(&self, stop: Node) -> Option<(usize, usize)> {
        let mut routes = self.best.as_ref()?.plan.routes.iter().enumerate();
        routes.find_map(|(route, stops)| Some((route, stops.iter().position(|&other| other == stop)?)))
    }

    /// From nodes to positions in the file, as a job takes them.
    pub fn in_positions(&self, plan: &Plan) -> Plan {
        Plan {
            routes: plan
                .routes
                .iter()
                .map(|stops| stops.iter().map(|&stop| self.scene.positions[stop]).collect())
                .collect(),
        }
    }

    pub fn best_in_positions(&self) -> Option<Plan> {
        self.best.as_ref().map(|best| self.in_positions(&best.plan))
    }
}
