//! Atomic file output, and protection of input files against being overwritten.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::interrupt;
use crate::{Error, Result};

pub fn write_buffered_output(
    writer: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffered = BufWriter::new(writer);
    write(&mut buffered)?;
    buffered.flush()
}

pub fn build_write_error(path: &Path, reason: impl Display) -> Error {
    Error::in_file(path.display(), format!("cannot be written: {reason}"))
}

/// Converts an error of the `tempfile` crate, omitting the random path that its message contains.
pub fn convert_temp_file_error(path: &Path, error: &io::Error) -> Error {
    convert_write_error(path, &error.kind().into())
}

fn convert_write_error(path: &Path, error: &io::Error) -> Error {
    Error::from_io(path.display(), "cannot be written", error)
}

/// Returns the file descriptor that `path` names, such as 1 for `/dev/stdout` or a symlink to it.
pub fn parse_file_descriptor(path: &Path) -> Option<u32> {
    const MAX_SYMLINK_DEPTH: usize = 8;
    let follow_link = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow_link);
    chain.take(MAX_SYMLINK_DEPTH).find_map(|path| match path.to_str()? {
        "/dev/stdout" => Some(1),
        "/dev/stderr" => Some(2),
        name => name.strip_prefix("/dev/fd/").or(name.strip_prefix("/proc/self/fd/"))?.parse().ok(),
    })
}

/// Returns whether `path` is a device, a pipe or an inherited file descriptor, which must be
/// written to and never replaced.
fn is_stream(path: &Path) -> bool {
    parse_file_descriptor(path).is_some()
        || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Opens a path for which [`is_stream`] holds, without truncating a file that it is redirected to.
fn open_stream(path: &Path) -> io::Result<Box<dyn Write>> {
    Ok(match parse_file_descriptor(path) {
        Some(1) => Box::new(io::stdout()),
        Some(2) => Box::new(io::stderr()),
        _ => Box::new(std::fs::File::options().append(true).open(path)?),
    })
}

/// Resolves symlinks in `path`, and returns a temporary file in the target's directory and the
/// target. If the target exists, the temporary file gets its permissions.
fn create_temp_file(path: &Path) -> Result<(tempfile::NamedTempFile, PathBuf)> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let directory =
        target.parent().filter(|directory| *directory != Path::new("")).unwrap_or(Path::new("."));
    if target.is_dir() {
        return Err(build_write_error(path, "it is a directory; specify a file"));
    }
    if !directory.is_dir() {
        return Err(build_write_error(
            path,
            format!("the directory {} does not exist", directory.display()),
        ));
    }
    let temp_file = interrupt::create_temporary_path(|| {
        tempfile::Builder::new()
            .make_in(directory, |temp_path| std::fs::File::create_new(temp_path))
    });
    let temp_file = temp_file.map_err(|error| convert_temp_file_error(path, &error))?;
    if let Ok(existing) = target.metadata() {
        let result = temp_file.as_file().set_permissions(existing.permissions());
        result.map_err(|error| convert_write_error(path, &error))?;
    }
    Ok((temp_file, target))
}

/// The canonical paths of the files that this run will write.
static RESERVED_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Reserves `path` for one result. Fails if [`write_file_atomically`] could not create its temporary
/// file, or if `path` is already reserved.
pub fn reserve_output_path(path: &Path) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    let (temp_file, target) = create_temp_file(path)?;
    let directory = temp_file
        .path()
        .parent()
        .and_then(|directory| directory.canonicalize().ok())
        .unwrap_or_default();
    let target = directory.join(target.file_name().unwrap_or_default());
    let mut reserved_paths = RESERVED_PATHS.lock().unwrap_or_else(PoisonError::into_inner);
    if reserved_paths.contains(&target) {
        return Err(build_write_error(
            path,
            "two results have this output path; specify a different file for one",
        ));
    }
    reserved_paths.push(target);
    Ok(())
}

/// Fails if the input file at `path` is reserved as an output.
pub fn validate_input_path(path: &Path) -> Result<()> {
    let reserved_paths = RESERVED_PATHS.lock().unwrap_or_else(PoisonError::into_inner);
    match path.canonicalize().is_ok_and(|input| reserved_paths.contains(&input)) {
        true => {
            Err(build_write_error(path, "this command reads it; specify a different output file"))
        }
        false => Ok(()),
    }
}

/// Replaces the file at `path` with the output of `write`, or leaves it unchanged on failure.
pub fn write_file_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let result = if is_stream(path) {
        open_stream(path).and_then(|stream| write_buffered_output(stream, write))
    } else {
        let (temp_file, target) = create_temp_file(path)?;
        write_buffered_output(temp_file.as_file(), write)
            .and_then(|()| temp_file.as_file().sync_all())
            .and_then(|()| {
                Ok(interrupt::run_critical_section(|| temp_file.persist(target)).map(drop)?)
            })
    };
    result.map_err(|error| convert_write_error(path, &error))
}
