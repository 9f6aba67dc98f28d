//! Whose each point of a board is likely to be when the game ends.

/// For each point, row by row from the top, a share from -1 for the second player's to 1 for the
/// first's. It is kept in steps of 0.05, which is finer than it is known and packs well. It is
/// empty if the search has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ownership(Vec<i8>);

const STEPS: i8 = 20;

impl Ownership {
    pub fn new(shares: impl IntoIterator<Item = f64>) -> Self {
        let step = |share: f64| (share.clamp(-1.0, 1.0) * f64::from(STEPS)).round() as i8;
        Self(shares.into_iter().map(step).collect())
    }

    pub fn shares(&self) -> impl ExactSizeIterator<Item = f64> {
        self.0.iter().map(|&step| f64::from(step) / f64::from(STEPS))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A byte for each point, from 0 for -1 to 40 for 1.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().map(|step| (step + STEPS).cast_unsigned()).collect()
    }

    /// `None` if a byte is too large.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let step = |&byte: &u8| i8::try_from(byte).ok().filter(|&byte| byte <= 2 * STEPS);
        bytes.iter().map(|byte| Some(step(byte)? - STEPS)).collect::<Option<_>>().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_rounded_and_survive_as_bytes() {
        let ownership = Ownership::new([-1.5, -0.01, 0.33, 1.0]);
        assert_eq!(ownership.shares().collect::<Vec<_>>(), [-1.0, 0.0, 0.35, 1.0]);
        assert_eq!(ownership.to_bytes(), [0, 20, 27, 40]);
        assert_eq!(Ownership::from_bytes(&ownership.to_bytes()), Some(ownership));
        assert_eq!(Ownership::from_bytes(&[41]), None);
    }
}
