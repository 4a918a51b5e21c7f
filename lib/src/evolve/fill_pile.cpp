#include "evolve/fill_pile.hpp"

#include "evolve/stored.hpp"

namespace stele::detail {
namespace {

/// Fills the pile of one type from its sheet.
class PileWriter {
  public:
    /// `typed` has the values' own types: it is the sheet itself, or that of a reader's relation.
    PileWriter(Sheets& sheets, Sheet& sheet, const Sheet& typed, const Declaration& value_type,
               Pile& pile)
        : sheets_(sheets), sheet_(sheet), pile_(pile), type_(*pile.declared),
          value_type_(value_type),
          conformer_(value_type, typed.declared() == nullptr ? nullptr : typed.present->storable,
                     sheet.open ? nullptr : sheets.saved_values(sheet), Conformer::Mode::strict,
                     sheets.how.defaults, sheets.notes) {}

    Result<void> write() { return sheet_.open ? write_open() : write_stored(); }

  private:
    Result<void> write_stored() {
        const Declaration& saved = *sheet_.saved;
        const bool same = saved.type == type_.type;
        STELE_TRY(each_stored(state_of(sheets_.snapshot), saved,
                              [&](Entity owner, Entity target, Cell cell) -> Result<void> {
                                  if (!wanted(owner, target)) return {};
                                  if (!same)
                                      return push(owner, target, read_value(saved.type, cell));
                                  STELE_TRY(check_pair(owner, target));
                                  pile_.copy(owner, target, cell);
                                  return {};
                              }));
        if (type_.role != Role::relation || !sheets_.restructured) return {};
        for (const Entity target : sheets_.snapshot.all_targets(saved.name)) {
            order_sources(pile_, target, sheets_.snapshot.sources(saved.name, target));
        }
        return {};
    }

    Result<void> write_open() {
        for (auto& [owner, value] : sheet_.values) STELE_TRY(push(owner, {}, std::move(value)));
        for (Value& event : sheet_.events) STELE_TRY(push({}, {}, std::move(event)));
        for (const auto& [source, target] : sheet_.pairs.all()) {
            if (!wanted(source, target)) continue;
            STELE_TRY(push(source, target, std::move(*sheet_.pairs.find(source, target))));
        }
        for (const Entity target : sheet_.pairs.targets()) {
            order_sources(pile_, target, sheet_.pairs.sources(target));
        }
        return {};
    }

    bool wanted(Entity owner, Entity target) {
        if (!sheets_.restructured) return true;
        const Tenants& tenants = sheets_.tenants();
        if (owner && !tenants.alive(owner)) return false;
        if (!target || tenants.alive(target) ||
            type_.options.on_target_despawn != Cleanup::release) {
            return true;
        }
        sheets_.notes.insert({What::dropped, type_.name, "where the target is dead"});
        return false;
    }

    Result<void> check_pair(Entity source, Entity target) const {
        if (!target || !sheets_.restructured) return {};
        const auto fault = [&](const auto&... parts) {
            return mismatch(type_.name, " of ", source, parts...);
        };
        if (type_.options.exclusive && !pile_.items.empty() && pile_.items.back().owner == source) {
            return fault(" has both ", pile_.items.back().target, " and ", target,
                         " as targets, but the relation is now exclusive");
        }
        if (source == target && !type_.options.allow_self) {
            return fault(" is its own target, which the relation no longer allows");
        }
        if (type_.options.on_target_despawn == Cleanup::cascade &&
            !sheets_.tenants().alive(target)) {
            return fault(" has the dead target ", target, ", but the relation now cascades");
        }
        return {};
    }

    std::optional<Fault> conform_event(Value& event) {
        if (event.kind() != Value::Kind::object) return Fault{"has an event that is no object"};
        Value payload = event.take("value");
        const Value* happening = event.find("event");
        if (value_type_.type.is_tag() || (happening != nullptr && *happening == Value("changed"))) {
            return {};
        }
        if (payload.is_null()) payload = Value::object({});
        std::optional<Fault> fault = conformer_.conform(payload);
        if (fault) fault->path.insert(0, ".value");
        event.set("value", std::move(payload));
        return fault;
    }

    Result<void> push(Entity owner, Entity target, Value value) {
        STELE_TRY(check_pair(owner, target));
        if (const auto fault =
                type_.role == Role::reader ? conform_event(value) : conformer_.conform(value)) {
            // The game cannot write a migration for the reader of a mod that it does not know.
            if (type_.role == Role::reader && sheet_.present == nullptr) {
                sheets_.notes.insert({What::dropped, type_.name, "where an event no longer fits"});
                return {};
            }
            return mismatch(type_.name, fault->path, owner ? cat(" of ", owner) : "",
                            target ? cat(" -> ", target) : "", " ", fault->problem);
        }
        const Result<void> pushed = pile_.push(owner, target, value);
        return pushed ? pushed : mismatch(pushed.error().message());
    }

    template <class... Parts> Error mismatch(const Parts&... parts) const {
        // A module runs migrations only if both the save and the game have it.
        const bool chained = sheets_.how.schema.modules().contains(type_.module) &&
                             sheets_.snapshot.schema().modules().contains(type_.module);
        const std::string owner = chained ? type_.module : "";
        const std::uint32_t version = *SchemaAccess::version_of(sheets_.how.schema, owner);
        const bool raised = SchemaAccess::version_of(sheets_.snapshot.schema(), owner) < version;
        const bool migrated =
            raised && SchemaAccess::migrations(sheets_.how.schema).contains({owner, version});
        return {ErrorCode::schema_mismatch,
                cat(parts...,
                    migrated ? "; see to that in the migration for version "
                    : raised ? "; add a migration for version "
                             : "; raise the version, and add a migration for version ",
                    std::uint64_t{version} + (raised ? 0 : 1),
                    owner.empty() ? "" : " of " + module_text(owner))};
    }

    Sheets& sheets_;
    Sheet& sheet_;
    Pile& pile_;
    const Declaration& type_;
    const Declaration& value_type_;
    Conformer conformer_;
};

} // namespace

Result<void> fill_pile(Sheets& sheets, const Schema& schema, Pile& pile) {
    const Declaration& type = *pile.declared;
    Sheet& sheet = sheets.find(type.role, type.name);
    if (!sheet.in_use()) return {};
    const Declaration& value_type =
        type.role == Role::reader ? *schema.find(Role::relation, type.relation) : type;
    return PileWriter(sheets, sheet, sheets.find(value_type.role, value_type.name), value_type,
                      pile)
        .write();
}

} // namespace stele::detail
