//! Holds search to the figure of the ranking benchmark.

#[path = "../benches/compare/ranking/mod.rs"]
mod ranking;

#[test]
fn search_ranks_the_right_record_first() {
    let ranking = ranking::Ranking::measure(env!("CARGO_BIN_EXE_obs").as_ref()).unwrap();
    println!("{ranking}");
    assert!(ranking.score() >= ranking::TARGET);
}
