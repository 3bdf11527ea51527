//! The `temperament` command.

fn main() -> std::process::ExitCode {
    temperament_cli::main()
}
