//! The `obs` program. All of it lives in the library's `cli` module.

fn main() -> std::process::ExitCode {
    obs_index::cli::main()
}
