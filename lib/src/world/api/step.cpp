#include "world/api/step.hpp"

#include "schema/suggest.hpp"
#include "snapshot/pages/values.hpp"
#include "world/api/world_ref.hpp"
#include "world/core/core.hpp"

#include <algorithm>
#include <cstring>

namespace stele {

using namespace detail;

namespace {

/// Copies the saved fields, which are all that a recording will have. False if one is not plain.
bool copy_numbers(const Binding& binding, std::byte* to, const std::byte* from) {
    switch (binding.form) {
    case Form::scalar:
    case Form::enumeration:
        std::memcpy(to, from, binding.size);
        return binding.scalar != TypeKind::entity;
    case Form::array:
        for (std::size_t i = 0; i < binding.extent; ++i) {
            const Binding& element = binding.element();
            if (!copy_numbers(element, to + i * element.size, from + i * element.size)) {
                return false;
            }
        }
        return true;
    case Form::structure:
        return std::ranges::all_of(binding.members, [&](const Member& member) {
            if (member.binding == nullptr) return true;
            auto* field = static_cast<std::byte*>(member.address(to));
            return copy_numbers(member.binding(), field, from + (field - to));
        });
    default: return false;
    }
}

} // namespace

const std::string& InputType::name_in(const Schema& schema) const {
    std::optional<Type> type;
    const Declaration* match = nullptr;
    for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
        const Declaration& declared = *entry.declaration;
        if (declared.role != Role::input) continue;
        // A snapshot from a file knows no C++ types, so there an input is known by its description.
        if (entry.key.address == 0 && !type) type = as_struct(describe(*binding));
        if (entry.key.address == 0 ? declared.type != *type : !entry.key.matches(key)) continue;
        if (match != nullptr) {
            misuse(cat(type_name(signature), " could be the input ", match->name, " or ",
                       declared.name, "; give it by name"));
        }
        match = &declared;
    }
    if (match == nullptr) misuse(cat(type_name(signature), " is not declared as an input"));
    return match->name;
}

RecordedInput detail::checked_input(const Schema& schema, const RecordedInput& input) {
    const Declaration* declared = schema.find(Role::input, input.type);
    if (declared == nullptr) {
        misuse(cat("the schema has no input named ", quote(input.type),
                   suggest(input.type, schema, Role::input)));
    }
    Packed packed;
    if (const auto fault = pack_value(declared->type, input.value, packed)) {
        misuse(fault->error(input.type).message());
    }
    Value value = read_value(declared->type, packed.cell(declared->type));
    if (first_local(value)) {
        misuse(cat("the input ", input.type,
                   " names a local entity, which is never saved: ", to_string(value)));
    }
    return {input.type, std::move(value), input.player};
}

Step detail::StepAccess::recorded(WorldRef world, std::vector<RecordedInput> inputs,
                                  Checkpoints keep) {
    Step step(world, keep);
    std::erase_if(inputs, [&](const RecordedInput& input) {
        return world.schema().find(Role::input, input.type) == nullptr;
    });
    step.inputs_ = std::move(inputs);
    return step;
}

const Schema& Step::schema() const { return world_.schema(); }
Context Step::context() const { return context_of(world_); }

Step& Step::add(const RecordedInput& input) {
    RecordedInput checked = checked_input(schema(), input);
    if (held_count_ != 0) inputs_ = inputs();
    held_count_ = 0;
    inputs_.insert(std::ranges::upper_bound(inputs_, input.player, {}, &RecordedInput::player),
                   std::move(checked));
    return *this;
}

bool Step::hold(const InputType& type, const void* object, PlayerId player) {
    (void)type.name_in(schema());
    const Binding& binding = *type.binding;
    Held added{type, player};
    if (!inputs_.empty() || held_count_ == held_.size() || !binding.trivially_copyable ||
        binding.size > added.object.size() || binding.alignment > alignof(Held) ||
        !copy_numbers(binding, added.object.data(), static_cast<const std::byte*>(object))) {
        return false;
    }
    std::size_t place = held_count_++;
    for (; place != 0 && held_[place - 1].player > player; --place) held_[place] = held_[place - 1];
    held_[place] = added;
    return true;
}

bool Step::read_held(const InputType& type, void* object, std::optional<PlayerId> player) const {
    const std::string& name = type.name_in(schema());
    const Held* found = nullptr;
    for (const Held& held : std::span(held_).first(held_count_)) {
        if (player.value_or(held.player) != held.player || held.type.name_in(schema()) != name) {
            continue;
        }
        if (std::exchange(found, &held) != nullptr) return false;
        if (player) break;
    }
    return found != nullptr && found->type.binding == type.binding &&
           copy_numbers(*type.binding, static_cast<std::byte*>(object), found->object.data());
}

std::vector<RecordedInput> Step::inputs() const {
    std::vector<RecordedInput> all = inputs_;
    for (const Held& held : std::span(held_).first(held_count_)) {
        const Value value = detail::to_value(*held.type.binding, held.object.data(), context());
        all.push_back(checked_input(schema(), {held.type.name_in(schema()), value, held.player}));
    }
    return all;
}

Result<Value> Step::find(const std::string& type, std::optional<PlayerId> player) const {
    const std::vector<RecordedInput> spelt =
        held_count_ != 0 ? inputs() : std::vector<RecordedInput>();
    const RecordedInput* found = nullptr;
    for (const RecordedInput& input : held_count_ != 0 ? spelt : inputs_) {
        if (player.value_or(input.player) != input.player || input.type != type) continue;
        if (std::exchange(found, &input) != nullptr) {
            return invalid("the step has more than one ", type,
                           "; name a player, or use inputs<T>()");
        }
        if (player) break;
    }
    if (found != nullptr) return found->value;
    return Error(ErrorCode::not_found,
                 cat("the step has no ", type, player ? cat(" of player ", *player) : ""));
}

void Step::checkpoint(std::string_view label) {
    if (keep_ == Checkpoints::off) return;
    if (!is_valid_name(label)) misuse(cat(quote(label), " cannot label a checkpoint"));
    Snapshot world = world_.snapshot();
    Checkpoint& made = checkpoints_.emplace_back(Checkpoint{std::string(label), world.hash()});
    if (keep_ == Checkpoints::worlds) made.world = std::move(world);
}

} // namespace stele
