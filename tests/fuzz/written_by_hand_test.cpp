// Inputs that the formats allow, but that stele's own writer never makes.
#include "fuzz/delta_pieces.hpp"
#include "fuzz/repair.hpp"
#include "support/catch.hpp"

namespace fuzz::written_by_hand {

using stele::Entity;

std::string numbers(std::initializer_list<std::uint64_t> list) {
    std::string bytes;
    for (const std::uint64_t number : list) bytes += leb128(number);
    return bytes;
}

TEST_CASE("a spliced event can have a borrowed large value with a sparse change", "[delta]") {
    stele::World world(
        stele::Schema()
            .relation("Note", stele::Type::structure({{"text", stele::TypeKind::string}}))
            .reader("log", "Note"));
    const Entity a = world.spawn();
    const Entity b = world.spawn();
    const auto note = [](char first) {
        return stele::Value::object({{"text", first + std::string(4999, 'x')}});
    };
    world.relation("Note").add(a, b, note('y'));
    world.relation("Note").add(b, a, note('x'));
    const stele::Snapshot wanted = world.snapshot();
    REQUIRE(world.reader("log").next());
    const stele::Snapshot base = world.snapshot();

    const std::string borrow = numbers({4, 2, 0, 0, 0, 0});
    const std::string text = numbers({1, 1, 3, 1024, 0, 1, 0, 'x' ^ 'y', 0, 0, 0});
    const std::string events = numbers({1, 1, 0, 1, 1}) + text + numbers({0});
    const std::string directory = borrow + numbers({5, 2}) + events + numbers({1, 0, 1, 0});
    const std::string row =
        bytes_of(a) + bytes_of(b) + numbers({0, 1}) + bytes_of(0x8000'0000 | 5000);

    // The version and the hashes are those of the usual delta.
    const std::vector<std::byte> usual = stele::to_delta(base, wanted).value();
    std::string delta = std::string(reinterpret_cast<const char*>(usual.data()), 33) + leb128(0);
    add_to_delta(delta, 'B',
                 leb128(directory.size()) + directory + numbers({row.size(), 0, 1, 1, 0}) + row);
    overwrite(delta, 4, checksum(std::string_view(delta).substr(12)));
    CHECK(stele::apply_delta(base, std::as_bytes(std::span(delta))).value().unread("log") ==
          wanted.unread("log"));
}

} // namespace fuzz::written_by_hand
