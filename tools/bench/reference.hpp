// The reference world, as functions of an entity's number `i`, from which both sides build it.
#pragma once

#include <stele/fields.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

struct Position {
    float x, y, z;
};
STELE_FIELDS(Position, x, y, z);

struct Velocity {
    float x, y, z;
};
STELE_FIELDS(Velocity, x, y, z);

struct Health {
    std::int32_t now, most;
};
STELE_FIELDS(Health, now, most);

struct Name {
    std::string text;
};
STELE_FIELDS(Name, text);

struct ChildOf {};

struct Likes {
    float amount;
};
STELE_FIELDS(Likes, amount);

// Only some rows use these.

struct Burning {
    float seconds;
};
STELE_FIELDS(Burning, seconds);

struct Bag {
    std::vector<std::uint32_t> items;
};
STELE_FIELDS(Bag, items);

/// The last step of SplitMix64.
constexpr std::uint64_t mix(std::uint64_t bits) {
    bits += 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D0'49BB'1331'11EB;
    return bits ^ (bits >> 31);
}

template <class... Rest>
constexpr std::uint64_t mix(std::uint64_t first, std::uint64_t second, Rest... rest) {
    return mix(mix(first) ^ second, static_cast<std::uint64_t>(rest)...);
}

constexpr std::size_t below(std::size_t bound, std::uint64_t random) {
    return static_cast<std::size_t>((random >> 32) * bound >> 32);
}

/// Uniform from `-limit` to `limit`, with every bit of the float in use.
constexpr float around(double limit, std::uint64_t random) {
    return static_cast<float>((static_cast<double>(random >> 11) * 0x1p-52 - 1) * limit);
}

constexpr bool moves(std::size_t i) { return i % 2 == 0; }
constexpr bool has_health(std::size_t i) { return i % 4 == 0; }
constexpr bool has_name(std::size_t i) { return i % 10 == 0; }
constexpr bool has_parent(std::size_t i) { return i % 2 == 1; }
constexpr bool has_likes(std::size_t i) { return i % 10 == 3; }

constexpr Position position_of(std::size_t i) {
    return {around(1000, mix(i, 1)), around(1000, mix(i, 2)), around(1000, mix(i, 3))};
}

constexpr Velocity velocity_of(std::size_t i) {
    return {around(1, mix(i, 4)), around(1, mix(i, 5)), around(1, mix(i, 6))};
}

constexpr Health health_of(std::size_t i) {
    return {1 + static_cast<std::int32_t>(below(100, mix(i, 7))), 100};
}

inline Name name_of(std::size_t i) { return {"unit-" + std::to_string(i)}; }
constexpr std::size_t parent_of(std::size_t i) { return i / 16; }

struct Liking {
    std::uint32_t source;
    std::uint32_t target;
    float amount;
};

/// Three for each source, to distinct others.
inline std::vector<Liking> likings(std::size_t entities) {
    std::vector<Liking> all;
    for (std::uint32_t i = 3; i < entities; i += 10) {
        std::array<std::size_t, 3> taken{i, i, i};
        for (std::size_t draw = 8, count = 0; count < 3; ++draw) {
            const auto target = static_cast<std::uint32_t>(below(entities, mix(i, draw)));
            if (target == taken[0] || target == taken[1] || target == taken[2]) continue;
            taken[count++] = target;
            all.push_back({i, target, around(1, mix(i, target))});
        }
    }
    return all;
}

/// `count` of the `handles`, at random and with repeats.
template <class Handle>
std::vector<Handle> pick(const std::vector<Handle>& handles, std::size_t count,
                         std::uint64_t seed) {
    std::vector<Handle> picked(count);
    for (std::size_t i = 0; i < count; ++i) {
        picked[i] = handles[below(handles.size(), mix(seed, i))];
    }
    return picked;
}

// A world's digest is the sum of these over its components and both ends of its pairs.

inline std::uint64_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

inline std::uint64_t digest(std::size_t i, const Position& p) {
    return mix(i, 1, bits(p.x), bits(p.y), bits(p.z));
}

inline std::uint64_t digest(std::size_t i, const Velocity& v) {
    return mix(i, 2, bits(v.x), bits(v.y), bits(v.z));
}

inline std::uint64_t digest(std::size_t i, const Health& health) {
    return mix(i, 3, std::bit_cast<std::uint64_t>(health));
}

inline std::uint64_t digest(std::size_t i, const Name& name) {
    return mix(i, 4, std::hash<std::string>()(name.text));
}

inline std::uint64_t digest(std::size_t i, const Burning& fire) {
    return mix(i, 5, bits(fire.seconds));
}

inline std::uint64_t digest(std::size_t i, const Bag& bag) {
    std::uint64_t sum = mix(i, 6);
    for (const std::uint32_t item : bag.items) sum = mix(sum, item);
    return sum;
}

enum End : std::uint8_t { parent_end = 7, child_end, liked_end, fan_end };

inline std::uint64_t digest(std::size_t i, End end, std::size_t other, float amount = 0) {
    return mix(i, end, other, bits(amount));
}

} // namespace bench
