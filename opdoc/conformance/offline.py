"""Having Linux refuse a process, and all that it starts, every socket. It takes no privilege.

    offline.py COMMAND...    becomes the command, under that ban
    offline.py               exits with 0 if the ban works here

A file of its own, with only the standard library, so that it starts at once.
"""

import ctypes
import errno
import os
import platform
import socket
import struct
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple


class _Machine(NamedTuple):
    """Its AUDIT_ARCH, and the numbers of its system calls."""

    architecture: int
    seccomp: int
    socket: int
    connect: int


_MACHINES = {"x86_64": _Machine(0xC000003E, 317, 41, 42), "aarch64": _Machine(0xC00000B7, 277, 198, 203)}
_IO_URING_SETUP = 425  # A ring can open sockets without the calls above.
_X32_CALLS = 0x40000000  # From here on, x86-64 has every call again.

# From linux/seccomp.h, linux/filter.h and linux/prctl.h.
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_CALL, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16  # Offsets in seccomp_data.
_ALLOW, _REFUSE, _KILL = 0x7FFF0000, 0x00050000 | errno.EACCES, 0x80000000
_NO_NEW_PRIVILEGES, _SET_FILTER, _ALL_THREADS = 38, 1, 1

# An instruction's code and operand. After a test, how many instructions to pass over if it holds, and if not.
_Instruction = tuple[int, int] | tuple[int, int, int, int]


@cache
def is_available() -> bool:
    if sys.platform != "linux" or platform.machine() not in _MACHINES:
        return False
    return subprocess.run(wrapped([]), capture_output=True, check=False).returncode == 0


def wrapped(command: Sequence[str]) -> list[str]:
    return [sys.executable, "-I", "-S", __file__, *command]


def refuse_sockets() -> None:
    """Local ones too, since a daemon behind one may look up a name, or act, for its client."""
    machine = _MACHINES[platform.machine()]
    calls = (machine.socket, machine.connect, _IO_URING_SETUP)
    _install(
        [
            (_LOAD, _ARCHITECTURE),
            (_IF_EQUAL, machine.architecture, 1, 0),
            (_RETURN, _REFUSE),
            (_LOAD, _CALL),
            (_IF_AT_LEAST, _X32_CALLS, len(calls) + 1, 0),
            *((_IF_EQUAL, call, len(calls) - done, 0) for done, call in enumerate(calls)),
            (_RETURN, _ALLOW),
            (_RETURN, _REFUSE),
        ]
    )


@cache
def die_at_internet_sockets() -> None:
    """From now on, asking for one ends the process with SIGSYS. A client that is only refused would go on trying."""
    _install(
        [
            (_LOAD, _CALL),
            (_IF_EQUAL, _MACHINES[platform.machine()].socket, 0, 3),
            (_LOAD, _FIRST_ARGUMENT),
            (_IF_EQUAL, socket.AF_INET, 2, 0),
            (_IF_EQUAL, socket.AF_INET6, 1, 0),
            (_RETURN, _ALLOW),
            (_RETURN, _KILL),
        ]
    )


def _install(instructions: Sequence[_Instruction]) -> None:
    code = ctypes.create_string_buffer(
        b"".join(struct.pack("HBBI", kind, *(jumps or (0, 0)), operand) for kind, operand, *jumps in instructions)
    )
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    libc, word = ctypes.CDLL(None, use_errno=True), ctypes.c_long
    if libc.prctl(*map(word, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0))) or libc.syscall(
        *map(word, (_MACHINES[platform.machine()].seccomp, _SET_FILTER, _ALL_THREADS)), program
    ):
        raise OSError(ctypes.get_errno(), "the system call filter was not installed")


if __name__ == "__main__":
    refuse_sockets()
    try:
        socket.socket()
    except PermissionError:
        if sys.argv[1:]:
            os.execvp(sys.argv[1], sys.argv[1:])
    else:
        sys.exit("a socket could still be opened")
