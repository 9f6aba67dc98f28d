//! How fast a game of chess is played, as Lichess classes it.

use crate::Tagged;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Speed {
    UltraBullet,
    Bullet,
    Blitz,
    Rapid,
    Classical,
    Correspondence,
}

impl Speed {
    pub const ALL: [Self; 6] = [
        Self::UltraBullet,
        Self::Bullet,
        Self::Blitz,
        Self::Rapid,
        Self::Classical,
        Self::Correspondence,
    ];

    pub fn name(self) -> &'static str {
        ["ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence"][self as usize]
    }

    /// By the seconds that the tag `TimeControl` gives a player for the first 40 moves.
    pub fn of(game: &(impl Tagged + ?Sized)) -> Option<Self> {
        const DAY: f64 = 86_400.0;
        let control = game.tag("TimeControl")?;
        let period = control.split(':').next()?.trim();
        if period == "-" {
            return Some(Self::Correspondence);
        }
        let time = period.rsplit('/').next()?;
        let (base, increment) = time.split_once('+').unwrap_or((time, "0"));
        let [base, increment] = [base, increment].map(|text| text.trim().parse::<f64>().ok());
        match base? + 40.0 * increment? {
            ..=0.0 => None,
            ..30.0 => Some(Self::UltraBullet),
            ..180.0 => Some(Self::Bullet),
            ..480.0 => Some(Self::Blitz),
            ..1500.0 => Some(Self::Rapid),
            ..DAY => Some(Self::Classical),
            seconds => seconds.is_finite().then_some(Self::Correspondence),
        }
    }
}
