//! The daemon's executable.

fn main() -> std::process::ExitCode {
    browsed::main()
}
