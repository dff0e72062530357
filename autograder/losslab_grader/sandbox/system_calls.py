"""A seccomp filter that allows only the system calls that computing needs.

That leaves out sockets, new processes and threads, signals to others, and changes to a file's
owner, mode or times, none of which Landlock covers everywhere.
"""

import errno
import fcntl
import os
from typing import Any

_ALLOWED = """
    read readv pread64 write writev pwrite64 recvfrom sendto close lseek dup dup2 dup3
    fstat stat lstat newfstatat statx fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir ftruncate unlink unlinkat rename renameat fsync
    mmap munmap mremap mprotect brk madvise mbind futex sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep
    poll ppoll select pselect6 getrandom getrusage getrlimit sysinfo uname
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group
"""


def make_filter() -> Any:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))
    for name in _ALLOWED.split():
        rules.add_rule(seccomp.ALLOW, name)
    # Before Linux 6.2, Landlock lets a file that is opened read-only be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, value in (
            (os.O_TRUNC, 0),
            (os.O_ACCMODE, os.O_WRONLY),
            (os.O_ACCMODE, os.O_RDWR),
        ):
            rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, value))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    rules.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # reading only
    return rules
