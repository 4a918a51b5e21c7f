// Whatever happens to a schema, each stored value arrives, was waived, or stops the load.
#include "evolve/random_changes.hpp"

namespace test::releases::random_changes {

/// A save with one value of the type `Old`, and the next release. A reader has it as the payload of
/// the relation `Old`, of which no pair is left.
class Update {
  public:
    explicit Update(unsigned seed)
        : random_(seed), role_(std::array{Role::component, Role::relation, Role::resource,
                                          Role::reader}[seed % 4]),
          naming_(random_.naming()),
          change_(seed % 5 == 0 ? random_.recursive(2) : random_.structure(3)),
          fate(change_.sample()) {
        if (naming_ > Naming::renamed) {
            fate = {fate.stored, {}, false, naming_ != Naming::removed, naming_ == Naming::removed};
        }
    }

    [[nodiscard]] bool can_be_imported() const { return role_ <= Role::relation; }

    [[nodiscard]] Snapshot save() const {
        World old = world_of(declaring(release(1), "Old", change_.before), 2);
        if (role_ == Role::component) {
            old.add(e1, "Old", fate.stored);
        } else if (role_ == Role::resource) {
            old.set_resource("Old", fate.stored);
        } else {
            old.relation("Old").add(e1, e2, fate.stored);
            if (role_ == Role::reader) old.relation("Old").remove(e1, e2);
        }
        return old.snapshot();
    }

    /// With `opened`, a migration reads the value and leaves it alone.
    [[nodiscard]] Schema schema(bool opened) const {
        Schema next = release(2);
        if (naming_ < Naming::removed) next = declaring(next, name(), change_.after);
        if (naming_ == Naming::removed) next.removed("Old");
        if (!opened) return next;
        return next.migration(2, [role = role_](Migration& save) {
            if (role == Role::component) (void)save.entities("Old");
            if (role == Role::relation) (void)save.targets("Old", e1);
            if (role == Role::resource) (void)save.resource("Old");
            if (role == Role::reader) (void)save.unread("Log");
        });
    }

    void check_loaded(const Snapshot& world) const {
        if (naming_ > Naming::renamed) {
            CHECK(world.schema().find(type_role(), "Old") == nullptr);
        } else if (role_ == Role::component) {
            CHECK(world.get(e1, name()) == fate.loaded);
        } else if (role_ == Role::resource) {
            CHECK(world.resource(name()) == fate.loaded);
        } else if (role_ == Role::relation) {
            CHECK(world.pairs(name(), e1).at(0).payload == fate.loaded);
        } else {
            const Value event = world.unread("Log").at(1);
            CHECK((change_.after.is_tag() ? object({}) : event["value"]) == fate.loaded);
        }
    }

  private:
    [[nodiscard]] Role type_role() const { return role_ == Role::reader ? Role::relation : role_; }
    [[nodiscard]] std::string name() const { return naming_ == Naming::kept ? "Old" : "New"; }

    [[nodiscard]] Schema declaring(Schema schema, const std::string& as, const Type& type) const {
        schema.declare({type_role(), as, type}).value();
        if (as != "Old" && naming_ == Naming::renamed) schema.was("Old");
        if (role_ == Role::reader) schema.reader("Log", as);
        return schema;
    }

    RandomChanges random_;
    Role role_;
    Naming naming_;
    TypeChange change_;

  public:
    Fate fate;
};

TEST_CASE("after any change of a schema, a stored value arrives, was waived, or stops the load",
          "[evolve]") {
    std::map<std::string, int> seen;
    for (unsigned seed = 0; seed < 400; ++seed) {
        const Update update(seed);
        const Fate& fate = update.fate;
        ++seen[fate.misfit ? "misfit" : fate.lost ? "lost" : fate.waived ? "waived" : "arrived"];
        const Snapshot save = update.save();
        for (const bool opened : {false, true}) {
            for (const bool accepting : {false, true}) {
                World world(update.schema(opened).accept_drops(accepting));
                const bool imported = update.can_be_imported() && seed % 3 == 0;
                const std::string outcome =
                    imported ? failure(world.import(save)) : failure(world.restore(save));
                CAPTURE(seed, opened, accepting, imported, outcome, fate.stored);
                const bool stops = fate.misfit || (fate.lost && !accepting);
                REQUIRE(world.size() == (stops ? 0U : 2U));
                if (!stops) update.check_loaded(world.snapshot());
            }
        }
    }
    for (const char* kind : {"misfit", "lost", "waived", "arrived"}) CHECK(seen[kind] >= 40);
}

} // namespace test::releases::random_changes
