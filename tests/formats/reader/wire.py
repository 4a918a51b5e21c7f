"""Numbers, hashes and errors."""
import struct
from collections.abc import Sequence

import xxhash

# The features of the format that have been met so far, so that a test can tell what its files leave out.
used: set[str] = set()


class Refused(Exception):
    pass


def require(holds: object, what: str) -> None:
    if not holds:
        raise Refused(what)


def hash_bytes(data: bytes | str, seed: int = 0) -> int:
    return xxhash.xxh3_64_intdigest(data, seed)


def hash_words(words: Sequence[int], seed: int = 0) -> int:
    return hash_bytes(struct.pack(f"<{len(words)}Q", *(word % 2**64 for word in words)), seed)


class Stream:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def more(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        self.at += size
        require(self.at <= len(self.data), "cut short")
        return self.data[self.at - size:self.at]

    def rest(self) -> bytes:
        return self.take(len(self.data) - self.at)

    def number(self) -> int:
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + (self.number() << 7)
