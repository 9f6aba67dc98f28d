//! `plygrid cache clear`: removes all positions, one engine's, or the damaged ones.

use indicatif::HumanBytes;
use plygrid_cache::{Admin, ListedRecord, Location};

use super::census::{Census, choose, listed};
use crate::exit::Exit;
use crate::terminal::{self, counted};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only the positions of this identity, or of all identities of this name, such as stockfish
    #[arg(long, value_name = "NAME|IDENTITY")]
    engine: Option<String>,
    /// Only the records that cannot be read
    #[arg(long, conflicts_with = "engine")]
    damaged: bool,
}

pub async fn run(args: &Args, location: &Location) -> anyhow::Result<Exit> {
    let admin = Admin::open(location).await?;
    let before;
    let engines = match &args.engine {
        Some(choice) => {
            before = Census::take(&admin).await?;
            before.check_intact(location)?;
            Some(choose(&before.engines(None), choice)?)
        }
        None => None,
    };
    let mut removed = Census::default();
    let doomed = |record: Option<ListedRecord>| {
        let is_doomed = match (&engines, &record) {
            (Some(engines), Some(record)) => engines.contains(&&record.engine),
            (None, Some(_)) => !args.damaged,
            (_, None) => engines.is_none(),
        };
        if is_doomed {
            removed.count(record);
        }
        is_doomed
    };
    admin.remove(doomed).await?;

    let mut what = Vec::new();
    what.extend((!args.damaged).then(|| counted(removed.positions(), "position")));
    what.extend(
        (args.damaged || removed.damaged > 0).then(|| counted(removed.damaged, "damaged record")),
    );
    terminal::say(format_args!(
        "Removed {} from {location}, which now takes {}{}",
        what.join(" and "),
        HumanBytes(admin.bytes().await?),
        engines.map(|engines| format!(". They were by:{}", listed(&engines))).unwrap_or_default(),
    ));
    Ok(Exit::Done)
}
