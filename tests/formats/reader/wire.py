"""Numbers, hashes and errors."""
import struct

import xxhash

# The features of the format that have been met so far, so that a test can tell what its files leave out.
used = set()


class Refused(Exception):
    pass


def require(holds, what):
    if not holds:
        raise Refused(what)


def hash_bytes(data, seed=0):
    return xxhash.xxh3_64_intdigest(data, seed)


def hash_words(words, seed=0):
    return hash_bytes(struct.pack(f"<{len(words)}Q", *(word % 2**64 for word in words)), seed)


class Stream:
    def __init__(self, data):
        self.data, self.at = data, 0

    def more(self):
        return self.at < len(self.data)

    def take(self, size):
        self.at += size
        require(self.at <= len(self.data), "cut short")
        return self.data[self.at - size:self.at]

    def rest(self):
        return self.take(len(self.data) - self.at)

    def number(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + (self.number() << 7)
