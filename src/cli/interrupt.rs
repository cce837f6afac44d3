//! The Ctrl-C handler, which removes temporary files before the process exits.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::{fs, io};

use super::message::print_message;

/// The temporary files and directories of this process. Paths that were since renamed or removed
/// stay listed; their names are random, so nothing else takes them.
static TEMPORARY_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static EXIT_MESSAGE: OnceLock<&str> = OnceLock::new();

/// Locks the list of temporary paths. The handler waits for the lock, and never releases it.
fn lock_temporary_paths() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn install_handler() {
    static INSTALLED: Once = Once::new();
    // If installation fails, Ctrl-C still terminates the process, without the cleanup.
    INSTALLED.call_once(|| {
        let _ = ctrlc::set_handler(|| {
            let paths = lock_temporary_paths();
            for path in paths.iter() {
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
            }
            EXIT_MESSAGE.get().into_iter().for_each(print_message);
            std::process::exit(130);
        });
    });
}

/// Sets the message that Ctrl-C prints.
pub fn set_exit_message(message: &'static str) {
    EXIT_MESSAGE.get_or_init(|| message);
    install_handler();
}

/// Calls `create`, and registers the file or directory that it returns for removal on Ctrl-C.
pub fn create_temporary_path<T: AsRef<Path>>(
    create: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    install_handler();
    let mut paths = lock_temporary_paths();
    create().inspect(|temporary| paths.push(temporary.as_ref().to_owned()))
}

/// Calls `commit`, which renames temporary files, and defers Ctrl-C until it returns.
pub fn run_critical_section<T>(commit: impl FnOnce() -> T) -> T {
    let _paths = lock_temporary_paths();
    commit()
}
