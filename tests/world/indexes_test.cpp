#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/folder.hpp"

#include <chrono>
#include <cmath>
#include <thread>

namespace test::indexes {

using stele::Entity;
using stele::Schema;
using stele::Type;
using stele::TypeKind;
using stele::Value;
using stele::World;

// clang-format off
struct Bits { std::uint64_t high = 0, low = 0; };      STELE_FIELDS(Bits, high, low);
struct Guid { Bits value; };                           STELE_FIELDS(Guid, value);
struct Cell { int x = 0, y = 0; };                     STELE_FIELDS(Cell, x, y);
struct Label { std::string text; int size = 0; };      STELE_FIELDS(Label, text, size);
struct Owned { Entity owner; };                        STELE_FIELDS(Owned, owner);
struct Marker { int number = 0; };                     STELE_FIELDS(Marker, number);
struct Tired {};
struct Near {};
enum class Team : std::uint8_t { red, blue };          STELE_ENUM(Team, red, blue);
struct Padded { bool flag = false; double weight = 0; Team team{}; int cache = 0; };
STELE_FIELDS(Padded, flag, weight, team, transient(cache));
struct Person { std::string first, last; std::array<std::string, 2> titles; std::uint8_t code[3]{}; };
STELE_FIELDS(Person, first, last, titles, code);
struct Unit : Cell { std::vector<int> orders; Bits id; std::optional<int> rank; };
STELE_FIELDS(Unit, base(Cell), orders, id, rank);
enum class Status : std::uint8_t { wet = 1, hot = 2 };  STELE_FLAGS(Status, wet, hot);
struct Odd { Status now{}, next{}; std::chrono::seconds wait{}; std::u16string word; std::tuple<int, float> both; };
STELE_FIELDS(Odd, now, next, wait, word, both);
struct Code { int number = 0; };
struct Asset { int number = 0; };
/// Counts how often an index reads it.
struct Counted { int number = 0; static inline std::size_t reads = 0; };
// clang-format on

/// Looks its own key up as it goes.
struct Curious {
    int number = 0;
    std::function<void()> on_end;
    Curious() = default;
    Curious(int with, std::function<void()> call) : number(with), on_end(std::move(call)) {}
    Curious(Curious&& other) noexcept
        : number(other.number), on_end(std::exchange(other.on_end, nullptr)) {}
    ~Curious() {
        if (on_end) on_end();
    }
};
STELE_FIELDS(Curious, number, skip_rest());

} // namespace test::indexes

template <> struct stele::Adapter<test::indexes::Code> {
    static constexpr bool depends_only_on_value = true;
    static test::indexes::Cell save(const test::indexes::Code& code, Context) {
        return {code.number / 10, code.number % 10};
    }
    static Result<test::indexes::Code> load(test::indexes::Cell saved, Context) {
        return test::indexes::Code{saved.x * 10 + saved.y};
    }
};

template <> struct stele::Adapter<test::indexes::Asset> {
    static int save(const test::indexes::Asset& asset, Context) { return asset.number; }
    static Result<test::indexes::Asset> load(int saved, Context) {
        return test::indexes::Asset{saved};
    }
};

template <> struct stele::Adapter<test::indexes::Counted> {
    static constexpr bool depends_only_on_value = true;
    static int save(const test::indexes::Counted& counted, Context) {
        ++test::indexes::Counted::reads;
        return counted.number;
    }
    static Result<test::indexes::Counted> load(int saved, Context) {
        return test::indexes::Counted{saved};
    }
};

namespace test::indexes {
namespace {

Schema plain_schema() {
    Schema schema;
    schema.component<Guid>("Guid").component<Cell>("Cell").component<Label>("Label");
    schema.component<Owned>("Owned").component<Tired>("Tired").relation<Near>("Near");
    schema.transient("view").component<Marker>("Marker");
    return schema;
}

Schema indexed_schema() {
    Schema schema = plain_schema();
    schema.unique_index<&Guid::value>().index<Cell>().index<&Label::text>();
    schema.index<&Owned::owner>().index<&Marker::number>();
    return schema;
}

struct Indexed {
    World world{indexed_schema(), {.check_stale_writes = false, .threads = 3}};
    stele::Index<Bits> guids = world.index<&Guid::value>();
    stele::Index<Cell> cells = world.index<Cell>();
    stele::Index<std::string> labels = world.index<&Label::text>();

