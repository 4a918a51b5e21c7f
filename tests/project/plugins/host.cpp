// Each test unloads the builds that it has replaced, so whatever still pointed into one crashes.
#include "shared.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <filesystem>

using namespace stele;

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CHECK(...) ((__VA_ARGS__) ? void() : fail(__LINE__, #__VA_ARGS__))

/// As the first build has it.
struct Mana {
    int points = 0;
    int most = 0;
    std::string school;
    int handle = -1;
    const char* note = "new";
};
STELE_FIELDS(Mana, points, most, school, transient(handle), transient(note));

namespace {

[[noreturn]] void fail(int line, const std::string& what) {
    std::fprintf(stderr, "host.cpp:%d: %s\n", line, what.c_str());
    std::_Exit(1);
}

bool mentions(const std::string& text, const char* part) {
    if (text.find(part) == std::string::npos) std::fprintf(stderr, "got: %s\n", text.c_str());
    return text.find(part) != std::string::npos;
}

bool fails(const Result<void>& result, const char* part) {
    return !result && mentions(result.error().message(), part);
}

bool misuses(const std::function<void()>& action, const char* part) {
    try {
        action();
    } catch (const UsageError& error) {
        return mentions(error.what(), part);
    }
    return false;
}

/// A copy of a build under a new name, since a path can be loaded only once at a time.
class Plugin {
  public:
    explicit Plugin(int build) {
        static int copies = 0;
        path_ = "./copy" + std::to_string(++copies) + ".so";
        std::filesystem::copy_file(std::to_string(build) + ".so", path_);
        library_ = dlopen(path_.c_str(), RTLD_NOW);
        if (library_ == nullptr) fail(__LINE__, dlerror());
        calls_ = static_cast<const PluginCalls*>(dlsym(library_, "calls"));
    }
    Plugin(const Plugin&) = delete;
    Plugin& operator=(const Plugin&) = delete;
    ~Plugin() { unload(); }

    const PluginCalls* operator->() const { return calls_; }

    void unload() {
        if (library_ != nullptr) dlclose(std::exchange(library_, nullptr));
        CHECK(dlopen(path_.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr);
        std::filesystem::remove(path_);
    }

  private:
    std::string path_;
    void* library_;
    const PluginCalls* calls_;
};

struct Mesh {
    int id = 0;
};

Schema host_schema() {
    Schema schema;
    schema.component<Label>("Label").transient("view").component<Mesh>("Mesh");
    return schema;
}

/// A world on the first build. The plugins outlive it.
struct Game {
    std::unique_ptr<Plugin> plugin = std::make_unique<Plugin>(1);
    World world;
    Entity wizard = world.spawn(Mesh{8});
    Entity pupil = world.spawn(Mesh{9});

    explicit Game(const Schema& schema = host_schema()) : world(schema) {
        (*plugin)->declare(world, Declare::magic).value();
        (*plugin)->equip(world, wizard, pupil);
    }

    /// Unloads the old build, or on failure the new one.
    Result<void> reload(int build, Declare what = Declare::magic) {
        auto next = std::make_unique<Plugin>(build);
        Result<void> result = (*next)->declare(world, what);
        if (result) plugin = std::move(next);
        world.check().value();
        return result;
    }

    std::string look() { return (*plugin)->look(world, wizard); }
    Value field(const char* type, const char* path) const {
        return world.get_field(wizard, type, path).value();
    }
};

void the_same_types_get_the_new_code() {
    Game game;
    World& world = game.world;
    for (int i = 0; i < 3000; ++i) (*game.plugin)->equip(world, world.spawn(), game.pupil);
    world.despawn(Entity(70, 0));
    const Entity camera = world.spawn_local(Mesh{1});
    world.add(camera, "Glow", Value::object({{"colour", "red"}}));
    world.relation("Sees").add(camera, game.pupil, Value::object({{"range", 1}}));

    const auto wizards = world.query<const Label>().with("Mana");
    const auto teaches = world.relation("Teaches");
    const auto sees = world.relation("Sees");
    auto lessons = world.reader("Lessons");
    auto sightings = world.reader("Sightings");
    const std::vector<Entity> order = wizards.entities();
    const auto seers = [&] { return sees.descendants(game.pupil); };
    const std::vector<Entity> seen_by = seers();
    const std::size_t unread = sightings.size();
    int added = 0;
    world.on_add("Mana", [&](Entity) { ++added; });
    const Snapshot before = world.snapshot();

    // Each build may well be loaded where the one before last was.
    for (int i = 0; i < 4; ++i) {
        game.reload(1).value();
        CHECK(world.snapshot().hash() == before.hash());
    }
    CHECK(mentions(game.look(), "40 90 7 new build 1 fee 30 spring"));
    CHECK(wizards.entities() == order && added == 0);
    CHECK(teaches.get(game.wizard, game.pupil) == Value::object({{"hours", 2}, {"fee", 30}}));
    CHECK(lessons.next()->relation->name == "Teaches");
    CHECK(seers() == seen_by && sightings.size() == unread);
    CHECK(sightings.next()->payload == Value::object({{"range", 12}}));
    CHECK(world.get<Mesh>(game.wizard)->id == 8 && world.get<Mesh>(camera)->id == 1);
    CHECK(world.get<Label>(game.wizard)->texture == 4);
    CHECK(game.field("Glow", "colour") == Value("blue"));
    CHECK(world.get_field(camera, "Glow", "colour") == Value("red"));
    CHECK(!world.has(game.wizard, "Sound"));

    (*game.plugin)->equip(world, game.pupil, game.wizard);
    CHECK(added == 1 && wizards.count() == order.size() + 1 &&
          teaches.has(game.pupil, game.wizard));
    world.despawn(game.pupil);
    CHECK(sees.size() == 0 && teaches.size() == 0);
    world.restore(before).value();
    CHECK(world.snapshot().hash() == before.hash());
}

void the_same_build_again_changes_nothing() {
    Game game;
    int restores = 0;
    game.world.on_restore([&] { ++restores; });
    (*game.plugin)->declare(game.world, Declare::magic).value();
    CHECK(restores == 0 && game.world.has(game.wizard, "Sound"));
    CHECK(mentions(game.look(), "7 used"));
}

void another_layout_is_never_read_as_the_old_one() {
    Game game;
    World& world = game.world;
    const auto typed = world.query<const Mana>();
    const auto accessor = world.accessor<Mana>();
    game.reload(1).value();
    CHECK(typed.count() == 1 && world.get<Mana>(game.wizard)->points == 40);
    CHECK(accessor.get(game.wizard)->points == 40);

    const ObserverId observer = world.on_add<Mana>([](Entity, const Mana&) {});
    CHECK(fails(game.reload(2), "another library observes it"));
    world.remove_observer(observer);

    Plugin next(2);
    next->declare(world, Declare::magic).value();
    CHECK(misuses([&] { game.look(); }, "Mana"));
    game.plugin.reset();
    CHECK(mentions(next->look(world, game.wizard), "40 90 7 new build 2 fee 30 spring"));
    CHECK(world.resource_field("Tide", "speed") == Value(3));
    CHECK(misuses([&] { (void)world.get<Mana>(game.wizard); }, "changed the layout of Mana"));
    CHECK(misuses([&] { (void)typed.count(); }, "make it again"));
    CHECK(misuses([&] { (void)accessor.get(game.wizard); }, "make it again"));
    CHECK(fails(world.extend(Schema().component<Mana>("Mana")), "another layout"));
    world.switch_off("magic").value();
}

void a_new_version_is_migrated() {
    Game game;
    World& world = game.world;
    const auto wizards = world.query<>().with("Mana");
    const auto casters = world.query<>().with("Spell");
    const auto split = wizards.with("Spell");
    const auto cursed = world.query<>().with("Curse");
    const auto teaches = world.relation("Teaches");
    auto lessons = world.reader("Lessons");
    SnapshotRing ring(4);
    ring.push(0, world.snapshot());
    Journal journal = Journal::open("run.journal").value();
    const auto record = [&] {
        Step step(world);
        (*game.plugin)->add_input(step);
        journal.record(world.snapshot(), step).value();
    };
    journal.record(world.snapshot()).value();
    record();

    game.reload(3).value();
    CHECK(mentions(game.look(), "400 90 -1 new build 3 fee 30 spring"));
    CHECK(game.field("Energy", "regain") == Value(5));
    CHECK(wizards.first() == game.wizard && casters.first() == game.wizard && cursed.empty());
    CHECK(misuses([&] { (void)split.count(); }, "stays within one aspect"));
    CHECK(teaches.get_field(game.wizard, game.pupil, "fee") == Value(30.0));
    CHECK(lessons.next()->payload == Value::object({{"hours", 2.0}, {"fee", 30.0}}));

    record();
    const std::uint64_t last = world.snapshot().hash();
    world.set_field(game.wizard, "Energy", "points", 1);
    ring.restore(world, 0).value();
    CHECK(mentions(game.look(), "400 90"));
    CHECK(journal.at(2).value().hash() == last);
    world.restore(journal.at(1).value()).value();
    CHECK(mentions(game.look(), "400 90"));
    CHECK(fails(game.reload(1), "version 2"));
}

void a_failed_reload_changes_nothing() {
    Game game;
    World& world = game.world;
    int heard = 0;
    (*game.plugin)->observe(world, heard);
    const Snapshot before = world.snapshot();
    const auto refused = [&](int build, Declare what, const char* why) {
        return fails(game.reload(build, what), why) && world.snapshot().hash() == before.hash() &&
               world.schema() == before.schema() && world.has(game.wizard, "Sound") &&
               mentions(game.look(), "40 90 7 used build 1 fee 30 spring");
    };
    CHECK(refused(3, Declare::failing_migration, "no luck"));
    CHECK(refused(3, Declare::failing_adapter, "no such effect"));
    CHECK(refused(1, Declare::failing_adapter, "no such effect"));
    CHECK(refused(2, Declare::rival, "is already declared"));
    world.despawn(world.spawn());
    CHECK(heard == 1);
    game.reload(3).value();
}

void what_the_old_build_made_goes_or_is_made_again() {
    Game game;
    World& world = game.world;
    int heard = 0;
    (*game.plugin)->observe(world, heard);
    Template made(world);
    (*game.plugin)->fill(made);
    Commands commands(world);
    (*game.plugin)->record(commands);
    CHECK(misuses([&] { (void)game.reload(2); }, "command buffer"));
    commands.clear();

    game.reload(2).value();
    const Entity spawned = made.spawn();
    CHECK(world.get_field(spawned, "Mana", "points") == Value(11));
    CHECK(*world.get<Label>(spawned)->text.held == "made");
    world.despawn(spawned);
    CHECK(heard == 0);

    game.reload(3).value();
    CHECK(misuses([&] { made.spawn(); }, "give it again"));
    (*game.plugin)->fill(made);
    CHECK(world.has(made.spawn(), "Energy"));
    world.switch_off("magic").value();
    game.plugin.reset();
    CHECK(misuses([&] { made.spawn(); }, "no longer has Energy"));
}

void the_hosts_template_lets_go_of_what_a_plugin_allocated() {
    Game game;
    World& world = game.world;
    Template made(world);
    made.set(*world.get<Label>(game.wizard));
    game.reload(2).value();
    const Label& label = *world.get<Label>(made.spawn());
    CHECK(*label.text.held == "wizard" && *label.rank == 2);
}

void a_type_that_is_left_out_is_carried() {
    Game game;
    World& world = game.world;
    const auto cursed = world.query<>().with("Curse");
    const std::uint64_t hash = world.snapshot().hash();
    game.reload(1, Declare::without_curse).value();
    CHECK(cursed.empty() && world.snapshot().hash() == hash);
    (*game.plugin)->declare(world, Declare::only_curse).value();
    CHECK(cursed.first() == game.wizard && world.snapshot().hash() == hash);
}

void a_module_can_be_unloaded_before_its_next_build() {
    Game game;
    World& world = game.world;
    auto teaches = world.relation("Teaches");
    const std::uint64_t hash = world.snapshot().hash();
    CHECK(fails(world.switch_off("magik"), "magic"));
    world.switch_off("magic").value();
    game.plugin.reset();
    CHECK(world.schema() == host_schema() && world.snapshot().hash() == hash);
    CHECK(misuses([&] { teaches.add(game.pupil, game.wizard, {}); }, "no longer has Teaches"));
    CHECK(world.get<Mesh>(game.wizard)->id == 8 && teaches.size() == 0);

    game.reload(3).value();
    CHECK(mentions(game.look(), "400 90 -1 new build 3 fee 30 spring"));
    CHECK(teaches.has(game.wizard, game.pupil));
}

void unloading_too_soon_is_reported() {
    // The world can no longer be destroyed.
    static Game* const game = new Game;
    game->plugin.reset();
    const Plugin next(2);
    CHECK(fails(next->declare(game->world, Declare::magic), "was unloaded"));
}

void plugins_share_a_type() {
    Game game;
    World& world = game.world;
    const auto coins = [&] { return world.get_field(game.pupil, "Gold", "coins"); };
    {
        Plugin visitor(2);
        visitor->declare(world, Declare::shop).value();
    }
    CHECK(mentions(game.look(), "7 used") && game.field("Gold", "coins") == Value(9));

    auto shop = std::make_unique<Plugin>(2);
    (*shop)->declare(world, Declare::shop).value();
    (*shop)->pay(world, game.pupil);
    auto next_shop = std::make_unique<Plugin>(3);
    (*next_shop)->declare(world, Declare::shop).value();
    shop = std::move(next_shop);
    CHECK(mentions(game.look(), "7 used") && coins() == Value(9));

    game.reload(1).value();
    (*shop)->pay(world, game.wizard);
    world.switch_off("magic").value();
    game.plugin.reset();
    (*shop)->pay(world, game.wizard);
    CHECK(coins() == Value(9) && world.check());

    game.reload(3).value();
    world.switch_off("shop").value();
    shop.reset();
    CHECK(mentions(game.look(), "400 90") && coins() == Value(9) && world.check());
}

void the_host_shares_a_type() {
    Game game(host_schema().component<Gold>("Gold").component<Mana>("Mana"));
    game.reload(1).value();
    CHECK(*game.world.get<Gold>(game.wizard)->mint.held == "royal");
    CHECK(fails(game.reload(2), "Mana is already declared"));
    CHECK(game.world.get<Mana>(game.wizard)->points == 40);
}

void the_hosts_reader_follows_its_relation() {
    Game game;
    World& world = game.world;
    world.extend(Schema(world.schema()).reader("Audit", "Teaches")).value();
    auto audit = world.reader("Audit");
    world.relation("Teaches").add(game.pupil, game.wizard, Value::object({{"fee", 1}}));
    game.reload(3).value();
    CHECK(audit.next()->payload == Value::object({{"hours", 0.0}, {"fee", 1.0}}));
    CHECK(fails(world.switch_off("magic"), "Audit of the game still reads Teaches"));
}

void an_index_takes_the_new_code() {
    Game game;
    World& world = game.world;
    world.extend(Schema(world.schema()).index<&Mana::school>().index<Mana>().index("Glow")).value();
    const auto schools = world.index<&Mana::school>();
    const auto whole = world.index<Mana>();
    const Mana mana = *world.get<Mana>(game.wizard);
    CHECK(schools.find(mana.school) == game.wizard);

    game.reload(1).value();
    CHECK(whole.find(mana) == game.wizard);
    CHECK(world.index("Glow").find(Value::object({{"colour", "blue"}})) == game.wizard);
    CHECK(!game.reload(3, Declare::failing_migration));
    world.set_field(game.wizard, "Mana", "school", "ice");
    CHECK(schools.find("ice") == game.wizard);

    game.reload(2).value();
    world.set_field(game.wizard, "Mana", "school", "fire");
    CHECK(schools.find("fire") == game.wizard && !schools.contains("ice"));
    CHECK(misuses([&] { (void)whole.find(mana); }, "a reload has changed the type of its key"));
    game.reload(3).value();
    CHECK(world.index("Energy", "school").find("fire") == game.wizard);
    CHECK(schools.find("fire") == game.wizard);
}

void an_index_by_name_outlasts_the_type_of_its_key() {
    Game game;
    World& world = game.world;
    world.extend(Schema(world.schema()).index("Mana", "points")).value();
    const auto points = world.index("Mana", "points");
    game.reload(3).value();
    CHECK(points.find(400) == game.wizard && points.all(400)[0] == game.wizard);
    CHECK(points.count(40) == 0 && points.duplicates().empty());
}

void a_plugins_index_comes_and_goes_with_it() {
    Game game;
    const auto coins = game.world.index("Gold", "coins");
    game.reload(2).value();
    CHECK(coins.find(9) == game.wizard);
    game.world.switch_off("magic").value();
    game.plugin.reset();
    CHECK(misuses([&] { (void)coins.find(9); }, "has gone"));
    game.reload(2).value();
    CHECK(coins.find(9) == game.wizard);
    game.reload(3).value();
    CHECK(misuses([&] { (void)coins.find(9); }, "has gone"));
}

void a_derived_class_is_known_whichever_library_made_the_object() {
    Game game(host_schema().component<Amulet>("Amulet"));
    game.world.add(game.wizard, (*game.plugin)->forge());
    CHECK(game.field("Amulet", "value.Ward.strength") == Value(4));
    game.reload(2).value();
    CHECK((*game.world.get<Amulet>(game.wizard))->power() == 4);
}

} // namespace

int main() try {
    the_same_types_get_the_new_code();
    the_same_build_again_changes_nothing();
    another_layout_is_never_read_as_the_old_one();
    a_new_version_is_migrated();
    a_failed_reload_changes_nothing();
    what_the_old_build_made_goes_or_is_made_again();
    the_hosts_template_lets_go_of_what_a_plugin_allocated();
    a_type_that_is_left_out_is_carried();
    a_module_can_be_unloaded_before_its_next_build();
    unloading_too_soon_is_reported();
    plugins_share_a_type();
    the_host_shares_a_type();
    the_hosts_reader_follows_its_relation();
    an_index_takes_the_new_code();
    an_index_by_name_outlasts_the_type_of_its_key();
    a_derived_class_is_known_whichever_library_made_the_object();
    a_plugins_index_comes_and_goes_with_it();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
