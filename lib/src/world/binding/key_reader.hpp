// The key of an index as bytes, which are equal exactly if the keys are.
//
// A key is its numbers and strings in the order of its description, with no padding. Both zeros of
// a float have the same bytes, and so have all NaNs. If a key has several strings or sets of flags,
// each is followed by its length.
#pragma once

#include "schema/schema_access.hpp"
#include "world/binding/plan.hpp"

#include <mutex>

namespace stele::detail {

/// Takes memory only for a long key.
class KeyBuffer : NonCopyable {
  public:
    KeyBuffer() {} // NOLINT(modernize-use-equals-default): that could clear `room_`

    void clear() { size_ = 0; }
    /// Room for more bytes at the end, valid until the next call.
    std::byte* extend(std::size_t count);
    [[nodiscard]] ByteView bytes() const {
        return {size_ <= room_.size() ? room_.data() : long_.data(), size_};
    }

  private:
    std::array<std::byte, 512> room_;
    Bytes long_;
    std::size_t size_ = 0;
};

class KeyReader {
  public:
    /// The plan and the declaration must outlive it, and `find_key` must accept the path.
    KeyReader(const Plan& plan, const Declaration& component, std::string_view path,
              Context context);

    /// The size of every key, or 0 if they have strings, sets or large arrays.
    [[nodiscard]] std::size_t width() const { return width_; }
    /// Of the innermost object that the path leads to.
    [[nodiscard]] const Binding& binding() const { return plan_->binding; }
    /// Whether a key can change while its component does not.
    [[nodiscard]] bool indirect() const { return plan_->indirect; }
    /// Whether a key's object is its bytes.
    [[nodiscard]] bool verbatim() const { return verbatim_; }

    // Each result lies in `buffer` or in what was given.
    [[nodiscard]] ByteView of_component(void* component, KeyBuffer& buffer) const {
        if (verbatim_) return {locate(component), width_};
        return of_part(locate(component), buffer);
    }
    /// Of an object of the key's own C++ type.
    [[nodiscard]] ByteView of_key(const void* key, KeyBuffer& buffer) const {
        if (verbatim_) return {static_cast<const std::byte*>(key), width_};
        return of_part(const_cast<void*>(key), buffer);
    }
    [[nodiscard]] std::variant<ByteView, Fault> of_value(const Value& key, KeyBuffer& buffer) const;

    /// The bytes that decide a component's key, from where `locate` leads. Empty if others do too.
    [[nodiscard]] std::span<const Plan::Run> runs() const { return runs_; }
    [[nodiscard]] std::byte* locate(void* component) const {
        for (const Step& step : steps_) {
            if (step.address != nullptr) component = step.address(component);
            component = static_cast<std::byte*>(component) + step.offset;
        }
        return static_cast<std::byte*>(component);
    }

  private:
    struct Step {
        void* (*address)(void* owner) = nullptr;
        std::size_t offset = 0;
    };

    /// Of the object that `plan_` is for.
    ByteView of_part(void* part, KeyBuffer& buffer) const;
    void write_object(const Plan& plan, void* object, KeyBuffer& out) const;
    void write_saved(const Plan& plan, void* object, std::span<const std::size_t> steps,
                     KeyBuffer& out) const;
    void write_cell(const Type& type, const std::byte* row, Tail& tail, KeyBuffer& out) const;
    void end_counted(std::size_t length, KeyBuffer& out) const;

    Context context_;
    const Type* type_;
    /// The path leads through C++ objects by `steps_` to one of `plan_`, and then through its saved
    /// form by `saved_steps_`.
    std::vector<Step> steps_;
    const Plan* plan_;
    std::vector<std::size_t> saved_steps_;
    std::vector<Plan::Run> runs_;
    std::size_t width_ = 0;
    bool verbatim_ = false;
    bool has_lengths_ = false;
    /// Memory for `of_value`, for one thread at a time.
    mutable Packed spare_;
    mutable std::mutex spare_mutex_;
};

/// Refuses an index whose key could change with no write to its component.
Result<void> check_keys(const Schema& schema);

} // namespace stele::detail
