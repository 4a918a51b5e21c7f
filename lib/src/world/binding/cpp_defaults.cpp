// A C++ object as the source of the fields that a save lacks.
#include "world/binding/plan.hpp"

namespace stele::detail {
namespace {

/// It changes the object on the way to a part. An element has the defaults of its own type, unless
/// its owner's initialiser gave it others. Of a type without a default constructor there may be no
/// object: its value is then zero, and its parts are new ones.
class CppObject final : public DefaultObject {
  public:
    CppObject(const Plan& plan, void* object, Context context)
        : plan_(plan), object_(object), context_(context) {}

    [[nodiscard]] Value value() const override {
        const Binding& binding = plan_.binding;
        // A pointer to a base stays null until it is told which class to make.
        const bool none = object_ == nullptr || (binding.held_type != nullptr &&
                                                 binding.count(object_) == plan_.parts.size());
        return none ? Value() : to_value(plan_, plan_.type, object_, context_);
    }

    void open(Use use) const override {
        if (plan_.binding.form != Form::adapted) return use(*this);
        if (object_ == nullptr || plan_.binding.load == nullptr) {
            return new_part(0, [&](const DefaultObject& saved) { saved.open(use); });
        }
        (void)plan_.binding.load(object_, context_, [&](void* saved) {
            CppObject(plan_.parts[0], saved, context_).open(use);
            return false;
        });
    }

    void part(std::size_t position, Use use) const override {
        const Binding& binding = plan_.binding;
        if (object_ == nullptr) return new_part(binding.form == Form::array ? 0 : position, use);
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
            if (binding.insert != nullptr) return new_part(0, use);
            // The load fails anyway if there is no room for one element.
            if (binding.capacity != nullptr && binding.capacity(object_) == 0) return;
            binding.set_count(object_, 0);
            binding.set_count(object_, 1);
            return give(plan_.parts[0], binding.at(object_, 0));
        case Form::keyed:
            if (binding.element == nullptr) return new_part(0, use);
            return binding.repeats_keys ? use(MultimapEntry(*this)) : new_part(position, use);
        default: {
            const std::size_t held = binding.form == Form::optional ? 1 : position;
            if (binding.count(object_) != held) {
                if (binding.insert != nullptr) return new_part(position, use);
                binding.set_count(object_, held);
            } else if (binding.immutable) {
                // Other owners must not see the changes, so they are made to a copy.
                if (from_value(plan_, plan_.type, object_, value(), context_)) return;
            }
            return give(plan_.parts[position], binding.at(object_, 0));
        }
        }
    }

  private:
    /// The struct of `key` and `value`, which exists only in files.
    class MultimapEntry final : public DefaultObject {
      public:
        explicit MultimapEntry(const CppObject& map) : map_(map) {}

        [[nodiscard]] Value value() const override { return {}; }
        void open(Use use) const override { use(*this); }
        void part(std::size_t position, Use use) const override { map_.new_part(position, use); }

      private:
        const CppObject& map_;
    };

    /// Offers the object that the binding would load this part into, and lets it have no part.
    void new_part(std::size_t position, Use use) const {
        const auto fill = [&](std::size_t asked, void* inner) {
            if (asked == position) use(CppObject(plan_.parts[position], inner, context_));
            return false;
        };
        const auto create = [&](std::size_t asked, TakeObject) { return fill(asked, nullptr); };
        const Source source{fill, create, context_, position};
        (void)(object_ == nullptr ? plan_.binding.create(source, [](void*) {})
                                  : plan_.binding.insert(object_, source));
    }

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
