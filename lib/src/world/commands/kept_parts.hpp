// The values that templates and batches keep. The world knows them all, so that a reload can end
// the objects that need an old build's code.
#pragma once

#include "world/storage/live_type.hpp"

#include <mutex>

namespace stele::detail {

struct KeptPart {
    const LiveType* type = nullptr;
    /// Of a pair.
    Entity target{};
    /// For one that was given by name, or whose object a reload has ended.
    std::optional<Value> value{};

    // For one that was given as a C++ object.
    Build build = nullptr;
    std::shared_ptr<void> owner{};
    void* object = nullptr;
    /// What its type was when the object ended.
    DeclarationRef declared{};

    /// `given` is nothing if the type has no description.
    void replace_object(std::optional<Value> given) {
        value = std::move(given);
        declared = type->declared;
        object = nullptr;
        owner.reset();
    }
};

class KeptParts {
  public:
    /// On any thread.
    void add(const std::shared_ptr<KeptPart>& part) {
        const std::scoped_lock lock(mutex_);
        if (parts_.size() == parts_.capacity()) {
            std::erase_if(parts_, [](const auto& each) { return each.expired(); });
            parts_.reserve(parts_.size() * 2);
        }
        parts_.push_back(part);
    }

    [[nodiscard]] std::vector<std::shared_ptr<KeptPart>> living() const {
        std::vector<std::shared_ptr<KeptPart>> found;
        for (const std::weak_ptr<KeptPart>& each : parts_) {
            if (auto part = each.lock()) found.push_back(std::move(part));
        }
        return found;
    }

  private:
    std::mutex mutex_;
    std::vector<std::weak_ptr<KeptPart>> parts_;
};

} // namespace stele::detail
