//! Embeds every file of `sql/`, so that a new built-in report needs nothing but its file.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=sql");
    let mut names = Vec::new();
    for entry in fs::read_dir("sql")? {
        names.extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(".sql")).map(str::to_owned));
    }
    names.sort();
    let entry = |name| format!(r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/sql/{name}.sql"))),"#);
    let entries: String = names.iter().map(entry).collect();
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(folder.join("reports.rs"), format!("&[{entries}]"))
}
