"""Shuts a worker in, with whatever the platform offers, and then tries the doors."""

import ctypes
import errno
import os
import resource
import socket
import sys
import sysconfig
import zoneinfo
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from loomtui.sandbox.worker.wire import Confinement

# All that computing, importing and talking to the host need. Any other system call fails with EPERM.
_SYSTEM_CALLS = """
    read write readv writev pread64 close lseek _llseek getdents64 fstat fstat64 stat stat64 lstat lstat64 newfstatat
    fstatat64 mmap mmap2 munmap mprotect mremap brk madvise futex futex_time64 rt_sigaction rt_sigprocmask rt_sigreturn
    sigreturn sigaltstack restart_syscall getpid gettid getuid geteuid getgid getegid getcwd getrandom sched_yield
    clock_gettime clock_gettime64 clock_getres gettimeofday time nanosleep clock_nanosleep clock_nanosleep_time64
    getrusage times exit exit_group
"""
# Without Landlock nothing can be opened once the worker is shut in, so these are imported beforehand.
_USUAL_MODULES = "collections csv datetime decimal difflib fnmatch heapq html json math random statistics textwrap"
_CAPABILITY_VERSION = 0x20080522


def confine(memory_mb: int) -> Confinement:
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_FSIZE, 0)
    _limit(resource.RLIMIT_NPROC, 0)
    _limit(resource.RLIMIT_NOFILE, 64)
    _limit(resource.RLIMIT_AS, memory_mb * 1024 * 1024)
    means = _confine_linux() if sys.platform == "linux" else _confine_macos() if sys.platform == "darwin" else []
    tries: dict[str, Callable[[], object]] = {
        "files": lambda: os.listdir("/"),  # noqa: PTH208
        "network": lambda: socket.socket(socket.AF_INET, socket.SOCK_DGRAM).close(),
        "other processes": lambda: os.kill(os.getppid(), 0),
        "terminal": lambda: os.close(os.open("/dev/ptmx", os.O_RDWR | os.O_NOCTTY)),
        "memory": lambda: bytes(memory_mb * 1024 * 1024),
    }
    denied = tuple(name for name, attempt in tries.items() if _fails(attempt))
    return Confinement(tuple(means), denied, tuple(name for name in tries if name not in denied))


def _fails(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (OSError, MemoryError):
        return True
    return False


def _limit(which: int, most: int) -> None:
    with suppress(ValueError, OSError):
        resource.setrlimit(which, (most, most))


def _readable() -> list[Path]:
    """The standard library, the shared libraries behind it, and time zones."""
    library = Path(sysconfig.get_path("stdlib"))
    system = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/localtime", *zoneinfo.TZPATH]
    beside = [path for path in library.parent.glob("lib*") if path.is_file()]
    return [path.resolve() for path in (library, *beside, *map(Path, system)) if path.exists()]


def _confine_linux() -> list[str]:
    # Root keeps its user id, but loses the capabilities that would let it raise its limits again.
    ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
    landlock = _landlock()
    return ["Landlock"] * landlock + ["seccomp"] * _seccomp(may_open=landlock)


def _landlock() -> bool:
    from py_landlock import AccessFs, Landlock, LandlockError

    try:
        rules = Landlock(strict=False)
        for path in _readable():
            rules.add_path_rule(path, access=AccessFs.READ_FILE | AccessFs.READ_DIR * path.is_dir())
        rules.apply()
    except (LandlockError, OSError):
        for name in _USUAL_MODULES.split():
            __import__(name)
        return False
    return True


def _seccomp(*, may_open: bool) -> bool:
    seccomp = sys.modules.get("pyseccomp")  # `preload` imported it, if the system has libseccomp.
    if seccomp is None:
        return False
    try:
        rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
        for name in _SYSTEM_CALLS.split():
            with suppress(OSError):  # Not every architecture has every call.
                rules.add_rule(seccomp.ALLOW, name)
        # So that `abort` and a fatal signal can end the worker itself.
        rules.add_rule(seccomp.ALLOW, "tgkill", seccomp.Arg(0, seccomp.EQ, os.getpid()))
        if may_open:
            writing = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC
            rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, writing, 0))
            rules.add_rule(seccomp.ALLOW, "open", seccomp.Arg(1, seccomp.MASKED_EQ, writing, 0))
        rules.load()
    except OSError:
        return False
    return True


def _confine_macos() -> list[str]:
    folders = [*_readable(), Path(sys.base_prefix).resolve(), Path("/System/Library")]
    reading = " ".join(f'(subpath "{path}")' for path in folders if '"' not in str(path))
    profile = f"(version 1) (deny default) (allow file-read-metadata sysctl-read) (allow file-read* {reading})"
    try:
        failed = ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(ctypes.c_char_p()))
    except (OSError, AttributeError):
        return []
    return [] if failed else ["Seatbelt"]
