#include "formats/branches.hpp"

#include "formats/caravan.hpp"
#include "formats/hash_list.hpp"

namespace test::branches {
namespace {

using stele::Entity;
using stele::Snapshot;
using stele::Type;
using stele::TypeKind;
using stele::Value;
using stele::World;

constexpr Entity tent{1, 0};
constexpr Entity cook{2, 0};

stele::Schema camp_schema(std::uint32_t version = 1, bool with_weight = false) {
    std::vector<stele::Field> fields{{"name", TypeKind::string},
                                     {"hp", TypeKind::u16},
                                     {"colours", Type::list(TypeKind::string)}};
    if (with_weight) fields.push_back({"weight", TypeKind::u8});
    stele::Schema schema;
    schema.set_version(version).component("Thing", Type::structure(std::move(fields)));
    return schema;
}

void spawn_things(World& world, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        world.set(world.spawn(), "Thing", Value::object({{"name", name}, {"hp", 10}}));
    }
}

World camp() {
    World world(camp_schema());
    spawn_things(world, {"Tent", "Cook"});
    world.set_field(tent, "Thing", "colours", Value::list({"red", "blue"}));
    return world;
}

World loaded(const Snapshot& saved, const stele::Schema& schema) {
    World world(schema);
    world.restore(saved).value();
    return world;
}

Snapshot with_things(const Snapshot& saved, std::initializer_list<const char*> names) {
    return edited(saved, [&](World& world) { spawn_things(world, names); });
}

/// As if by hand: the new entities have no origins, so the file has them as `found`.
Snapshot with_found_things(const Snapshot& saved, std::initializer_list<const char*> names) {
    World world = loaded(saved, camp_schema());
    spawn_things(world, names);
    return *stele::from_json(to_json(world.snapshot()));
}

Snapshot with_field(const Snapshot& saved, Entity entity, const char* field, const Value& value) {
    return edited(saved, [&](World& world) { world.set_field(entity, "Thing", field, value); });
}

/// Gives every conflict the same decision.
void write_merge(formats::HashList& files, const std::string& name, const Snapshot& base,
                 const Snapshot& ours, const Snapshot& theirs, const stele::Decision& decision) {
    const std::array worlds{files.keep(name + "_base.stele", base),
                            files.keep(name + "_ours.stele", ours),
                            files.keep(name + "_theirs.stele", theirs)};
    stele::MergeOptions options;
    const stele::Merge open = *stele::merge(worlds[0], worlds[1], worlds[2]);
    for (const stele::Conflict& conflict : open.conflicts) {
        options.decisions[conflict.id] = decision;
    }
    const stele::Merge merged = *stele::merge(worlds[0], worlds[1], worlds[2], options);
    stele::save_text(to_json(merged), files.path(name + ".json")).value();
    files.keep(name + "_merged.stele", *merged.world);
}

void write_multimap_merge(formats::HashList& files) {
    const auto schema = stele::Schema().component<caravan::Stores>("Stores");
    World first(schema);
    const Entity wagon = first.spawn(caravan::Stores{{{"iron", 5}, {"salt", 1}}});
    const Snapshot base = first.full_snapshot();
    const auto with_iron = [&](std::int32_t amount) {
        World world = loaded(base, schema);
        world.edit<caravan::Stores>(wagon)->stock.begin()->second = amount;
        return world.full_snapshot();
    };
    write_merge(files, "multimap", base, with_iron(6), with_iron(7), stele::Side::theirs);
}

} // namespace

Snapshot edited(const Snapshot& world, const std::function<void(World&)>& edit) {
    World live = loaded(world, camp_schema());
    edit(live);
    return live.full_snapshot();
}

void write_origins(const std::filesystem::path& folder) {
    formats::HashList files(folder);
    const Snapshot base = files.keep("base.stele", camp().snapshot());
    // Both spawn the same well, which is kept once and then has two origins.
    const Snapshot ours = files.keep("ours.stele", with_things(base, {"Well", "Rat", "Bat"}));
    const Snapshot theirs = files.keep("theirs.stele", with_things(base, {"Well", "Axe", "Saw"}));
    const Snapshot merged = files.keep("merged.stele", *stele::merge(base, ours, theirs)->world);

    const stele::Merge again = *stele::merge(merged, with_found_things(merged, {"Pot", "Pan"}),
                                             with_found_things(merged, {"Map", "Pen"}));
    const Snapshot fewer =
        edited(*again.world, [&](World& world) { world.despawn(again.renumbered.at(0).to); });
    stele::Schema newer = camp_schema(2);
    newer.migration(2, [](stele::Migration& save) {
        save.each("Thing", [&](Entity entity, Value&) {
            if (entity == cook) save.set(save.spawn(), "Thing", Value::object({{"name", "Spoon"}}));
        });
    });
    World last = loaded(fewer, newer);
    spawn_things(last, {"Dog"});
    files.keep("every_form.json", files.keep("every_form.stele", last.full_snapshot()));
    files.write();
}

void write_merges(const std::filesystem::path& folder) {
    formats::HashList files(folder);
    const Snapshot base = camp().full_snapshot();
    const Snapshot hurt = with_field(base, cook, "hp", 4);

    write_merge(files, "insert", base,
                with_field(base, tent, "colours", Value::list({"red", "green", "blue"})),
                with_field(base, tent, "colours", Value::list({"red", "white", "blue"})),
                stele::Both{});

    World weighed = loaded(base, camp_schema(1, true));
    for (const Entity thing : {tent, cook}) weighed.set_field(thing, "Thing", "weight", 9);
    write_merge(files, "new_field", base, weighed.full_snapshot(), with_things(base, {"Axe"}),
                Value(35));

    World newer = loaded(base, camp_schema(2));
    spawn_things(newer, {"Dog"});
    write_merge(files, "version", base, newer.full_snapshot(), hurt, stele::Side::theirs);

    // A world that is built afresh has new origins under the old ids.
    World rebuilt = camp();
    rebuilt.set_field(tent, "Thing", "hp", 20);
    write_merge(files, "identity", base, rebuilt.full_snapshot(), hurt, stele::Side::ours);

    write_multimap_merge(files);
    files.write();
}

} // namespace test::branches
