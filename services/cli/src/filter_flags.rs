//! The flags that choose among an input's games.

use plygrid_input::{EcoRange, Filter, Reached, TagCondition, WantedResult, parse_speed};
use plygrid_model::Side;
use plygrid_records::{Date, Speed};

use crate::exit::usage;
use crate::flags::one_of;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterFlags {
    /// Only games in which a player's name has all these words, in any order; may be repeated
    #[arg(long, env = "PLYGRID_PLAYER", value_name = "NAME")]
    player: Vec<String>,
    /// Only games in which that player has this colour
    #[arg(long, visible_alias = "color", value_parser = one_of::<Side>(["white", "black"]))]
    colour: Option<Side>,
    /// Only games in which both players are rated at least this
    #[arg(long, env = "PLYGRID_MIN_RATING", value_name = "ELO")]
    min_rating: Option<u32>,
    /// Only games in which both players are rated at most this
    #[arg(long, env = "PLYGRID_MAX_RATING", value_name = "ELO")]
    max_rating: Option<u32>,
    /// Only games from this year, month or day on: 2021-06
    #[arg(long, env = "PLYGRID_SINCE", value_name = "DATE")]
    since: Option<Date>,
    /// Only games up to and including this year, month or day
    #[arg(long, env = "PLYGRID_UNTIL", value_name = "DATE")]
    until: Option<Date>,
    /// Only these results: 1-0, 0-1, draw or unfinished, or the player's win or loss
    #[arg(long, value_delimiter = ',')]
    result: Vec<WantedResult>,
    /// Only these time controls, in seconds: 180+2
    #[arg(long, value_name = "CONTROL", value_delimiter = ',')]
    time_control: Vec<String>,
    /// Only these speeds: ultrabullet, bullet, blitz, rapid, classical or correspondence
    #[arg(long, value_delimiter = ',', value_parser = parse_speed)]
    speed: Vec<Speed>,
    /// Only these openings by the tag ECO: B, B2, B22 or B20-B99
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    eco: Vec<EcoRange>,
    /// Only games whose tag has this value. NAME~TEXT asks for a part, and != and !~ for neither
    #[arg(long, value_name = "NAME=VALUE")]
    tag: Vec<TagCondition>,
    /// Only games of at least so many plies
    #[arg(long, value_name = "N")]
    min_plies: Option<u32>,
    /// Only games of at most so many plies
    #[arg(long, value_name = "N")]
    max_plies: Option<u32>,
    /// Only games that reach this position, in any order of moves; may be repeated
    #[arg(long, value_name = "FEN|MOVES")]
    position: Vec<Reached>,
    /// Leave out a game that the input has had before, however its tags are spelled
    #[arg(long)]
    dedupe: bool,
    /// Draw so many of the games at random, and keep their order
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// The same seed draws the same sample [default: 0]
    #[arg(long, value_name = "N", requires = "sample")]
    seed: Option<u64>,
    /// Stop once so many games are chosen
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

impl FilterFlags {
    pub fn filter(&self) -> anyhow::Result<Filter> {
        let filter = Filter {
            players: self.player.clone(),
            colour: self.colour,
            min_rating: self.min_rating,
            max_rating: self.max_rating,
            since: self.since,
            until: self.until,
            results: self.result.clone(),
            time_controls: self.time_control.clone(),
            speeds: self.speed.clone(),
            ecos: self.eco.clone(),
            tags: self.tag.clone(),
            min_plies: self.min_plies,
            max_plies: self.max_plies,
            positions: self.position.clone(),
            dedupe: self.dedupe,
            sample: self.sample,
            seed: self.seed.unwrap_or(0),
            limit: self.limit,
        };
        filter.check().map_err(|(flag, cause)| usage(format_args!("--{flag}: {cause}")))?;
        Ok(filter)
    }
}
