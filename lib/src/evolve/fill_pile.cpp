#include "evolve/fill_pile.hpp"

#include "evolve/load_errors.hpp"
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
                     sheets.how, sheets.origins, sheets.notes) {}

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
            type_.options.on_target_despawn != Cleanup::release ||
            !sheets_.how.accepts_drops(sheet_.owner())) {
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
        const Cleanup policy = type_.options.on_target_despawn;
        if (policy != Cleanup::ignore && !sheets_.tenants().alive(target)) {
            return fault(" has the dead target ", target, ", but the relation now ",
                         policy == Cleanup::cascade ? "cascades" : "releases such pairs");
        }
        return {};
    }

    std::optional<Misfit> conform_event(Value& event) {
        if (event.kind() != Value::Kind::object) return Misfit{"has an event that is no object"};
        Value payload = event.take("value");
        const Value* happening = event.find("event");
        if (happening != nullptr && *happening == Value("changed")) return {};
        if (payload.is_null()) payload = Value::object({});
        std::optional<Misfit> misfit = conformer_.conform(payload);
        if (misfit) misfit->path.insert(0, ".value");
        if (!value_type_.type.is_tag()) event.set("value", std::move(payload));
        return misfit;
    }

    Result<void> push(Entity owner, Entity target, Value value) {
        STELE_TRY(check_pair(owner, target));
        if (const auto misfit =
                type_.role == Role::reader ? conform_event(value) : conformer_.conform(value)) {
            if (type_.role == Role::reader && sheet_.present == nullptr &&
                sheets_.how.accepts_drops(sheet_.owner())) {
                sheets_.notes.insert({What::dropped, type_.name, "where an event no longer fits"});
                return {};
            }
            const std::string problem =
                cat(type_.name, misfit->path, owner ? cat(" of ", owner) : "",
                    target ? cat(" -> ", target) : "", " ", misfit->problem);
            return misfit->advised ? Error(ErrorCode::schema_mismatch, problem) : mismatch(problem);
        }
        const Result<void> pushed = pile_.push(owner, target, value);
        return pushed ? pushed : mismatch(pushed.error().message());
    }

    template <class... Parts> Error mismatch(const Parts&... parts) const {
        return needs_migration(sheets_, type_, cat(parts...));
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
