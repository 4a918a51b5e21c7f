// How a tick's inputs are stored.
#include "journal/playback.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <random>

namespace test::playback::stored_inputs {

// clang-format off
struct Key { std::int8_t dx = 0; bool down = false; };                STELE_FIELDS(Key, dx, down);
struct Look { float yaw = 0; double zoom = 0; };                      STELE_FIELDS(Look, yaw, zoom);
struct Order { Entity unit; std::vector<std::string> words; };        STELE_FIELDS(Order, unit, words);
struct Quit {};
// clang-format on

struct StoredInputs {
    Folder folder;
    std::filesystem::path path = folder / "run";
    World world{
        stele::Schema().input<Quit>("Quit").input<Order>("Order").input<Look>("Look").input<Key>(
            "Key")};

    /// As tick 1, which has no world. Returns what is read back.
    std::vector<stele::RecordedInput> store(const Step& step) {
        Journal journal = *Journal::open(path, {.commit_every = 0, .inputs_only = true});
        journal.record(world.snapshot()).value();
        journal.record(world.snapshot(), step).value();
        journal.record(world.snapshot()).value();
        return journal.info(1)->inputs;
    }

    [[nodiscard]] std::string stored(int tick = 1) const {
        return sql(path, "SELECT hex(inputs) FROM ticks WHERE tick = " + std::to_string(tick))[0];
    }

    /// Gives tick 1 these bytes, with the right checksum.
    [[nodiscard]] stele::Result<stele::TickInfo> read_as(std::string_view hex) const {
        std::string bytes;
        for (std::size_t i = 0; i < hex.size(); i += 2) {
            bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
        }
        const Texts row = sql(path, "SELECT header, hash FROM ticks WHERE tick = 1");
        const auto word = [&](std::size_t i) {
            return static_cast<std::uint64_t>(std::stoll(row[i]));
        };
        const std::array<std::uint64_t, 7> words{1, 0, word(0), word(1),
                                                 XXH3_64bits(bytes.data(), bytes.size())};
        const auto checksum = static_cast<std::int64_t>(XXH3_64bits(words.data(), sizeof words));
        sql(path, "PRAGMA synchronous = OFF; UPDATE ticks SET inputs = x'" + std::string(hex) +
                      "', checksum = " + std::to_string(checksum) + " WHERE tick = 1");
        return Journal::open(path, {.read_only = true})->info(1);
    }
};

TEST_CASE_METHOD(StoredInputs, "an input takes one byte more than its row", "[journal]") {
    Step step(world);
    step.add(Key{-1, true}).add(Order{{7, 1}, {"go"}}, 2).add(Quit{}, 300);
    CHECK(store(step) == step.inputs());
    CHECK(stored() == "04FF01"
                      "0E021207000000010000000100000002000000676F00"
                      "12AC0200");
    CHECK(stored(2).empty());
}

TEST_CASE_METHOD(StoredInputs, "the floats of an input keep their bits", "[journal]") {
    const std::uint32_t yaw = GENERATE(0x8000'0000U, 0x7FA0'0001U, 0xFFC0'1234U, 1U);
    const std::uint64_t zoom = 0xFFF0'0000'0000'0000 | yaw;
    store(Step(world).add(Look{std::bit_cast<float>(yaw), std::bit_cast<double>(zoom)}));
    const Journal journal = *Journal::open(path, {.read_only = true});
    const Look look = *stele::from_value<Look>(journal.info(1)->inputs.at(0).value);
    CHECK(std::bit_cast<std::uint32_t>(look.yaw) == yaw);
    CHECK(std::bit_cast<std::uint64_t>(look.zoom) == zoom);
}

TEST_CASE_METHOD(StoredInputs, "inputs of any size come back", "[journal]") {
    Order order{{}, std::vector<std::string>(2500, "forward, then left by the old oak tree")};
    order.words[1500].assign(70'000, 'x');
    Step step(world);
    step.add(order).add(Order{}).add(Order{{}, {std::string(5000, '\0')}}, 1);
    CHECK(store(step) == step.inputs());
}

TEST_CASE_METHOD(StoredInputs, "no type's number is taken for JSON or for a stub", "[journal]") {
    stele::Schema more;
    for (int i = 0; i < 70; ++i) more.input("T" + std::to_string(i), stele::Type::structure({}));
    REQUIRE(world.extend(more));
    Journal journal = *Journal::open(path, {.commit_every = 0});
    for (int i = 0; i < 140; ++i) {
        const std::vector<stele::RecordedInput> inputs{
            {"T" + std::to_string(i / 2), Value::object({}), i % 2 == 0 ? 0 : UINT32_MAX}};
        CHECK(journal.info(*journal.record(world.snapshot(), inputs))->inputs == inputs);
    }
}

TEST_CASE_METHOD(StoredInputs, "inputs that pass their checksum are still validated", "[journal]") {
    store(Step(world));
    CHECK(to_string(read_as("040501")->inputs.at(0)) == "Key {dx: 5, down: true}");
    for (const auto& [hex, problem] :
         {std::pair("040502", "a bool is neither 0 nor 1"),
          {"0405", "do not add up"},
          {"1400", "no declared type"},
          {"050501", "no declared type"},
          {"04050104", "do not add up"},
          {"0C0C000000F0000000000000000000", "a handle names a local entity"},
          {"0C0C00000000000000000500000000", "a list runs past its page"},
          {"0C0C00000000000000000500008000", "a large value is missing"},
          {"0C0C00000000000000000500008001010101040400000000"
           "00",
           "a large value has the wrong size"}}) {
        const auto read = read_as(hex);
        CHECK(code_of(read) == ErrorCode::damaged);
        CHECK_THAT(failure(read), mentions("the inputs of tick 1") && mentions(problem));
    }
    std::minstd_rand random(20);
    for (int round = 0; round < 200; ++round) {
        std::string hex =
            "0C0C0000000000000000050000800101020104040000000000010404000000000004FF01";
        hex[random() % hex.size()] = "0123456789ABCDEF"[random() % 16];
        const auto read = read_as(hex);
        CHECK((read || code_of(read) == ErrorCode::damaged));
    }
}

} // namespace test::playback::stored_inputs
