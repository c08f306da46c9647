// musl's allocator maps and unmaps a page at a time, which slows every hook down. The allocators
// that are made for many threads, such as mimalloc, take too long to start.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    workban::cli::main()
}
