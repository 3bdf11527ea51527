//! The `temperament` command, since a test can run only its own crate's binaries.

fn main() -> std::process::ExitCode {
    temperament_cli::main()
}
