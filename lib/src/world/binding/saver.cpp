#include "schema/limits.hpp"
#include "snapshot/pages/row_writer.hpp"
#include "world/binding/derived.hpp"
#include "world/binding/elements.hpp"

#include <algorithm>

namespace stele::detail {

namespace {

STELE_DETAIL_INLINE void write_block(RowWriter& out, std::size_t at, const Plan& plan,
                                     void* object) {
    const std::size_t count = plan.binding.count(object);
    if (count != 0) out.verbatim_list(at, plan.binding.at(object, 0), count, plan.block_stride);
}

STELE_DETAIL_INLINE void write_runs(std::byte* row, const Plan& plan, const void* object) {
    for (const Plan::Run& run : plan.runs) {
        const std::byte* from = static_cast<const std::byte*>(object) + run.in_object;
        if (run.boolean) {
            store_as(row + run.in_row, *from != std::byte{0});
        } else {
            copy_small(row + run.in_row, from, run.size);
        }
    }
}

/// Whether a value is only copied, so that nothing in it can be refused.
bool is_copied(const Plan& plan) { return !plan.runs.empty() || plan.block_stride != 0; }

/// The range of objects that are only copied, or whose fields are, written one field at a time.
/// Null if they are of another type, or if one has a large value.
RangeRef copied_range(const Plan& plan, std::byte* objects, std::size_t count,
                      const RangeRef& previous) {
    const bool whole = is_copied(plan);
    const std::span<const Plan> fields =
        whole ? std::span(&plan, 1) : std::span(plan.parts.data(), plan.parts.size());
    const std::size_t stride = row_size(plan.type);
    if (!whole &&
        (plan.binding.form != Form::structure || !std::ranges::all_of(fields, is_copied))) {
        return nullptr;
    }
    if (count == 0) return nullptr;
    Bytes rows;
    if (previous != nullptr) rows.reserve(previous->bytes + previous->bytes / 8);
    rows.resize(count * stride);
    const auto in_row = static_cast<std::size_t>(
        std::ranges::count_if(fields, [](const Plan& field) { return field.runs.empty(); }));
    std::vector<ByteView> blocks(count * in_row);
    std::size_t at = 0;
    std::size_t block = 0;
    for (const Plan& field : fields) {
        for (std::size_t i = 0; i < count; ++i) {
            void* const object = objects + i * plan.binding.size;
            void* const inner = whole ? object : field.address(object);
            std::byte* const row = rows.data() + i * stride + at;
            if (!field.runs.empty()) {
                write_runs(row, field, inner);
            } else if (const std::size_t length = field.binding.count(inner); length != 0) {
                if (length * field.block_stride > large_value_bytes) return nullptr;
                store_as(row, static_cast<std::uint32_t>(length));
                blocks[i * in_row + block] = {
                    static_cast<const std::byte*>(field.binding.at(inner, 0)),
                    length * field.block_stride};
            }
        }
        at += row_size(field.type);
        if (field.runs.empty()) ++block;
    }
    return range_with_blocks(std::move(rows), count, blocks, previous);
}

template <class Name> STELE_DETAIL_NOINLINE void prefix_path(Fault& fault, const Name& name) {
    // The path to a value that nests too deep would fill a screen.
    if (fault.code != ErrorCode::limit) fault.path.insert(0, name());
}

/// What no load could put back must not be saved.
bool is_overfull(const Plan& plan, void* object, std::size_t count) {
    return plan.binding.capacity != nullptr && count > plan.binding.capacity(object);
}

Fault overfull(const Plan& plan, void* object, std::size_t count) {
    return {cat("a ", to_string(plan.type), " holds ", count, " elements but says that it takes ",
                plan.binding.capacity(object),
                ", so it could not be loaded; give it a stele::Adapter")};
}

} // namespace

void Saver::refuse(Fault fault) const {
    if (refusal_ == nullptr) misuse(fault.problem);
    if (!has_refused()) refusal_->fault = std::move(fault);
}

template <class Write, class Name>
STELE_DETAIL_INLINE void Saver::step(const Write& write, const Name& name) const {
    if (has_refused()) return;
    write();
    if (has_refused()) prefix_path(*refusal_->fault, name);
}

STELE_DETAIL_INLINE void Saver::present(RowWriter& out, std::size_t at, const Plan& plan,
                                        void* object) const {
    if (is_boxed(plan.type)) return boxed(out, at, plan, object);
    *out.at(at) = std::byte{1};
    const Plan& value = plan.parts[0];
    void* const inner = plan.binding.at(object, 0);
    value.runs.empty() ? write(out, at + 1, value, inner)
                       : write_runs(out.at(at + 1), value, inner);
}

STELE_DETAIL_INLINE void Saver::choice(RowWriter& out, std::size_t at, const Plan& plan,
                                       void* object) const {
    const Binding& binding = plan.binding;
    const std::size_t held = binding.count(object);
    if (binding.form == Form::variant) {
        if (held >= plan.parts.size()) return refuse(no_alternative(binding, object));
        *out.at(at) = static_cast<std::byte>(held);
        return step([&] { write(out, at + 1, plan.parts[held], binding.at(object, 0)); },
                    [&] { return field_step(plan.type.fields()[held].name); });
    }
    if (held == 0) return;
    // Another thread may be saving the same object, so the marks in it are not to be written.
    binding.immutable&& plan.paged ? without_marks().present(out, at, plan, object)
                                   : present(out, at, plan, object);
}

STELE_DETAIL_INLINE void Saver::by_form(RowWriter& out, std::size_t at, const Plan& plan,
                                        void* object) const {
    const Binding& binding = plan.binding;
    switch (binding.form) {
    case Form::structure:
        for (const Plan& field : plan.parts) {
            void* const inner = field.address(object);
            if (!field.runs.empty()) {
                write_runs(out.at(at), field, inner);
            } else if (field.block_stride != 0) {
                write_block(out, at, field, inner);
            } else {
                step([&] { write(out, at, field, inner); }, [&] { return field.step; });
            }
            at += row_size(field.type);
        }
        return;
    case Form::optional:
    case Form::variant: return choice(out, at, plan, object);
    case Form::keyed: return keyed(out, at, plan, object);
    case Form::adapted:
        return binding.save(object, context_,
                            [&](void* saved) { write(out, at, plan.parts[0], saved); });
    case Form::packed:
        return out.copy(at, plan.type, static_cast<const Packed*>(object)->cell(plan.type));
    case Form::pooled: return out.copy(at, plan.type, plan.pool->get(object));
    default:
        return plan.block_stride != 0 ? write_block(out, at, plan, object)
                                      : elements(out, at, plan, object);
    }
}

void Saver::write(RowWriter& out, std::size_t at, const Plan& plan, void* object) const {
    if (!plan.runs.empty()) return write_runs(out.at(at), plan, object);
    plan.is_level ? level(out, at, plan, object) : by_form(out, at, plan, object);
}

STELE_DETAIL_NOINLINE void Saver::level(RowWriter& out, std::size_t at, const Plan& plan,
                                        void* object) const {
    if (has_refused()) return;
    Saver inner = *this;
    if (inner.outer_name_ == nullptr) inner.outer_name_ = plan.binding.name;
    // The entries of a map are a level too.
    inner.levels_ += plan.binding.form == Form::keyed && plan.binding.element != nullptr ? 2 : 1;
    if (inner.levels_ <= Type::max_value_depth) return inner.by_form(out, at, plan, object);
    const std::string problem =
        cat("a value of ", outer_name_ == nullptr ? "a recursive type" : outer_name_, " ",
            too_deep_for_any_limit());
    refuse({problem, {}, ErrorCode::limit});
}

STELE_DETAIL_NOINLINE void Saver::boxed(RowWriter& out, std::size_t at, const Plan& plan,
                                        void* object) const {
    out.held(at, plan.type, [&](RowWriter& to, std::size_t, std::size_t row) {
        write(to, row, plan.parts[0], plan.binding.at(object, 0));
    });
}

STELE_DETAIL_NOINLINE void Saver::elements(RowWriter& out, std::size_t at, const Plan& plan,
                                           void* object) const {
    const Binding& binding = plan.binding;
    const Type& element = plan.type.element();
    const std::size_t count = plan.count(object);
    if (binding.marks != nullptr && count * row_size(element) > large_value_bytes) {
        return paged(out, at, plan, object);
    }
    if (is_overfull(plan, object, count)) return refuse(overfull(plan, object, count));
    const Elements items(plan, object);
    const auto write_one = [&](RowWriter& to, std::size_t i, std::size_t row) {
        if (binding.form == Form::bits) return store_as(to.at(row), binding.bit(object, i));
        step([&] { write(to, row, plan.parts[0], items[i]); }, [&] { return cat("[", i, "]"); });
    };
    if (!is_counted(plan.type)) {
        for (std::size_t i = 0; i < count; ++i) write_one(out, i, at + i * row_size(element));
    } else if (count != 0 && plan.verbatim_elements()) {
        out.verbatim_list(at, plan.element(object, 0), count, row_size(element));
    } else {
        out.list(at, count, element, write_one);
    }
}

void Saver::paged(RowWriter& out, std::size_t at, const Plan& plan, void* object) const {
    PageMarks& state = plan.binding.marks(object);
    const std::size_t count = plan.binding.count(object);
    const bool all = !trusts() || plan.indirect;
    Column elements = update_column(
        state.captured == nullptr ? out.previous_large()
                                  : Column(std::static_pointer_cast<const Node>(state.captured)),
        ranges_for(count),
        [&](std::size_t index) { return all ? index : next_marked(state.marks, index); },
        [&](std::size_t index, const RangeRef& previous) {
            const Plan& element = plan.parts[0];
            RangeRef made = previous;
            step(
                [&] {
                    made = range(element, plan.element(object, index * page_rows),
                                 rows_in_range(count, index), previous, false);
                },
                [&] {
                    const auto* first = static_cast<const std::byte*>(plan.element(object, 0));
                    const auto offset = static_cast<std::size_t>(refusal_->object - first);
                    return cat("[", offset / element.binding.size, "]");
                });
            return made;
        });
    if (commits()) {
        state.captured = elements.root();
        age_marks(state.marks, expired_);
    }
    out.large_list(at, std::move(elements));
}

STELE_DETAIL_NOINLINE void Saver::keyed(RowWriter& out, std::size_t at, const Plan& plan,
                                        void* object) const {
    const bool repeats = plan.binding.repeats_keys;
    const OrderedEntries ordered = repeats ? entries_in_saved_order(plan, object, without_marks())
                                           : OrderedEntries{entries_of(plan, object)};
    const std::vector<KeyedEntry>& entries = ordered.entries;
    if (is_overfull(plan, object, entries.size())) {
        return refuse(overfull(plan, object, entries.size()));
    }
    const Plan& key = plan.parts[0];
    const auto write_key = [&](RowWriter& to, std::size_t i, std::size_t row) {
        write(to, row, key, entries[i].key);
    };
    std::optional<SortedKeys> keys;
    if (!plan.binding.sorted && !repeats) {
        keys.emplace(key.type, entries.size(), write_key);
        if (has_refused()) return;
        if (const auto twice = keys->sort()) {
            return refuse({cat("two keys of a ", to_string(plan.type), " would both be saved as ",
                               abbreviate(read_value(key.type, keys->cell(*twice))))});
        }
    }
    out.list(at, entries.size(), plan.type.element(),
             [&](RowWriter& to, std::size_t place, std::size_t row) {
                 const std::size_t i = keys ? keys->index(place) : place;
                 const Cell written = keys                    ? keys->cell(i)
                                      : ordered.cells.empty() ? Cell()
                                                              : ordered.cells[i];
                 if (ordered.has_values) return to.copy(row, plan.type.element(), written);
                 written.row != nullptr ? to.copy(row, key.type, written) : write_key(to, i, row);
                 if (entries[i].value == nullptr) return;
                 step([&] { write(to, row + row_size(key.type), plan.parts[1], entries[i].value); },
                      [&] { return key_step(to_value(key, key.type, entries[i].key, context_)); });
             });
}

RangeRef Saver::range(const Plan& plan, void* objects, std::size_t count, const RangeRef& previous,
                      bool in_table) const {
    if (plan.verbatim()) {
        const bool borrows = in_table && mode_ == CaptureMode::borrowing;
        return verbatim_range(objects, count, plan.binding.size, Keying::dense, previous,
                              borrows ? Rows::borrowed : Rows::copied);
    }
    if (RangeRef copied = copied_range(plan, static_cast<std::byte*>(objects), count, previous)) {
        return copied;
    }
    return write_range(count, plan.type, Keying::dense, previous,
                       [&](RowWriter& out, std::size_t i, std::size_t at) {
                           if (has_refused()) return;
                           std::byte* object =
                               static_cast<std::byte*>(objects) + i * plan.binding.size;
                           write(out, at, plan, object);
                           if (has_refused()) refusal_->object = object;
                       });
}

} // namespace stele::detail
