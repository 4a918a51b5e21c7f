// One variable of an EnTT registry's context, as a bridge saves and restores it.
#pragma once

#include <stele/bridge.hpp>

#include <entt/core/fwd.hpp>

namespace stele::detail {

/// A restore calls `read`, and then the other steps in the order of this list.
template <class Registry> class EnttVariable {
  public:
    EnttVariable(std::string saved_as, entt::id_type key) : name(std::move(saved_as)), id(key) {}
    EnttVariable(const EnttVariable&) = delete;
    EnttVariable& operator=(const EnttVariable&) = delete;
    virtual ~EnttVariable() = default;

    /// Whether restoring what was read may run a destructor.
    [[nodiscard]] virtual bool runs_game_code() const = 0;
    virtual void write(const Registry& registry, ColumnWriter& out) const = 0;

    virtual void read(ColumnReader& in) = 0;
    virtual void assign(Registry& registry) = 0;
    /// It comes last, since listeners may still use the variable.
    virtual void erase_if_absent(Registry& registry) = 0;
    /// Lets go of what was read.
    virtual void finish() = 0;

    std::string name;
    entt::id_type id;
};

/// One that `MayBeAbsent` is saved as a `unique_ptr<T>`, and so as an optional.
template <class Registry, class T, bool MayBeAbsent>
class SavedEnttVariable final : public EnttVariable<Registry> {
  public:
    using Saved = std::conditional_t<MayBeAbsent, std::unique_ptr<T>, T>;
    using EnttVariable<Registry>::EnttVariable;
    using EnttVariable<Registry>::name;
    using EnttVariable<Registry>::id;

    [[nodiscard]] bool runs_game_code() const override {
        return differs_ && !std::is_trivially_destructible_v<T>;
    }

    void write(const Registry& registry, ColumnWriter& out) const override {
        const T* value = registry.ctx().template find<T>(id);
        if constexpr (MayBeAbsent) {
            out.resource(name, Borrowed(const_cast<T*>(value)).pointer);
        } else if (value != nullptr) {
            out.resource(name, *value);
        } else {
            out.fail({ErrorCode::invalid, "the registry's context has no " + name +
                                              "; add it, or declare it with optional_resource"});
        }
    }

    void read(ColumnReader& in) override {
        differs_ = in.resource_differs(name);
        if (!differs_) return;
        if constexpr (MayBeAbsent) {
            in.resource(name, wanted_);
        } else {
            wanted_ = std::make_unique<T>();
            in.resource(name, *wanted_);
        }
        if (in.keeps_transient()) replace_ = in.replacer<Saved>(Role::resource, name);
    }

    void assign(Registry& registry) override {
        if (wanted_ == nullptr) return;
        T* value = registry.ctx().template find<T>(id);
        if (value == nullptr) {
            registry.ctx().insert_or_assign(id, std::move(*wanted_));
        } else if constexpr (MayBeAbsent) {
            Borrowed old(value);
            replace_.hand_over(old.pointer, wanted_);
            replace<T>(value, wanted_.get());
        } else {
            replace_(*value, *wanted_);
        }
    }

    void erase_if_absent(Registry& registry) override {
        if (differs_ && wanted_ == nullptr) registry.ctx().template erase<T>(id);
    }

    void finish() override {
        differs_ = false;
        wanted_.reset();
        replace_ = {};
    }

  private:
    /// Points to the context's object, and does not delete it.
    struct Borrowed {
        explicit Borrowed(T* object) : pointer(object) {}
        Borrowed(const Borrowed&) = delete;
        Borrowed& operator=(const Borrowed&) = delete;
        ~Borrowed() { (void)pointer.release(); } // NOLINT(bugprone-unused-return-value)

        std::unique_ptr<T> pointer;
    };

    bool differs_ = false;
    /// Null if the snapshot has none.
    std::unique_ptr<T> wanted_;
    Replacer<Saved> replace_;
};

} // namespace stele::detail
