#include "transform/migrate/steps.hpp"

namespace stele::detail {
namespace {

/// Those of a table that the save had in its aspect, in the order of the save.
Entities saved_rows(Migrator& migrator, const Table& table) {
    std::string_view aspect = table.aspect;
    // A type's own aspect gets a new name when the type does.
    for (const Declaration* type : table.types) {
        const Declaration* saved = migrator.find(type->role, type->name).saved;
        if (type->name == table.aspect && saved != nullptr &&
            saved->name == saved->options.aspect) {
            aspect = saved->name;
        }
    }
    const SlotMap<SlotIndex::Place>& slots = index_of(migrator.snapshot).slots.slots_of(aspect);
    const auto place = [&](Entity entity) {
        const SlotIndex::Place found = SlotIndex::find_in(slots, entity);
        return std::pair(found.section, found.row);
    };
    Entities rows = table.entities;
    std::erase_if(rows, [&](Entity entity) { return place(entity).first == 0; });
    std::ranges::stable_sort(rows, {}, place);
    return rows;
}

/// Gives the editor the values of one type.
class TypeWriter {
  public:
    /// `value_type` is `type` itself, or a reader's relation.
    TypeWriter(Migrator& migrator, TypeState& state, const Declaration& type,
               const Declaration& value_type)
        : migrator_(migrator), state_(state), type_(type), value_type_(value_type),
          retyper_(migrator.retyper(state.open ? nullptr : migrator.saved_values(state), value_type,
                                    Retyper::Mode::strict)) {}

    Result<void> write() { return state_.open ? write_open() : write_stored(); }

  private:
    Result<void> write_stored() {
        const Declaration& saved = *state_.saved;
        const bool same = saved.type == type_.type;
        return each_stored(state_of(migrator_.snapshot), saved,
                           [&](Entity owner, Entity target, Cell cell) -> Result<void> {
                               if (!wanted(owner, target)) return {};
                               if (!same) return push(owner, target, read_value(saved.type, cell));
                               STELE_TRY(check_pair(owner, target));
                               migrator_.editor.copy(type_, owner, target, cell);
                               return {};
                           });
    }

    Result<void> write_open() {
        for (auto& [owner, value] : state_.values) STELE_TRY(push(owner, {}, std::move(value)));
        for (Value& event : state_.events) STELE_TRY(push({}, {}, std::move(event)));
        for (const auto& [source, target] : state_.pairs.all()) {
            if (!wanted(source, target)) continue;
            STELE_TRY(push(source, target, std::move(*state_.pairs.find(source, target))));
        }
        return {};
    }

    bool wanted(Entity owner, Entity target) {
        const SlotEdits& slots = migrator_.editor.slots;
        if (owner && !slots.alive(owner)) return false;
        if (!target || slots.alive(target) || type_.options.on_target_despawn != Cleanup::release ||
            !migrator_.how.accepts_drops(state_.owner())) {
            return true;
        }
        migrator_.notes.insert({What::dropped, type_.name, "where the target is dead"});
        return false;
    }

    Result<void> check_pair(Entity source, Entity target) {
        if (!target) return {};
        const auto [last_source, last_target] = std::exchange(last_pair_, {source, target});
        const auto fault = [&](const auto&... parts) {
            return mismatch(type_.name, " of ", source, parts...);
        };
        if (type_.options.exclusive && last_source == source) {
            return fault(" has both ", last_target, " and ", target,
                         " as targets, but the relation is now exclusive");
        }
        if (source == target && !type_.options.allow_self) {
            return fault(" is its own target, which the relation no longer allows");
        }
        const Cleanup policy = type_.options.on_target_despawn;
        if (policy != Cleanup::ignore && !migrator_.editor.slots.alive(target)) {
            return fault(" has the dead target ", target, ", but the relation now ",
                         policy == Cleanup::cascade ? "cascades" : "releases such pairs");
        }
        return {};
    }

    std::optional<Misfit> retype_event(Value& event) {
        if (event.kind() != Value::Kind::object) return Misfit{"has an event that is no object"};
        Value payload = event.take("value");
        const Value* happening = event.find("event");
        if (happening != nullptr && *happening == Value("changed")) return {};
        if (payload.is_null()) payload = Value::object({});
        std::optional<Misfit> misfit = retyper_.retype(payload);
        if (misfit) misfit->path.insert(0, ".value");
        if (!value_type_.type.is_tag()) event.set("value", std::move(payload));
        return misfit;
    }

    Result<void> push(Entity owner, Entity target, Value value) {
        STELE_TRY(check_pair(owner, target));
        if (const auto misfit =
                type_.role == Role::reader ? retype_event(value) : retyper_.retype(value)) {
            if (type_.role == Role::reader && state_.present == nullptr &&
                migrator_.how.accepts_drops(state_.owner())) {
                migrator_.notes.insert(
                    {What::dropped, type_.name, "where an event no longer fits"});
                return {};
            }
            const std::string problem =
                cat(type_.name, misfit->path, owner ? cat(" of ", owner) : "",
                    target ? cat(" -> ", target) : "", " ", misfit->problem);
            return misfit->advised ? Error(ErrorCode::schema_mismatch, problem) : mismatch(problem);
        }
        const Result<void> pushed = migrator_.editor.link(type_, owner, target, value);
        return pushed ? pushed : mismatch(pushed.error().message());
    }

    template <class... Parts> Error mismatch(const Parts&... parts) const {
        return needs_migration(migrator_, type_, cat(parts...));
    }

    Migrator& migrator_;
    TypeState& state_;
    const Declaration& type_;
    const Declaration& value_type_;
    Retyper retyper_;
    std::pair<Entity, Entity> last_pair_;
};

} // namespace

Result<Snapshot> write_result(Migrator& migrator, const std::shared_ptr<const Schema>& schema) {
    Editor& editor = migrator.editor;
    editor.set_schema(schema);
    for (const SchemaEntry& entry : SchemaAccess::entries(*schema)) {
        const Declaration& type = *entry.declaration;
        TypeState& state = migrator.find(type.role, type.name);
        const bool kept = state.stored && !state.open && Editor::can_keep(*state.saved, type);
        editor.keep(type, kept ? state.saved : nullptr);
        if (kept || !state.in_use()) continue;
        const Declaration& value_type =
            type.role == Role::reader ? *schema->find(Role::relation, type.relation) : type;
        STELE_TRY(TypeWriter(migrator, state, type, value_type).write());
    }
    editor.order_rows = [&](const Table& table) { return saved_rows(migrator, table); };
    editor.order_sources = [&](const Declaration& relation, Entity target, const Entities&) {
        const TypeState& state = migrator.find(Role::relation, relation.name);
        return state.open ? state.pairs.sources(target)
                          : migrator.snapshot.sources(state.saved->name, target);
    };
    Result<Snapshot> result = editor.commit();
    if (result) return result;
    // Only a migration can have made something that the editor refuses.
    return Error(ErrorCode::schema_mismatch, result.error().message())
        .within("after the migrations");
}

} // namespace stele::detail
