fn main() -> std::process::ExitCode {
    workban::cli::main()
}
