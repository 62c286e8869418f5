//! Where the cache file lies, and whether it is ours to replace.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::Connection;

use super::Observer;
use super::schema::{APPLICATION_ID, VERSION};
use crate::workspace::{Workspace, cache_folder, is_on_network, resolve_partly};

/// In the name of the cache that `obs check` uses.
const FOR_CHECK: &str = "-check";

#[derive(Clone, Debug)]
pub struct Location {
    pub path: PathBuf,
    /// The user chose the file, so it may be one of theirs.
    named: bool,
}

impl Location {
    /// The cache of a workspace whose user named one. That of `obs check` lies beside that file.
    pub fn named_for(workspace: &Workspace, path: &Path) -> Result<Self> {
        let named = Self::named(path)?;
        if workspace.is_for_check() { Self::named(&named.beside(FOR_CHECK)) } else { Ok(named) }
    }

    pub fn named(path: &Path) -> Result<Self> {
        let absolute =
            std::path::absolute(path).with_context(|| format!("cannot use {} as the cache", path.display()))?;
        let location = Self { path: resolve_partly(&absolute), named: true };
        let regular = fs::metadata(&location.path).map_or(true, |metadata| metadata.is_file());
        ensure!(regular, "cannot use {} as the cache: it is not a regular file", path.display());
        // Leave no lock file beside somebody's thesis. Where there is one, `claim` asks SQLite instead:
        // closing the file here would drop the locks of this process's other connections to it.
        if !location.beside(".lock").exists() {
            location.ensure_ours_by_header()?;
        }
        Ok(location)
    }

    pub fn usual(workspace: &Workspace, observer: &dyn Observer) -> Result<Self> {
        let name = format!("{}{}-v{VERSION}.db", workspace.key(), variant(workspace));
        Self::choose(cache_folder(), name, is_on_network, observer)
    }

    /// The cache goes into the `preferred` folder if it can work there, and else into a temporary one.
    fn choose(
        preferred: Option<PathBuf>,
        name: String,
        is_on_network: fn(&File) -> bool,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let reason = match preferred {
            Some(folder) => {
                let location = Self { path: folder.join(&name), named: false };
                match create_folder(&folder).and_then(|()| location.check_writable(&folder)) {
                    // SQLite's write-ahead log needs memory that all its users share, so two hosts would damage the
                    // cache. There is no note, since a home folder on NFS is nothing to mend.
                    Ok(()) if File::open(&folder).is_ok_and(|folder| is_on_network(&folder)) => {
                        let local = temporary_folder().context("the cache needs a local disk; try --cache FILE")?;
                        return Ok(Self { path: local.join(name), named: false });
                    }
                    Ok(()) => return Ok(location),
                    Err(error) => format!("cannot write {}: {error}", folder.display()),
                }
            }
            None => "there is no home folder".to_owned(),
        };
        let folder =
            temporary_folder().with_context(|| format!("{reason}, nor a temporary cache; try --cache FILE"))?;
        observer.note(&format!("{reason}; using a temporary cache in {}", folder.display()));
        Ok(Self { path: folder.join(name), named: false })
    }

