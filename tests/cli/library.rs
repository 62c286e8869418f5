//! The public library, used as another crate would.

use obs_index::{Index, Kind, Value};

use crate::fixture::Fixture;

#[test]
fn each_call_sees_the_files_as_they_are() {
    let fixture = Fixture::new();
    let index = Index::open_with_cache(&fixture.root, fixture.home.join("cache.db")).unwrap();
    let path = fixture.note(1, "First friction", &[], "walrus");
    assert_eq!(index.sync().unwrap().added, 1);

    fixture.note(2, "Second friction", &["area: gates"], "");
    let table =
        index.query("SELECT id, number FROM observations WHERE area = :area", &[("area", "gates".into())]).unwrap();
    assert_eq!(
        (table.columns, table.rows),
        (vec!["id".into(), "number".into()], vec![vec!["0002".into(), Value::Integer(2)]])
    );

    let hits = index.search("walrus", 5).unwrap();
    assert_eq!(hits.iter().map(|hit| (hit.kind, &hit.path)).collect::<Vec<_>>(), [(Kind::Observation, &path)]);

    let weekly = index.report("weekly", &[("since", "2026-03-02".into()), ("until", "2026-03-08".into())]).unwrap();
    assert_eq!(weekly.iter().find(|table| table.section.as_deref() == Some("opened")).unwrap().rows.len(), 2);
}

#[test]
fn a_mistake_is_an_error_with_advice() {
    let fixture = Fixture::new();
    let index = Index::open_with_cache(&fixture.root, fixture.home.join("cache.db")).unwrap();
    assert!(index.query("SELECT titel FROM observations", &[]).unwrap_err().to_string().contains("`title`"));
    assert!(index.query("DELETE FROM _files", &[]).unwrap_err().to_string().contains("only read"));
}

#[test]
fn an_index_can_be_shared_between_threads() {
    fn shareable<T: Clone + Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(value: T) -> T {
        value
    }
    let fixture = Fixture::new();
    fixture.note(1, "First friction", &[], "walrus");
    let index = shareable(Index::open_with_cache(&fixture.root, fixture.home.join("cache.db")).unwrap());
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| assert_eq!(index.search("walrus", 5).unwrap().len(), 1));
        }
    });
}

#[test]
fn secrets_are_masked_unless_that_is_turned_off() {
    let fixture = Fixture::new();
    fixture.note(1, "Set DB_PASSWORD=swordfish", &[], "walrus");
    let index = Index::open_with_cache(&fixture.root, fixture.home.join("cache.db")).unwrap();
    for (index, title) in
        [(index.clone(), "Set DB_PASSWORD=[masked-secret]"), (index.unmasked(), "Set DB_PASSWORD=swordfish")]
    {
        assert_eq!(index.query("SELECT title FROM observations", &[]).unwrap().rows, [[title.into()]]);
        assert_eq!(index.search("walrus", 1).unwrap()[0].title.as_deref(), Some(title));
    }
}
