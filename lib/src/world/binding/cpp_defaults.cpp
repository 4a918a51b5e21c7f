// A C++ object as the source of the fields that a save lacks.
#include "world/binding/plan.hpp"

namespace stele::detail {
namespace {

/// It changes the object on the way to a part. An element has the defaults of its own type, unless
/// its owner's initialiser gave it others.
class CppObject final : public DefaultObject {
  public:
    CppObject(const Plan& plan, void* object, Context context)
        : plan_(plan), object_(object), context_(context) {}

    [[nodiscard]] Value value() const override {
        return to_value(plan_, plan_.type, object_, context_);
    }

    void open(Use use) const override {
        if (plan_.binding.form != Form::adapted) return use(*this);
        (void)plan_.binding.load(object_, context_, [&](void* saved) {
            CppObject(plan_.parts[0], saved, context_).open(use);
            return false;
        });
    }

    void part(std::size_t position, Use use) const override {
        const Binding& binding = plan_.binding;
        const auto give = [&](const Plan& plan, void* inner) {
            use(CppObject(plan, inner, context_));
        };
        switch (binding.form) {
        case Form::structure: {
            const auto [field, address] = plan_.field(object_, position);
            return give(*field, address);
        }
        case Form::array: return give(plan_.parts[0], plan_.element(object_, position));
        case Form::sequence:
            binding.set_count(object_, 0);
            binding.set_count(object_, 1);
            return give(plan_.parts[0], binding.at(object_, 0));
        case Form::keyed: {
            const std::size_t side = binding.element == nullptr ? 0 : position;
            binding.set_count(object_, 0);
            binding.insert(object_, [&](void* key, void* mapped) {
                give(plan_.parts[side], side == 0 ? key : mapped);
            });
            return;
        }
        default: {
            const std::size_t held = binding.form == Form::optional ? 1 : position;
            if (binding.count(object_) != held) binding.set_count(object_, held);
            return give(plan_.parts[position], binding.at(object_, 0));
        }
        }
    }

  private:
    const Plan& plan_;
    void* object_;
    Context context_;
};

/// A type that is no struct is declared with the one field `value` around it.
class WrappedObject final : public DefaultObject {
  public:
    explicit WrappedObject(const DefaultObject& held) : held_(held) {}

    [[nodiscard]] Value value() const override { return Value::object({{"value", held_.value()}}); }
    void open(Use use) const override { use(*this); }
    void part(std::size_t, Use use) const override { use(held_); }

  private:
    const DefaultObject& held_;
};

} // namespace

void use_as_default(const Plan& plan, void* object, Context context, DefaultObject::Use use) {
    const CppObject whole(plan, object, context);
    if (plan.type.kind() == TypeKind::structure) return use(whole);
    use(WrappedObject(whole));
}

} // namespace stele::detail
