#include "merge/sketch.hpp"

namespace test::key_order {

const std::vector<std::string> keys{"Name.value"};
const std::string by_id = "1v0 Room | 2v0 A in>1v0 | 3v0 B in>1v0 | 4v0 C in>1v0";

std::string changes(const std::string& before, const std::string& after) {
    return to_text(stele::diff_by_key(sketch(before), sketch(after), keys).value());
}

std::string children(const std::string& ours, const std::string& theirs,
                     const stele::Snapshot& base = sketch(by_id)) {
    const stele::Snapshot world =
        stele::merge(base, sketch(ours), sketch(theirs), {.keys = keys}).value().world.value();
    std::string names;
    for (const stele::Entity child : world.sources("in", {1, 0})) names += name_of(world, child);
    return names;
}

TEST_CASE("with a key, an order of children that comes only from ids is no change", "[diff]") {
    CHECK(changes(by_id, "4v0 Room | 3v0 A in>4v0 | 1v0 B in>4v0 | 2v0 C in>4v0").empty());
    CHECK(changes(by_id, "1v0 Room | 5v0 A in>1v0 | 2v0 B in>1v0 | 4v0 C in>1v0 | 3v0 D in>1v0") ==
          changes(by_id, by_id + " | 6v0 D in>1v0"));
}

TEST_CASE("with a key, an order that either world gives is compared", "[diff]") {
    const std::string given = "1v0 Room in<4v0 | 3v0 A in>1v0 | 2v0 B in>1v0 | 4v0 C in>1v0";
    CHECK(!changes(by_id, given).empty());
    CHECK(!changes(given, by_id).empty());
    // No id has changed, so the place of the new child counts.
    CHECK_THAT(changes("1v0 Room | 3v0 B in>1v0", "1v0 Room | 2v0 A in>1v0 | 3v0 B in>1v0"),
               mentions("place 1 of 2"));
}

TEST_CASE("with a key, orders that come only from ids do not conflict", "[merge]") {
    const std::string ours = "1v0 Room | 2v0 B in>1v0 | 3v0 A in>1v0 | 4v0 C in>1v0";
    const std::string theirs = "1v0 Room | 2v0 A in>1v0 | 3v0 C in>1v0 | 4v0 B in>1v0";
    CHECK(children(ours, theirs) == "BAC");
    CHECK(children(ours, theirs, stele::Snapshot()) == "BAC");
    CHECK(children(ours, "1v0 Room | 2v0 D in>1v0 | 3v0 C in>1v0 | 4v0 B in>1v0") == "BCD");
    CHECK(children(ours, "1v0 Room in<4v0 | 2v0 A in>1v0 | 3v0 B in>1v0 | 4v0 C in>1v0") == "CAB");
}

} // namespace test::key_order
