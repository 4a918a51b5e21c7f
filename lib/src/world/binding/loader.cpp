#include "world/binding/elements.hpp"

namespace stele::detail {
namespace {

STELE_DETAIL_INLINE void read_block(const Plan& plan, void* object, const std::byte* row,
                                    Tail& tail) {
    const auto count = load_as<std::uint32_t>(row);
    plan.binding.set_count(object, count);
    if (count == 0) return;
    const std::size_t size = count * plan.block_stride;
    std::memcpy(plan.binding.at(object, 0), std::exchange(tail.heap, tail.heap + size), size);
}

} // namespace

bool Loader::step(bool succeeded, FunctionRef<std::string()> path) {
    if (!succeeded) fault_.path.insert(0, path());
    return succeeded;
}

bool Loader::read(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    if (!plan.runs.empty()) {
        for (const Plan::Run& run : plan.runs) {
            std::memcpy(static_cast<std::byte*>(object) + run.in_object, row + run.in_row,
                        run.size);
        }
        return true;
    }
    if (plan.block_stride != 0 && !is_large(plan.type, row)) {
        read_block(plan, object, row, tail);
        return true;
    }
    switch (plan.binding.form) {
    case Form::structure: return structure(plan, object, row, tail);
    case Form::optional:
    case Form::variant: return choice(plan, object, row, tail);
    case Form::bits:
    case Form::sequence: return sequence(plan, object, row, tail);
    case Form::keyed: return keyed(plan, object, row, tail);
    case Form::adapted: return adapted(plan, object, row, tail);
    case Form::packed: {
        RowWriter out(*static_cast<Packed*>(object) = {});
        out.copy(out.append(row_size(plan.type)), plan.type, {row, tail});
        skip(plan.type, row, tail);
        return true;
    }
    case Form::pooled:
        plan.pool->put(object, {row, tail});
        skip(plan.type, row, tail);
        return true;
    default: return elements(plan, object, row, tail);
    }
}

bool Loader::structure(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    for (const Plan& field : plan.parts) {
        if (!step(read(field, field.address(object), row, tail), [&] { return field.step; })) {
            return false;
        }
        row += row_size(field.type);
    }
    return true;
}

bool Loader::choice(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    const Binding& binding = plan.binding;
    const auto held = load_as<std::uint8_t>(row);
    if (binding.immutable && keeps_pointers_ && has_value(plan, object, {row, tail}, context_)) {
        skip(plan.type, row, tail);
        return true;
    }
    if (binding.immutable || binding.count(object) != held) {
        if (binding.insert != nullptr && (held != 0 || binding.form == Form::variant)) {
            return insert(plan, object, row, tail);
        }
        binding.set_count(object, held);
    }
    if (binding.form == Form::optional) {
        if (held == 0) return true;
        if (!is_boxed(plan.type)) return read(plan.parts[0], binding.at(object, 0), row + 1, tail);
        bool ok = true;
        each_run(plan.type, row, tail, [&](const std::byte* at, std::size_t, Tail& rest) {
            ok = read(plan.parts[0], binding.at(object, 0), at, rest);
        });
        return ok;
    }
    return step(read(plan.parts[held], binding.at(object, 0), row + 1, tail),
                [&] { return field_step(plan.type.fields()[held].name); });
}

bool Loader::has_room(const Plan& plan, void* object, std::size_t count) {
    const std::size_t capacity = plan.binding.capacity(object);
    if (count <= capacity) return true;
    fault_ = {cat("it has ", count, " elements, but its container takes only ", capacity)};
    return false;
}

bool Loader::sequence(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    const Binding& binding = plan.binding;
    if (binding.capacity != nullptr && !has_room(plan, object, count_of(plan.type, row))) {
        return false;
    }
    const bool ok = binding.insert != nullptr ? appended(plan, object, row, tail)
                                              : elements(plan, object, row, tail);
    if (ok && binding.arrange != nullptr) binding.arrange(object);
    return ok;
}

bool Loader::appended(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    plan.binding.set_count(object, 0);
    const std::size_t stride = row_size(plan.type.element());
    std::size_t done = 0;
    bool ok = true;
    each_run(plan.type, row, tail, [&](const std::byte* rows, std::size_t count, Tail& rest) {
        for (std::size_t i = 0; ok && i < count; ++i, ++done) {
            ok = step(insert(plan, object, rows + i * stride, rest),
                      [&] { return cat("[", done, "]"); });
        }
    });
    return ok && took_all(plan, object, done);
}

bool Loader::took_all(const Plan& plan, void* object, std::size_t count) {
    if (plan.binding.capacity == nullptr || plan.count(object) == count) return true;
    fault_ = {cat("it has ", count, " elements, but its container took only ", plan.count(object))};
    return false;
}

bool Loader::elements(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    const Binding& binding = plan.binding;
    if (binding.set_count != nullptr) binding.set_count(object, count_of(plan.type, row));
    if (!took_all(plan, object, count_of(plan.type, row))) return false;
    if (binding.marks != nullptr) {
        if (from_snapshot_ && is_large(plan.type, row) && !plan.fallible) {
            return paged(plan, object, *tail.large++);
        }
        PageMarks& state = binding.marks(object);
        state.captured = nullptr;
        for (Mark& page : state.marks) page = with_write(page);
    }
    const std::size_t stride = row_size(plan.type.element());
    const Elements items(plan, object);
    std::size_t done = 0;
    bool ok = true;
    each_run(plan.type, row, tail, [&](const std::byte* rows, std::size_t count, Tail& rest) {
        if (count != 0 && plan.verbatim_elements()) {
            std::memcpy(plan.element(object, done), rows, count * stride);
            done += count;
            return;
        }
        for (std::size_t i = 0; ok && i < count; ++i, ++done) {
            if (binding.form == Form::bits) {
                binding.set_bit(object, done, rows[i] != std::byte{0});
            } else {
                ok = step(read(plan.parts[0], items[done], rows + i * stride, rest),
                          [&] { return cat("[", done, "]"); });
            }
        }
    });
    return ok;
}

bool Loader::paged(const Plan& plan, void* object, const Column& elements) {
    PageMarks& state = plan.binding.marks(object);
    const Column captured(std::static_pointer_cast<const Node>(state.captured));
    std::vector<std::uint32_t> to_compare;
    elements.each_range([&](std::uint32_t index, const Range& wanted) {
        if (!plan.indirect && state.marks[index] == Mark::clean &&
            captured.range(index)->hash == wanted.hash) {
            return;
        }
        range(plan.parts[0], plan.element(object, index * page_rows), wanted);
        if (plan.normalises) to_compare.push_back(index);
    });
    state.captured = elements.root();
    age_marks(state.marks, Expired::none);
    for (const std::uint32_t index : to_compare) mark_written(state.marks[index]);
    return true;
}

bool Loader::keyed(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    const Binding& binding = plan.binding;
    if (binding.capacity != nullptr && !has_room(plan, object, count_of(plan.type, row))) {
        return false;
    }
    binding.set_count(object, 0);
    const std::vector<Cell> entries = elements_of(plan.type, {row, tail});
    skip(plan.type, row, tail);
    Cell rest;
    bool ok = true;
    const auto load = [&](std::size_t position, const auto& how) {
        if (!ok) return false;
        const Plan& part = plan.parts[position];
        ok = how(part, std::exchange(rest.row, rest.row + row_size(part.type)));
        if (!ok && binding.repeats_keys && binding.element != nullptr) {
            fault_.path.insert(0, field_step(plan.type.element().fields()[position].name));
        }
        return ok;
    };
    const auto fill_part = [&](std::size_t position, void* to) {
        return load(position, [&](const Plan& part, const std::byte* at) {
            return read(part, to, at, rest.tail);
        });
    };
    const auto create_part = [&](std::size_t position, TakeObject take) {
        return load(position, [&](const Plan& part, const std::byte* at) {
            return create(part, at, rest.tail, take);
        });
    };
    const Source source{fill_part, create_part, context_};
    for (std::size_t i = 0; i < entries.size(); ++i) {
        rest = entries[i];
        // Only an adapter's `insert` has errors of its own.
        (void)binding.insert(object, source);
        if (ok && binding.count(object) == i + 1) continue;
        if (ok) fault_ = {"the container takes this key for one that it already has"};
        return step(false, [&] {
            return binding.repeats_keys ? cat("[", i, "]")
                                        : key_step(read_value(plan.parts[0].type, entries[i]));
        });
    }
    return true;
}

bool Loader::adapted(const Plan& plan, void* object, const std::byte* row, Tail& tail) {
    if (plan.binding.load == nullptr) return insert(plan, object, row, tail);
    bool ok = true;
    const Result<void> loaded = plan.binding.load(object, context_, [&](void* saved) {
        ok = read(plan.parts[0], saved, row, tail);
        return ok;
    });
    if (!loaded) fault_ = {loaded.error().message(), {}, loaded.error().code()};
    return ok && loaded;
}

std::size_t Loader::range(const Plan& plan, void* objects, const Range& range) {
    std::size_t done = 0;
    bool ok = true;
    const auto next = [&] { return static_cast<std::byte*>(objects) + done * plan.binding.size; };
    each_run(range, [&](const std::byte* rows, std::size_t count, Tail& tail) {
        const std::size_t stride = row_size(plan.type);
        if (plan.verbatim()) {
            std::memcpy(next(), rows, count * stride);
            done += count;
            return;
        }
        for (std::size_t i = 0; ok && i < count; ++i) {
            ok = read(plan, next(), rows + i * stride, tail);
            done += ok ? 1 : 0;
        }
    });
    return done;
}

} // namespace stele::detail
