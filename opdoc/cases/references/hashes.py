"""The 64-bit hash functions that TensorFlow's ops promise."""

import struct

import farmhash
import siphash24

_MASK = 2**64 - 1
_MURMUR_FACTOR = 0xC6A4A7935BD1E995
_MURMUR_SEED = 0xDECAFCAFFE  # TensorFlow's choice.


def fingerprint(data: bytes) -> int:
    return int(farmhash.Fingerprint64(data))


def siphash(key: tuple[int, int], data: bytes) -> int:
    return int.from_bytes(siphash24.siphash24(data, key=struct.pack("<2Q", *key)).digest(), "little")


def murmur(data: bytes) -> int:
    """MurmurHash64A. The maintained libraries offer only MurmurHash3, or the 32-bit MurmurHash2."""
    state = _MURMUR_SEED ^ len(data) * _MURMUR_FACTOR
    for start in range(0, len(data), 8):
        piece = data[start : start + 8]
        word = int.from_bytes(piece, "little")
        state = _absorb(state, word) if len(piece) == 8 else (state ^ word) * _MURMUR_FACTOR
    return _finish(state)


def combine(first: int, second: int) -> int:
    """TensorFlow's own FingerprintCat64, with which a feature cross makes one hash of its features' hashes."""
    return _finish(_absorb(first ^ _MURMUR_FACTOR, second))


def _absorb(state: int, word: int) -> int:
    return (state ^ _mix(word * _MURMUR_FACTOR) * _MURMUR_FACTOR) * _MURMUR_FACTOR & _MASK


def _finish(state: int) -> int:
    return _mix(_mix(state) * _MURMUR_FACTOR)


def _mix(value: int) -> int:
    value &= _MASK
    return value ^ value >> 47
