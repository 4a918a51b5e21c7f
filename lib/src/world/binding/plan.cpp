#include "world/binding/plan.hpp"

#include <stele/detail/memory.hpp>

#include <algorithm>
#include <set>

namespace stele::detail {
namespace {

void add_run(std::vector<Plan::Run>& runs, const Plan::Run& run) {
    if (!runs.empty() && !run.boolean) {
        Plan::Run& last = runs.back();
        if (!last.boolean && last.in_object + last.size == run.in_object &&
            last.in_row + last.size == run.in_row) {
            last.size += run.size;
            return;
        }
    }
    runs.push_back(run);
}

std::vector<Plan::Run> struct_runs(const Plan& plan) {
    const auto has_runs = [](const Plan& part) { return !part.runs.empty(); };
    if (!plan.binding.trivially_copyable || !std::ranges::all_of(plan.parts, has_runs)) return {};
    // Such a type has no virtual base, so its fields can be located in bare memory.
    const AlignedBytes sample = allocate(plan.binding.size, plan.binding.alignment);
    std::vector<Plan::Run> runs;
    std::size_t in_row = 0;
    for (const Plan& part : plan.parts) {
        const auto offset = static_cast<std::size_t>(
            static_cast<std::byte*>(part.address(sample.get())) - sample.get());
        for (const Plan::Run& run : part.runs) {
            add_run(runs, {offset + run.in_object, in_row + run.in_row, run.size, run.boolean});
        }
        in_row += row_size(part.type);
    }
    return runs;
}

void inherit_flags(Plan& plan) {
    for (const Plan& part : plan.parts) {
        plan.transient = plan.transient || part.transient;
        plan.indirect = plan.indirect || part.indirect;
        plan.immutable = plan.immutable || part.immutable;
        plan.normalises = plan.normalises || part.normalises;
        plan.paged = plan.paged || part.paged;
        plan.adapted = plan.adapted || part.adapted;
        plan.fallible = plan.fallible || part.fallible;
    }
}

/// The recursive types whose parts have been planned, or are being planned.
using Planned = std::set<const Binding*>;

Plan make_plan(const Binding& binding, const Type& type, Planned& planned);

/// A base is planned as a nested struct, which has the same bytes as its fields.
void plan_fields(Plan& plan, Planned& planned) {
    std::span<const Field> fields = plan.type.fields();
    for (const Member& member : plan.binding.members) {
        const bool base = member.name == nullptr;
        const std::size_t count = member.binding == nullptr ? 0
                                  : base ? describe(member.binding()).fields().size()
                                         : 1;
        if (count == 0) {
            plan.unsaved.push_back(member);
            plan.transient = plan.transient || !base || !member.binding().members.empty();
            continue;
        }
        Plan& part = plan.parts.emplace_back(make_plan(
            member.binding(),
            base ? Type::structure({fields.data(), fields.data() + count}) : fields[0].type,
            planned));
        part.address = member.address;
        part.is_level = part.is_level && !base;
        if (!base) part.step = field_step(member.name);
        fields = fields.subspan(count);
    }
    plan.runs = struct_runs(plan);
}

Plan make_plan(const Binding& binding, const Type& type, Planned& planned) {
    Plan plan{binding, type};
    if (type.is_recursive()) {
        plan.source = &binding;
        plan.is_level = binding.form != Form::adapted;
        // `close_cycles` does the rest.
        if (!planned.insert(&binding).second) return plan;
    }
    const auto add = [&](BindingOf part, const Type& of) -> Plan& {
        return plan.parts.emplace_back(make_plan(part(), of, planned));
    };
    switch (binding.form) {
    case Form::scalar:
    case Form::enumeration:
        plan.runs = {{0, 0, binding.size, type.kind() == TypeKind::boolean}};
        break;
    case Form::structure: plan_fields(plan, planned); break;
    case Form::variant:
        for (const Member& member : binding.members) {
            add(member.binding, type.fields()[plan.parts.size()].type);
        }
        break;
    case Form::array:
        if (add(binding.element, type.element()).verbatim() && is_flat(type)) {
            plan.runs = {{0, 0, row_size(type), false}};
        }
        break;
    case Form::sequence:
    case Form::optional: add(binding.element, type.element()); break;
    case Form::keyed:
        if (binding.element == nullptr) {
            add(binding.key, type.element());
        } else {
            add(binding.key, type.element().fields()[0].type);
            add(binding.element, type.element().fields()[1].type);
        }
        break;
    case Form::adapted: add(binding.element, type); break;
    default: break;
    }
    if (binding.contiguous && binding.marks == nullptr && binding.capacity == nullptr &&
        binding.insert == nullptr && binding.arrange == nullptr && plan.verbatim_elements()) {
        plan.block_stride = row_size(type.element());
    }
    plan.indirect = binding.indirect;
    plan.immutable = binding.immutable;
    plan.normalises = binding.normalises;
    plan.paged = binding.marks != nullptr;
    plan.adapted = binding.form == Form::adapted && binding.indirect;
    // A comparison of the game's own may take two different keys for one.
    plan.fallible = (binding.form == Form::adapted && !binding.infallible) ||
                    binding.capacity != nullptr ||
                    (binding.form == Form::keyed && !binding.sorted && !binding.repeats_keys);
    inherit_flags(plan);
    return plan;
}

/// Inner ones come first.
void list_recursive(Plan& plan, std::vector<Plan*>& found) {
    if (plan.source == nullptr) return;
    if (std::vector<Plan>* parts = plan.parts.owned()) {
        for (Plan& part : *parts) list_recursive(part, found);
    }
    found.push_back(&plan);
}

/// Makes each later plan of a recursive type a copy of the first, in its own place.
void close_cycles(Plan& root) {
    std::vector<Plan*> plans;
    list_recursive(root, plans);
    std::map<const Binding*, const Plan*> first;
    for (const Plan* plan : plans) {
        if (!plan->parts.empty()) first[plan->source] = plan;
    }
    // Each round takes the flags across one more cycle.
    for (std::size_t round = first.size(); round <= plans.size(); ++round) {
        for (Plan* plan : plans) {
            if (plan->parts.owned() != nullptr) {
                inherit_flags(*plan);
                continue;
            }
            Plan copy = *first.at(plan->source);
            copy.parts = copy.parts.borrowed();
            copy.address = plan->address;
            copy.step = std::move(plan->step);
            copy.is_level = plan->is_level;
            *plan = std::move(copy);
        }
    }
}

/// Returns false if the object cannot be saved, or its saved form depends on more than itself.
bool pack_object(const Plan& plan, void* object, Context context, Packed& packed) {
    if (plan.adapted) return false;
    RowWriter out(packed);
    SaveRefusal refusal;
    Saver(context, CaptureMode::full, Expired::none, &refusal)
        .write(out, out.append(row_size(plan.type)), plan, object);
    return !refusal.fault;
}

} // namespace

Plan& PlanParts::emplace_back(Plan part) {
    if (owned_ == nullptr) owned_ = std::make_shared<std::vector<Plan>>();
    Plan& added = owned_->emplace_back(std::move(part));
    first_ = owned_->data();
    end_ = first_ + owned_->size();
    return added;
}

PlanParts PlanParts::borrowed() const {
    PlanParts same = *this;
    same.owned_ = nullptr;
    return same;
}

Plan Plan::of(const Binding& binding) {
    Planned planned;
    Plan plan = make_plan(binding, describe(binding), planned);
    close_cycles(plan);
    return plan;
}

const Plan& Plan::enter_field(std::size_t index, FunctionRef<void(const Plan&)> enter) const {
    for (const Plan* part = parts.data();; ++part) {
        const bool base = part->step.empty();
        const std::size_t fields = base ? part->type.fields().size() : 1;
        if (index < fields) {
            enter(*part);
            return base ? part->enter_field(index, enter) : *part;
        }
        index -= fields;
    }
}

std::pair<const Plan*, void*> Plan::field(void* object, std::size_t index) const {
    const Plan& found =
        enter_field(index, [&](const Plan& part) { object = part.address(object); });
    return {&found, object};
}

Plan Plan::of(const Declaration& declared) {
    const Type& type = declared.type;
    if (!is_flat(type) && declared.role == Role::relation) {
        Plan plan{{.form = Form::pooled, .size = sizeof(void*), .alignment = alignof(void*)}, type};
        plan.pool = std::make_shared<PayloadPool>(type);
        return plan;
    }
    if (!is_flat(type)) {
        return {{.form = Form::packed, .size = sizeof(Packed), .alignment = alignof(Packed)}, type};
    }
    return {.binding = {.form = Form::row, .size = row_size(type)},
            .type = type,
            .runs = {{0, 0, row_size(type), false}}};
}

bool has_value(const Plan& plan, void* object, Cell wanted, Context context) {
    Packed packed;
    return pack_object(plan, object, context, packed) &&
           same_value(plan.type, packed.cell(plan.type), wanted);
}

bool has_value_of(const Plan& plan, void* object, void* other, Context context) {
    Packed packed;
    return pack_object(plan, other, context, packed) &&
           has_value(plan, object, packed.cell(plan.type), context);
}

Value to_value(const Plan& plan, const Type& type, const void* object, Context context) {
    Packed packed;
    RowWriter out(packed);
    SaveRefusal refusal;
    Saver(context, CaptureMode::full, Expired::none, &refusal)
        .write(out, out.append(row_size(type)), plan, const_cast<void*>(object));
    if (refusal.fault) {
        const char* name = plan.binding.name;
        misuse(refusal.fault->error(name == nullptr ? "value" : name).message());
    }
    return read_value(type, packed.cell(type));
}

std::optional<Fault> from_value(const Plan& plan, const Type& type, void* objects,
                                const Value& value, Context context, std::size_t count) {
    Packed packed;
    if (auto fault = pack_value(type, value, packed)) return fault;
    Loader loader(context, false);
    for (std::size_t i = 0; i < count; ++i) {
        Cell cell = packed.cell(type);
        std::byte* object = static_cast<std::byte*>(objects) + i * plan.binding.size;
        if (!loader.read(plan, object, cell.row, cell.tail)) return loader.fault();
    }
    return std::nullopt;
}

} // namespace stele::detail
