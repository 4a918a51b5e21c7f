// Files whose checksums hold, but whose ids and pairs disagree.
#include "support/catch.hpp"
#include "support/game.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <cstring>

namespace test::graph {

using stele::Entity;

struct Pair {
    Entity source;
    Entity target;
    std::uint32_t previous = 0;
};

std::size_t take_number(const std::string& raw, std::size_t& at) {
    std::size_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<unsigned char>(raw[at++]);
        number |= std::size_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return number;
    }
}

/// The rows of one page, as docs/binary-formats.md lays them out.
struct StoredPage {
    std::size_t first;
    std::size_t rows;
    std::size_t stride;
    std::size_t plane_size;
    std::size_t mask;

    [[nodiscard]] std::size_t place(std::size_t word, std::size_t byte) const {
        const std::size_t words = stride / 4;
        return first + word / words + (word % words * 4 + byte) * plane_size;
    }
    [[nodiscard]] bool is_distance(std::size_t word) const {
        return (mask >> word % (stride / 4) & 1) != 0;
    }
    [[nodiscard]] std::uint32_t above(const std::vector<std::uint32_t>& words,
                                      std::size_t word) const {
        return word < stride / 4 ? 0 : words[word - stride / 4];
    }

    [[nodiscard]] std::vector<std::uint32_t> read(const std::string& raw) const {
        std::vector<std::uint32_t> words(rows * stride / 4);
        for (std::size_t i = 0; i < words.size(); ++i) {
            std::uint32_t word = 0;
            for (std::size_t b = 4; b-- > 0;) {
                word = word << 8 | static_cast<unsigned char>(raw[place(i, b)]);
            }
            words[i] = is_distance(i) ? above(words, i) + ((word >> 1) ^ (0U - (word & 1))) : word;
        }
        return words;
    }

    void write(std::string& raw, const std::vector<std::uint32_t>& words) const {
        for (std::size_t i = 0; i < words.size(); ++i) {
            const std::uint32_t step = words[i] - above(words, i);
            const std::uint32_t word =
                is_distance(i) ? (step << 1) ^ (0U - (step >> 31)) : words[i];
            for (std::size_t b = 0; b < 4; ++b) raw[place(i, b)] = static_cast<char>(word >> b * 8);
        }
    }
};

/// Those that hold ids or pairs.
std::vector<StoredPage> pages_of(const std::string& raw) {
    std::vector<StoredPage> pages;
    std::size_t at = 0;
    const std::size_t directory = take_number(raw, at);
    for (at += directory; at != raw.size();) {
        const std::size_t stride = take_number(raw, at);
        const std::size_t mask = take_number(raw, at);
        std::vector<std::size_t> counts(take_number(raw, at));
        std::size_t rows = 0;
        std::size_t tails = 0;
        for (std::size_t& count : counts) {
            count = take_number(raw, at);
            rows += count;
            tails += take_number(raw, at);
        }
        std::size_t first = at;
        for (const std::size_t count : counts) {
            if (mask != 0) pages.push_back({first, count, stride, rows, mask});
            first += count;
        }
        at += rows * stride + tails;
    }
    return pages;
}

/// Why a small world does not load once `from` is `to`, in the `nth` row that starts with it.
template <class Row>
std::string refusal(const stele::Snapshot& world, Row from, Row to, std::size_t nth = 0) {
    const std::vector<std::byte> bytes = *stele::to_bytes(world);
    std::string file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    std::uint32_t header_size = 0;
    std::memcpy(&header_size, &file[20], sizeof header_size);
    const std::size_t start = 24 + header_size;
    const std::size_t size = ZSTD_findFrameCompressedSize(&file[start], file.size() - start);
    std::string raw(ZSTD_getFrameContentSize(&file[start], size), '\0');
    REQUIRE(ZSTD_decompress(raw.data(), raw.size(), &file[start], size) == raw.size());

    for (const StoredPage& page : pages_of(raw)) {
        if ((page.stride == sizeof(Entity)) != std::is_same_v<Row, Entity>) continue;
        std::vector<std::uint32_t> words = page.read(raw);
        for (std::size_t i = 0; i < words.size(); i += page.stride / 4) {
            if (std::memcmp(&words[i], &from, sizeof from) == 0 && nth-- == 0) {
                std::memcpy(&words[i], &to, sizeof to);
            }
        }
        page.write(raw, words);
    }

    std::string stored(ZSTD_compressBound(raw.size()), '\0');
    stored.resize(ZSTD_compress(stored.data(), stored.size(), raw.data(), raw.size(), 1));
    const auto entry_of = [](std::string_view block) {
        const std::array<std::uint64_t, 2> entry{XXH3_64bits(block.data(), block.size()),
                                                 block.size()};
        return std::string(reinterpret_cast<const char*>(entry.data()), sizeof entry);
    };
    const std::string entry = entry_of(std::string_view(file).substr(start, size));
    file.replace(file.find(entry), entry.size(), entry_of(stored));
    file.replace(start, size, stored);
    const std::uint64_t checksum = XXH3_64bits(&file[16], header_size + 8);
    std::memcpy(&file[8], &checksum, sizeof checksum);
    return failure(stele::from_bytes(std::as_bytes(std::span(file))));
}

