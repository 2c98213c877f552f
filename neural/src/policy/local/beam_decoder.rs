//! The best plan of several beams, each from another first stop.

use std::sync::Arc;

use shared::event::Event;
use shared::instance::Instance;
use shared::plan::Plan;

use super::Network;
use super::beam::Beam;
use super::rollout::Rollout;
use super::terrain::Terrain;
use crate::device::DeviceError;

pub struct BeamDecoder {
    network: Network,
    /// The last is under way.
    beams: Vec<Beam>,
    best: Option<Rollout>,
    /// The choices that have been reported.
    settled: Rollout,
}

impl BeamDecoder {
    pub fn new(network: Network, instance: Arc<Instance>, width: usize, starts: usize) -> Self {
        let terrain = Arc::new(Terrain::new(instance));
        let root = |index| Rollout::from_start(terrain.clone(), index % 2 == 1, index, starts);
        let mut beams: Vec<_> =
            (0..starts.max(1)).map(|index| Beam::new(root(index), width.max(1))).collect();
        // A narrow one runs first, so that there is soon a plan to stop with.
        beams.extend((width > 1).then(|| Beam::new(root(0), 1)));
        Self { network, beams, best: None, settled: Rollout::new(terrain, false) }
    }

    pub async fn step(&mut self, report: impl FnMut(Event)) -> Result<Option<Plan>, DeviceError> {
        let Some(beam) = self.beams.last_mut() else { return Ok(self.conclude(report)) };
        beam.step(&self.network).await?;
        if let Some(beam) = self.beams.pop_if(|beam| beam.is_done()) {
            self.best = self.best.take().into_iter().chain(beam.best).min_by_key(Rollout::cost);
        }
        Ok(None)
    }

    pub fn conclude(&mut self, report: impl FnMut(Event)) -> Option<Plan> {
        let best = self.best.as_ref()?;
        self.settled.follow(best, usize::MAX, report);
        Some(best.plan())
    }
}
