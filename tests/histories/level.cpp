#include "histories/level.hpp"

namespace histories {
namespace {

using Kind = Fact::Kind;
constexpr int null_handle = -2;

int value_in(const Level& level, const Fact& fact) {
    const auto found = level.find(fact);
    return found == level.end() ? 0 : found->second;
}

std::set<Fact> facts_in(std::initializer_list<const Level*> levels) {
    std::set<Fact> facts;
    for (const Level* level : levels) {
        for (const auto& [fact, value] : *level) facts.insert(fact);
    }
    return facts;
}

bool is_about(const Fact& fact, int value, int serial) {
    return fact.serial == serial || fact.other == serial ||
           (fact.kind == Kind::aim && value == serial);
}

class LevelMerger {
  public:
    LevelMerger(const Level& base, const Level& ours, const Level& theirs)
        : base_(base), ours_(ours), theirs_(theirs), facts_(facts_in({&base, &ours, &theirs})) {}

    ModelMerge run(std::optional<stele::Side> prefer) {
        for (const Fact& fact : facts_) merge_fact(fact, prefer);
        for (const auto& [fact, value] : base_) {
            if (fact.kind != Kind::alive) continue;
            if (value == in_dispute) dispute(fact.serial);
            if (!ours_.contains(fact)) weigh_despawn(fact.serial, theirs_);
            if (!theirs_.contains(fact)) weigh_despawn(fact.serial, ours_);
        }
        std::erase_if(merged_.level, [](const auto& entry) { return entry.second == 0; });
        return merged_;
    }

  private:
    void merge_fact(const Fact& fact, std::optional<stele::Side> prefer) {
        const int base = value_in(base_, fact);
        const int ours = value_in(ours_, fact);
        const int theirs = value_in(theirs_, fact);
        int& value = merged_.level[fact];
        if (base == in_dispute || ours == in_dispute || theirs == in_dispute) {
            value = ours == theirs ? ours : in_dispute;
            merged_.may_stop = merged_.may_stop || value == in_dispute;
        } else if (ours == base || theirs == base || ours == theirs) {
            value = ours == base ? theirs : ours;
        } else {
            value = !prefer ? in_dispute : prefer == stele::Side::ours ? ours : theirs;
            merged_.may_stop = merged_.must_stop = true;
        }
    }

    /// A despawn conflicts with an edit of the prop, and with a new pair or handle to it.
    void weigh_despawn(int serial, const Level& other) {
        if (!other.contains({serial})) return;
        for (const Fact& fact : facts_) {
            const int value = value_in(other, fact);
            if ((value != value_in(base_, fact) || value == in_dispute) &&
                is_about(fact, value, serial) && (value != 0 || fact.serial == serial)) {
                return dispute(serial);
            }
        }
    }

    void dispute(int serial) {
        merged_.may_stop = true;
        for (const Level* level : {&base_, &ours_, &theirs_}) {
            for (const auto& [fact, value] : *level) {
                if (is_about(fact, value, serial)) merged_.level[fact] = in_dispute;
            }
        }
    }

    const Level& base_;
    const Level& ours_;
    const Level& theirs_;
    std::set<Fact> facts_;
    ModelMerge merged_;
};

} // namespace

stele::Schema level_schema() {
    stele::Schema schema;
    schema.component<Prop>("Prop").relation<Near>("Near");
    return schema;
}

Level level_of(const stele::Snapshot& world) {
    stele::World props(level_schema());
    props.restore(world).value();
    Level level;
    for (const stele::Entity id : world.entities()) {
        const Prop& prop = *props.get<Prop>(id);
        if (!level.emplace(Fact{prop.serial}, 1).second) {
            throw std::runtime_error("prop " + std::to_string(prop.serial) + " is there twice");
        }
        level[{prop.serial, Kind::x}] = prop.x;
        level[{prop.serial, Kind::y}] = prop.y;
        level[{prop.serial, Kind::aim}] = !prop.aim ? null_handle
                                          : world.alive(prop.aim)
                                              ? props.get<Prop>(prop.aim)->serial
                                              : in_dispute;
        for (const stele::Pair& pair : world.pairs("Near", id)) {
            level[{prop.serial, Kind::near, props.get<Prop>(pair.target)->serial}] = 1;
        }
    }
    return level;
}

ModelMerge merge_levels(const Level& base, const Level& ours, const Level& theirs,
                        std::optional<stele::Side> prefer) {
    return LevelMerger(base, ours, theirs).run(prefer);
}

std::string differences(const Level& expected, const Level& found) {
    constexpr std::array names{"alive", "x", "y", "aim", "near "};
    std::string lines;
    for (const Fact& fact : facts_in({&expected, &found})) {
        const int value = value_in(expected, fact);
        if (value == in_dispute || value == value_in(found, fact)) continue;
        lines += "prop " + std::to_string(fact.serial) + ": " +
                 names.at(static_cast<std::size_t>(fact.kind)) +
                 (fact.other == 0 ? "" : std::to_string(fact.other)) + " is " +
                 std::to_string(value_in(found, fact)) + ", not " + std::to_string(value) + '\n';
    }
    return lines;
}

} // namespace histories
