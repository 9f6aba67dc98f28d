//! What holds for either store.

use std::env;
use std::process::{self, Command, Stdio};

use futures_util::future::join_all;
use plygrid_cache::{Cache, Entries, Key};
use plygrid_model::EngineId;

use crate::fixture::{MB, Place, entry, fill, hits, key, list, open};
use crate::log;

macro_rules! for_both_stores {
    ($($test:ident,)*) => {
        for_both_stores!(file: $($test)*);
        for_both_stores!(redis: $($test)*);
    };
    ($store:ident: $($test:ident)*) => {
        mod $store {$(
            #[tokio::test]
            async fn $test() {
                super::$test(&super::Place::$store()).await;
                super::log::expect_nothing();
            }
        )*}
    };
}

for_both_stores! {
    an_entry_is_found_under_its_own_engine_and_position_alone,
    a_key_given_twice_reports_what_it_holds_after_both,
    the_longest_game_is_stored_and_looked_up_in_one_call,
    writers_racing_for_one_need_all_adopt_the_same_entry,
    writers_racing_with_different_needs_leave_the_deepest,
    processes_share_a_new_cache_and_lose_nothing_by_exiting_at_once,
    a_damaged_record_is_a_miss_and_is_replaced,
    a_shallow_flood_stays_in_bounds_and_spares_deep_positions,
    a_cache_full_of_deep_positions_takes_shallow_work,
    deeper_positions_give_way_to_enough_newer_work,
    a_lowered_bound_shrinks_the_cache_and_spares_deep_positions,
    a_bound_of_zero_keeps_nothing_but_still_returns_what_was_stored,
}

async fn an_entry_is_found_under_its_own_engine_and_position_alone(place: &Place) {
    let cache = place.open(MB).await;
    let key = |engine: &str, position| Key::chess(&EngineId::new(engine), position);
    let held = cache.store(vec![(key("a", "x"), entry(1000, 7))]).await;
    assert_eq!(list(&held[0]), [entry(1000, 7)]);
    let found = cache.lookup(&[key("b", "x"), key("a", "x"), key("a", "x|60")]).await;
    assert_eq!(found, [Entries::default(), held[0].clone(), Entries::default()]);
    assert!(cache.lookup(&[]).await.is_empty() && cache.store(Vec::new()).await.is_empty());
}

async fn a_key_given_twice_reports_what_it_holds_after_both(place: &Place) {
    let offers = [(0, 1000, 1), (1, 1000, 2), (0, 1000, 3), (1, 9000, 4)];
    let offers = offers.map(|(n, nodes, cp)| (key(n), entry(nodes, cp)));
    let held = place.open(MB).await.store(offers.into()).await;
    let expected = [[entry(1000, 1)], [entry(9000, 4)], [entry(1000, 1)], [entry(9000, 4)]];
    assert_eq!(held.iter().map(list).collect::<Vec<_>>(), expected);
}

async fn the_longest_game_is_stored_and_looked_up_in_one_call(place: &Place) {
    let cache = place.open(u64::MAX).await;
    let offers = (0..20_001).map(|n| (key(n), entry(1000, n.cast_signed())));
    let held = cache.store(offers.collect()).await;
    assert!(held.iter().zip(0..).all(|(held, n)| list(held) == [entry(1000, n)]));
    assert!(cache.lookup(&(0..20_001).map(key).collect::<Vec<_>>()).await == held);
}

/// Has eight connections store at once, each with the nodes that `nodes` gives for its number.
async fn race(place: &Place, nodes: fn(i32) -> u64) -> (Vec<Vec<Entries>>, Vec<Entries>) {
    let caches = join_all((0..8).map(|_| place.open(64 * MB))).await;
    let keys: Vec<_> = (0..300).map(key).collect();
    let offers = |i| keys.iter().map(|key| (key.clone(), entry(nodes(i), i))).collect();
    let adopted = join_all(caches.iter().zip(0..).map(|(cache, i)| cache.store(offers(i)))).await;
    (adopted, caches[0].lookup(&keys).await)
}

async fn writers_racing_for_one_need_all_adopt_the_same_entry(place: &Place) {
    let (adopted, found) = race(place, |_| 1000).await;
    assert!(found.iter().all(|entries| list(entries).len() == 1));
    assert!(adopted.iter().all(|held| *held == found));
}

async fn writers_racing_with_different_needs_leave_the_deepest(place: &Place) {
    let (_, found) = race(place, |i| 1000 << i).await;
    assert!(found.iter().all(|entries| list(entries) == [entry(1000 << 7, 7)]));
}

