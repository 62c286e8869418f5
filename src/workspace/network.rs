//! Telling whether a file is on a network file system, where other hosts may have it open too.

use std::fs::File;

/// Linux names a file system by a magic number: here NFS, CIFS, SMB2, AFS (two drivers), Ceph, Lustre, GPFS and BeeGFS.
#[cfg(target_os = "linux")]
pub fn is_on_network(file: &File) -> bool {
    const NETWORK_FILE_SYSTEMS: [u32; 9] = [
        0x6969,
        0xff53_4d42,
        0xfe53_4d42,
        0x5346_414f,
        0x6b41_4653,
        0x00c3_6400,
        0x0bd0_0bd0,
        0x4750_4653,
        0x1983_0326,
    ];
    rustix::fs::fstatfs(file).is_ok_and(|system| NETWORK_FILE_SYSTEMS.contains(&(system.f_type as u32)))
}

#[cfg(target_os = "macos")]
pub fn is_on_network(file: &File) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::fstatfs(file).is_ok_and(|system| system.f_flags & MNT_LOCAL == 0)
}

/// Other systems are not asked. On Windows the cache is in `%LOCALAPPDATA%`, which stays on the host.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_on_network(_: &File) -> bool {
    false
}
