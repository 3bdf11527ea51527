fn main() -> std::process::ExitCode {
    temperament_examples::launch::<temperament_examples::arena::Arena>()
}
