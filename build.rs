//! Embeds every file of `sql/` and `migrations/`, so that a new report or table needs nothing but its file.

use std::path::PathBuf;
use std::{env, fs, io};

/// Windows gives the main thread 1 or 2 MiB of stack, where SQLite's limits on nesting count on the 8 of other systems.
const STACK_BYTES: usize = 8 << 20;

fn main() -> io::Result<()> {
    match env::var("TARGET").unwrap_or_default() {
        target if target.ends_with("windows-msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}"),
        target if target.contains("windows-gnu") => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}"),
        // The loader would relocate 40,000 pointers at each start, which takes longer than the hook does. The libraries,
        // the heap and the stack still get random addresses.
        target if target.ends_with("linux-gnu") && !is_static() => println!("cargo::rustc-link-arg-bins=-no-pie"),
        _ => {}
    }
    embed("sql", "reports.rs", |name, text| format!(r#"("{name}", {text})"#))?;
    embed("migrations", "migrations.rs", |_, text| text.to_owned())
}

fn is_static() -> bool {
    env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"))
}

/// Writes a slice with an entry for each `.sql` file of a folder, in order of name. `entry` is given the
/// file's name and an expression for its text.
fn embed(folder: &str, output: &str, entry: fn(&str, &str) -> String) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let mut names = Vec::new();
    for file in fs::read_dir(folder)? {
        names.extend(file?.file_name().to_str().and_then(|name| name.strip_suffix(".sql")).map(str::to_owned));
    }
    names.sort();
    let text = |name| format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{folder}/{name}.sql"))"#);
    let entries: Vec<String> = names.iter().map(|name| entry(name, &text(name))).collect();
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(out_dir.join(output), format!("&[{}]", entries.join(",")))
}
