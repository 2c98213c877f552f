//! Stops on a regular grid, as in TSPLIB's drilling problems, where many distances are equal.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::SQUARE_SIDE;
use crate::instance::Point;
use crate::random::{Random, below};

/// The pitches of the two axes, in proportion.
const PITCHES: [[usize; 2]; 5] = [[1, 1], [4, 5], [2, 3], [1, 2], [1, 3]];
/// The share of boards that are one block, with no lines and no empty stretches.
const SOLID_SHARE: f64 = 0.2;
const MOST_REMOVED_SHARE: f64 = 0.3;

type Cell = [usize; 2];

struct Board {
    /// Columns, then rows.
    size: [usize; 2],
    is_drilled: Vec<bool>,
    holes: Vec<Cell>,
}

pub fn points(nodes: usize, random: &mut Random) -> Vec<Point> {
    let removed_share = random.random_range(0.0..MOST_REMOVED_SHARE);
    let Board { size, mut holes, .. } = if random.random_bool(SOLID_SHARE) {
        solid_board(nodes, removed_share, random)
    } else {
        sparse_board(nodes, removed_share, random)
    };
    // Neither the depot nor the numbering may give the shapes away.
    holes.shuffle(random);
    holes.truncate(nodes);

    let mut pitches = PITCHES[below(random, PITCHES.len())];
    pitches.shuffle(random);
    // A whole unit keeps the grid exact in integer coordinates.
    let unit = SQUARE_SIDE as usize / (size[0] * pitches[0]).max(size[1] * pitches[1]);
    holes.iter().map(|hole| [0, 1].map(|axis| (hole[axis] * pitches[axis] * unit) as f64)).collect()
}

/// It has more holes than `nodes`, for the caller to remove.
fn solid_board(nodes: usize, removed_share: f64, random: &mut Random) -> Board {
    let mut board = Board::new(nodes as f64 / (1.0 - removed_share), random);
    board.drill([0, 0], board.size, 0.0, random);
    board
}

fn sparse_board(nodes: usize, removed_share: f64, random: &mut Random) -> Board {
    let cells_per_node: f64 = random.random_range(2.0..8.0);
    let line_share = random.random_range(0.1..0.9);
    let mut board = Board::new(nodes as f64 * cells_per_node, random);
    while board.holes.len() < nodes {
        let (extent, removed_share) = if random.random_bool(line_share) {
            let mut line = board.size;
            line[below(random, 2)] = 1;
            (line, 0.0)
        } else {
            (board.size.map(|cells| (2 + below(random, cells / 3)).min(cells)), removed_share)
        };
        let corner = [0, 1].map(|axis| below(random, board.size[axis] - extent[axis] + 1));
        board.drill(corner, extent, removed_share, random);
    }
    // The last shape is cut short, so that the others stay whole.
    board.holes.truncate(nodes);
    board
}

impl Board {
    /// With at least that many cells.
    fn new(cells: f64, random: &mut Random) -> Self {
        let aspect = random.random_range(-1.0..1.0_f64).exp2();
        let columns = (cells * aspect).sqrt().ceil().max(1.0);
        let size = [columns, (cells / columns).ceil().max(1.0)].map(|cells| cells as usize);
        Self { size, is_drilled: vec![false; size[0] * size[1]], holes: Vec::new() }
    }

    fn drill(&mut self, corner: Cell, extent: [usize; 2], removed_share: f64, random: &mut Random) {
        for row in corner[1]..corner[1] + extent[1] {
            for column in corner[0]..corner[0] + extent[0] {
                let is_drilled = &mut self.is_drilled[row * self.size[0] + column];
                if !*is_drilled && !random.random_bool(removed_share) {
                    *is_drilled = true;
                    self.holes.push([column, row]);
                }
            }
        }
    }
}
