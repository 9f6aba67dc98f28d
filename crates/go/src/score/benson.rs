//! Benson's unconditional life.

use crate::{Board, Colour, Point, PointMap};

/// A connected set of points that are empty or the enemy's. Chains are named by their heads.
struct Region {
    points: Vec<Point>,
    walls: Vec<Point>,
    /// The walls that have every empty point of the region as a liberty.
    vital_to: Vec<Point>,
}

impl Region {
    fn new(board: &Board, colour: Colour, points: Vec<Point>) -> Self {
        let mut walls = Vec::new();
        for &point in &points {
            for side in board.rings[point].sides(colour as u8) {
                let head = board.heads[point.neighbours()[side]];
                walls.extend((!walls.contains(&head)).then_some(head));
            }
        }
        let is_vital = |&head: &Point| {
            let mut empty = points.iter().filter(|&&point| board.is_empty(point));
            empty.all(|point| point.neighbours().iter().any(|&at| board.heads[at] == head))
        };
        Self { vital_to: walls.iter().copied().filter(is_vital).collect(), points, walls }
    }
}

/// The owner of the stones that cannot be captured even if it always passes, and of the spaces
/// among them in which the other side could never make two eyes.
pub fn pass_alive(board: &Board) -> PointMap<Option<Colour>> {
    let mut owners = PointMap::filled(None);
    for colour in Colour::BOTH {
        let spaces = board.regions(|point| board.stone(point) != Some(colour));
        let mut regions: Vec<_> =
            spaces.into_iter().map(|points| Region::new(board, colour, points)).collect();
        loop {
            let (mut eyes, before) = (PointMap::filled(0_u16), regions.len());
            regions.iter().flat_map(|region| &region.vital_to).for_each(|&head| eyes[head] += 1);
            regions.retain(|region| region.walls.iter().all(|&head| eyes[head] >= 2));
            if regions.len() == before {
                break;
            }
        }
        for Region { points, walls, .. } in regions {
            let inner = points.iter().filter(|&&point| !board.touches(point, colour)).count();
            let space = points.into_iter().filter(|_| inner <= 1 && !walls.is_empty());
            for point in walls.iter().flat_map(|&head| board.chain(head)).chain(space) {
                owners[point] = Some(colour);
            }
        }
    }
    owners
}
