#pragma once

#include <stele/diff.hpp>
#include <stele/tick.hpp>

#include <algorithm>

namespace stele::detail {

/// The entities whose changes are wanted, so that the others' values need not be compared.
class Focus {
  public:
    explicit Focus(const DiffFilter& filter) : entities_(filter.entities) {
        std::ranges::sort(entities_);
    }

    [[nodiscard]] bool on_all() const { return entities_.empty(); }
    [[nodiscard]] bool has(Entity entity) const {
        return on_all() || std::ranges::binary_search(entities_, entity);
    }

  private:
    std::vector<Entity> entities_;
};

/// Removes the changes that do not matter.
void apply_filter(const DiffFilter& filter, const Snapshot& before, const Snapshot& after,
                  std::vector<Change>& changes);

/// But for what the filter ignores or tolerates.
bool same_inputs(const DiffFilter& filter, std::vector<RecordedInput> first,
                 std::vector<RecordedInput> second);

/// Checks a filter, which must outlive it, against any number of schemas.
class FilterCheck {
  public:
    explicit FilterCheck(const DiffFilter& filter);

    void offer(const Schema& schema);
    /// Whether every name has been found.
    [[nodiscard]] bool done() const { return unknown_.empty(); }
    Result<void> outcome() const;

  private:
    struct Unknown {
        std::string name;
        /// Whether it is of `only`.
        bool chosen = false;
        std::string problem{};
        bool has_type = false;
    };

    [[nodiscard]] bool can_be_chosen(Role role) const;

    const DiffFilter& filter_;
    std::vector<Unknown> unknown_;
};

} // namespace stele::detail
