"""The names of a save slot's files."""
import re

from wire import hash_bytes


def escape(byte: int) -> str:
    if chr(byte) in "abcdefghijklmnopqrstuvwxyz0123456789_-":
        return chr(byte)
    return "+" + chr(byte).lower() if ord("A") <= byte <= ord("Z") else f"%{byte:02x}"


def stem_of(slot: bytes) -> str:
    parts = [escape(byte) for byte in slot]
    if re.match(rb"-|(con|prn|aux|nul|com\d|lpt\d)\Z", slot):
        parts[0] = f"%{slot[0]:02x}"
    stem = "".join(parts) or "%"
    return stem if len(stem) <= 120 else f"{stem[:103]}~{hash_bytes(slot):016x}"
