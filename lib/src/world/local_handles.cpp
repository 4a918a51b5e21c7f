#include "world/local_handles.hpp"

#include "world/core.hpp"

namespace stele::detail {
namespace {

class LocalFinder {
  public:
    /// With no context, adapters are passed over. If `trusting`, so are a `Paged` list's clean
    /// pages.
    LocalFinder(const Context* context, bool trusting) : context_(context), trusting_(trusting) {}

    /// Null when the object names none.
    Entity in(const Plan& plan, void* object) {
        found_ = {};
        walk(plan, object);
        return found_;
    }

  private:
    void walk(const Plan& plan, void* object) {
        if (found_ || !holds_entities(plan.type)) return;
        const Binding& binding = plan.binding;
        switch (binding.form) {
        case Form::scalar:
        case Form::row: return in_cell(plan.type, {static_cast<std::byte*>(object), {}});
        case Form::packed: return in_cell(plan.type, static_cast<Packed*>(object)->cell(plan.type));
        case Form::pooled: return in_cell(plan.type, plan.pool->get(object));
        case Form::structure:
            for (const Plan& field : plan.parts) walk(field, field.address(object));
            return;
        case Form::optional:
            if (binding.count(object) != 0) walk(plan.parts[0], binding.at(object, 0));
            return;
        case Form::variant:
            if (const std::size_t held = binding.count(object); held < plan.parts.size()) {
                walk(plan.parts[held], binding.at(object, 0));
            }
            return;
        case Form::keyed:
            return binding.each(object, [&](void* key, void* value) {
                walk(plan.parts[0], key);
                if (value != nullptr) walk(plan.parts[1], value);
            });
        case Form::adapted:
            if (context_ == nullptr) return;
            return binding.save(object, *context_,
                                [&](void* saved) { walk(plan.parts[0], saved); });
        default: return in_elements(plan, object);
        }
    }

    void in_cell(const Type& type, Cell cell) {
        each_entity(type, cell.row, cell.tail, [&](Entity handle) {
            if (handle.is_local()) found_ = handle;
        });
    }

    void in_elements(const Plan& plan, void* object) {
        const Binding& binding = plan.binding;
        const std::size_t count = binding.count == nullptr ? binding.extent : binding.count(object);
        std::span<const Mark> marks;
        if (binding.marks != nullptr && trusting_ && !plan.indirect) {
            marks = binding.marks(object).marks;
        }
        for (std::size_t page = 0; page < ranges_for(count); ++page) {
            if (page < marks.size() && marks[page] == Mark::clean) continue;
            for (std::size_t i = 0; i < rows_in_range(count, page); ++i) {
                walk(plan.parts[0], plan.element(object, page * page_rows + i));
            }
        }
    }

    const Context* context_;
    bool trusting_;
    Entity found_;
};

Error names_local(const LiveType& type, Entity owner, Entity local) {
    return invalid(type.name(), owner ? cat(" of ", owner) : "",
                   " is saved, so it cannot name the local entity ", local);
}

class SavedValues {
  public:
    SavedValues(const Core& core, bool trusting)
        : finder_(&core.options.context, trusting), trusting_(trusting) {}

    Result<void> outcome;

    /// `table` is null for a resource.
    void column(const LiveType& type, const LiveColumn& values, const LiveTable* table) {
        const std::size_t rows = table == nullptr ? 1 : table->size;
        for (std::size_t page = 0; may_name(type) && page < ranges_for(rows); ++page) {
            if (trusts(type) && values.marks[page] == Mark::clean) continue;
            for (std::size_t i = 0; i < rows_in_range(rows, page); ++i) {
                const std::size_t row = page * page_rows + i;
                object(type, table == nullptr ? Entity() : table->entity(row), values.at(row));
            }
        }
    }

    void pairs(const LiveRelation& relation) {
        if (!may_name(relation)) return;
        relation.each_payload(trusts(relation), [&](Entity source, std::byte* payload) {
            object(relation, source, payload);
        });
    }

    void events(const LiveReader& reader) {
        const LiveType& relation = *reader.relation;
        if (!may_name(relation) || !outcome) return;
        const Objects aligned(relation.objects, 1);
        for (std::size_t i = trusts(relation) ? reader.unchanged() : 0; i < reader.log().size();
             ++i) {
            const EventLog::Entry event = reader.log()[i];
            if (event.payload.empty()) continue;
            copy_bytes(aligned.data(), event.payload.data(), event.payload.size());
            object(relation, event.source, aligned.data());
        }
        if (!outcome) outcome = outcome.error().within("an unread event of " + reader.name());
    }

  private:
    static bool may_name(const LiveType& type) { return !type.transient() && type.holds_entities; }
    [[nodiscard]] bool trusts(const LiveType& type) const {
        return trusting_ && !type.objects.plan().indirect;
    }
    void object(const LiveType& type, Entity owner, void* value) {
        if (!outcome) return;
        if (const Entity local = finder_.in(type.objects.plan(), value)) {
            outcome = names_local(type, owner, local);
        }
    }

    LocalFinder finder_;
    bool trusting_;
};

} // namespace

void require_no_local(const LiveType& type, Entity owner, Entity target, void* object) {
    if (owner.is_local()) {
        misuse(cat("the local entity ", owner, " cannot have ", type.name(),
                   ", which is not transient"));
    }
    const Entity local =
        target.is_local() ? target : LocalFinder(nullptr, false).in(type.objects.plan(), object);
    if (local) misuse(names_local(type, owner, local).message());
}

void require_no_local(const LiveType& type, Entity owner, const Value& value) {
    if (const Entity local = first_local(value)) misuse(names_local(type, owner, local).message());
}

Result<void> check_no_locals(Core& core, bool trusting) {
    const Closed closed(core, Mode::adapting, "take a snapshot");
    SavedValues values(core, trusting);
    for (const Aspect* aspect : core.aspects) {
        if (aspect->transient) continue;
        for (TableData* data : aspect->ordered) {
            if (data->size == 0) continue;
            auto& table = static_cast<LiveTable&>(*data);
            table.spread_marks();
            for (const LiveTable::Stored& part : table.stored) {
                values.column(*part.type, part.column, &table);
            }
        }
    }
    for (const LiveRelation* relation : core.relations) values.pairs(*relation);
    for (const LiveResource* each : core.resources) values.column(*each, each->column, nullptr);
    for (const LiveReader* reader : core.readers) values.events(*reader);
    return values.outcome;
}

} // namespace stele::detail
