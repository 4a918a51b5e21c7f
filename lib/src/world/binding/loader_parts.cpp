// Loading objects that have no default constructor. The binding asks a `Source` for each part, and
// puts them together.
#include "world/binding/plan.hpp"

namespace stele::detail {
namespace {

struct SavedPart {
    const Plan& plan;
    const std::byte* row;
};

/// Not for an array or a boxed optional.
SavedPart saved_part(const Plan& plan, const std::byte* row, std::size_t position) {
    const Form form = plan.binding.form;
    if (form == Form::optional || form == Form::variant) return {plan.parts[position], row + 1};
    for (std::size_t i = 0; i < position; ++i) row += row_size(plan.parts[i].type);
    return {plan.parts[position], row};
}

/// A list names its elements itself.
std::string step_to_part(const Plan& plan, std::size_t position) {
    switch (plan.binding.form) {
    case Form::array: return cat("[", position, "]");
    case Form::structure:
    case Form::variant: return field_step(plan.type.fields()[position].name);
    default: return {};
    }
}

} // namespace

bool Loader::with_source(const Plan& plan, const std::byte* row, Tail& tail,
                         FunctionRef<Result<void>(const Source&)> use) {
    std::vector<Cell> cells;
    if (plan.binding.form == Form::array ||
        (plan.binding.form == Form::optional && is_boxed(plan.type))) {
        cells = elements_of(plan.type, {row, tail});
        skip(plan.type, row, tail);
    }
    bool ok = true;
    const auto load = [&](std::size_t position, const auto& how) {
        if (!ok) return false;
        const bool loaded = cells.empty()
                                ? how(saved_part(plan, row, position), tail)
                                : how({plan.parts[0], cells[position].row}, cells[position].tail);
        if (!loaded) ok = step(false, [&] { return step_to_part(plan, position); });
        return ok;
    };
    const auto fill_part = [&](std::size_t position, void* object) {
        return load(position, [&](const SavedPart& part, Tail& rest) {
            return read(part.plan, object, part.row, rest);
        });
    };
    const auto create_part = [&](std::size_t position, TakeObject take) {
        return load(position, [&](const SavedPart& part, Tail& rest) {
            return create(part.plan, part.row, rest, take);
        });
    };
    const std::size_t held = plan.binding.form == Form::variant ? load_as<std::uint8_t>(row) : 0U;
    const Result<void> made = use({fill_part, create_part, context_, held});
    if (!made) fault_ = {made.error().message(), {}, made.error().code()};
    return ok && made;
}

bool Loader::insert(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    return with_source(plan, row, tail,
                       [&](const Source& source) { return plan.binding.insert(object, source); });
}

bool Loader::create(const Plan& plan, const std::byte* row, Tail& tail, TakeObject take) {
    return with_source(plan, row, tail,
                       [&](const Source& source) { return plan.binding.create(source, take); });
}

} // namespace stele::detail
