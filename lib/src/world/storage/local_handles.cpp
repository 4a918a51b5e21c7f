#include "world/storage/local_handles.hpp"

#include "world/binding/elements.hpp"

namespace stele::detail {
namespace {

struct LocalFinder {
    /// If null, adapters are passed over.
    const Context* context = nullptr;
    bool trusting = false;
    Entity found{};
    std::size_t levels = 0;
    /// It has met a value that no snapshot will take.
    bool too_deep = false;

    void walk(const Plan& plan, void* object) {
        if (found || !holds_entities(plan.type)) return;
        if (!plan.is_level) return by_form(plan, object);
        too_deep = too_deep || levels == Type::max_value_depth;
        if (too_deep) return;
        ++levels;
        by_form(plan, object);
        --levels;
    }

    void by_form(const Plan& plan, void* object) {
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
            if (context == nullptr) return;
            return binding.save(object, *context, [&](void* saved) { walk(plan.parts[0], saved); });
        default: return in_elements(plan, object);
        }
    }

    void in_cell(const Type& type, Cell cell) {
        each_entity(type, cell.row, cell.tail, [&](Entity handle) {
            if (handle.is_local()) found = handle;
        });
    }

    void in_elements(const Plan& plan, void* object) {
        const Binding& binding = plan.binding;
        const std::size_t count = plan.count(object);
        const Elements items(plan, object);
        std::span<const Mark> marks;
        if (binding.marks != nullptr && trusting && !plan.indirect) {
            marks = binding.marks(object).marks;
        }
        for (std::size_t page = 0; page < ranges_for(count); ++page) {
            if (page < marks.size() && marks[page] == Mark::clean) continue;
            for (std::size_t i = 0; i < rows_in_range(count, page); ++i) {
                walk(plan.parts[0], items[page * page_rows + i]);
            }
        }
    }
};

} // namespace

Entity find_local(const LiveType& type, void* object, bool trusting) {
    LocalFinder finder{&type.context, trusting};
    finder.walk(type.objects.plan(), object);
    return finder.found;
}

Error names_local(const LiveType& type, Entity owner, Entity local) {
    return invalid(type.name(), owner ? cat(" of ", owner) : "",
                   " is saved, so it cannot name the local entity ", local);
}

void require_no_local(const LiveType& type, Entity owner, Entity target, void* object) {
    if (owner.is_local()) {
        misuse(cat("the local entity ", owner, " cannot have ", type.name(),
                   ", which is not transient"));
    }
    LocalFinder finder{.found = target.is_local() ? target : Entity()};
    finder.walk(type.objects.plan(), object);
    if (finder.found) misuse(names_local(type, owner, finder.found).message());
}

void require_no_local(const LiveType& type, Entity owner, const Value& value) {
    if (const Entity local = first_local(value)) misuse(names_local(type, owner, local).message());
}

} // namespace stele::detail
