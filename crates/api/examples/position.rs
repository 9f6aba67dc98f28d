//! Prints the three best lines after some chess moves, as the search deepens.
//!
//! With `plygrid serve` running: `cargo run -p plygrid-api --example position -- e4 c5 Nf3`

use std::env;
use std::error::Error;

use plygrid_api::{Address, Client, Eval, Limit, Mainline, PositionQuery};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let server = env::var("PLYGRID_SERVER").unwrap_or("http://127.0.0.1:7460".into());
    let mut address: Address = server.parse()?;
    if let Ok(token) = env::var("PLYGRID_TOKEN") {
        address = address.with_token(token.parse()?);
    }
    let client = Client::connect(address).await?;

    let moves: Vec<_> = env::args().skip(1).collect();
    let mut query = PositionQuery::new(Mainline::parse(Default::default(), &moves)?);
    query.limit = Limit::depth(12);
    query.lines = 3;

    let mut updates = client.analyse_position(&query).await?;
    while let Some(update) = updates.next().await? {
        println!("depth {}{}", update.depth, if update.is_final { ", final" } else { "" });
        for line in &update.lines {
            if let Eval::Score(score) = line.eval {
                let (_first_move, moves) = query.position.spell_out(&line.pv);
                println!("  {score}  {moves}");
            }
        }
    }
    Ok(())
}