    /// Whether its name is one that a cache of this workspace and version gets when the user gives none.
    pub fn has_usual_name(&self, root: &Path, version: u32) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(&Workspace::key_of(root)) && name.ends_with(&format!("-v{version}.db"))
    }

    pub fn is_named(&self) -> bool {
        self.named
    }

    /// The other files in our own folder that may be caches. A named cache has no such folder.
    pub fn neighbours(&self) -> Vec<Self> {
        let folder = self.path.parent().filter(|_| !self.named);
        folder.into_iter().flat_map(Self::all_in).filter(|other| other.path != self.path).collect()
    }

    /// The files in one of our own folders that may be caches.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let files =
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path());
        files.filter(|path| path.extension() == Some("db".as_ref())).map(|path| Self { path, named: false }).collect()
    }

    /// Whether the file exists and is a cache, however damaged. In our own folder, a lock file beside it says so.
    pub fn is_a_cache(&self) -> bool {
        let has_our_header = || Self { named: true, ..self.clone() }.ensure_ours_by_header().is_ok();
        self.path.exists() && (!self.named && self.beside(".lock").exists() || has_our_header())
    }

    pub fn beside(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(suffix);
        name.into()
    }

    /// What the last sync saw of the folders. It lies outside the database so that a walk need not wait
    /// for that to open.
    pub fn names(&self) -> Vec<u8> {
        fs::read(self.beside("-names")).unwrap_or_default()
    }

    /// The bytes carry a checksum and only save time, so a write that fails or is cut short does no harm.
    pub fn save_names(&self, bytes: &[u8]) {
        let file = private().create(true).truncate(false).open(self.beside("-names"));
        let _ = file.and_then(|mut file| file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64)));
    }

    /// Makes the file if it is missing, so that SQLite does not with a wider mode. Its side files take
    /// their mode from it.
    pub fn create(&self) -> io::Result<()> {
        if !self.path.exists() {
            self.remove_side_files()?;
            private().create_new(true).open(&self.path)?;
        }
        Ok(())
    }

    /// Makes sure that a sound database may be emptied, and that only its owner can read it.
    pub fn claim(&self, connection: &Connection) -> Result<()> {
        if self.named {
            let id: u32 = connection.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0))? as u32;
            // A rebuild that was killed can leave a database with neither an id nor tables.
            if id != APPLICATION_ID && (id != 0 || connection.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?) {
                return self.refuse();
            }
        }
        #[cfg(unix)]
        fs::set_permissions(&self.path, std::os::unix::fs::PermissionsExt::from_mode(0o600))
            .with_context(|| format!("cannot make {} private", self.path.display()))?;
        Ok(())
    }

    /// Removes a damaged cache. Readers that still have it open keep their copy, and SQLite sees that
    /// it has moved and leaves the new side files alone.
    pub fn discard(&self) -> Result<()> {
        self.ensure_ours_by_header()?;
        let removed = remove(&self.path).and_then(|()| self.remove_side_files());
        removed.with_context(|| format!("cannot remove the damaged cache {}", self.path.display()))
    }

    /// Removes every file of a cache that nobody has open.
    pub fn remove_all(&self) -> io::Result<()> {
        self.remove_content().and_then(|()| remove(&self.beside(".lock")))
    }

    /// Removes all but the lock file. The database goes after the other files that hold text, because it is what
    /// the next cleanup would find if this one were cut short.
    pub fn remove_content(&self) -> io::Result<()> {
        self.remove_side_files()?;
        ["-names", ""].iter().try_for_each(|suffix| remove(&self.beside(suffix)))
    }

    fn remove_side_files(&self) -> io::Result<()> {
        ["-wal", "-shm", "-journal"].iter().try_for_each(|suffix| remove(&self.beside(suffix)))
    }

    /// Works on a file that SQLite cannot open, too.
    fn ensure_ours_by_header(&self) -> Result<()> {
        let mut header = Vec::new();
        match File::open(&self.path).and_then(|file| file.take(72).read_to_end(&mut header)) {
            _ if !self.named => Ok(()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error).with_context(|| format!("cannot read the cache {}", self.path.display())),
            Ok(_) if header.is_empty() || header.get(68..) == Some(&APPLICATION_ID.to_be_bytes()) => Ok(()),
            Ok(_) => self.refuse(),
        }
    }

    fn refuse(&self) -> Result<()> {
        bail!("{} is not an obs cache, and was left as it is; name another file, or delete it", self.path.display())
    }

    #[cfg(unix)]
    fn check_writable(&self, folder: &Path) -> io::Result<()> {
        use rustix::fs::{Access, access};
        access(folder, Access::WRITE_OK | Access::EXEC_OK)?;
        for file in [&self.path, &self.beside(".lock")] {
            match access(file, Access::READ_OK | Access::WRITE_OK) {
                Err(error) if error != rustix::io::Errno::NOENT => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    }

    #[cfg(not(unix))]
    fn check_writable(&self, folder: &Path) -> io::Result<()> {
        tempfile::tempfile_in(folder).map(drop)
    }
}

/// The part of a cache's name that tells it from others of its workspace. Processes that see different files would
/// undo each other's syncs in one cache, as a shell would those of a server that runs in a bare environment.
fn variant(workspace: &Workspace) -> String {
    if workspace.is_for_check() {
        return FOR_CHECK.into();
    }
    workspace.finders.iter().filter_map(|finder| finder.environment_key()).map(|key| format!("-{key:08x}")).collect()
}

/// Options that create a file for its owner alone.
pub fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// The same folder on every run: an agent's sandbox often has a read-only home, and should not pay
/// for a build each time. On Windows the temporary folder is the user's own already.
pub fn temporary_path() -> PathBuf {
    #[cfg(unix)]
    let name = format!("obs-{}", rustix::process::geteuid().as_raw());
    #[cfg(not(unix))]
    let name = "obs";
    std::env::temp_dir().join(name)
}

#[cfg(unix)]
fn temporary_folder() -> Result<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    let user = rustix::process::geteuid().as_raw();
    let folder = temporary_path();
    create_folder(&folder)?;
    let metadata = fs::symlink_metadata(&folder)?;
    let private = metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o077 == 0;
    ensure!(private, "{} is not a private folder of yours", folder.display());
    Ok(folder)
}

#[cfg(not(unix))]
fn temporary_folder() -> Result<PathBuf> {
    let folder = temporary_path();
    create_folder(&folder)?;
    Ok(folder)
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    struct NoNotes;

    impl Observer for NoNotes {
        fn note(&self, text: &str) {
            panic!("{text}");
        }
    }

    #[test]
    fn a_cache_folder_on_the_network_gives_way_to_a_local_one() {
        let home = tempfile::tempdir().unwrap();
        let choose = |is_on_network| Location::choose(Some(home.path().into()), "a.db".into(), is_on_network, &NoNotes);
        assert_eq!(choose(|_| false).unwrap().path, home.path().join("a.db"));
        assert_eq!(choose(|_| true).unwrap().path, temporary_folder().unwrap().join("a.db"));
    }
}
