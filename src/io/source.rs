//! Reads files, directories and archives, on disk or in memory, into tables.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use super::formats::{self, ParseContext, ParseResult};
use super::gzip_reader::{GzipReader, is_gzip};
use super::memory_budget::MemoryBudget;
use super::zip_reader::{ReadSeek, ZipReader, is_zip};
use crate::data::Limits;
use crate::io::infer::file_name::extract_file_name;
use crate::io::infer::file_role::{infer_role_from_name, is_data_file};
use crate::io::infer::has_role_by_name;
use crate::io::table::RawTable;
use crate::io::{ALL_FILES, Files, Request};
use crate::{Error, Result};

/// Maximum number of data files in all directories and archives of one load.
const MAX_FILES: usize = 200;
/// Maximum nesting depth of archives.
const MAX_ARCHIVE_DEPTH: u32 = 4;

/// Reads the files of one request within one memory budget.
pub struct TableReader<'a> {
    request: &'a Request,
    budget: MemoryBudget,
    /// The number of directory and archive members selected so far.
    member_count: usize,
    /// Notes on skipped members of directories and archives.
    pub notes: Vec<String>,
    /// The display name and path of each file that was opened on disk.
    pub opened_files: Vec<(String, PathBuf)>,
}

impl<'a> TableReader<'a> {
    pub fn new(request: &'a Request, limits: &Limits) -> Self {
        Self {
            request,
            budget: MemoryBudget::new(*limits),
            member_count: 0,
            notes: Vec::new(),
            opened_files: Vec::new(),
        }
    }

    /// Returns the tables in the file, directory or archive `name`.
    pub fn read_source(&mut self, files: Files, name: &str) -> Result<Vec<RawTable>> {
        let to_error = |message: String| Error::in_file(name, message);
        let bytes = match files {
            Files::Disk(_) if name == "-" => {
                let to_error = |message| Error::in_file("standard input", message);
                let bytes = self.budget.read_input(io::stdin().lock(), None).map_err(to_error)?;
                // This resolves to the file that the shell redirected, if there is one.
                let stdin_path = Path::new("/dev/stdin").canonicalize();
                self.opened_files.extend(stdin_path.map(|path| ("standard input".into(), path)));
                return self.parse_bytes("standard input", bytes, 0);
            }
            Files::Disk(base) => return self.read_path(name, &base.join(name)),
            Files::Memory(memory_files) if name == ALL_FILES => {
                let names = memory_files.iter().map(|file| file.name.clone()).collect();
                return self.read_members("the files", names, |reader, _, name| match name {
                    ALL_FILES => Err(to_error("is not a valid file name".into())),
                    _ => reader.read_source(files, name),
                });
            }
            Files::Memory(memory_files) => {
                let file = memory_files.iter().find(|file| file.name == name);
                &file.ok_or_else(|| to_error("is not among the provided files".into()))?.bytes
            }
        };
        if is_zip(bytes) {
            self.budget.register_input_size(bytes.len() as u64);
            return self.read_zip(name, &mut io::Cursor::new(bytes), 0);
        }
        let bytes =
            self.budget.read_input(&bytes[..], Some(bytes.len() as u64)).map_err(to_error)?;
        self.parse_bytes(name, bytes, 0)
    }

