//! The API as a program that has only the `.proto` files sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use plygrid_api::v1::analyse_games_request::Games;
use plygrid_api::v1::analyse_games_response::Event;
use plygrid_api::v1::analysis_service_client::AnalysisServiceClient;
use plygrid_api::v1::worker_service_client::WorkerServiceClient;
use plygrid_api::{Address, Connection, v1};
use tokio_stream::StreamExt;
use tonic::{Code, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;

use crate::flawed_games::FLAWED;
use crate::harness::{FAMOUS, Process, Sandbox};

pub fn server(sandbox: &Sandbox) -> (Process, Connection) {
    let (server, url) = sandbox.serve("--slots 1 --engine builtin --cache off");
    (server, url.parse::<Address>().unwrap().connection().unwrap())
}

fn settings(depth: u32) -> v1::AnalyseGamesRequest {
    let limit = Some(v1::Limit { depth: Some(depth), ..Default::default() });
    let settings = Some(v1::BatchSettings { limit, ..Default::default() });
    v1::AnalyseGamesRequest { settings, games: None, report_progress: false }
}

fn games(games: Games) -> v1::AnalyseGamesRequest {
    v1::AnalyseGamesRequest { settings: None, games: Some(games), report_progress: false }
}

fn moves(moves: &[&str]) -> v1::AnalyseGamesRequest {
    let moves = moves.iter().map(ToString::to_string).collect();
    games(Games::Chess(v1::Chess { moves, ..Default::default() }))
}

async fn batch(
    channel: Connection,
    requests: Vec<v1::AnalyseGamesRequest>,
) -> Result<Vec<Event>, Status> {
    let call =
        AnalysisServiceClient::new(channel).analyse_games(tokio_stream::iter(requests)).await;
    call?.into_inner().map(|response| Ok(response?.event.unwrap())).collect().await
}

#[tokio::test]
async fn a_batch_takes_pgn_and_moves_and_ends_in_its_totals() {
    let sandbox = Sandbox::new();
    let (_server, channel) = server(&sandbox);
    let pgn = games(Games::Pgn(format!("{FAMOUS}\n1. e5 *")));
    let requests = vec![settings(3), pgn, moves(&["f3", "e7e5", "g4"]), moves(&["e5"])];
    let events = batch(channel, requests).await.unwrap();

    assert!(matches!(&events[0], Event::Started(engine) if engine.name == "builtin"));
    let Some(Event::Finished(totals)) = events.last() else { panic!("{events:?}") };
    assert_eq!((totals.games, totals.rejected, events.len()), (5, 2, 9));
    for event in &events {
        match event {
            Event::Analysed(game) if game.index == 5 => {
                assert_eq!(game.moves[2].verdict(), v1::Verdict::Blunder);
                assert_eq!(game.moves[2].eval.unwrap().value, Some(v1::eval::Value::Mate(-1)));
            }
            Event::Analysed(game) => assert!(game.index < 4 && game.pgn.contains("[%eval")),
            Event::Rejected(game) if game.index == 4 => {
                assert_eq!(game.line, FAMOUS.lines().count() as u64 + 2);
            }
            Event::Rejected(game) => {
                assert_eq!(
                    (game.index, game.message.as_str()),
                    (6, "chess.moves[0]: e5 is illegal")
                );
            }
            _ => {}
        }
    }
}

#[tokio::test]
async fn a_game_is_answered_with_its_fault_and_its_warnings() {
    let sandbox = Sandbox::new();
    let (_server, channel) = server(&sandbox);
    let events = batch(channel, vec![settings(1), games(Games::Pgn(FLAWED.into()))]).await.unwrap();
    let answer = |index| {
        let game = events.iter().find_map(|event| match event {
            Event::Analysed(game) if game.index == index => Some(game),
            _ => None,
        });
        game.map(|game| {
            (game.moves.len(), game.fault.as_ref().map(|fault| fault.line), game.warnings.len())
        })
    };
    assert_eq!([answer(0), answer(1)], [Some((4, Some(5), 0)), Some((4, None, 1))]);
    let Some(Event::Finished(totals)) = events.last() else { panic!("{events:?}") };
    assert_eq!((totals.games, totals.rejected), (1, 1));
}

#[tokio::test]
async fn bad_settings_name_their_field() {
    let sandbox = Sandbox::new();
    let (_server, channel) = server(&sandbox);
    for (requests, message) in [
        (vec![settings(101)], "settings.limit.depth: 101 is not in 1 to 100"),
        (vec![settings(1), settings(2)], "settings: only the first message may have them"),
    ] {
        let status = batch(channel.clone(), requests).await.unwrap_err();
        assert_eq!((status.code(), status.message()), (Code::InvalidArgument, message));
    }
}

#[tokio::test]
async fn a_client_that_sends_faster_than_the_fleet_works_is_held_back() {
    let sandbox = Sandbox::new();
    let (_server, channel) = server(&sandbox);
    let (sent, supply) = (Arc::new(AtomicUsize::new(0)), 2000);
    let counter = Arc::clone(&sent);
    let flood = (0..supply).map(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
        games(Games::Pgn(format!("{{ {} }} 1. e4 *", "long ".repeat(10_000))))
    });
    let requests = tokio_stream::iter(std::iter::once(settings(99)).chain(flood));
    let _responses = AnalysisServiceClient::new(channel).analyse_games(requests).await.unwrap();
    let mut before = usize::MAX;
    while std::mem::replace(&mut before, sent.load(Ordering::Relaxed)) != before {
        tokio::time::sleep(Duration::from_millis(300)).await;
    }
    assert!((1..supply / 10).contains(&before), "{before} messages were taken");
}

