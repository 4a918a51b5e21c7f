// Long lists stay packed in values, and behave as short ones do.
#include "support/allocations.hpp"
#include "support/catch.hpp"

#include <random>

namespace test::packed_lists {

using stele::Entity;
using stele::Snapshot;
using stele::Type;
using stele::TypeKind;
using stele::Value;
using Cells = std::vector<int>;

constexpr Entity holder{1, 0};

Type tile(TypeKind height) { return Type::structure({{"height", height}}); }

Value element_of(const Type& type, int cell) {
    switch (type.kind()) {
    case TypeKind::structure: return Value::object({{"height", cell}});
    case TypeKind::string: return std::to_string(cell);
    default: return cell;
    }
}

Value list_of(const Type& element, const Cells& cells) {
    std::vector<Value> items;
    items.reserve(cells.size());
    for (const int cell : cells) items.push_back(element_of(element, cell));
    return Value::list(std::move(items));
}

/// Null cells leave the holder out.
Snapshot holding(const Type& type, const Value& cells) {
    stele::SnapshotBuilder builder(stele::Schema().component("Grid", type));
    if (!cells.is_null()) {
        builder.spawn(holder).value();
        builder.add(holder, "Grid", Value::object({{"value", cells}})).value();
    }
    return *builder.build();
}

Snapshot grid(const Type& element, const Cells& cells) {
    return holding(Type::list(element), list_of(element, cells));
}

Value cells_in(const Snapshot& world) { return *world.get_field(holder, "Grid", "value"); }

Cells pattern(std::size_t size, std::size_t period = 7) {
    Cells cells(size);
    for (std::size_t i = 0; i < size; ++i) cells[i] = static_cast<int>(i % period);
    return cells;
}

Cells with(Cells cells, std::size_t index, int cell) {
    cells.resize(std::max(cells.size(), index + 1));
    cells[index] = cell;
    return cells;
}

Cells edited(Cells cells, std::mt19937& random) {
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
        // Near either end, so that the sides often meet.
        const auto from_end = static_cast<std::ptrdiff_t>(random() % 6);
        const auto at = random() % 2 == 0 ? cells.begin() + from_end : cells.end() - 3 - from_end;
        const int cell = 200 + static_cast<int>(random() % 3);
        switch (random() % 8) {
        case 0: cells.insert(at, cell); break;
        case 1: cells.erase(at); break;
        case 2: cells.push_back(cell); break;
        case 3: std::iter_swap(at, at + 2); break;
        case 4: std::fill_n(at, 3, cell); break;
        default: *at = cell;
        }
    }
    return cells;
}

TEST_CASE("a packed list reads, compares and changes as any list does", "[packed]") {
    for (const Type& element : {Type(TypeKind::u16), tile(TypeKind::u8), Type(TypeKind::string)}) {
        for (const std::size_t size : {300U, 1024U, 2049U}) {
            const Snapshot world = grid(element, pattern(size));
            const Value plain = list_of(element, pattern(size));
            const Value packed = cells_in(world);
            CHECK(packed.size() == size);
            CHECK(packed.item(size - 1) == plain[size - 1]);
            CHECK_THROWS_AS(packed.item(size), stele::UsageError);
            CHECK(packed == plain);
            CHECK(packed != cells_in(grid(element, with(pattern(size), size - 1, 9))));
            CHECK(to_json(packed) == to_json(plain));
            CHECK(holding(Type::list(element), packed).hash() == world.hash());

            Value copy = packed;
            const Value& first = std::as_const(copy)[0];
            copy[0] = element_of(element, 9);
            CHECK(first == element_of(element, 9));
            CHECK(Value(copy) == list_of(element, with(pattern(size), 0, 9)));
            CHECK(std::ranges::equal(packed.items(), plain.items()));
        }
    }
}

TEST_CASE("a packed list is checked against the type that it is written as", "[packed]") {
    const Value wide = cells_in(grid(TypeKind::u16, pattern(5000)));
    CHECK(holding(Type::list(TypeKind::u8), wide).hash() ==
          grid(TypeKind::u8, pattern(5000)).hash());

    stele::SnapshotBuilder builder(stele::Schema()
                                       .resource("Narrow", Type::list(TypeKind::u8))
                                       .resource("Fixed", Type::array(TypeKind::u16, 4000)));
    const Value high = cells_in(grid(TypeKind::u16, with(pattern(5000), 3000, 256)));
    CHECK_THAT(failure(builder.set_resource("Narrow", Value::object({{"value", high}}))),
               mentions("value[3000]: 256 does not fit u8"));
    CHECK_THAT(failure(builder.set_resource("Fixed", Value::object({{"value", wide}}))),
               mentions("expected 4000 elements, found 5000"));
}

TEST_CASE("an error deep in a long JSON list has its place", "[packed]") {
    const auto error_with = [](const Type& type, const Value& cells, const std::string& wrong) {
        std::string text = to_json(holding(type, cells));
        return failure(stele::from_json(text.replace(text.find("123"), 3, wrong)));
    };
    const Cells cells = with(pattern(5000), 4000, 123);
    const Type tiles = Type::list(tile(TypeKind::u8));
    const Value heights = list_of(tiles.element(), cells);
    CHECK_THAT(error_with(tiles, heights, "\n\n  256"), mentions("column 3"));
    CHECK_THAT(error_with(tiles, heights, "256"),
               mentions("value[4000].height of 1v0: 256 does not fit"));
    CHECK_THAT(error_with(tiles, heights, R"(1, "height": 2)"), mentions("duplicate key"));

    std::vector<Value> sets(5000, Value::list({1}));
    sets[4000] = Value::list({1, 123});
    CHECK_THAT(error_with(Type::list(Type::set(TypeKind::u8)), Value::list(sets), "1"),
               mentions("value[4000] of 1v0: the key 1 is given twice"));
}

