// cargo run --example open_queue -- examples/workspace

use obs_index::{Error, Index, Value};

fn main() -> Result<(), Error> {
    let index = Index::open(std::env::args().nth(1).unwrap_or(".".into()))?;

    let sql = "SELECT id, title FROM observations WHERE status = :status ORDER BY number";
    for row in index.query(sql, &[("status", "open".into())])?.rows {
        if let [Value::Text(id), Value::Text(title)] = &row[..] {
            println!("{id} {title:?}");
        }
    }
    for hit in index.search("release notes", 3)? {
        println!("{}:{} {:?}", hit.path, hit.line, hit.snippet);
    }
    Ok(())
}
