"""Linux's Landlock: a process may open only the files that a rule allows."""

import ctypes
import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_FILE, _MAKE_FILE, _TRUNCATE = 1 << 5, 1 << 8, 1 << 14
_FILE_RIGHTS = _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS_IN_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # 16 from version 5 on

LIST = _READ_DIR
READ = _READ_FILE | _READ_DIR
WRITE = READ | _WRITE_FILE | _TRUNCATE | _MAKE_FILE | _REMOVE_FILE  # no folders and no links


def _call(number: int, *arguments: object) -> int:
    libc = ctypes.CDLL(None, use_errno=True)
    wide = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result = int(libc.syscall(ctypes.c_long(number), *wide))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


class Ruleset:
    def __init__(self) -> None:
        version = _call(_CREATE_RULESET, None, 0, 1)
        self._known = (1 << _RIGHTS_IN_VERSION.get(version, 16)) - 1
        self._descriptor = _call(_CREATE_RULESET, struct.pack("Q", self._known), 8, 0)

    def allow(self, path: Path, rights: int) -> None:
        rights &= self._known if path.is_dir() else self._known & _FILE_RIGHTS
        descriptor = os.open(path, os.O_PATH)
        try:
            _call(_ADD_RULE, self._descriptor, 1, struct.pack("=Qi", rights, descriptor), 0)
        finally:
            os.close(descriptor)

    def enforce(self) -> None:
        _call(_RESTRICT_SELF, self._descriptor, 0)


def all_but(root: Path, secrets: Iterable[Path]) -> Iterator[Path]:
    """Paths that cover `root` and none of `secrets`. Landlock can allow, but not forbid."""
    if root.is_symlink() or not root.exists() or root in secrets:
        return
    inside = [secret for secret in secrets if secret.is_relative_to(root)]
    if not inside:
        yield root
        return
    for child in root.iterdir():
        yield from all_but(child, inside)