TEST_CASE("packed and plain lists give the same diffs and merges", "[packed]") {
    // At these lengths a list of u8 is plain, and one of u64 is packed.
    std::mt19937 random(18);
    std::size_t conflicts = 0;
    constexpr std::size_t rounds = 120;
    for (std::size_t round = 0; round < rounds; ++round) {
        const Cells base = pattern(40 + random() % 20, round % 2 == 0 ? 7 : 200);
        const Cells ours = edited(base, random);
        const Cells theirs = edited(base, random);
        const auto outcome = [&](TypeKind width) {
            const Type element = round % 3 == 0 ? tile(width) : Type(width);
            const Snapshot before = grid(element, base);
            const Snapshot after = grid(element, ours);
            const stele::Diff changes = stele::diff(before, after);
            const stele::Merge merged = *stele::merge(before, after, grid(element, theirs),
                                                      {.prefer = stele::Side::theirs});
            conflicts += merged.conflicts.empty() ? 0U : 1U;
            return to_text(changes) + to_json(changes) + to_json(merged) + to_text(*merged.world);
        };
        CAPTURE(round);
        REQUIRE(outcome(TypeKind::u8) == outcome(TypeKind::u64));
    }
    CHECK(conflicts > rounds / 10);
    CHECK(conflicts < rounds * 2);
}

TEST_CASE("edits on either side of a range's end are merged and patched", "[packed]") {
    const Cells base = pattern(3072);
    for (const Type& element : {Type(TypeKind::u16), Type(TypeKind::string)}) {
        const Snapshot before = grid(element, base);
        for (const auto& [own, other] : {std::pair(1023U, 1024U), {2048U, 0U}, {3071U, 3072U}}) {
            const Snapshot theirs = grid(element, with(base, other, 9));
            const stele::Merge merged =
                *stele::merge(before, grid(element, with(base, own, 8)), theirs);
            CHECK(merged.world->hash() == grid(element, with(with(base, own, 8), other, 9)).hash());
            const auto changes = stele::changes_from_json(to_json(stele::diff(before, theirs)));
            CHECK(stele::patch(before, *changes)->hash() == theirs.hash());
        }
    }
}

TEST_CASE("no command makes a value of each cell of a large list", "[packed]") {
    constexpr std::size_t size = 40'000;
    const Cells cells = pattern(size);
    const Snapshot base = grid(TypeKind::u8, cells);
    const Snapshot painted = grid(TypeKind::u8, with(cells, 5, 9));
    const Snapshot repainted = grid(TypeKind::u8, with(cells, 5, 8));
    const Snapshot longer = grid(TypeKind::u8, with(cells, size, 9));
    const Snapshot longest = grid(TypeKind::u8, with(cells, size + 1, 8));
    const Snapshot empty = holding(Type::list(TypeKind::u8), {});
    const auto stays_packed = [](const auto& action) {
        return largest_allocation_in(action) < size * sizeof(Value) / 4;
    };

    CHECK(stays_packed([&] { (void)to_text(base); }));
    CHECK(stays_packed([&] { CHECK(stele::from_json(to_json(base))->hash() == base.hash()); }));
    CHECK(stays_packed([&] { CHECK(base.get_field(holder, "Grid", "value[39999]") == Value(1)); }));
    for (const Snapshot& other : {painted, longer, empty}) {
        CHECK(stays_packed([&] {
            const stele::Diff changes = stele::diff(base, other);
            CHECK(to_text(changes).size() < 300);
            CHECK(stele::patch(base, *stele::changes_from_json(to_json(changes)))->hash() ==
                  other.hash());
        }));
    }
    for (const Snapshot& theirs : {base, repainted, longer, empty}) {
        CHECK(stays_packed([&] { (void)to_json(*stele::merge(base, painted, theirs)); }));
    }
    const stele::Decisions both{
        {stele::merge(base, longer, longest)->conflicts.at(0).id, stele::Both{}}};
    CHECK(stays_packed(
        [&] { CHECK(stele::merge(base, longer, longest, {.decisions = both})->world); }));
}

TEST_CASE("text can be taken in pieces", "[packed]") {
    const Snapshot world = grid(TypeKind::u8, pattern(60'000));
    std::string text;
    const stele::TextSink sink = [&](std::string_view piece) {
        CHECK(piece.size() < 100'000);
        text += piece;
    };
    stream_text(world, sink);
    stream_json(world, sink);
    CHECK(text == to_text(world) + to_json(world));
}

TEST_CASE("a migration leaves a list packed unless it looks into it", "[packed]") {
    constexpr std::size_t size = 20'000;
    const Snapshot save = grid(tile(TypeKind::u8), pattern(size));
    const auto load = [&](const std::function<void(Value&)>& change) {
        stele::Schema schema;
        schema.set_version(2).component("Grid", Type::list(tile(TypeKind::u8)));
        schema.migration(2, [&](stele::Migration& old) { change(*old.find(holder, "Grid")); });
        return stele::World(schema).restore(save);
    };
    CHECK(largest_allocation_in([&] {
              load([&](Value& whole) { CHECK(whole["value"].size() == size); }).value();
          }) < size * sizeof(Value) / 4);
    CHECK_THAT(failure(load([](Value& whole) { (void)whole["value"].item(2000).find("hieght"); })),
               mentions(R"(did you mean "height"?)"));
}

} // namespace test::packed_lists
