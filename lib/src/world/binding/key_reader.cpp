#include "world/binding/key_reader.hpp"

#include "schema/field_path.hpp"

#include <cmath>
#include <limits>

namespace stele::detail {
namespace {

std::size_t count_leaves(const Type& type, TypeKind kind) {
    if (type.kind() == TypeKind::array) return type.size() * count_leaves(type.element(), kind);
    std::size_t count = type.kind() == kind ? 1 : 0;
    for (const Field& field : type.fields()) count += count_leaves(field.type, kind);
    return count;
}

template <class Real> void unify_real(std::byte* at) {
    const auto number = load_as<Real>(at);
    if (std::isnan(number)) store_as(at, std::numeric_limits<Real>::quiet_NaN());
    if (std::fpclassify(number) == FP_ZERO) store_as(at, Real{0});
}

/// Gives equal values of a flat type the same bytes.
void unify_row(const Type& type, std::byte* row) {
    switch (type.kind()) {
    case TypeKind::boolean: return store_as(row, *row != std::byte{0});
    case TypeKind::f32: return unify_real<float>(row);
    case TypeKind::f64: return unify_real<double>(row);
    case TypeKind::array:
        for (std::size_t i = 0; i < type.size(); ++i) {
            unify_row(type.element(), row + i * row_size(type.element()));
        }
        return;
    default:
        for (const Field& field : type.fields()) {
            unify_row(field.type, row);
            row += row_size(field.type);
        }
    }
}

void write_runs(const Type& type, std::span<const Plan::Run> runs, const void* object,
                KeyBuffer& out) {
    std::byte* row = out.extend(row_size(type));
    for (const Plan::Run& run : runs) {
        copy_small(row + run.in_row, static_cast<const std::byte*>(object) + run.in_object,
                   run.size);
    }
    unify_row(type, row);
}

/// Where a field or an element lies in the row of a struct or a small array.
std::size_t offset_in_row(const Type& type, std::size_t index) {
    if (type.kind() == TypeKind::array) return index * row_size(type.element());
    std::size_t offset = 0;
    for (const Field& field : type.fields().first(index)) offset += row_size(field.type);
    return offset;
}

const Type& type_of_part(const Type& type, std::size_t index) {
    return type.kind() == TypeKind::array ? type.element() : type.fields()[index].type;
}

} // namespace

std::byte* KeyBuffer::extend(std::size_t count) {
    const std::size_t start = std::exchange(size_, size_ + count);
    if (size_ <= room_.size()) return room_.data() + start;
    long_.resize(size_);
    if (start <= room_.size()) copy_bytes(long_.data(), room_.data(), start);
    return long_.data() + start;
}

KeyReader::KeyReader(const Plan& plan, const Declaration& component, std::string_view path,
                     Context context)
    : context_(context), plan_(&plan) {
    const KeyPlace key = *find_key(component, path);
    type_ = key.type;
    std::span<const std::size_t> rest = key.steps;
    // The struct that a declaration puts around another type is not in its plan.
    if (plan.type.kind() != TypeKind::structure && !rest.empty()) rest = rest.subspan(1);
    for (; !rest.empty(); rest = rest.subspan(1)) {
        if (plan_->binding.form == Form::structure) {
            plan_ = &plan_->enter_field(
                rest[0], [&](const Plan& part) { steps_.push_back({part.address}); });
        } else if (plan_->binding.form == Form::array) {
            plan_ = plan_->parts.data();
            steps_.push_back({nullptr, rest[0] * plan_->binding.size});
        } else {
            break;
        }
    }
    width_ = is_flat(*type_) ? row_size(*type_) : 0;
    if (plan_->binding.form == Form::row) {
        const Type* outer = &plan_->type;
        for (const std::size_t index : rest) {
            steps_.push_back({nullptr, offset_in_row(*outer, index)});
            outer = &type_of_part(*outer, index);
        }
        runs_ = {{0, 0, width_, false}};
    } else if (rest.empty()) {
        runs_ = plan_->runs;
    } else {
        saved_steps_.assign(rest.begin(), rest.end());
    }
    const auto has = [&](TypeKind kind) { return count_leaves(*type_, kind) != 0; };
    verbatim_ = runs_.size() == 1 && runs_[0].in_object == 0 && !has(TypeKind::boolean) &&
                !has(TypeKind::f32) && !has(TypeKind::f64);
    has_lengths_ = count_leaves(*type_, TypeKind::string) + count_leaves(*type_, TypeKind::set) > 1;
}

ByteView KeyReader::of_part(void* part, KeyBuffer& buffer) const {
    buffer.clear();
    if (!runs_.empty()) {
        write_runs(*type_, runs_, part, buffer);
    } else if (saved_steps_.empty()) {
        write_object(*plan_, part, buffer);
    } else {
        write_saved(*plan_, part, saved_steps_, buffer);
    }
    return buffer.bytes();
}

std::variant<ByteView, Fault> KeyReader::of_value(const Value& key, KeyBuffer& buffer) const {
    if (type_->kind() == TypeKind::string && key.kind() == Value::Kind::string) {
        return bytes_of(key.as_string());
    }
    const std::unique_lock lock(spare_mutex_, std::try_to_lock);
    Packed own;
    Packed& packed = lock ? spare_ : own;
    packed.bytes.clear();
    packed.large.clear();
    if (std::optional<Fault> fault = pack_value(*type_, key, packed)) return std::move(*fault);
    Cell cell = packed.cell(*type_);
    buffer.clear();
    write_cell(*type_, cell.row, cell.tail, buffer);
    return buffer.bytes();
}

void KeyReader::write_object(const Plan& plan, void* object, KeyBuffer& out) const {
    if (!plan.runs.empty()) return write_runs(plan.type, plan.runs, object, out);
    const Binding& binding = plan.binding;
    if (binding.form == Form::structure) {
        for (const Plan& field : plan.parts) write_object(field, field.address(object), out);
    } else if (binding.form == Form::array) {
        for (std::size_t i = 0; i < binding.extent; ++i) {
            write_object(plan.parts[0], plan.element(object, i), out);
        }
    } else if (plan.block_stride != 0) {
        // A string or flags, whose elements need no unifying.
        const std::size_t length = binding.count(object);
        const std::size_t size = length * plan.block_stride;
        if (size != 0) copy_bytes(out.extend(size), binding.at(object, 0), size);
        end_counted(length, out);
    } else if (binding.form == Form::adapted) {
        binding.save(object, context_,
                     [&](void* saved) { write_object(plan.parts[0], saved, out); });
    } else {
        write_saved(plan, object, {}, out);
    }
}

void KeyReader::write_saved(const Plan& plan, void* object, std::span<const std::size_t> steps,
                            KeyBuffer& out) const {
    Packed saved;
    const bool packed = plan.binding.form == Form::packed;
    if (!packed) {
        RowWriter writer(saved);
        Saver(context_, CaptureMode::full)
            .write(writer, writer.append(row_size(plan.type)), plan, object);
    }
    const Type* type = &plan.type;
    Cell cell = (packed ? *static_cast<const Packed*>(object) : saved).cell(*type);
    for (const std::size_t index : steps) {
        if (is_counted(*type)) {
            cell = elements_of(*type, cell)[index];
        } else {
            for (std::size_t i = 0; i < index; ++i) cell = next_field(type_of_part(*type, i), cell);
        }
        type = &type_of_part(*type, index);
    }
    write_cell(*type, cell.row, cell.tail, out);
}

void KeyReader::write_cell(const Type& type, const std::byte* row, Tail& tail,
                           KeyBuffer& out) const {
    if (is_flat(type)) {
        const Plan::Run whole{0, 0, row_size(type), false};
        return write_runs(type, {&whole, 1}, row, out);
    }
    if (type.kind() == TypeKind::structure) {
        for (const Field& field : type.fields()) {
            write_cell(field.type, row, tail, out);
            row += row_size(field.type);
        }
        return;
    }
    const bool string = type.kind() == TypeKind::string;
    each_run(type, row, tail, [&](const std::byte* rows, std::size_t count, Tail& rest) {
        if (string) return copy_bytes(out.extend(count), rows, count);
        for (std::size_t i = 0; i < count; ++i) {
            write_cell(type.element(), rows + i * row_size(type.element()), rest, out);
        }
    });
    if (type.kind() != TypeKind::array) end_counted(count_of(type, row), out);
}

void KeyReader::end_counted(std::size_t length, KeyBuffer& out) const {
    if (has_lengths_) store_as(out.extend(sizeof length), length);
}

Result<void> check_keys(const Schema& schema) {
    for (const DeclaredIndex& index : SchemaAccess::indexes(schema)) {
        const SchemaEntry& entry = *SchemaAccess::find(schema, Role::component, index.component);
        if (entry.storable == nullptr) continue;
        const Plan plan = Plan::of(entry.storable->binding());
        if (!KeyReader(plan, *entry.declaration, index.path, {}).indirect()) continue;
        return invalid(
            "the index on ", join_path(index.component, index.path),
            " cannot follow a key that may change with no write to its component; if "
            "the key's Adapter depends only on the value, set its depends_only_on_value");
    }
    return {};
}

} // namespace stele::detail
