//! Has two short chess games reviewed, and prints their errors.
//!
//! With `plygrid serve` running: `cargo run -p plygrid-api --example games`

use std::env;
use std::error::Error;

use plygrid_api::{
    Address, Answer, BatchEvent, BatchSettings, Client, GameReview, Limit, Mainline,
};
use tokio::sync::mpsc;

const GAMES: [&[&str]; 2] =
    [&["f3", "e5", "g4", "Qh4#"], &["e4", "e5", "Bc4", "Nc6", "Qh5", "Nf6", "Qxf7#"]];

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let server = env::var("PLYGRID_SERVER").unwrap_or("http://127.0.0.1:7460".into());
    let mut address: Address = server.parse()?;
    if let Ok(token) = env::var("PLYGRID_TOKEN") {
        address = address.with_token(token.parse()?);
    }
    let client = Client::connect(address).await?;

    // This channel holds every game. For a large file, fill a small one from another task.
    let (sender, games) = mpsc::channel(GAMES.len());
    for moves in GAMES {
        sender.send(Mainline::parse(Default::default(), moves)?).await?;
    }
    // The batch ends once the channel is closed and all of its games are answered.
    drop(sender);

    let mut settings = BatchSettings::default();
    settings.limit = Limit::nodes(20_000);
    let mut batch = client.analyse_games(&settings, games).await?;

    // Games are answered as they finish, which need not be in the order in which they were sent.
    while let Some(event) = batch.next().await? {
        match event {
            BatchEvent::Answered { index, answer: Answer::Analysed(review, _cost) } => {
                let GameReview::Chess(review) = review else { continue };
                for played in &review.moves {
                    if let Some(verdict) = played.verdict {
                        println!("game {index}: {} ({})", played.san, verdict.name());
                    }
                }
            }
            BatchEvent::Answered { index, answer: Answer::Rejected(cause) } => {
                eprintln!("game {index} was rejected: {cause}");
            }
            BatchEvent::Notice(notice) => eprintln!("{notice}"),
            _ => {}
        }
    }
    Ok(())
}
