"""How a child process ended, told in the same terms on every system."""

import signal
import sys

# Windows ends a process with the code of its exception. These are the signals that its C runtime has for them.
_WINDOWS_EXCEPTIONS = {
    0xC0000005: signal.SIGSEGV,  # Access violation.
    0xC00000FD: signal.SIGSEGV,  # Stack overflow.
    0xC000001D: signal.SIGILL,
    0xC0000094: signal.SIGFPE,  # Division by zero.
    0xC0000095: signal.SIGFPE,  # Overflow in a division.
    0xC0000374: signal.SIGABRT,  # A corrupt heap.
    0xC0000409: signal.SIGABRT,  # What `abort` raises; or else it exits with 3.
    3: signal.SIGABRT,
}


def portable_status(status: int) -> int:
    """An exit status in which, as on POSIX, a crash is the negative number of a signal."""
    return -_WINDOWS_EXCEPTIONS[status] if sys.platform == "win32" and status in _WINDOWS_EXCEPTIONS else status


def let_children_crash_quietly() -> None:
    """Windows would otherwise hold a crashed child until someone closes a dialog."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX)
