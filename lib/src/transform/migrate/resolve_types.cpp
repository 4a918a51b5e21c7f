#include "transform/migrate/steps.hpp"

namespace stele::detail {
namespace {

class TypeResolver {
  public:
    explicit TypeResolver(Migrator& migrator) : migrator_(migrator), how_(migrator.how) {}

    Result<std::shared_ptr<const Schema>> resolve() {
        if (how_.part) schema_.emplace();
        for (auto& [key, state] : migrator_.all) {
            if (how_.part && (state.role > Role::relation || !state.in_use())) continue;
            STELE_TRY(state.present != nullptr ? known(state) : unknown(state));
        }
        if (how_.unknown != Unknown::drop && !how_.part) {
            for (const auto& [name, version] : migrator_.snapshot.schema().modules()) {
                if (!how_.schema.modules().contains(name)) {
                    STELE_TRY(SchemaAccess::declare_module(grown(), name, version));
                }
            }
        }
        return schema_ ? std::make_shared<const Schema>(std::move(*schema_)) : how_.described;
    }

  private:
    Schema& grown() { return schema_ ? *schema_ : schema_.emplace(*how_.described); }

    Result<void> declare(Declaration type) {
        const Schema& versions =
            how_.schema.modules().contains(type.module) ? how_.schema : migrator_.snapshot.schema();
        if (!type.module.empty() && !grown().modules().contains(type.module)) {
            STELE_TRY(SchemaAccess::declare_module(grown(), type.module,
                                                   versions.modules().at(type.module)));
        }
        return SchemaAccess::insert(grown(), std::move(type));
    }

    void drop(TypeState& state, std::string why) {
        if (state.in_use()) migrator_.notes.insert({What::dropped, state.name, std::move(why)});
        migrator_.drop(state);
    }

    /// Whether the game has said that the relation whose events a saved reader holds has gone.
    bool reads_dropped_relation(const TypeState& state) {
        if (state.role != Role::reader || state.saved == nullptr) return false;
        const TypeState& relation = migrator_.find(Role::relation, state.saved->relation);
        return relation.declared() == nullptr && relation.dropped;
    }

    Result<void> require_empty(TypeState& state) {
        // A migration may have despawned all that had it.
        if (state.in_use() && !migrator_.editor.slots.touched().empty()) {
            migrator_.open(state.role, state.name);
        }
        return state.in_use() ? lost_type(migrator_, state) : Result<void>();
    }

    Result<void> known(TypeState& state) {
        const Declaration* present = state.declared();
        if (present == nullptr) {
            if (state.removed || how_.accepts_drops(state.owner()) ||
                reads_dropped_relation(state)) {
                drop(state, "since it is transient now");
            }
            return require_empty(state);
        }
        if (how_.part) STELE_TRY(declare(*present));
        if (state.role == Role::resource && !state.in_use()) {
            state.stored = false;
            state.open = true;
            state.values[{}] = {};
            migrator_.notes.insert({What::defaulted, state.name});
        }
        if (!state.stored) return {};
        const Declaration& saved = *state.saved;
        if (state.role == Role::reader &&
            migrator_.find(Role::relation, saved.relation).name != present->relation) {
            if (state.in_use() && !how_.accepts_drops(state.owner()) &&
                !reads_dropped_relation(state)) {
                return needs_migration(migrator_, *present,
                                       cat("the reader ", state.name, " has unread events of ",
                                           saved.relation, ", but reads ", present->relation,
                                           " now"));
            }
            drop(state, "since it reads another relation now");
            return {};
        }
        if (saved.name != present->name) {
            migrator_.notes.insert({What::renamed, present->name, "from " + saved.name});
        }
        RelationOptions options = saved.options;
        options.aspect = present->options.aspect;
        if (options != present->options) {
            migrator_.notes.insert({What::converted, present->name, "to its new options"});
        }
        const bool keeps_own_aspect =
            saved.options.aspect == saved.name && options.aspect == present->name;
        if (options != saved.options && !keeps_own_aspect) {
            migrator_.notes.insert(
                {What::converted, present->name,
                 cat("to the aspect ", options.aspect.empty() ? main_aspect : options.aspect)});
        }
        return {};
    }

    Result<void> unknown(TypeState& state) {
        const bool switched_off =
            state.saved != nullptr && !SchemaAccess::version_of(how_.schema, state.saved->module);
        if (state.removed && !switched_off) {
            drop(state, "since it was removed");
        } else if (state.saved == nullptr) {
            return {};
        } else if (reads_dropped_relation(state) && how_.unknown != Unknown::drop) {
            drop(state, "with its relation");
        } else if (how_.unknown == Unknown::carry ||
                   (how_.unknown == Unknown::refuse && how_.carries(*state.saved))) {
            // A module's unused types stay too, so that they are not taken for new ones later.
            const bool of_module = !state.saved->module.empty() && how_.carries(*state.saved);
            if (state.in_use() || (of_module && !state.dropped)) return carry(state);
        } else if (how_.unknown == Unknown::drop || how_.accepts_drops(state.owner())) {
            drop(state, "since the schema does not declare it");
        } else {
            return require_empty(state);
        }
        return {};
    }

    Result<void> carry(TypeState& state) {
        Declaration type = *state.saved;
        if (type.role == Role::reader) {
            TypeState& relation = migrator_.find(Role::relation, type.relation);
            if (relation.present != nullptr && relation.declared() == nullptr) {
                return state.in_use() ? lost_type(migrator_, relation) : Result<void>();
            }
            if (grown().find(Role::relation, relation.name) == nullptr) STELE_TRY(carry(relation));
            type.relation = relation.name;
        }
        if (SchemaAccess::is_transient_aspect(how_.schema, type.options.aspect)) {
            type.options.aspect.clear();
        }
        STELE_TRY(declare(std::move(type)));
        if (!state.in_use()) return {};
        const std::string& owner = state.saved->module;
        migrator_.notes.insert(
            {What::carried, state.name, owner.empty() ? "" : "of " + module_text(owner)});
        return {};
    }

    Migrator& migrator_;
    const Evolution& how_;
    /// Nothing while `described` will do.
    std::optional<Schema> schema_;
};

} // namespace

Result<std::shared_ptr<const Schema>> resolve_types(Migrator& migrator) {
    return TypeResolver(migrator).resolve();
}

} // namespace stele::detail
