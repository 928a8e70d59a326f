fn main() -> std::process::ExitCode {
    samerun::cli::main()
}
