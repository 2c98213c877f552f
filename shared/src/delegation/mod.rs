//! Improving a plan in steps, each of which hands some routes to a backbone solver.

mod backbone;
pub mod expert;
mod groups;
mod job;
mod ledger;
mod part;

pub use backbone::{Backbone, BackboneError, OwnSearch, Step};
pub use groups::{Group, centroid, disjoint, neighbouring_routes};
pub use job::{Job, Revision, Task};
pub use ledger::{Ledger, StopHistory};
pub use part::Part;
