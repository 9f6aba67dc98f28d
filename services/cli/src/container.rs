//! The memory that the process may use: its control group's limit, and what the machine has. The
//! standard library already knows its limit on cores.

use std::fs;
use std::path::Path;

/// `None` where there is no limit, or no Linux.
pub fn memory_limit_mb() -> Option<u64> {
    lowest_limit(&fs::read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
}

/// `None` where there is no Linux.
pub fn available_memory_mb() -> Option<u64> {
    let memory = fs::read_to_string("/proc/meminfo").ok()?;
    let kilobytes = memory.split_once("MemAvailable:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? >> 10)
}

/// A group is bound by its ancestors' limits too. A container may see only the last of the path.
fn lowest_limit(membership: &str, mount: &Path) -> Option<u64> {
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (tree, file) = match controllers {
            "" => ("", "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("memory", "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let read = |group: &Path| {
            fs::read_to_string(mount.join(tree).join(group).join(file))
                .ok()?
                .trim()
                .parse::<u64>()
                .ok()
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(read).min()
    };
    membership.lines().filter_map(limit).min().map(|bytes| bytes >> 20)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_on_the_way_to_the_root_counts_in_both_versions() {
        let mount = tempfile::TempDir::new().unwrap();
        for (file, limit) in [
            ("pod/app/memory.max", "max\n"),
            ("pod/memory.max", "536870912\n"),
            ("memory/memory.limit_in_bytes", "268435456\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        assert_eq!(lowest_limit("0::/pod/app\n", mount.path()), Some(512));
        assert_eq!(
            lowest_limit("5:cpu:/pod\n4:memory:/docker/1f\n0::/\n", mount.path()),
            Some(256)
        );
        assert_eq!(lowest_limit("0::/elsewhere\n", mount.path()), None);
    }
}