    [[nodiscard]] Entities in(int x, int y) const { return listed(cells.all({x, y})); }
    /// Entity `i` is in the cell {i, 0}.
    Entities spawn_row(std::size_t count) {
        return stele::Template(world).spawn_many(count, [](std::size_t i) {
            return Cell{static_cast<int>(i), 0};
        });
    }
};

/// A world of `count` entities with the keys from 0 up, whose index counts the keys that it reads.
struct Counting {
    static constexpr int count = 4000;
    World world{Schema().component<Counted>("Counted").component<Tired>("Tired").index<Counted>(),
                {.check_stale_writes = false}};
    Entities all = stele::Template(world).spawn_many(
        count, [](std::size_t i) { return Counted{static_cast<int>(i)}; });
    stele::Index<Counted> index = world.index<Counted>();

    std::size_t reads_in(stele::detail::FunctionRef<void()> work) const {
        (void)index.find({0});
        Counted::reads = 0;
        work();
        return Counted::reads;
    }
};

} // namespace

TEST_CASE_METHOD(Indexed, "an index finds entities by a field, in the order of their ids",
                 "[index]") {
    const Entity first = world.spawn(Guid{{1, 2}}, Cell{3, 4}, Label{"imp"});
    const Entity second = world.spawn(Cell{0, 0}, Owned{first});
    const Entity third = world.spawn(Guid{{2, 1}}, Cell{3, 4});
    world.set(second, Cell{3, 4});

    CHECK(guids.find({1, 2}) == first);
    CHECK(guids.find({2, 1}) == third);
    CHECK(!guids.contains({1, 1}));
    CHECK(!guids.contains({0, 0}));
    CHECK(in(3, 4) == Entities{first, second, third});
    CHECK(cells.count({3, 4}) == 3);
    CHECK(cells.all({0, 0}).empty());
    CHECK(labels.find("imp") == first);
    CHECK(labels.find(std::string("im")) == Entity());
    CHECK(world.index<&Owned::owner>().find(first) == second);
    CHECK(world.index("Cell").find(Value::object({{"x", 3}, {"y", 4}})) == first);
    CHECK(world.index("Label", "text").find("imp") == first);
    CHECK(world.index("Label", "[\"text\"]").find("imp") == first);
}

TEST_CASE_METHOD(Indexed, "an index follows every way of writing a key", "[index]") {
    const Entity entity = world.spawn(Tired{});
    int x = 0;
    const auto moves = [&](stele::detail::FunctionRef<void(int)> write) {
        write(++x);
        return in(x - 1, 0).empty() && in(x, 0) == Entities{entity} && world.check();
    };
    const auto writing = world.query<Cell>();
    CHECK(moves([&](int to) { world.add(entity, Cell{to, 0}); }));
    CHECK(moves([&](int to) { world.set(entity, Cell{to, 0}); }));
    CHECK(moves([&](int to) { world.set(entity, "Cell", Value::object({{"x", to}})); }));
    CHECK(moves([&](int to) { world.set_field(entity, "Cell", "x", to); }));
    CHECK(moves([&](int to) { world.edit<Cell>(entity)->x = to; }));
    CHECK(moves([&](int to) { writing.each([&](Cell& cell) { cell.x = to; }); }));
    CHECK(moves([&](int to) { writing.par_each([&](Cell& cell) { cell.x = to; }); }));
    CHECK(moves(
        [&](int to) { writing.each_span([&](auto, std::span<Cell> table) { table[0].x = to; }); }));
    CHECK(moves([&](int to) {
        world.query<stele::Lookup<Cell>>().each([&](Cell& cell) { cell.x = to; });
    }));
    CHECK(moves([&](int to) {
        world.relation<Near>().add(world.spawn(), entity);
        world.query<>().each_pair<Near, Cell>([&](Entity, Entity, Cell& cell) { cell.x = to; });
    }));
    CHECK(moves([&](int to) {
        writing.batch().add(Cell{to, 0}, stele::IfPresent::replace).apply();
    }));
    CHECK(moves([&](int to) {
        stele::Commands commands(world);
        commands.set(entity, Cell{to, 0});
        commands.apply();
    }));

    world.remove<Cell>(entity);
    CHECK(in(x, 0).empty());
    const Entities many = world.spawn_many(3, Cell{7, 7});
    CHECK(in(7, 7) == many);
    world.despawn(many[0]);
    const Entity tenant = world.spawn(Cell{7, 7});
    CHECK(in(7, 7) == Entities{tenant, many[1], many[2]});
    writing.batch().remove<Cell>().apply();
    CHECK(in(7, 7).empty());
}

TEST_CASE_METHOD(Indexed, "an import can look entities up, and its own are found", "[index]") {
    World level(plain_schema());
    const Entity door = level.spawn(Guid{{0, 1}});
    const Entity key = level.spawn(Guid{{0, 2}}, Owned{door});
    const stele::Snapshot part =
        stele::extract(level.snapshot(), Entities{key}, stele::Outside::keep).value();

    world.spawn();
    const Entity ours = world.spawn(Guid{{0, 1}});
    const auto resolve = [&](Entity outside) {
        return guids.find(level.get<Guid>(outside)->value);
    };
    const Entity copy = world.import(part, {.resolve = resolve}).value()[key];
    CHECK(guids.find({0, 2}) == copy);
    CHECK(world.index<&Owned::owner>().find(ours) == copy);
}

TEST_CASE_METHOD(Indexed, "a reference can be written between any look-ups", "[index]") {
    const Entities all = spawn_row(3000);
    world.query<Cell>().each([](Cell&) {});
    std::vector<Cell*> kept;
    kept.reserve(16);
    for (std::size_t i = 0; i < 16; ++i) kept.push_back(world.edit<Cell>(all[i]));
    for (int round = 1; round < 40; ++round) {
        for (int i = 0; i < 500; ++i) (void)cells.find({i, 0});
        const auto which = static_cast<std::size_t>(round) % kept.size();
        kept[which]->y = round;
        CHECK(cells.find({kept[which]->x, round}) == all[which]);
        if (round % 8 == 0) (void)world.snapshot();
    }
    CHECK(world.check());

    const Entity named = world.spawn(Label{"a"}, Guid{});
    Bits& bits = world.edit<Guid>(named)->value;
    for (std::uint64_t* half : {&bits.high, &bits.low}) {
        for (int i = 0; i < 3; ++i) CHECK(guids.find(bits) == named);
        ++*half;
        CHECK(guids.find(bits) == named);
    }
    auto* label = world.edit<Label>(named);
    for (const char* text : {"b", "c", "a rather longer text than those"}) {
        CHECK(!labels.contains(text));
        label->text = text;
        CHECK(labels.find(text) == named);
    }
}

TEST_CASE_METHOD(Indexed, "a loop finds the keys that it has written so far", "[index]") {
    constexpr int count = 3000;
    spawn_row(count);
    int moved = 0;
    // Each takes the first free cell of the next row, and looks before and after.
    const auto advance = [&](Entity entity, Cell& cell) {
        const Cell next{moved, cell.y + 1};
        if (cells.contains(next) || (moved != 0 && !cells.contains({moved - 1, next.y}))) return;
        cell = next;
        if (cells.find(next) == entity) ++moved;
    };
    world.query<Cell>().each(advance);
    CHECK(std::exchange(moved, 0) == count);
    for (auto [entity, cell] : world.query<Cell>()) advance(entity, cell);
    CHECK(std::exchange(moved, 0) == count);
    world.query<Cell>().sorted_by(&Cell::x).each(advance);
    CHECK(std::exchange(moved, 0) == count);

    world.query<Cell>().truncate(100);
    world.query<Cell>().each([&](Entity entity, Cell& cell) {
        world.query<Cell>().each([&](const Cell& other) { (void)cells.find(other); });
        advance(entity, cell);
    });
    CHECK(std::exchange(moved, 0) == 100);
    world.query<Cell>().each_span([&](std::span<const Entity> rows, std::span<Cell> table) {
        for (std::size_t i = rows.size(); i-- > 0;) advance(rows[i], table[i]);
    });
    CHECK(moved == 100);
    CHECK(world.check());
}

TEST_CASE_METHOD(Indexed, "old references that are written between look-ups are followed",
                 "[index]") {
    const Entities all = spawn_row(300);
    std::vector<Cell*> kept;
    world.query<Cell>().each([&](Cell& cell) { kept.push_back(&cell); });
    std::size_t found = 0;
    for (std::size_t i = 0; i < kept.size(); ++i) {
        if (!cells.contains({kept[i]->x, 1})) kept[i]->y = 1;
        if (cells.find(*kept[i]) == all[i]) ++found;
    }
    CHECK(found == all.size());
    CHECK(world.check());
}

TEST_CASE_METHOD(Indexed, "a write that look-ups may have missed is always reported", "[index]") {
    const Entities all = spawn_row(2000);
    const stele::Snapshot start = world.snapshot();
    Cell* old = world.edit<Cell>(all[0]);
    for (const Entity entity : all) (void)world.edit<Cell>(entity);
    for (int i = 0; i < 100; ++i) (void)cells.find({i, 0});
    old->y = 1;
    CHECK_THAT(failure(world.check()), mentions("a key in Cell of 1v0 was written through an old"));

    int look_ups = 1;
    Entities expected{all[0]};
    SECTION("by a later look-up") { look_ups = 10'000; }
    SECTION("after a structural change") { world.spawn(); }
    SECTION("after another edit") { (void)world.edit<Cell>(all[0]); }
    SECTION("after a loop") {
        world.query<Cell>().each([](Cell&) {});
    }
    SECTION("after a set") { world.set(all[0], Cell{0, 1}); }
    SECTION("after a despawn") { world.despawn(std::exchange(expected, {})[0]); }
    SECTION("after a rollback") {
        REQUIRE(world.restore(start));
        expected.clear();
    }
    CHECK_THAT(misuse([&] {
                   while (look_ups-- != 0) (void)cells.find({0, 0});
               }),
               mentions("call edit again"));
    CHECK(in(0, 1) == expected);
    CHECK(world.check());
}

TEST_CASE_METHOD(Counting, "the keys that an index reads follow the change", "[index]") {
    const auto look_up_all = [&] {
        for (int i = 0; i < count; ++i) (void)index.find({i});
    };
    // A look-up reads its own key, and those that are watched.
    CHECK(reads_in(look_up_all) == count);
    constexpr std::size_t linear = std::size_t{30} * count;
    SECTION("edits and then look-ups") {
        CHECK(reads_in([&] {
                  for (const Entity entity : all) ++world.edit<Counted>(entity)->number;
                  look_up_all();
              }) < linear);
    }
    SECTION("edits between look-ups") {
        CHECK(reads_in([&] {
                  for (const Entity entity : all) {
                      (void)index.find({++world.edit<Counted>(entity)->number});
                  }
              }) < linear);
    }
    SECTION("look-ups in a loop and after it") {
        CHECK(reads_in([&] {
                  world.query<Counted>().each(
                      [&](Counted& each) { (void)index.find({++each.number}); });
                  look_up_all();
              }) < linear);
    }
    SECTION("observers of queued removals") {
        world.on_remove<Counted>([&](Entity, const Counted& going) { (void)index.find(going); });
        CHECK(reads_in([&] {
                  world.query<>().each([&](Entity entity) { world.remove<Counted>(entity); });
              }) < linear);
    }
    SECTION("structural changes") {
        CHECK(reads_in([&] {
                  world.add<Tired>(all[0]);
                  world.despawn(all[1]);
                  (void)index.find(*world.get<Counted>(world.spawn(Counted{-1})));
              }) == 2);
    }
    SECTION("a rollback") {
        const stele::Snapshot before = world.snapshot();
        world.set(all[0], Counted{-1});
        REQUIRE(world.restore(before));
        Counted::reads = 0;
        CHECK(index.find({0}) == all[0]);
        CHECK(Counted::reads == 1024 + 1);
    }
}

TEST_CASE_METHOD(Indexed, "under a lock an index agrees with get", "[index]") {
    const Entities all = spawn_row(3);
    const Entity bare = world.spawn();
    Entity spawned;
    const auto agrees = [&] {
        return in(0, 0).empty() && in(1, 0).empty() && in(5, 5) == Entities{all[1], bare, spawned};
    };
    {
        const stele::Lock lock = world.lock();
        world.remove<Cell>(all[0]);
        world.set(all[1], Cell{5, 5});
        world.despawn(all[2]);
        world.add(bare, Cell{5, 5});
        spawned = world.spawn(Cell{4, 5});
        CHECK(in(4, 5) == Entities{spawned});
        world.edit<Cell>(spawned)->x = 5;
        CHECK(agrees());
        CHECK(in(2, 0) == Entities{all[2]});
    }
    CHECK(agrees());
    CHECK(in(2, 0).empty());

    stele::Commands commands(world);
    const Entity waiting = commands.spawn(Cell{9, 9});
    CHECK(in(9, 9) == Entities{waiting});
    commands.clear();
    CHECK(in(9, 9).empty());
}

TEST_CASE_METHOD(Indexed, "an observer finds the entity that it is told of", "[index]") {
    Entities found;
    const auto look = [&](Entity, const Guid& guid) { found.push_back(guids.find(guid.value)); };
    world.on_add<Guid>(look);
    world.on_remove<Guid>(look);
    const Entity entity = world.spawn(Guid{{0, 1}});
    {
        const stele::Lock lock = world.lock();
        world.remove<Guid>(entity);
        world.add(entity, Guid{{0, 2}});
        CHECK(!guids.contains({0, 1}));
    }
    world.despawn(entity);
    CHECK(found == Entities(4, entity));
}

TEST_CASE("observers' look-ups agree with get around a value that is set and removed", "[index]") {
    World world(Schema().component<Cell>("Cell").relation<Marker>("Marker").index<Cell>());
    const Entities all = world.spawn_many(2);
    const Entity subject = world.spawn(Cell{1, 1});
    auto markers = world.relation<Marker>();
    markers.add(all[0], all[1], {});
    Entities found;
    world.on_pair<Marker>([&](const stele::Event<Marker>&) {
        found.push_back(world.index<Cell>().find(*world.get<Cell>(subject)));
    });
    {
        const stele::Lock lock = world.lock();
        markers.add(all[1], all[0], {});
        world.remove<Cell>(subject);
        world.set(subject, Cell{5, 5});
        world.remove<Cell>(subject);
        // This one is made at once, and the first when the lock ends.
        markers.set(all[0], all[1], {1});
    }
    CHECK(found == Entities(2, subject));
}

TEST_CASE("a component's destructor can look up", "[index]") {
    std::vector<std::size_t> counts;
    World world(Schema().component<Curious>("Curious").index<&Curious::number>());
    const auto look = [&] { counts.push_back(world.index<&Curious::number>().count(1)); };
    const Entity first = world.spawn(Curious(1, look));
    const Entity second = world.spawn(Curious(1, look));
    world.despawn(first);
    CHECK(counts == std::vector<std::size_t>{1});
    world.query<>().each([&] { world.set(second, Curious(2, look)); });
    CHECK(world.index<&Curious::number>().find(2) == second);
}

TEST_CASE_METHOD(Indexed, "an answer stays as it was while the world changes", "[index]") {
    for (const std::size_t count : {5U, 16U, 17U, 500U}) {
        const Entities crowd = world.spawn_many(count, Cell{1, 1});
        Entities visited;
        for (const Entity entity : cells.all({1, 1})) {
            CHECK(cells.find({1, 1}) == entity);
            world.despawn(visited.emplace_back(entity));
        }
        CHECK(visited == crowd);
    }
    const Entities crowd = world.spawn_many(100, Cell{2, 2});
    stele::Found kept = cells.all({2, 2});
    const stele::Found copy = kept;
    world = World(plain_schema());
    kept = stele::Found(std::move(kept));
    CHECK(listed(kept) == crowd);
    CHECK(listed(copy) == crowd);
}

TEST_CASE_METHOD(Indexed, "a crowded key keeps its order as entities come and go", "[index]") {
    const Entities all = world.spawn_many(60, Cell{});
    std::set<Entity> expected(all.begin(), all.end());
    std::uint32_t random = 1;
    for (int step = 0; step < 3000; ++step) {
        random = random * 1664525 + 1013904223;
        const Entity entity = all[(random >> 8) % all.size()];
        // The group grows and shrinks in turn, past the size at which it changes its form.
        const bool joins = (random >> 24) % 10 < (step / 300 % 2 == 0 ? 1U : 8U);
        world.set(entity, Cell{joins ? 0 : 1, 0});
        joins ? void(expected.insert(entity)) : void(expected.erase(entity));
        REQUIRE(cells.find({}) == (expected.empty() ? Entity() : *expected.begin()));
        if (step % 41 == 0) {
            const auto firsts =
                std::size_t{cells.contains({0, 0})} + std::size_t{cells.contains({1, 0})};
            REQUIRE(cells.duplicates().size() == all.size() - firsts);
        }
        if (step % 37 == 0) REQUIRE(in(0, 0) == listed(expected));
    }
}

TEST_CASE_METHOD(Indexed, "an index is right after a rollback and a load", "[index]") {
    const Folder folder;
    const Entities all = spawn_row(2500);
    world.add(all[7], Label{"seven"});
    const stele::Snapshot before = world.snapshot();
    REQUIRE(stele::save(world, folder / "a.stele"));

    world.despawn(all[7]);
    world.edit<Cell>(all[2000])->y = 1;
    const Entity added = world.spawn(Cell{7, 0}, Label{"seven"});
    CHECK(labels.find("seven") == added);
    Entity in_hook;
    world.on_restore([&] { in_hook = labels.find("seven"); });
    REQUIRE(world.restore(before));
    CHECK(in_hook == all[7]);
    CHECK(in(7, 0) == Entities{all[7]});
    CHECK(in(2000, 0) == Entities{all[2000]});
    CHECK(in(2000, 1).empty());

    Indexed other;
    REQUIRE(other.world.restore(stele::load(folder / "a.stele").value()));
    CHECK(other.in(2499, 0) == Entities{all[2499]});
    CHECK(other.labels.find("seven") == all[7]);
}

TEST_CASE_METHOD(Indexed, "an index is right after a migration", "[index]") {
    World old(Schema().component("Cell", Type::structure({{"x", TypeKind::i8}})));
    const Entity entity = old.spawn();
    old.add(entity, "Cell", Value::object({{"x", 9}}));
    world.spawn(Cell{1, 1});
    CHECK(cells.contains({1, 1}));
    REQUIRE(world.restore(old.snapshot()));
    CHECK(in(9, 0) == Entities{entity});
    CHECK(in(1, 1).empty());
}

TEST_CASE_METHOD(Indexed, "extending a world adds indexes and keeps its handles", "[index]") {
    const Entity entity = world.spawn(Cell{1, 2}, Label{"a", 5});
    auto* earlier = world.edit<Label>(entity);
    REQUIRE(world.extend(Schema().component<Label>("Label").index<&Label::size>()));
    CHECK(world.index<&Label::size>().find(5) == entity);
    earlier->size = 6;
    CHECK(world.index<&Label::size>().find(6) == entity);
    CHECK(in(1, 2) == Entities{entity});
    CHECK_THAT(failure(world.extend(Schema().component<Cell>("Cell").unique_index<Cell>())),
               mentions("the index on Cell is already declared as not unique"));

    Schema mod = Schema::for_module("magic", 1);
    mod.component("Mana", TypeKind::i32).index("Mana", "value");
    World modded(plain_schema());
    REQUIRE(modded.extend(mod));
    const Entity mage = modded.spawn(Cell{8, 8});
    modded.add(mage, "Mana", Value::object({{"value", 30}}));
    REQUIRE(world.restore(modded.snapshot()));
    REQUIRE(world.extend(mod));
    CHECK(world.index("Mana", "value").find(30) == mage);
    CHECK(in(8, 8) == Entities{mage});
}

TEST_CASE_METHOD(Indexed, "transient types and local entities are indexed", "[index]") {
    const auto markers = world.index<&Marker::number>();
    const stele::Snapshot empty = world.snapshot();
    const Entity local = world.spawn_local(Marker{1});
    const Entity saved = world.spawn(Marker{1});
    CHECK(listed(markers.all(1)) == Entities{saved, local});
    REQUIRE(world.restore(empty, {.keep_transient = true}));
    CHECK(listed(markers.all(1)) == Entities{local});
    REQUIRE(world.restore(empty));
    CHECK(markers.count(1) == 0);
}

TEST_CASE_METHOD(Indexed, "a unique index keeps duplicates and reports them", "[index]") {
    const Entity first = world.spawn(Guid{{0, 1}});
    const Entity second = world.spawn(Guid{{0, 2}});
    CHECK(guids.duplicates().empty());
    world.edit<Guid>(first)->value.low = 2;

    Indexed reloaded;
    REQUIRE(reloaded.world.restore(world.snapshot()));
    for (const Indexed* each : {static_cast<Indexed*>(this), &reloaded}) {
        CHECK(failure(each->world.check()) ==
              "1v0 and 2v0 have the same Guid.value, but its index is unique");
        CHECK(each->guids.find({0, 2}) == first);
        CHECK(each->guids.duplicates() == Entities{second});
    }
    world.despawn(first);
    CHECK(guids.find({0, 2}) == second);
    CHECK(world.check());
}

TEST_CASE("an index is no part of files, the hash or the schema's description", "[index]") {
    CHECK(indexed_schema() == plain_schema());
    CHECK(indexed_schema().fingerprint() == plain_schema().fingerprint());
    World with(indexed_schema());
    World without(plain_schema());
    for (World* world : {&with, &without}) world->spawn(Cell{1, 2}, Label{"a"});
    CHECK(with.index<Cell>().contains({1, 2}));
    CHECK(to_bytes(with.snapshot()).value() == to_bytes(without.snapshot()).value());
}

TEST_CASE("keys are equal by value", "[index]") {
    Schema schema;
    schema.component<Padded>("Padded").index<Padded>().index<&Padded::weight>();
    schema.component<Person>("Person").index<Person>().index<&Person::code>();
    schema.index("Person", "titles[1]").component<Team>("Team").index<Team>();
    schema.component<Unit>("Unit").index<Unit, &Unit::y>().index("Unit", "id.low");
    schema.component<Code>("Code").index<Code>().index("Code", "y");
    schema.component<Odd>("Odd").index<Odd>().index<&Odd::now>().index<&Odd::wait>();
    schema.component<std::string>("Text").index<std::string>();
    World world(schema);

    SECTION("both zeros are one key, and so are all NaNs") {
        const Entity zero = world.spawn(Padded{true, -0.0, Team::blue, 7});
        const Entity nan = world.spawn(Padded{true, -std::nan("5")});
        CHECK(world.index<&Padded::weight>().find(0.0) == zero);
        CHECK(world.index<&Padded::weight>().find(std::nan("")) == nan);
        CHECK(world.index<Padded>().find({true, 0.0, Team::blue, 8}) == zero);
        CHECK(!world.index<Padded>().contains({true, 0.0, Team::red}));
        CHECK(world.index("Padded").find(Value::object({{"flag", true}, {"team", "blue"}})) ==
              zero);
    }
    SECTION("strings do not run into one another") {
        const std::string tome(5000, 'x');
        const Entity first = world.spawn(Person{"ab", "c", {"", tome}, {1, 2, 3}});
        const Entity second = world.spawn(Person{"a", "bc", {"", tome}, {1, 2, 3}});
        CHECK(listed(world.index<Person>().all(*world.get<Person>(second))) == Entities{second});
        CHECK(listed(world.index("Person").all(*world.get(first, "Person"))) == Entities{first});
        CHECK(world.index("Person", "titles[1]").count(tome) == 2);
        CHECK(world.index<&Person::code>().count({1, 2, 3}) == 2);
    }
    SECTION("flags, times, tuples and wide strings are keys") {
        const Odd odd{Status::wet, {}, std::chrono::seconds(3), u"hi", {1, 0.0F}};
        const Entity first = world.spawn(Odd{{}, Status::wet, odd.wait, odd.word, odd.both});
        const Entity second = world.spawn(odd);
        CHECK(world.index<Odd>().find(odd) == second);
        CHECK(world.index("Odd").find(*world.get(second, "Odd")) == second);
        CHECK(world.index<&Odd::now>().find({}) == first);
        CHECK(world.index<&Odd::now>().find(Status::wet) == second);
        CHECK(world.index<&Odd::wait>().count(std::chrono::seconds(3)) == 2);
    }
    SECTION("a key can lie in a base, a struct or what an adapter saves") {
        const Entity entity =
            world.spawn(Unit{{1, 2}, {}, {3, 4}, {}}, Code{56}, Team::blue, std::string("hi"));
        CHECK(world.index<Unit, &Unit::y>().find(2) == entity);
        CHECK(world.index("Unit", "id.low").find(4) == entity);
        CHECK(world.index<Code>().find({56}) == entity);
        CHECK(world.index("Code", "y").find(6) == entity);
        CHECK(world.index<Team>().find(Team::blue) == entity);
        CHECK(world.index<std::string>().find("hi") == entity);
    }
}

TEST_CASE("run-time types are indexed by path", "[index]") {
    const Type point = Type::structure({{"x", TypeKind::f32}, {"y", TypeKind::i16}});
    Schema schema;
    schema.component("Flat", Type::structure({{"a", TypeKind::u8}, {"at", Type::array(point, 2)}}));
    schema.component("Deep", Type::structure({{"tags", Type::list(TypeKind::string)},
                                              {"name", TypeKind::string},
                                              {"at", point}}));
    schema.index("Flat", "at[1]")
        .index("Flat", "at[1].y")
        .index("Deep", "name")
        .index("Deep", "at");
    World world(schema);
    const Entity entity = world.spawn();
    world.add(entity, "Flat");
    world.add(entity, "Deep",
              Value::object({{"tags", Value::list({"one", "two"})}, {"name", "imp"}}));
    const Value at = Value::object({{"x", 1.5F}, {"y", -2}});
    world.set_field(entity, "Flat", "at[1]", at);
    world.set_field(entity, "Deep", "at", at);

    CHECK(world.index("Flat", "at[1]").find(at) == entity);
    CHECK(world.index("Flat", "at[1].y").find(-2) == entity);
    CHECK(world.index("Deep", "name").find("imp") == entity);
    const auto by_place = world.index("Deep", "at");
    CHECK(by_place.find(at) == entity);
    CHECK(allocations_in([&] { (void)by_place.find(at); }) == 0);
    CHECK_THAT(misuse([&] { (void)world.index("Flat", "at[1].y").find(70000); }),
               mentions("the key of a look-up in Flat.at[1].y"));
}

TEST_CASE("a bad index is refused with its cause", "[index]") {
    const auto refusal = [](const char* component, const char* path) {
        return misuse([&] { indexed_schema().component<Unit>("Unit").index(component, path); });
    };
    CHECK_THAT(refusal("Cel", ""), mentions("declare the component \"Cel\" before its indexes"));
    CHECK_THAT(refusal("Cell", "z"), mentions("the index on Cell.z: there is no \"z\""));
    CHECK_THAT(refusal("Cell", ""), mentions("the index on Cell is declared twice"));
    CHECK_THAT(refusal("Tired", ""), mentions("the key has no fields"));
    CHECK_THAT(refusal("Unit", "orders"), mentions("a key cannot hold list<i32>"));
    CHECK_THAT(refusal("Unit", "orders[0]"), mentions("a key must always be there"));
    CHECK_THAT(misuse([] { Schema().index<Cell>(); }),
               mentions("as a component before its indexes"));
    CHECK_THAT(misuse([] { World(Schema().component<Asset>("Asset").index<Asset>()); }),
               mentions("depends_only_on_value"));
    const World world(indexed_schema());
    CHECK(misuse([&] { (void)world.index<&Cell::x>(); }) ==
          "the schema has no index on Cell.x; there is one on Cell");
}

TEST_CASE_METHOD(Indexed, "look-ups and changes of keys allocate nothing once warm", "[index]") {
    const Entities all = world.spawn_many(200, Cell{}, Label{std::string(40, 'x')});
    const std::string_view text = world.get<Label>(all[0])->text;
    std::size_t found = 0;
    const auto frame = [&] {
        for (const int x : {1, 0}) {
            for (std::size_t i = 0; i < 50; ++i) {
                world.edit<Cell>(all[i])->x = x;
                found += cells.all({x, 0}).size() + world.index<&Label::text>().count(text);
            }
            world.query<Cell>().each([&](const Cell& cell) { found += cells.count(cell); });
        }
    };
    frame();
    frame();
    CHECK(allocations_in(frame) == 0);
    CHECK(found != 0);
}

TEST_CASE_METHOD(Indexed, "the jobs of a par_each find the keys of its start", "[index]") {
    const Entities all = spawn_row(2000);
    world.edit<Cell>(all[0])->x = -1;
    std::atomic<std::size_t> right = 0;
    world.query<Cell>().par_each([&](Entity entity, Cell& cell) {
        const Cell before = cell;
        world.edit<Cell>(entity)->y = 1;
        if (cells.find(before) == entity && !cells.contains(cell)) ++right;
    });
    CHECK(right == all.size());
    CHECK(in(1999, 1) == Entities{all[1999]});
}

TEST_CASE_METHOD(Indexed, "threads look up at once in a world that has just changed", "[index]") {
    const Entities all = spawn_row(500);
    const Entities crowd = world.spawn_many(100, Cell{0, -1});
    Cell* kept = nullptr;
    for (int round = 0; round < 12; ++round) {
        if (round % 4 == 0) {
            world.despawn(world.spawn());
            world.query<Cell>().each([](Cell&) {});
            kept = world.edit<Cell>(all[0]);
        }
        kept->y = round;
        if (round % 2 == 0) world.set(crowd[0], Cell{0, round % 4 == 0 ? -2 : -1});
        const Entities expected(crowd.begin() + (round % 4 < 2 ? 1 : 0), crowd.end());
        std::atomic<int> wrong = 0;
        const auto read = [&] {
            if (cells.find({0, round}) != all[0] || in(0, -1) != expected) ++wrong;
            for (std::size_t i = 1; i < all.size(); ++i) {
                if (cells.find({static_cast<int>(i), 0}) != all[i]) ++wrong;
            }
        };
        std::array threads{std::thread(read), std::thread(read), std::thread(read)};
        for (std::thread& thread : threads) thread.join();
        CHECK(wrong == 0);
    }
}

} // namespace test::indexes
