//! An on-disk cache of job outputs, from which an interrupted or failed run resumes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::message::print_note;
use crate::study::{CacheKey, JobCache, JobOutput};

/// The environment variable that overrides the default cache directory.
const CACHE_DIRECTORY_ENV_VAR: &str = "COMMLAB_CACHE";
/// Entries older than this are removed when the cache is opened.
const MAX_ENTRY_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const ENTRY_EXTENSION: &str = "job";

/// Stores one file per finished job, named by its key. The default value stores nothing.
#[derive(Default)]
pub struct DiskJobCache {
    directory: Option<PathBuf>,
    used_paths: Vec<PathBuf>,
    has_write_failed: bool,
}

impl DiskJobCache {
    pub fn open_default_directory() -> Self {
        let override_directory = std::env::var_os(CACHE_DIRECTORY_ENV_VAR)
            .filter(|directory| !directory.is_empty())
            .map(PathBuf::from);
        let directory = override_directory
            .or_else(|| Some(dirs::cache_dir()?.join("commlab")))
            .map(|directory| directory.join("jobs"));
        if let Some(directory) = &directory {
            remove_stale_entries(directory);
        }
        // Each job is written as soon as it ends, so the handler has nothing to save.
        super::interrupt::set_exit_message(
            "\nInterrupted. Finished jobs are cached: run the same command to resume.",
        );
        Self { directory, ..Self::default() }
    }

    /// Removes the entries that this run read or wrote. Call it only after the run has succeeded.
    pub fn remove_used_entries(self) {
        // Another run of the same study may have removed them already.
        self.used_paths.iter().for_each(|path| drop(std::fs::remove_file(path)));
    }

    fn build_entry_path(&self, key: CacheKey) -> Option<PathBuf> {
        Some(self.directory.as_ref()?.join(format!("{key}.{ENTRY_EXTENSION}")))
    }
}

fn remove_stale_entries(directory: &Path) {
    for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        let age = modified.ok().and_then(|time| time.elapsed().ok());
        let path = entry.path();
        if path.extension() == Some(ENTRY_EXTENSION.as_ref()) && age > Some(MAX_ENTRY_AGE) {
            let _ = std::fs::remove_file(path);
        }
    }
}

/// Writes a checksum and `output` atomically. The file keeps the owner-only permissions of a
/// temporary file, because it can hold communities of private data.
fn write_entry(path: &Path, output: &JobOutput) -> io::Result<()> {
    let directory = path.parent().expect("an entry path has a parent directory");
    std::fs::create_dir_all(directory)?;
    let bytes = postcard::to_stdvec(output).map_err(io::Error::other)?;
    let mut temp_file =
        tempfile::Builder::new().suffix(&format!(".{ENTRY_EXTENSION}")).tempfile_in(directory)?;
    temp_file.write_all(&xxh3_64(&bytes).to_le_bytes())?;
    temp_file.write_all(&bytes)?;
    Ok(temp_file.persist(path).map(drop)?)
}

impl JobCache for DiskJobCache {
    /// Returns `None` for an entry with a wrong checksum, such as one that a crash corrupted.
    fn get(&mut self, key: CacheKey) -> Option<JobOutput> {
        let path = self.build_entry_path(key)?;
        let bytes = std::fs::read(&path).ok()?;
        self.used_paths.push(path);
        let (checksum, bytes) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == xxh3_64(bytes))
            .then(|| postcard::from_bytes(bytes).ok())?
    }

    fn put(&mut self, key: CacheKey, output: &JobOutput) {
        let Some(path) = self.build_entry_path(key).filter(|_| !self.has_write_failed) else {
            return;
        };
        match write_entry(&path, output) {
            Ok(()) => self.used_paths.push(path),
            Err(error) => {
                self.has_write_failed = true;
                print_note(format_args!(
                    "cannot write the job cache in {} ({}), so this run cannot be resumed. Set \
                     {CACHE_DIRECTORY_ENV_VAR} to a writable directory",
                    path.with_file_name("").display(),
                    error.kind()
                ));
            }
        }
    }
}