#[tokio::test]
async fn a_long_queue_of_short_games_does_not_break_the_connection() {
    let sandbox = Sandbox::new();
    let (_server, channel) = server(&sandbox);
    // Each game goes out as a frame of its own.
    let (sender, requests) = tokio::sync::mpsc::channel(1);
    sender.send(settings(99)).await.unwrap();
    let requests = tokio_stream::wrappers::ReceiverStream::new(requests);
    let call = AnalysisServiceClient::new(channel).analyse_games(requests).await;
    let mut responses = call.unwrap().into_inner();
    for _ in 0..10_000 {
        sender.send(moves(&["e4"])).await.unwrap();
        tokio::task::yield_now().await;
    }
    responses.message().await.unwrap();
    assert!(tokio::time::timeout(Duration::from_millis(300), responses.message()).await.is_err());
}

#[tokio::test]
async fn a_list_of_positions_is_answered_by_index() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 2 --engine builtin --cache off");
    let after = |moves: &str| {
        let chess = v1::Chess { moves: vec![moves.to_owned()], ..Default::default() };
        v1::AnalysePositionRequest {
            position: Some(v1::analyse_position_request::Position::Chess(chess)),
            limit: Some(v1::Limit { depth: Some(4), ..Default::default() }),
            ..Default::default()
        }
    };
    let positions = vec![after("f3 e5 g4"), after("e4 f6 d4 g5")];
    let mut client = AnalysisServiceClient::connect(url).await.unwrap();
    let answers = client.analyse_positions(v1::AnalysePositionsRequest { positions }).await;
    let mut best = Vec::new();
    for answer in answers.unwrap().into_inner().collect::<Vec<_>>().await {
        let v1::AnalysePositionsResponse { index, outcome } = answer.unwrap();
        let Some(v1::analyse_positions_response::Outcome::Answer(update)) = outcome else {
            panic!()
        };
        best.push(format!("{index} {}", update.lines[0].r#move));
    }
    best.sort();
    assert_eq!(best, ["0 d8h4", "1 d1h5"]);
}

#[tokio::test]
async fn health_and_reflection_are_served() {
    let sandbox = Sandbox::new();
    let (_server, channel) = server(&sandbox);
    for service in ["", "plygrid.v1.AnalysisService"] {
        let request = HealthCheckRequest { service: service.to_owned() };
        let health = HealthClient::new(channel.clone()).check(request).await.unwrap();
        assert_eq!(health.into_inner().status(), ServingStatus::Serving);
    }
    let message_request = Some(MessageRequest::ListServices(String::new()));
    let request =
        tokio_stream::once(ServerReflectionRequest { message_request, ..Default::default() });
    let call = ServerReflectionClient::new(channel).server_reflection_info(request).await;
    let listing = format!("{:?}", call.unwrap().into_inner().message().await.unwrap());
    assert!(listing.contains("plygrid.v1.AnalysisService"), "{listing}");
}

#[tokio::test]
async fn a_worker_of_another_protocol_is_turned_away_with_the_reason() {
    let sandbox = Sandbox::new();
    let (_server, channel) = server(&sandbox);
    let hello = v1::work_request::Event::Hello(v1::Hello { protocol: 0, ..Default::default() });
    let requests = tokio_stream::once(v1::WorkRequest { event: Some(hello) });
    let status = WorkerServiceClient::new(channel).work(requests).await.unwrap_err();
    assert_eq!(status.code(), Code::FailedPrecondition);
    assert!(status.message().contains("protocol 0"), "{status}");
}
