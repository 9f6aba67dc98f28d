//! A function that is given by a few of its points.

/// Straight between its points, which are in the order of their first number, and flat beyond
/// them. It works in integers, so that every machine comes to the same values.
#[derive(Clone, Copy, Debug)]
pub struct Curve(pub &'static [(i32, u32)]);

impl Curve {
    pub fn at(self, x: i32) -> u32 {
        let points = self.0;
        let x = x.clamp(points[0].0, points[points.len() - 1].0);
        let next = points.partition_point(|point| point.0 < x).max(1);
        let ((x0, y0), (x1, y1)) = (points[next - 1], points[next]);
        (y0 * x1.abs_diff(x) + y1 * x.abs_diff(x0)) / x1.abs_diff(x0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_straight_between_its_points_and_flat_beyond_them() {
        let curve = Curve(&[(-10, 100), (0, 0), (4, 8)]);
        assert_eq!([-99, -5, 0, 1, 99].map(|x| curve.at(x)), [100, 50, 0, 2, 8]);
    }
}