    fn read_path(&mut self, name: &str, path: &Path) -> Result<Vec<RawTable>> {
        let to_read_error = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => Error::in_file(name, format_not_found_error(name)),
            _ => Error::from_io(name, "cannot be read", &error),
        };
        if path.is_dir() {
            let (files, directories) = list_directory(path).map_err(to_read_error)?;
            if let [first, rest @ ..] = &directories[..] {
                let suffix = if rest.is_empty() { "" } else { " and others" };
                let first = Path::new(name).join(first);
                self.notes.push(format!("skipped the directory {}{suffix}", first.display()));
            }
            let display_names =
                files.iter().map(|file| Path::new(name).join(file).display().to_string());
            return self.read_members(
                name,
                display_names.collect(),
                |reader, index, display_name| {
                    reader.read_path(display_name, &path.join(&files[index]))
                },
            );
        }
        let mut file = File::open(path).map_err(to_read_error)?;
        self.opened_files.push((name.to_owned(), path.to_owned()));
        let size = file
            .metadata()
            .ok()
            .filter(|metadata| metadata.is_file())
            .map(|metadata| metadata.len());
        // A zip archive is read by seeking, so unused members are never loaded.
        if let Some(size @ 4..) = size {
            let mut magic = [0; 4];
            file.read_exact(&mut magic).and_then(|()| file.rewind()).map_err(to_read_error)?;
            if is_zip(&magic) {
                self.budget.register_input_size(size);
                return self.read_zip(name, &mut BufReader::new(file), 0);
            }
        }
        let bytes =
            self.budget.read_input(file, size).map_err(|text| Error::in_file(name, text))?;
        self.parse_bytes(name, bytes, 0)
    }

    /// Returns the tables in `bytes`, the contents of `file`, which is nested in `depth` archives.
    fn parse_bytes(&mut self, file: &str, bytes: Vec<u8>, depth: u32) -> Result<Vec<RawTable>> {
        let to_error = |message: String| Error::in_file(file, message);
        if depth > MAX_ARCHIVE_DEPTH {
            return Err(to_error(format!(
                "is nested in more than the limit of {MAX_ARCHIVE_DEPTH} archives; extract it first"
            )));
        }
        if is_gzip(&bytes) {
            let decompressed = self.budget.read_decompressed_bytes(GzipReader::new(&bytes), None);
            drop(bytes);
            return self.parse_bytes(file, decompressed.map_err(to_error)?, depth + 1);
        }
        if is_zip(&bytes) {
            return self.read_zip(file, &mut io::Cursor::new(bytes), depth);
        }
        attach_file_name(file, formats::parse_file(file, bytes, &mut self.create_context()))
    }

    fn create_context(&mut self) -> ParseContext<'_> {
        ParseContext { request: self.request, budget: &mut self.budget }
    }

    fn read_zip(
        &mut self,
        file: &str,
        input: &mut dyn ReadSeek,
        depth: u32,
    ) -> Result<Vec<RawTable>> {
        let mut archive = ZipReader::new(input).map_err(|message| Error::in_file(file, message))?;
        if let Some(parsed) = formats::parse_zip_file(&mut archive, &mut self.create_context()) {
            return attach_file_name(file, parsed);
        }
        let display_names = archive.names.iter().map(|name| format!("{file}/{name}")).collect();
        self.read_members(file, display_names, |reader, index, display_name| {
            let bytes = reader.read_member_bytes(&mut archive, index);
            reader.parse_bytes(
                display_name,
                bytes.map_err(|text| Error::in_file(display_name, text))?,
                depth + 1,
            )
        })
    }

    /// Decompresses the member at `index`. The unused arrays of an `.npz` member are omitted.
    fn read_member_bytes(
        &mut self,
        archive: &mut ZipReader,
        index: usize,
    ) -> Result<Vec<u8>, String> {
        if archive.names[index].to_lowercase().ends_with(".npz") {
            let (stream, size) = archive.open_member(index)?;
            self.budget.consume_decompression_quota(size)?;
            if let Some(bytes) =
                formats::strip_unused_arrays(stream.take(size), self.request, &mut self.budget)
            {
                return Ok(bytes);
            }
        }
        archive.decompress_member(index, &mut self.budget)
    }

    /// Returns the tables in those `names` that are data files and that the request does not name
    /// separately.
    fn read_members(
        &mut self,
        container_name: &str,
        names: Vec<String>,
        mut read_member: impl FnMut(&mut Self, usize, &str) -> Result<Vec<RawTable>>,
    ) -> Result<Vec<RawTable>> {
        // Excel creates a `~$` lock file next to an open workbook.
        let is_hidden = |name: &str| {
            name.contains("__MACOSX/")
                || [".", "~$"].iter().any(|prefix| extract_file_name(name).starts_with(prefix))
        };
        let is_unclaimed = |name: &str| {
            !self
                .request
                .auxiliary_files()
                .any(|(_, requested)| Path::new(requested) == Path::new(name))
        };
        let mut members: Vec<(&str, usize)> = names.iter().map(String::as_str).zip(0..).collect();
        members.retain(|(name, _)| !name.ends_with('/') && !is_hidden(name) && is_unclaimed(name));
        if members.len() > 1 {
            for (name, _) in members.extract_if(.., |(name, _)| !is_data_file(name)) {
                let role = infer_role_from_name(name).filter(|_| has_role_by_name(name).is_none());
                self.notes.extend(role.map(|role| {
                    format!(
                        "skipped {name} because of its name or extension; if it contains the \
                         {role}, specify it separately"
                    )
                }));
            }
        }
        members.sort_unstable();
        self.member_count += members.len();
        if members.is_empty() || self.member_count > MAX_FILES {
            let problem = match members.len() {
                0 => "no data files with a known extension".to_owned(),
                _ => format!("more than the limit of {MAX_FILES} data files"),
            };
            let hint = "specify the graph file, or a directory with the files of one dataset";
            return Err(Error::in_file(container_name, format!("contains {problem}; {hint}")));
        }
        let mut tables = Vec::new();
        let mut errors = Vec::new();
        for &(name, index) in &members {
            match read_member(self, index, name) {
                Ok(member_tables) => tables.extend(member_tables),
                Err(error) if infer_role_from_name(name).is_some() => return Err(error),
                Err(error) => errors.push(error),
            }
        }
        let may_be_graph = |table: &RawTable| {
            crate::io::infer::file_role::infer_table_role(table, &[])
                .is_none_or(|role| role == crate::io::TableRole::Graph)
        };
        if !errors.is_empty() && !tables.iter().any(may_be_graph) {
            return Err(errors.swap_remove(0));
        }
        self.notes.extend(errors.iter().map(|error| format!("skipped {error}")));
        Ok(tables)
    }
}

