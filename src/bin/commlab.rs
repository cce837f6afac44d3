//! The command-line program.

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: commlab::cli::huge_pages::HugePageAllocator =
    commlab::cli::huge_pages::HugePageAllocator;

fn main() -> std::process::ExitCode {
    commlab::cli::main()
}