/// Runs this same test in three more processes, which do the writing.
async fn processes_share_a_new_cache_and_lose_nothing_by_exiting_at_once(place: &Place) {
    const WRITER: &str = "PLYGRID_TEST_WRITER";
    if let Ok(orders) = env::var(WRITER) {
        let (first, location) = orders.split_once(' ').expect("a number and a location");
        let first: u32 = first.parse().expect("a number");
        let cache = open(location, 64 * MB).await;
        fill(&cache, first..first + 1000, 1000).await;
        log::expect_nothing();
        process::exit(0);
    }
    let test = "both::file::processes_share_a_new_cache_and_lose_nothing_by_exiting_at_once";
    let writers = [0, 500, 1000].map(|first| {
        Command::new(env::current_exe().expect("the tests have a path"))
            .args([test, "--exact", "--nocapture"])
            .env(WRITER, format!("{first} {}", place.location()))
            .stdout(Stdio::null())
            .spawn()
            .expect("the tests can be run")
    });
    let statuses = writers.map(|mut writer| writer.wait().expect("a writer ends"));
    assert!(statuses.iter().all(|status| status.success()));
    assert_eq!(hits(&place.open(64 * MB).await, 0..2100).await, 2000);
}

async fn a_damaged_record_is_a_miss_and_is_replaced(place: &Place) {
    let cache = place.open(MB).await;
    fill(&cache, 0..20, 9000).await;
    place.damage_records();
    assert_eq!(hits(&cache, 0..20).await, 0);
    fill(&cache, 0..20, 1000).await;
    assert_eq!(hits(&cache, 0..20).await, 20);
}

async fn a_shallow_flood_stays_in_bounds_and_spares_deep_positions(place: &Place) {
    let cache = place.open(MB).await;
    fill(&cache, 0..1000, 1_000_000).await;
    for start in (1000..13_000).step_by(2000) {
        fill(&cache, start..start + 2000, 1000).await;
        assert!(place.bytes() <= MB, "{} bytes", place.bytes());
    }
    assert!(place.bytes() > MB / 2, "{} bytes", place.bytes());
    assert_eq!(hits(&cache, 0..1000).await, 1000);
    assert_eq!(hits(&cache, 1000..5000).await, 0);
    assert_eq!(hits(&cache, 12_700..13_000).await, 300);
}

async fn a_cache_full_of_deep_positions_takes_shallow_work(place: &Place) {
    let cache = place.open(MB).await;
    fill(&cache, 0..5000, 1_000_000).await;
    let deep = hits(&cache, 0..5000).await;
    assert!(deep < 5000);
    fill(&cache, 5000..8000, 1000).await;
    assert_eq!(hits(&cache, 7850..8000).await, 150);
    assert!(hits(&cache, 0..5000).await > deep * 3 / 4);
}

async fn deeper_positions_give_way_to_enough_newer_work(place: &Place) {
    let cache = place.open(MB / 4).await;
    fill(&cache, 0..100, 3000).await;
    fill(&cache, 100..2000, 1000).await;
    assert_eq!(hits(&cache, 0..100).await, 100);
    fill(&cache, 2000..7000, 1000).await;
    assert_eq!(hits(&cache, 0..100).await, 0);
}

async fn a_lowered_bound_shrinks_the_cache_and_spares_deep_positions(place: &Place) {
    let large = place.open(64 * MB).await;
    fill(&large, 0..200, 1_000_000).await;
    large.store((200..10_000).map(|n| (key(n), entry(1000, 0))).collect()).await;
    assert!(place.bytes() > 2 * MB);
    drop(large);
    let small = place.open(MB).await;
    fill(&small, 10_000..10_200, 1000).await;
    // Redis shrinks its hash tables only some time after they have emptied.
    assert!(place.bytes() <= MB + MB / 8, "{} bytes", place.bytes());
    assert_eq!(hits(&small, 0..200).await, 200);
    assert_eq!(hits(&small, 10_100..10_200).await, 100);
}

async fn a_bound_of_zero_keeps_nothing_but_still_returns_what_was_stored(place: &Place) {
    let cache = place.open(0).await;
    assert_eq!(list(&cache.store(vec![(key(0), entry(1000, 5))]).await[0]), [entry(1000, 5)]);
    assert_eq!(hits(&cache, 0..1).await, 0);
}

#[tokio::test]
async fn a_cache_that_is_off_holds_nothing() {
    for cache in [Cache::off(), open("off", MB).await] {
        assert_eq!(cache.store(vec![(key(0), entry(1000, 0))]).await, [Entries::default()]);
        assert_eq!(hits(&cache, 0..3).await, 0);
    }
    log::expect_nothing();
}