/// Sets `file` as the file name of a parser's tables or of its error.
fn attach_file_name(file: &str, parsed: ParseResult) -> Result<Vec<RawTable>> {
    let mut tables = parsed.map_err(|error| error.into_file_error(file))?;
    tables.iter_mut().for_each(|table| table.file = file.to_owned());
    Ok(tables)
}

/// Returns the files and subdirectories of `directory`. If it has no data files and exactly one
/// subdirectory, lists that instead.
fn list_directory(directory: &Path) -> io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut files, mut directories) = (Vec::new(), Vec::new());
    for entry in directory.read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        if entry.path().is_file() {
            files.push(name.into());
        } else if entry.file_type()?.is_dir() && !name.to_string_lossy().starts_with(['.', '_']) {
            directories.push(PathBuf::from(name));
        }
    }
    let has_data = files.iter().any(|file: &PathBuf| is_data_file(&file.to_string_lossy()));
    // OGB keeps a dataset's files in `raw`, beside directories of splits and mappings.
    if !has_data && directories.iter().any(|name| name == Path::new("raw")) {
        directories = vec!["raw".into()];
    }
    match &directories[..] {
        [only] if !has_data => {
            let (files, directories) = list_directory(&directory.join(only))?;
            let prefix_paths =
                |names: Vec<PathBuf>| names.iter().map(|name| only.join(name)).collect();
            Ok((prefix_paths(files), prefix_paths(directories)))
        }
        _ => {
            directories.sort_unstable();
            Ok((files, directories))
        }
    }
}

fn format_not_found_error(name: &str) -> String {
    let is_sample = crate::data::list_samples()
        .iter()
        .any(|sample| name.split(':').next() == Some(sample.about.name));
    match name {
        _ if is_sample => format!("no such file; for the built-in sample, write sample:{name}"),
        _ if name.contains("://") => {
            "URLs are not supported on the command line; download the file first".to_owned()
        }
        _ => "no such file or directory; check the path".to_owned(),
    }
}
