// Patching and merging small changes to big worlds.
#include "ours.hpp"
#include "rows.hpp"

namespace bench {

namespace {

/// Makes change 0 or change 1. The two do not conflict.
using Change = std::function<void(std::size_t which)>;

/// The files of a world as it was, with each change, and with both. Each measurement loads them
/// again, so that it finds no index built and no page shared.
class Branches {
  public:
    Branches(const Setup& setup, stele::World& world, stele::Schema schema, const Change& change)
        : setup_(setup), schema_(std::move(schema)) {
        const stele::Snapshot base = world.snapshot();
        must(stele::save(base, file(0)));
        for (const std::size_t which : {0U, 1U}) {
            must(world.restore(base));
            change(which);
            must(stele::save(world, file(1 + which)));
        }
        change(0);
        both_ = world.snapshot();
    }

    [[nodiscard]] Measured patch() const {
        const std::vector<stele::Change> changes = stele::diff(load(0), load(1)).changes();
        const auto patched = [&] {
            const stele::Snapshot base = load(0);
            stele::Snapshot result;
            return Sample{time([&] { result = must(stele::patch(base, changes)); }), result.hash()};
        };
        return compare(setup_, patched, [&] { return load_live(); });
    }

    [[nodiscard]] Measured merge() const {
        const auto merged = [&] {
            const std::array worlds{load(0), load(1), load(2)};
            stele::Snapshot result;
            const double taken = time(
                [&] { result = must(must(stele::merge(worlds[0], worlds[1], worlds[2])).world); });
            require(stele::diff(both_, result, {.ignore_layout = true}).empty(),
                    "the merge is not the world with both changes");
            return Sample{taken, worlds[1].hash()};
        };
        return compare(setup_, merged, [&] { return load_live(); });
    }

  private:
    [[nodiscard]] std::filesystem::path file(std::size_t number) const {
        return setup_.folder / (std::to_string(number) + ".stele");
    }
    [[nodiscard]] stele::Snapshot load(std::size_t number) const {
        return must(stele::load(file(number), {.threads = 1}));
    }
    [[nodiscard]] Sample load_live() const {
        stele::World world(schema_);
        return {time([&] { must(world.restore(load(1))); }), world.snapshot().hash()};
    }

    const Setup& setup_;
    stele::Schema schema_;
    stele::Snapshot both_;
};

Branches one_value(const Setup& setup) {
    Ours ours(setup.entities);
    return {setup, ours.world, reference_schema(), [&](std::size_t which) {
                ours.world.edit<Position>(ours.ids[setup.entities / 3 * (1 + which)])->x += 1;
            }};
}

/// The first change despawns an entity and the second spawns one.
Branches one_entity(const Setup& setup) {
    Ours ours(setup.entities);
    return {setup, ours.world, reference_schema(), [&](std::size_t which) {
                if (which == 0) {
                    ours.world.despawn(ours.ids[setup.entities / 2]);
                } else {
                    ours.world.spawn(position_of(0), stele::PairTo<ChildOf>(ours.ids[0]));
                }
            }};
}

struct Grid {
    std::vector<std::uint8_t> cells;
};
STELE_FIELDS(Grid, cells);

/// 4 MiB at a million entities.
Branches one_grid_cell(const Setup& setup) {
    stele::Schema schema;
    schema.resource<Grid>("Grid");
    stele::World world(schema);
    const std::size_t size = setup.entities * (std::size_t{4} << 20) / 1'000'000;
    for (std::size_t i = 0; i < size; ++i) {
        world.edit_resource<Grid>().cells.push_back(
            static_cast<std::uint8_t>(below(16, mix(i / 8, 0))));
    }
    return {setup, world, schema, [&](std::size_t which) {
                ++world.edit_resource<Grid>().cells[size / 3 * (1 + which)];
            }};
}

} // namespace

Rows edit_rows() {
    Rows rows;
    const auto add = [&](const std::string& what, Branches (*make)(const Setup&)) {
        rows.push_back({"Patch " + what, "a load", 0.5,
                        [=](const Setup& setup) { return make(setup).patch(); }});
        rows.push_back({"Merge " + what + " a side", "a load", 1,
                        [=](const Setup& setup) { return make(setup).merge(); }});
    };
    add("one value", one_value);
    add("one entity", one_entity);
    add("one cell of a grid", one_grid_cell);
    return rows;
}

} // namespace bench
