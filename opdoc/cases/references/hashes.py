"""The hash functions that TensorFlow's ops promise, worked out in Python."""

_MASK = 2**64 - 1
_MURMUR = 0xC6A4A7935BD1E995


def _word(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _mix(value: int) -> int:
    value &= _MASK
    return value ^ value >> 47


def fingerprint(data: bytes) -> int:
    """FarmHash's Fingerprint64. It has a formula for each range of lengths, and this is the one for 4 to 7 bytes."""
    if not 4 <= len(data) <= 7:
        raise ValueError(f"{data!r} is not 4 to 7 bytes long")
    factor = 0x9AE16A3B2F90404F + 2 * len(data)
    head, tail = len(data) + (_word(data[:4]) << 3), _word(data[-4:])
    return _mix((tail ^ _mix((head ^ tail) * factor)) * factor) * factor & _MASK


def chain(first: int, second: int) -> int:
    """FingerprintCat64, which crosses use to combine their features' hashes."""
    return _mix(_mix((first ^ _MURMUR ^ _mix(second * _MURMUR) * _MURMUR) * _MURMUR) * _MURMUR)


def murmur(data: bytes) -> int:
    """MurmurHash64A with TensorFlow's seed, for 1 to 7 bytes."""
    return _mix(_mix((0xDECAFCAFFE ^ len(data) * _MURMUR ^ _word(data)) * _MURMUR) * _MURMUR)


def siphash(key: tuple[int, int], data: bytes) -> int:
    """SipHash-2-4, for up to 7 bytes."""
    constants = b"somepseudorandomlygeneratedbytes"
    state = [int.from_bytes(constants[8 * n : 8 * n + 8]) ^ key[n % 2] for n in range(4)]
    block = _word(data) | len(data) << 56
    state[3] ^= block
    _sip_rounds(state, 2)
    state[0] ^= block
    state[2] ^= 0xFF
    _sip_rounds(state, 4)
    return state[0] ^ state[1] ^ state[2] ^ state[3]


def _sip_rounds(state: list[int], count: int) -> None:
    for total, other, bits, total_bits in [(0, 1, 13, 32), (2, 3, 16, 0), (0, 3, 21, 0), (2, 1, 17, 32)] * count:
        added = state[total] + state[other] & _MASK
        state[other] = _rotate(state[other], bits) ^ added
        state[total] = _rotate(added, total_bits)


def _rotate(value: int, bits: int) -> int:
    return (value << bits | value >> 64 - bits) & _MASK
