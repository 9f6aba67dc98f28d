//! Tokens among themselves.

use super::Sim;

#[test]
fn many_batches_get_no_more_than_another_tokens_one() {
    let mut sim = Sim::new();
    let worker = sim.join("a", 1);
    (0..5).for_each(|_| _ = sim.batch("a", 20));
    sim.owner = "modest";
    let (_, tickets) = sim.batch("a", 20);
    let theirs = (0..20).filter(|_| tickets.contains(&sim.finish((worker, 0)))).count();
    assert_eq!(theirs, 10);
}

#[test]
fn many_searches_get_no_more_than_another_tokens_one_however_long_they_wait() {
    let mut sim = Sim::new();
    sim.join("a", 8);
    (0..20).for_each(|_| _ = sim.search(4));
    sim.owner = "modest";
    let search = sim.search(16);
    for _ in 0..600 {
        assert_eq!(sim.held[&search], 4);
        sim.tick();
    }
}

#[test]
fn tokens_take_turns_on_one_slot() {
    let mut sim = Sim::new();
    sim.join("a", 1);
    (0..20).for_each(|_| _ = sim.search(1));
    sim.owner = "modest";
    let search = sim.search(1);
    let ticks: usize = (0..600).map(|_| (sim.tick(), sim.held[&search]).1).sum();
    assert!((200..=400).contains(&ticks), "{ticks}");
}
