//! How quickly a real coordinator answers position requests.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use plygrid_api::{Batch, BatchSettings, PositionQuery};
use plygrid_chess::Mainline;
use plygrid_drivers::{Installed, Query, Settings};
use plygrid_model::Limit;
use plygrid_testkit::RedisServer;
use shakmaty::{Chess, Position};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::epd;
use crate::server::Server;

const SAMPLES: usize = 200;
const CALLERS: usize = 64;
const LOAD_FOR: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The positions to ask about
    epd: PathBuf,
    #[arg(long, default_value = "stockfish")]
    engine: String,
    #[arg(long, default_value = "target/release/plygrid")]
    plygrid: PathBuf,
}

#[derive(Debug, clap::Args)]
pub struct RankingArgs {
    #[command(flatten)]
    service: Args,
    #[arg(long, default_value_t = 14)]
    depth: u32,
}

/// `plygrid serve` with two slots.
fn serve(args: &Args, cache: &str) -> Result<Server> {
    Server::start(
        Command::new(&args.plygrid),
        &["--slots", "2", "--engine", &args.engine, "--cache", cache],
    )
}

fn queries(args: &Args, limit: Limit, lines: usize) -> Result<Vec<PositionQuery>> {
    let query = |record: epd::Record| {
        let mut query = PositionQuery::new(Mainline::new(record.position));
        (query.limit, query.lines) = (limit, lines);
        query
    };
    Ok(epd::read(&args.epd)?.into_iter().map(query).collect())
}

#[tokio::main(flavor = "current_thread")]
pub async fn latency(args: &Args) -> Result<()> {
    println!("| Wait | Median | 99th percentile | Longest |\n| --- | --- | --- | --- |");
    for (name, lines) in
        [("the best move", 1), ("3 lines", 3), ("all moves", PositionQuery::ALL_LINES)]
    {
        let server = serve(args, "off")?;
        let client = server.client().await?;
        let _busy = endless_batch(&server, Limit::nodes(1_000_000)).await?;
        let mut waits = Vec::new();
        for query in queries(args, Limit::NONE, lines)?.iter().cycle().take(SAMPLES) {
            sleep(Duration::from_millis(40)).await;
            let asked = Instant::now();
            client.analyse_position(query).await?.next().await?;
            waits.push(asked.elapsed());
        }
        print_row(&format!("First update for {name}"), waits);
    }

    // With games this cheap, the batch's next answer shows that a slot is working for it again.
    let server = serve(args, "off")?;
    let client = server.client().await?;
    let mut batch = endless_batch(&server, Limit::nodes(100)).await?;
    let mut waits = Vec::new();
    // The start position, because a search that proves a mate gives up its slots by itself.
    let mut query = PositionQuery::new(Mainline::new(Chess::default()));
    query.limit = Limit::NONE;
    for _ in 0..SAMPLES {
        let mut updates = client.analyse_position(&query).await?;
        updates.next().await?;
        while let Ok(answer) = timeout(Duration::from_millis(40), batch.next()).await {
            answer?;
        }
        let cancelled = Instant::now();
        drop(updates);
        batch.next().await?;
        waits.push(cancelled.elapsed());
        while cancelled.elapsed() < Duration::from_millis(60) {
            batch.next().await?;
        }
    }
    print_row("From a cancel to the batch's next game", waits);
    drop((batch, server));
    cached_requests(args).await
}

async fn endless_batch(server: &Server, limit: Limit) -> Result<Batch> {
    let game = Mainline::parse(Chess::default(), &["e4"])?;
    let (sender, games) = mpsc::channel(1);
    tokio::spawn(async move { while sender.send(game.clone()).await.is_ok() {} });
    let mut settings = BatchSettings::default();
    settings.limit = limit;
    let batch = server.client().await?.analyse_games(&settings, games).await?;
    // Engines start on first use.
    sleep(Duration::from_millis(500)).await;
    Ok(batch)
}

fn print_row(name: &str, mut waits: Vec<Duration>) {
    waits.sort();
    let at =
        |percent: usize| waits[(waits.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    println!("| {name} | {:.0} ms | {:.0} ms | {:.0} ms |", at(50), at(99), at(100));
}

async fn cached_requests(args: &Args) -> Result<()> {
    let redis = RedisServer::start();
    let server = serve(args, &redis.url())?;
    let (client, queries) = (server.client().await?, Arc::new(queries(args, Limit::depth(10), 1)?));
    for query in queries.iter() {
        client.analyse_position(query).await?.finish().await?;
    }
    let (started, mut callers) = (Instant::now(), JoinSet::new());
    for caller in 0..CALLERS {
        let (client, queries) = (client.clone(), Arc::clone(&queries));
        callers.spawn(async move {
            let mut answered = 0;
            while started.elapsed() < LOAD_FOR {
                let query = &queries[(caller + answered) % queries.len()];
                ensure!(client.analyse_position(query).await?.finish().await?.cached, "a miss");
                answered += 1;
            }
            Ok(answered)
        });
    }
    let answered = callers.join_all().await.into_iter().sum::<Result<usize>>()?;
    let rate = answered as f64 / started.elapsed().as_secs_f64();
    println!("\n{rate:.0} cached requests a second from Redis, for {CALLERS} callers");
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
pub async fn ranking(args: &RankingArgs) -> Result<()> {
    let server = serve(&args.service, "off")?;
    let client = server.client().await?;
    let mut engine = Installed::find(&args.service.engine, &Settings::default())?.driver();
    let (mut alone, mut split) = (Duration::ZERO, Duration::ZERO);
    for query in queries(&args.service, Limit::depth(args.depth), PositionQuery::ALL_LINES)? {
        let root = query.chess_search().context("it is no search of chess")?.root();
        let started = Instant::now();
        engine.clear()?;
        let multipv = Query { lines: query.lines, ..Query::best(root, query.limit) };
        engine.search(&multipv, &AtomicBool::new(false), &mut |_| {})?;
        alone += started.elapsed();

        let started = Instant::now();
        let update = client.analyse_position(&query).await?.finish().await?;
        split += started.elapsed();
        ensure!(update.lines.len() == root.position().legal_moves().len(), "moves are missing");
    }
    let (alone, split) = (alone.as_secs_f64(), split.as_secs_f64());
    println!(
        "One engine with MultiPV: {alone:.1} s; 2 slots: {split:.1} s; {:.2} times as fast",
        alone / split
    );
    Ok(())
}
