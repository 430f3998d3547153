"""Telling a network share from a local disk."""

import os
from pathlib import Path, PurePath

import psutil

_NETWORK_SYSTEMS = frozenset({
    "9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "fuse.glusterfs", "fuse.rclone", "fuse.sshfs",
    "gpfs", "lustre", "nfs", "nfs4", "smb3", "smbfs", "webdav",
})  # fmt: skip


def is_on_share(path: Path) -> bool:
    """Whether other machines may open this file too."""
    real = Path(os.path.realpath(path))  # On Windows, this turns a mapped drive into its \\server\share.
    mounts = [one for one in psutil.disk_partitions(all=True) if real.is_relative_to(one.mountpoint)]
    innermost = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return real.drive.startswith("\\\\") or bool(innermost and innermost.fstype in _NETWORK_SYSTEMS)


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a server's name as the URI's authority, and takes it as the start of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
