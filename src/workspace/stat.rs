//! What the system says of a file, and asking it as cheaply as it allows.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

const SECOND: i64 = 1_000_000_000;

/// File times come from a clock that ticks this often at the slowest, in nanoseconds. A file that has
/// changed within the last tick can change again and keep its times.
pub const TICK: i64 = if cfg!(windows) { 16_000_000 } else { 11_000_000 };

/// Times are nanoseconds since 1970.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stat {
    pub is_file: bool,
    pub size: u64,
    pub modified: i64,
    /// When the file or its metadata last changed. Unlike `modified`, no program can set it.
    pub changed: i64,
    pub inode: u64,
    pub device: u64,
}

impl Stat {
    /// Follows links.
    pub fn of(location: &Path) -> io::Result<Self> {
        fs::metadata(location).map(|metadata| Self::from(&metadata))
    }

    /// A number that changes whenever the file does.
    pub fn stamp(&self, seed: u64) -> u64 {
        let facts = [self.size, self.modified as u64, self.changed as u64, self.inode].map(u64::to_le_bytes);
        xxhash_rust::xxh3::xxh3_64_with_seed(facts.as_flattened(), seed)
    }

    /// Whether its file system keeps whole seconds (FAT keeps two), and the last change is still that near.
    pub fn is_within_a_coarse_tick(&self, now: i64) -> bool {
        self.changed % SECOND == 0 && self.changed.abs_diff(now) < 3 * SECOND as u64
    }

    pub fn modified_second(&self) -> i64 {
        self.modified.div_euclid(SECOND)
    }
}

pub fn now() -> i64 {
    since_1970(SystemTime::now())
}

fn since_1970(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

#[cfg(unix)]
fn nanoseconds(seconds: i64, rest: i64) -> i64 {
    seconds.saturating_mul(SECOND).saturating_add(rest)
}

impl From<&Metadata> for Stat {
    #[cfg(unix)]
    fn from(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            is_file: metadata.is_file(),
            size: metadata.len(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
            device: metadata.dev(),
        }
    }

    /// Here `std` gives no change time and no inode; the creation time shows a replaced file.
    #[cfg(not(unix))]
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, since_1970);
        let inode = metadata.created().map_or(0, since_1970) as u64;
        Self { is_file: metadata.is_file(), size: metadata.len(), modified, changed: modified, inode, device: 0 }
    }
}

/// A folder whose files are about to be looked at.
pub struct Within<'a> {
    location: &'a Path,
    /// Spares the system the folder's whole path for each file, which is a third of the cost.
    #[cfg(target_os = "linux")]
    handle: Option<fs::File>,
}

impl<'a> Within<'a> {
    #[cfg(target_os = "linux")]
    pub fn new(location: &'a Path, files: usize) -> Self {
        use std::os::unix::fs::OpenOptionsExt;
        let flags = (rustix::fs::OFlags::PATH | rustix::fs::OFlags::DIRECTORY).bits() as i32;
        let open = || fs::File::options().read(true).custom_flags(flags).open(location).ok();
        Self { location, handle: if files > 4 { open() } else { None } }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new(location: &'a Path, _files: usize) -> Self {
        Self { location }
    }

    /// Does not follow a link.
    pub fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        #[cfg(target_os = "linux")]
        if let Some(handle) = &self.handle {
            use rustix::fs::{AtFlags, FileType, StatxFlags, makedev, statx};
            // Where an old kernel or a sandbox refuses this call, the way below still works.
            if let Ok(stat) = statx(handle, name, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::BASIC_STATS) {
                return Ok(Stat {
                    is_file: FileType::from_raw_mode(stat.stx_mode.into()).is_file(),
                    size: stat.stx_size,
                    modified: nanoseconds(stat.stx_mtime.tv_sec, stat.stx_mtime.tv_nsec.into()),
                    changed: nanoseconds(stat.stx_ctime.tv_sec, stat.stx_ctime.tv_nsec.into()),
                    inode: stat.stx_ino,
                    device: makedev(stat.stx_dev_major, stat.stx_dev_minor),
                });
            }
        }
        fs::symlink_metadata(self.location.join(name)).map(|metadata| Stat::from(&metadata))
    }
}
