#pragma once

#include "world/binding/plan.hpp"

#include <stele/detail/memory.hpp>

namespace stele::detail {

/// How to make, move and end the objects of one type.
class ObjectType {
  public:
    explicit ObjectType(const Storable& storable)
        : plan_(Plan::of(storable.binding())), storable_(storable) {}
    /// Of a run-time type.
    explicit ObjectType(const Declaration& declared)
        : plan_(Plan::of(declared)), storable_(storable_of(plan_)) {}

    [[nodiscard]] const Plan& plan() const { return plan_; }
    /// Zero when objects need no storage.
    [[nodiscard]] std::size_t size() const { return size_; }
    /// Whether objects are moved as bytes, and need no destruction.
    [[nodiscard]] bool plain() const { return storable_.move == nullptr; }
    /// Whether objects are payloads of a `PayloadPool`, the only payloads that are not plain.
    [[nodiscard]] bool pooled() const { return plan_.binding.form == Form::pooled; }
    [[nodiscard]] std::size_t alignment() const { return plan_.binding.alignment; }

    void construct(std::byte* first, std::size_t count) const {
        if (count * size() == 0) return;
        if (storable_.construct != nullptr) return storable_.construct(first, count);
        std::memset(first, 0, count * size());
    }
    void destroy(std::byte* first, std::size_t count) const {
        if (storable_.destroy != nullptr) storable_.destroy(first, count);
    }
    /// Constructs from objects that still have to be destroyed.
    void move(std::byte* to, void* from, std::size_t count) const {
        storable_.move == nullptr ? copy_bytes(to, from, count * size())
                                  : storable_.move(to, from, count);
    }
    STELE_DETAIL_INLINE void move_one(std::byte* to, void* from) const {
        plain() || size_ == 0 ? copy_small(to, from, size_) : storable_.move(to, from, 1);
    }
    /// Gives an object the value of another, which still has to be destroyed.
    void replace(std::byte* object, void* from) const {
        if (size() == 0) return;
        destroy(object, 1);
        move_one(object, from);
    }
    /// Gives a payload the value of another, which need not be aligned.
    void copy_payload(std::byte* payload, const void* from) const {
        replace(payload, const_cast<void*>(from));
    }
    void relocate(std::byte* to, std::byte* from, std::size_t count) const {
        move(to, from, count);
        destroy(from, count);
    }

  private:
    static Storable storable_of(const Plan& run_time) {
        if (run_time.binding.form == Form::packed) return make_storable<Packed>(nullptr);
        if (run_time.binding.form == Form::pooled) return PayloadPool::storable();
        return {.empty = run_time.type.is_tag()};
    }

    Plan plan_;
    Storable storable_;
    std::size_t size_ = storable_.empty ? 0 : plan_.binding.size;
};

/// Objects outside any table, for example to load into before the world is touched.
class ObjectArray {
  public:
    ObjectArray(const ObjectType& type, std::size_t count)
        : type_(&type), count_(count),
          memory_(allocate(count * type.plan().binding.size, type.alignment())) {
        type.construct(data(), count);
    }
    /// `construct` must make the object at each index.
    ObjectArray(const ObjectType& type, std::size_t count,
                FunctionRef<void(std::byte*, std::size_t)> construct)
        : type_(&type), count_(count), memory_(allocate(count * type.size(), type.alignment())) {
        for (std::size_t i = 0; i < count; ++i) construct(at(i), i);
    }
    ObjectArray(ObjectArray&&) noexcept = default;
    ObjectArray& operator=(ObjectArray&&) = delete;
    ~ObjectArray() {
        if (memory_ != nullptr && type_->size() != 0) type_->destroy(data(), count_);
    }

    [[nodiscard]] std::byte* data() const { return memory_.get(); }
    [[nodiscard]] std::byte* at(std::size_t index) const { return data() + index * type_->size(); }

  private:
    const ObjectType* type_;
    std::size_t count_;
    AlignedBytes memory_;
};

} // namespace stele::detail
