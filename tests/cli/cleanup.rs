//! Removing the caches that nothing uses, and nothing else.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::Connection;

use crate::fixture::Fixture;

/// Another workspace with the same home, and its cache.
fn neighbour(fixture: &Fixture) -> (Fixture, PathBuf) {
    let mut other = Fixture::new();
    other.home.clone_from(&fixture.home);
    other.note(1, "Holds a password", &[], "");
    let cache = other.cache();
    (other, cache)
}

fn lock_of(cache: &Path) -> File {
    File::options().write(true).open(cache.with_extension("db.lock")).unwrap()
}

fn set_last_use(cache: &Path, days_ago: u64) {
    lock_of(cache).set_modified(SystemTime::now() - Duration::from_hours(24 * days_ago)).unwrap();
}

/// A copy of a cache as another version would have made it.
fn as_version(cache: &Path, version: u32) -> PathBuf {
    let (stem, _) = cache.to_str().unwrap().rsplit_once("-v").unwrap();
    let copy = PathBuf::from(format!("{stem}-v{version}.db"));
    fs::copy(cache, &copy).unwrap();
    Connection::open(&copy).unwrap().pragma_update(None, "user_version", version).unwrap();
    copy
}

#[test]
fn caches_of_older_versions_and_deleted_workspaces_are_removed() {
    let fixture = Fixture::new();
    let (_alive, kept) = neighbour(&fixture);
    let (deleted, orphan) = neighbour(&fixture);
    let (older, newer) = (as_version(&kept, 0), as_version(&kept, 999));
    drop(deleted);
    fixture.run(&["index"]).exits(0);
    assert!(kept.exists() && newer.exists());
    for file in fs::read_dir(kept.parent().unwrap()).unwrap() {
        let path = file.unwrap().path().display().to_string();
        assert!(![&older, &orphan].iter().any(|gone| path.starts_with(gone.to_str().unwrap())), "{path} is left");
    }
}

#[test]
fn what_an_unfinished_build_left_is_removed() {
    let fixture = Fixture::new();
    let (_other, cache) = neighbour(&fixture);
    Connection::open(&cache).unwrap().execute_batch("DELETE FROM _state").unwrap();
    fixture.run(&["index"]).exits(0);
    assert!(!cache.exists());
}

#[test]
fn a_query_cleans_up_once_a_day() {
    let fixture = Fixture::new();
    let own = fixture.cache();
    let (_, orphan) = neighbour(&fixture);
    fixture.sql("SELECT 1");
    assert!(orphan.exists());
    // A query does not wait long for its cleanup, so on a busy machine that takes several.
    let is_removed = (0..100).any(|_| {
        set_last_use(&own, 2);
        fixture.sql("SELECT 1");
        !orphan.exists()
    });
    assert!(is_removed);
}

#[test]
fn a_cache_that_is_in_use_stays() {
    let fixture = Fixture::new();
    let (_, orphan) = neighbour(&fixture);
    let survives = || fixture.run(&["index"]).code == 0 && orphan.exists();
    let lock = lock_of(&orphan);
    lock.lock_shared().unwrap();
    assert!(survives());
    drop(lock);
    let reader = Connection::open(&orphan).unwrap();
    reader.query_row("SELECT count(*) FROM files", [], |_| Ok(())).unwrap();
    assert!(survives());
    drop(reader);
    assert!(!survives());
}

#[test]
fn named_caches_and_other_files_stay() {
    let fixture = Fixture::new();
    let (deleted, orphan) = neighbour(&fixture);
    let [named, text, foreign] =
        ["mine", "text", "foreign"].map(|name| orphan.with_file_name(format!("{name}-0123456789abcdef-v0.db")));
    deleted.run(&["--cache", named.to_str().unwrap(), "index"]).exits(0);
    fs::write(&text, "my thesis").unwrap();
    Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE mine (x)").unwrap();
    drop(deleted);
    set_last_use(&named, 365);
    fixture.run(&["index"]).exits(0);
    assert_eq!([orphan, named, text, foreign].map(|path| path.exists()), [false, true, true, true]);
}

#[test]
fn the_cache_of_an_unmounted_workspace_stays_for_ninety_days() {
    let fixture = Fixture::new();
    let (_, cache) = neighbour(&fixture);
    // The folder above the missing workspace is not on the device that the cache noted.
    fs::write(cache.with_extension("db.lock"), u64::MAX.to_le_bytes()).unwrap();
    for (days_ago, stays) in [(89, true), (91, false)] {
        set_last_use(&cache, days_ago);
        fixture.run(&["index"]).exits(0);
        assert_eq!(cache.exists(), stays, "after {days_ago} days");
    }
}
