//! Playing the policy's steps at a pace for the eye.

use frontend::Step;

/// By default a step takes this many seconds, and all of them at most this many.
const USUAL_SECONDS: (f64, f64) = (0.04, 3.0);

#[derive(Clone, Copy)]
pub enum Control {
    Toggle,
    /// Forwards or backwards.
    Step(f64),
    Seek(f64),
    /// In steps a second.
    Pace(Option<f64>),
}

#[derive(Default)]
pub struct Playback {
    pub steps: Vec<Step>,
    position: f64,
    pub is_playing: bool,
    pub pace: Option<f64>,
}

impl Playback {
    pub fn new(is_playing: bool) -> Self {
        Self { is_playing, ..Self::default() }
    }

    /// How many steps have been played.
    pub fn position(&self) -> usize {
        (self.position as usize).min(self.steps.len())
    }

    pub fn is_at_end(&self) -> bool {
        self.position() == self.steps.len()
    }

    pub fn finish(&mut self) {
        (self.position, self.is_playing) = (f64::INFINITY, false);
    }

    pub fn advance(&mut self, seconds: f64, nodes: usize) {
        let usual = (nodes as f64 / USUAL_SECONDS.1).max(1.0 / USUAL_SECONDS.0);
        self.position = (self.position + seconds * self.pace.unwrap_or(usual)).min(self.steps.len() as f64);
    }

    pub fn obey(&mut self, control: Control) {
        match control {
            Control::Toggle if !self.is_playing && self.is_at_end() => {
                (self.position, self.is_playing) = (0.0, true)
            }
            Control::Toggle => self.is_playing = !self.is_playing,
            Control::Step(steps) => self.obey(Control::Seek(self.position() as f64 + steps)),
            Control::Seek(position) => {
                (self.position, self.is_playing) = (position.clamp(0.0, self.steps.len() as f64), false)
            }
            Control::Pace(pace) => self.pace = pace,
        }
    }
}