TEST_CASE("a file whose ids and pairs disagree is refused, at any generation", "[codec]") {
    for (const std::uint32_t generation : {1U, 16'382U, 16'383U, 16'384U, 4'000'000'000U}) {
        CAPTURE(generation);
        const auto id = [&](std::uint32_t slot) { return Entity(slot, generation); };
        const auto earlier = [&](std::uint32_t slot) { return Entity(slot, generation - 1); };
        const auto later = [&](std::uint32_t slot) { return Entity(slot, generation + 65'536); };
        stele::SnapshotBuilder builder(game_schema());
        for (std::uint32_t slot = 1; slot <= 7; ++slot) builder.spawn(id(slot)).value();
        stele::World world(game_schema());
        world.restore(*builder.build()).value();
        world.add(id(1), Glow{});
        world.add(id(2), Glow{});
        world.relation<Likes>().add(id(2), id(1), {});
        world.relation<Likes>().add(id(4), id(1), {});
        world.relation<ChildOf>().add(id(4), id(3));
        world.relation<ChildOf>().add(id(5), id(3));
        world.relation<Remembers>().add(id(6), id(7));
        world.despawn(id(7));
        const stele::Snapshot saved = world.snapshot();
        REQUIRE(stele::from_bytes(*stele::to_bytes(saved))->hash() == saved.hash());

        const Entity next(7, generation + 1);
        CHECK_THAT(refusal(saved, id(3), later(1)), mentions("slot 1 has two rows"));
        CHECK_THAT(refusal(saved, id(2), id(1), 1), mentions("slot 1 has two rows"));
        CHECK_THAT(refusal(saved, id(2), later(2), 1), mentions("which is not alive"));
        CHECK_THAT(refusal(saved, id(2), next, 1), mentions("which is not alive"));
        CHECK_THAT(refusal(saved, id(3), Entity()), mentions("cannot be a saved entity"));
        CHECK_THAT(refusal(saved, id(3), Entity(3, Entity::retired)),
                   mentions("cannot be a saved entity"));
        CHECK_THAT(refusal(saved, id(3), Entity(Entity::first_local_index, 0)),
                   mentions("names a local entity"));
        CHECK_THAT(refusal(saved, next, id(3)), mentions("slot 3 cannot be listed as free"));
        CHECK_THAT(refusal(saved, next, Entity(7, 0)), mentions("slot 7 cannot be listed as free"));

        const Pair first{id(2), id(1), 0};
        const Pair second{id(4), id(1), 2};
        for (const Entity source : {id(3), earlier(2), later(2)}) {
            CHECK_THAT(refusal(saved, first, {source, id(1), 0}),
                       mentions("the source is not in a table of sources"));
        }
        for (const Entity target : {earlier(1), later(1), next, id(9)}) {
            CHECK_THAT(refusal(saved, first, {id(2), target, 0}), mentions("is not alive"));
        }
        CHECK_THAT(refusal(saved, first, {id(2), id(2), 0}), mentions("its own target"));
        CHECK_THAT(refusal(saved, first, {id(2), {}, 0}), mentions("the target is null"));
        CHECK_THAT(refusal(saved, first, {id(2), id(1), 4}), mentions("runs in a circle"));
        CHECK_THAT(refusal(saved, second, {id(4), id(1), 0}), mentions("has no place among"));
        CHECK_THAT(refusal(saved, second, {id(2), id(1), 2}), mentions("twice"));
        CHECK_THAT(refusal(saved, second, {id(2), id(3), 0}), mentions("an entity with no pair"));
        CHECK_THAT(refusal(saved, Pair{id(5), id(3), 4}, {id(4), id(1), 0}),
                   mentions("has both " + to_string(id(3)) + " and " + to_string(id(1))));

        constexpr std::uint32_t detached = 0xFFFF'FFFF;
        const Pair memory{id(6), id(7), detached};
        CHECK_THAT(refusal(saved, memory, {id(6), next, detached}), mentions("has not lived yet"));
        CHECK_THAT(refusal(saved, memory, {id(6), id(1), detached}), mentions("disagree with it"));
        CHECK_THAT(refusal(saved, memory, {id(6), id(7), 0}), mentions("disagree with it"));
    }
}

} // namespace test::graph
