//! The names in a folder: read from the disk, or reused from an earlier walk.
//!
//! Reading a folder costs five system calls, and is half of a walk. Adding, removing or renaming a name
//! changes the folder's own times, so while those stand, so do its names. Only names are saved: every
//! file is still looked at on every walk.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Finders;
use super::stat::{self, Stat};

/// Raise it when [`Finders::could_matter`] or the packing changes.
const VERSION: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    File = 1,
    Folder,
    Link,
}

/// Those of a folder's names that could matter.
#[derive(Debug, Default)]
pub struct Names {
    /// For each, a byte for its type, the name, and a NUL.
    packed: Vec<u8>,
    /// The folder before it was read, if any later change is sure to show in that.
    stable: Option<Stat>,
    was_saved: bool,
}

impl Names {
    pub(super) fn of(folder: &Path, finders: Finders, saved: Option<&SavedNames>) -> io::Result<Self> {
        let Some(saved) = saved.filter(|_| cfg!(target_os = "linux")) else { return Self::read(folder, finders) };
        let stat = Stat::of(folder)?;
        if let Some(range) = saved.folders.get(&key(&stat)) {
            return Ok(Self { packed: saved.bytes[range.clone()].to_vec(), stable: Some(stat), was_saved: true });
        }
        let stable = stat.changed < saved.began - stat::TICK && !stat.is_within_a_coarse_tick(saved.began);
        Ok(Self { stable: stable.then_some(stat), ..Self::read(folder, finders)? })
    }

    fn read(folder: &Path, finders: Finders) -> io::Result<Self> {
        let mut packed = Vec::new();
        for child in fs::read_dir(folder)? {
            let child = child?;
            let name = child.file_name();
            let kind = match child.file_type() {
                Ok(kind) if kind.is_dir() => Type::Folder,
                Ok(kind) if kind.is_symlink() => Type::Link,
                _ if finders.could_matter(&name) => Type::File,
                _ => continue,
            };
            packed.push(kind as u8);
            packed.extend_from_slice(name.as_encoded_bytes());
            packed.push(0);
        }
        Ok(Self { packed, ..Self::default() })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&OsStr, Type)> {
        let mut start = 0;
        memchr::memchr_iter(0, &self.packed).filter_map(move |end| {
            let (kind, name) = self.packed[std::mem::replace(&mut start, end + 1)..end].split_first()?;
            let kind = [Type::File, Type::Folder, Type::Link].into_iter().find(|known| *known as u8 == *kind)?;
            #[cfg(unix)]
            return Some((std::os::unix::ffi::OsStrExt::from_bytes(name), kind));
            #[cfg(not(unix))]
            return Some((std::str::from_utf8(name).ok()?.as_ref(), kind));
        })
    }
}

/// The names that an earlier walk read, by the stamp of their folder.
pub struct SavedNames {
    bytes: Vec<u8>,
    folders: HashMap<u64, Range<usize>>,
    /// No later than the start of the walk that uses it.
    began: i64,
}

impl SavedNames {
    /// Bytes that [`pack`](Self::pack) did not write, whole, give no names.
    pub fn unpack(bytes: Vec<u8>) -> Self {
        let sound =
            bytes.split_last_chunk().filter(|(body, sum)| xxh3_64_with_seed(body, VERSION).to_le_bytes() == **sum);
        let body = sound.map_or(&[][..], |(body, _)| body);
        let number = |at: usize| Some(u64::from_le_bytes(*body.get(at..)?.first_chunk()?));
        let (mut folders, mut at) = (HashMap::default(), 0);
        while let Some((key, end)) = number(at).zip(number(at + 8).map(|end| end as usize))
            && (at + 16..=body.len()).contains(&end)
        {
            folders.insert(key, at + 16..end);
            at = end;
        }
        Self { bytes, folders, began: stat::now() }
    }

    /// What the next walk can reuse of these folders. `None` if this walk reused just that.
    pub fn pack<'a>(&self, folders: impl Iterator<Item = (&'a Path, &'a Names)> + Clone) -> Option<Vec<u8>> {
        let stable = folders.filter_map(|(location, names)| Some((location, names, names.stable?)));
        let unchanged =
            stable.clone().all(|(_, names, _)| names.was_saved) && stable.clone().count() == self.folders.len();
        if unchanged && !self.bytes.is_empty() {
            return None;
        }
        let (mut bytes, mut devices) = (Vec::new(), HashMap::default());
        for (location, names, stat) in stable {
            if *devices.entry(stat.device).or_insert_with(|| dates_its_folders(location)) {
                bytes.extend(key(&stat).to_le_bytes());
                bytes.extend(((bytes.len() + 8 + names.packed.len()) as u64).to_le_bytes());
                bytes.extend(&names.packed);
            }
        }
        bytes.extend(xxh3_64_with_seed(&bytes, VERSION).to_le_bytes());
        Some(bytes)
    }
}

fn key(stat: &Stat) -> u64 {
    stat.stamp(stat.device)
}

/// FAT, and many network and FUSE file systems, can change a folder's names and not its times. So only
/// those that are known not to are trusted: ext4, XFS, Btrfs, tmpfs, F2FS and ZFS.
#[cfg(target_os = "linux")]
fn dates_its_folders(location: &Path) -> bool {
    const TRUSTED: [u32; 6] = [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0xf2f5_2010, 0x2fc1_2fc1];
    rustix::fs::statfs(location).is_ok_and(|system| TRUSTED.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn dates_its_folders(_location: &Path) -> bool {
    false
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// Reads a folder as a walk that began well after its last change would.
    fn walk(folder: &Path, bytes: Vec<u8>) -> (Vec<String>, bool, Option<Vec<u8>>) {
        let saved = SavedNames { began: i64::MAX, ..SavedNames::unpack(bytes) };
        let names = Names::of(folder, Finders(&[]), Some(&saved)).unwrap();
        let mut listed: Vec<String> = names.iter().map(|(name, kind)| format!("{} {kind:?}", name.display())).collect();
        listed.sort();
        (listed, names.was_saved, saved.pack([(folder, &names)].into_iter()))
    }

    #[test]
    fn names_are_reused_until_the_folder_changes() {
        let scratch = tempfile::tempdir_in("/dev/shm").unwrap();
        let folder = scratch.path();
        fs::create_dir(folder.join("sub")).unwrap();
        [".a", "main.rs"].iter().for_each(|name| fs::write(folder.join(name), "").unwrap());
        let (names, was_saved, Some(bytes)) = walk(folder, Vec::new()) else { panic!("nothing was packed") };
        assert_eq!((names.join(", ").as_str(), was_saved), (".a File, sub Folder", false));
        assert_eq!(walk(folder, bytes.clone()), (names.clone(), true, None));
        assert_eq!(walk(folder, bytes[1..].to_vec()), (names, false, Some(bytes.clone())));

        let modified = fs::metadata(folder).unwrap().modified().unwrap();
        std::thread::sleep(std::time::Duration::from_nanos(stat::TICK as u64));
        fs::rename(folder.join(".a"), folder.join(".b")).unwrap();
        fs::File::open(folder).unwrap().set_modified(modified).unwrap();
        assert_eq!(walk(folder, bytes).0, [".b File", "sub Folder"]);
    }

    #[test]
    fn a_folder_that_has_just_changed_is_not_kept() {
        let saved = SavedNames::unpack(Vec::new());
        let scratch = tempfile::tempdir().unwrap();
        assert!(Names::of(scratch.path(), Finders(&[]), Some(&saved)).unwrap().stable.is_none());
    }
}
