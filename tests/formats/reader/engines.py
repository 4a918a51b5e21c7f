"""From the saved string of a random engine to the numbers that it draws next, by the C++ standard's rules."""
from collections.abc import Iterator


def words_of(digits: str, size: int) -> list[int]:
    return [int(digits[at:at + 2 * size], 16) for at in range(0, len(digits), 2 * size)]


def engine_name(parameters: list[int]) -> str:
    """For an engine that the standard does not name."""
    state = 0
    for parameter in parameters:
        state = (state ^ parameter) * 0x9E3779B97F4A7C15 % 2**64
        state ^= state >> 32
    return f"engine_{state:016x}"


def minstd(last: int, multiplier: int) -> Iterator[int]:
    while True:
        last = last * multiplier % (2**31 - 1)
        yield last


def twister(position: int, ring: list[int]) -> Iterator[int]:
    """Only as many as are saved."""
    return iter(ring[position:] + ring[:position])


def ranlux24(values: list[int], carry: int, used_of_block: int) -> Iterator[int]:
    while True:
        difference = values[-10] - values[-24] - carry
        values, carry = [*values[1:], difference % 2**24], int(difference < 0)
        if used_of_block < 23:
            yield values[-1]
        used_of_block = (used_of_block + 1) % 223


def knuth_b(base: Iterator[int], table: list[int], last: int) -> Iterator[int]:
    while True:
        place = 256 * (last - 1) // (2**31 - 2)
        last, table[place] = table[place], next(base)
        yield last


def draws(text: str) -> Iterator[int]:
    """It knows the engines of tests/formats/caravan.hpp."""
    name, digits = text.split(":")
    words = words_of(digits, 3 if name == "ranlux24" else 4)
    if name == "minstd_rand":
        return minstd(words[0], 48271)
    if name == "mt19937":
        return twister(words[0], words[1:])
    if name == "ranlux24":
        return ranlux24(words[:24], words[24], words[25])
    if name == "knuth_b":
        return knuth_b(minstd(words[0], 16807), words[1:257], words[257])
    if name == engine_name([1, 48271, 0, 2**31 - 2, 5, 255]):
        return ((one - 1) % 256 for one in minstd(words[0], 48271) if one - 1 < (2**31 - 2) // 256 * 256)
    raise ValueError(name)
