// A path is followed through the C++ object as far as it goes, and only what is left becomes a
// dynamic value. So one cell of a tile map costs one cell, and the object's transient fields, and
// what its adapters do not save, are left alone.
#include "schema/field_path.hpp"
#include "world/binding/elements.hpp"
#include "world/storage/local_handles.hpp"

namespace stele::detail {
namespace {

class FieldPlace {
  public:
    FieldPlace(const LiveType& type, Entity owner, void* object, std::string_view path,
               bool writing)
        : type_(type), owner_(owner), plan_(&type.objects.plan()), object_(object) {
        auto parsed = parse_path(type.declared->type, path);
        if (const Fault* fault = std::get_if<Fault>(&parsed)) refuse(*fault);
        steps_ = std::get<std::vector<PathStep>>(std::move(parsed));
        // The struct that a declaration puts around another type is not in its plan.
        if (plan_->type.kind() != TypeKind::structure) done_ = 1;
        while (object_ != nullptr && done_ < steps_.size() && descend(steps_[done_], writing)) {
            ++done_;
        }
    }

    /// The value of the object that was reached, and the field in that. Null if it is not there.
    Value* find(Value& whole) const {
        if (object_ == nullptr) return nullptr;
        whole = to_value(*plan_, plan_->type, object_, type_.context);
        return follow_path(plan_->type, whole, std::span(steps_).subspan(done_));
    }

    [[nodiscard]] std::optional<Fault> store(const Value& whole) const {
        return from_value(*plan_, plan_->type, object_, whole, type_.context);
    }
    [[nodiscard]] bool may_fail_halfway() const { return plan_->fallible; }

    [[noreturn]] void refuse(Fault fault) const {
        for (std::size_t i = done_; i-- > 0;) fault.path.insert(0, steps_[i].text);
        misuse(fault.error(type_.name(), owner_).message());
    }

  private:
    bool descend(const PathStep& step, bool writing) {
        // An optional takes no step of its own.
        while (plan_->binding.form == Form::optional) {
            // What may have other owners is replaced whole.
            if (writing && plan_->binding.immutable) return false;
            if (!enter_held(1, 0)) return false;
        }
        const Binding& binding = plan_->binding;
        if (binding.form == Form::structure) {
            std::tie(plan_, object_) = plan_->field(object_, step.index);
            return true;
        }
        if (binding.form == Form::variant) return enter_held(step.index, step.index);
        if (binding.form == Form::keyed && plan_->type.kind() == TypeKind::map) {
            return enter_entry(step);
        }
        if (binding.repeats_keys && binding.element != nullptr) return enter_repeated(step);
        // A heap is written whole, which puts it in order again.
        if (writing && binding.normalises) return false;
        if (binding.form != Form::array && binding.form != Form::sequence) return false;
        if (step.index >= plan_->count(object_)) {
            object_ = nullptr;
            return false;
        }
        if (writing && binding.marks != nullptr) {
            mark_written(binding.marks(object_).of(step.index));
        }
        object_ = plan_->element(object_, step.index);
        plan_ = plan_->parts.data();
        return true;
    }

    /// Of an optional or a variant, if it holds what its binding counts as `held`.
    bool enter_held(std::size_t held, std::size_t part) {
        const Binding& binding = plan_->binding;
        object_ = binding.count(object_) == held ? binding.at(object_, 0) : nullptr;
        plan_ = &plan_->parts[part];
        return object_ != nullptr;
    }

    bool enter_entry(const PathStep& step) {
        const Plan& keys = plan_->parts[0];
        void* found = nullptr;
        plan_->binding.each(object_, [&](void* key, void* value) {
            if (found != nullptr) return;
            const Value saved = to_value(keys, keys.type, key, type_.context);
            if (key_step(saved) == step.text) found = value;
        });
        object_ = found;
        plan_ = &plan_->parts[1];
        return object_ != nullptr;
    }

    /// Of a multimap, and only to an entry's `value`, which takes two steps.
    bool enter_repeated(const PathStep& step) {
        if (done_ + 1 == steps_.size() || steps_[done_ + 1].index != 1) return false;
        const auto entries =
            entries_in_saved_order(*plan_, object_, Saver(type_.context, CaptureMode::full))
                .entries;
        object_ = step.index < entries.size() ? entries[step.index].value : nullptr;
        plan_ = &plan_->parts[1];
        ++done_;
        return object_ != nullptr;
    }

    const LiveType& type_;
    Entity owner_;
    const Plan* plan_;
    void* object_;
    std::vector<PathStep> steps_;
    std::size_t done_ = 0;
};

} // namespace

std::optional<Value> read_field(const LiveType& type, Entity owner, void* object,
                                std::string_view path) {
    Value whole;
    Value* field = FieldPlace(type, owner, object, path, false).find(whole);
    return field == nullptr ? std::nullopt : std::optional(std::move(*field));
}

bool write_field(const LiveType& type, Entity owner, void* object, std::string_view path,
                 const Value& value) {
    const FieldPlace place(type, owner, object, path, true);
    Value whole;
    Value* field = place.find(whole);
    if (field == nullptr) return false;
    if (!type.transient()) require_no_local(type, owner, value);
    Value before = std::exchange(*field, value);
    if (const std::optional<Fault> fault = place.store(whole)) {
        *field = std::move(before);
        if (place.may_fail_halfway()) (void)place.store(whole);
        place.refuse(*fault);
    }
    return true;
}

} // namespace stele::detail
