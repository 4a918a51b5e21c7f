// Three builds of a plugin. The second has the same descriptions and sizes as the first, but other
// layouts, and a field more in `Tide`. The third is version 2.
#include "shared.hpp"

using stele::Entity;
using stele::Schema;
using stele::World;

#if BUILD == 1
struct Mana {
    int points = 0;
    int most = 0;
    std::string school;
    int handle = -1;
    const char* note = "new";
};
STELE_FIELDS(Mana, points, most, school, transient(handle), transient(note));
struct Teaches {
    short hours = 0, fee = 0;
};
#elif BUILD == 2
struct Mana {
    const char* note = "new";
    int handle = -1;
    std::string school;
    int most = 0;
    int points = 0;
};
STELE_FIELDS(Mana, points, most, school, transient(handle), transient(note));
struct Teaches {
    short fee = 0, hours = 0;
};
#else
struct Mana {
    std::string school;
    std::int64_t points = 0;
    int most = 0;
    int regain = 5;
    float handle = -1;
    const char* note = "new";
};
STELE_FIELDS(Mana, school, points, was(most, "limit"), regain, transient(handle), transient(note));
struct Teaches {
    double hours = 0, fee = 0;
};
#endif
STELE_FIELDS(Teaches, hours, fee);

namespace {

bool adapter_fails = false;

struct Effect {
    virtual ~Effect() = default;
    [[nodiscard]] virtual int build() const { return BUILD; }
};
struct Spell {
    std::shared_ptr<Effect> effect;
};

struct Tide {
    int height = 0;
    Text name;
#if BUILD != 1
    int speed = 3;
#endif
};
#if BUILD == 1
STELE_FIELDS(Tide, height, name);
#else
STELE_FIELDS(Tide, height, name, speed);
#endif

struct Beast {
    virtual ~Beast() = default;
    [[nodiscard]] virtual int build() const = 0;
};
struct Owl : Beast {
    [[nodiscard]] int build() const override { return BUILD; }
};
STELE_DERIVED(Beast, Owl);
struct Familiar {
    std::unique_ptr<Beast> beast;
    std::shared_ptr<const std::string> name;
    std::vector<Familiar> young;
};
STELE_FIELDS(Familiar, beast, name, young);

struct Cast {
    int power = 0;
};
STELE_FIELDS(Cast, power);

struct Curse {};
struct Glow {
    std::string colour;
};
STELE_FIELDS(Glow, colour);
struct Sees {
    int range = 0;
};
STELE_FIELDS(Sees, range);
/// It has no description.
struct Sound {
    std::function<int()> play;
};

} // namespace

template <> struct stele::Adapter<Spell> {
    static bool save(const Spell& spell, Context) { return spell.effect != nullptr; }
    static Result<Spell> load(bool armed, Context) {
        if (adapter_fails) return Error(ErrorCode::not_found, "no such effect");
        return Spell{armed ? std::make_shared<Effect>() : nullptr};
    }
};

namespace {

Text text(const char* words) { return {std::make_shared<const std::string>(words)}; }

stele::Result<void> declare(World& world, Declare what) {
    if (what == Declare::shop) {
        return world.extend(Schema::for_module("shop", 1).component<Gold>("Gold"));
    }
    Schema schema =
        Schema::for_module(what == Declare::rival ? "rival" : "magic", BUILD == 3 ? 2 : 1);
    if (what != Declare::without_curse && BUILD != 3) schema.component<Curse>("Curse");
    if (what == Declare::only_curse) return world.extend(schema);
    if (BUILD == 3) {
        schema.component<Mana>("Energy").was("Mana").removed("Curse");
        schema.component<Spell>("Spell", {.aspect = "spells"});
    } else {
        schema.component<Mana>("Mana").component<Spell>("Spell");
    }
    schema.component<Gold>("Gold").resource<Tide>("Tide").input<Cast>("Cast");
    schema.component<Familiar>("Familiar");
    schema.relation<Teaches>("Teaches").reader<Teaches>("Lessons");
    schema.transient("view").component<Glow>("Glow").component<Sound>("Sound").relation<Sees>(
        "Sees");
    schema.reader<Sees>("Sightings");
    if (BUILD != 3) schema.index<&Gold::coins>();
    schema.migration(schema.version(), [what](stele::Migration& save) -> stele::Result<void> {
        save.each("Mana", [](Entity, stele::Value& mana) {
            mana["points"] = mana["points"].as_int() * 10;
        });
        if (what != Declare::failing_migration) return {};
        return stele::Error(stele::ErrorCode::invalid, "no luck");
    });
    adapter_fails = what == Declare::failing_adapter;
    return world.extend(schema);
}

void pay(World& world, Entity entity) { world.set(entity, Gold{9, text("royal")}); }

void equip(World& world, Entity wizard, Entity other) {
    Mana mana;
    mana.points = 40;
    mana.most = 90;
    mana.school = "a school with a long name";
    mana.handle = 7;
    mana.note = "used";
    world.set(wizard, mana);
    world.set(wizard, Spell{std::make_shared<Effect>()});
    world.set(wizard, Label{text("wizard"), 4, std::make_shared<const int>(2)});
    world.set(wizard, Glow{"blue"});
    world.set(wizard, Sound{[] { return BUILD; }});
    world.add<Curse>(wizard);
    Familiar familiar;
    familiar.young.push_back({std::make_unique<Owl>(), text("owlet").held, {}});
    world.set(wizard, std::move(familiar));
    pay(world, wizard);
    Teaches teaches;
    teaches.hours = 2;
    teaches.fee = 30;
    world.relation<Teaches>().add(wizard, other, teaches);
    world.relation<Sees>().add(wizard, other, {12});
    world.edit_resource<Tide>().height = 6;
    world.edit_resource<Tide>().name = text("spring");
}

std::string look(World& world, Entity entity) {
    const auto number = [](auto value) { return std::to_string(static_cast<int>(value)) + " "; };
    const Mana& mana = *world.get<Mana>(entity);
    const Entity pupil = world.relation<Teaches>().targets(entity)[0];
    const Familiar& owlet = world.get<Familiar>(entity)->young.at(0);
    if (owlet.beast->build() != BUILD || *owlet.name != "owlet") return "another owlet";
    return number(mana.points) + number(mana.most) + number(mana.handle) + mana.note + " build " +
           number(world.get<Spell>(entity)->effect->build()) + "fee " +
           number(world.relation<Teaches>().get(entity, pupil)->fee) +
           *world.resource<Tide>().name.held;
}

void observe(World& world, int& count) {
    world.on_add<Mana>([&count](Entity, const Mana&) { ++count; });
    world.on_despawn([&count](const stele::DespawnEvent&) { ++count; });
    world.on_restore([&count] { ++count; });
}

void fill(stele::Template& made) {
    Mana mana;
    mana.points = 11;
    made.set(mana, Label{text("made")});
}

} // namespace

extern "C" __attribute__((visibility("default")))
const PluginCalls calls{declare,
                        equip,
                        pay,
                        look,
                        observe,
                        fill,
                        [](stele::Commands& commands) { commands.spawn(Mana{}); },
                        [](stele::Step& step) { step.add(Cast{BUILD}); },
                        []() -> Amulet { return std::make_shared<Ward>(); }};
