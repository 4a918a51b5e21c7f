// A match between two bots, from ../shared/worlds. Its diffs were computed by another program.
#include "support/catch.hpp"
#include "support/folder.hpp"

#include <stele/stele.hpp>

#include <algorithm>
#include <set>
#include <sstream>

namespace test::match {

/// Each change with its tick, in no order.
using History = std::vector<stele::Value>;
void add_changes(std::map<stele::Entity, History>& histories, stele::Tick tick,
                 std::string_view diff) {
    for (const stele::Change& change : stele::changes_from_json(diff).value()) {
        if (change.op == stele::Change::Op::order) continue;
        histories[change.entity].push_back(stele::Value::list({tick, describe(change)}));
    }
}

History history_of(const Folder& folder, stele::Entity unit) {
    std::map<stele::Entity, History> found;
    std::istringstream lines(folder.run("stele history --json match " + to_string(unit)).out);
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with(R"(  {"tick": )")) continue;
        const std::size_t start = line.find(R"("changes")");
        add_changes(found, std::stoull(line.substr(line.find(':') + 1)),
                    R"({"format": "stele-diff", "version": 1, )" +
                        line.substr(start, line.rfind('}') + 1 - start));
    }
    CHECK(found.size() == 1);
    return found[unit];
}

TEST_CASE("a real match is three times smaller as a journal, and its units' histories agree",
          "[tool]") {
    const std::string packed = STELE_TESTS "/../../shared/worlds/match.tar.zst";
    if (!std::filesystem::exists(packed)) {
        WARN("skipped: there is no ../shared/worlds");
        return;
    }
    const Folder folder;
    REQUIRE(folder.run("tar --zstd -xf '" + packed + "' && stele record match ???.json").out ==
            "recorded ticks 0 to 359\n");

    std::uint64_t saves = 0;
    std::map<stele::Entity, History> expected;
    std::set<stele::Entity> units;
    const stele::Journal journal = *stele::Journal::open(folder / "match", {.read_only = true});
    for (stele::Tick tick = 0; tick < 360; ++tick) {
        const stele::Snapshot world = *journal.at(tick);
        saves += stele::to_bytes(world)->size();
        for (const stele::Entity entity : world.entities()) {
            if (world.get(entity, "Unit")) units.insert(entity);
        }
        const std::string name = std::to_string(1000 + tick).substr(1) + ".diff.json";
        if (tick != 0) add_changes(expected, tick, folder.read(name));
    }
    CHECK(std::filesystem::file_size(folder / "match") * 3 <= saves);

    // Some from the start, and some that came later to slots that had been used.
    REQUIRE(units.size() > 20);
    std::size_t place = 0;
    for (const stele::Entity unit : units) {
        if (place++ % (units.size() / 6) != 0) continue;
        CAPTURE(to_string(unit));
        CHECK(std::ranges::is_permutation(history_of(folder, unit), expected[unit]));
    }
}

} // namespace test::match
