#include "support/catch.hpp"
#include "support/random_play.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

namespace test::binary {

using Bytes = std::vector<std::byte>;

/// After a change to the header, makes its checksum right again.
void reseal(Bytes& file) {
    std::uint32_t header_size = 0;
    std::memcpy(&header_size, &file[20], sizeof header_size);
    const std::uint64_t checksum = XXH3_64bits(&file[16], header_size + 8);
    std::memcpy(&file[8], &checksum, sizeof checksum);
}

TEST_CASE("saving a state again gives the same bytes, whatever led to it", "[codec]") {
    const auto bytes_under = [](unsigned order) {
        stele::World world(game_schema(order));
        RandomPlay play(4);
        play.populate(world);
        if (order != 0) (void)world.snapshot();
        play.play(world, 300);
        return *stele::to_bytes(world.snapshot().with_metadata({{"slot", "1"}}));
    };
    const Bytes first = bytes_under(0);
    CHECK((bytes_under(7) == first));
    CHECK((*stele::to_bytes(*stele::from_bytes(first)) == first));
    CHECK(
        (*stele::to_bytes(*stele::from_json(stele::to_json(*stele::from_bytes(first)))) == first));
}

TEST_CASE("a file keeps the schema, its version and the metadata", "[codec]") {
    const stele::Schema schema = game_schema().set_version(12);
    const stele::Metadata metadata{{"title", "Chapter \"1\""},
                                   {"thumbnail", std::string("\x89PNG\0\xFF", 6)}};
    const stele::Snapshot saved = stele::World(schema).snapshot().with_metadata(metadata);
    for (const stele::Snapshot& loaded :
         {*stele::from_bytes(*stele::to_bytes(saved)), *stele::from_json(stele::to_json(saved))}) {
        CHECK(loaded.schema() == schema);
        CHECK(loaded.metadata() == metadata);
    }
    CHECK(stele::from_bytes(*stele::to_bytes(stele::Snapshot()))->hash() ==
          stele::Snapshot().hash());
}

TEST_CASE("every flipped bit and every cut is reported as damage", "[codec]") {
    Bytes file = *stele::to_bytes(small_world().with_metadata({{"slot", "1"}}));
    const auto is_damage = [](std::span<const std::byte> bytes) {
        const auto loaded = stele::from_bytes(bytes);
        return !loaded && loaded.error().code() == stele::ErrorCode::damaged;
    };
    std::size_t missed = 0;
    for (std::size_t at = 0; at < file.size(); ++at) {
        missed += is_damage(std::span(file).first(at)) ? 0U : 1U;
        for (int bit = 0; bit < 8; ++bit) {
            file[at] ^= std::byte{1} << bit;
            missed += is_damage(file) ? 0U : 1U;
            file[at] ^= std::byte{1} << bit;
        }
    }
    CHECK(missed == 0);
    file.emplace_back();
    CHECK_THAT(failure(stele::from_bytes(file)), mentions("1 bytes after its last block"));
}

TEST_CASE("a header that lies under a good checksum gives an error or the right world", "[codec]") {
    const stele::Snapshot world = small_world();
    const Bytes file = *stele::to_bytes(world);
    std::size_t refused = 0;
    std::size_t wrong = 0;
    for (std::size_t at = 24; at < file.size(); ++at) {
        Bytes changed = file;
        changed[at] ^= std::byte{1} << (at % 7);
        reseal(changed);
        const auto loaded = stele::from_bytes(changed);
        refused += loaded ? 0U : 1U;
        wrong += loaded && loaded->hash() != world.hash() ? 1U : 0U;
    }
    CHECK(wrong == 0);
    CHECK(refused > file.size() / 2);
}

TEST_CASE("a file of a newer format says so", "[codec]") {
    Bytes file = *stele::to_bytes(small_world());
    file[16] = std::byte{3};
    reseal(file);
    CHECK(stele::from_bytes(file).error().code() == stele::ErrorCode::newer_format);
    CHECK_THAT(
        failure(stele::from_json(R"({"format": "stele-world", "version": 3, "novelty": 1})")),
        mentions("newer format version 3"));
}

} // namespace test::binary
