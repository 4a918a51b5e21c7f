#pragma once

#include <stele/diff.hpp>
#include <stele/tick.hpp>

#include <algorithm>

namespace stele::detail {

/// A part of a diff: the changes whose entity has an index from `first` to `last`. Changes without
/// an entity count as index 0, except that of a free slot, which counts as that slot's.
struct DiffWindow {
    std::uint32_t first = 0;
    std::uint32_t last = UINT32_MAX;
    bool with_row_order = true;

    [[nodiscard]] bool covers(Entity id) const { return id.index() >= first && id.index() <= last; }
};

/// What a filter is sure to leave out, so that it need not be compared. The filter must outlive it.
class Focus : public DiffWindow {
  public:
    explicit Focus(const DiffFilter& filter, DiffWindow window = {});

    /// These two go by the filter alone.
    [[nodiscard]] bool on_all() const { return entities_.empty(); }
    [[nodiscard]] bool lists(Entity entity) const {
        return on_all() || std::ranges::binary_search(entities_, entity);
    }
    /// It is called for whole pages of ids, most of which the first test turns away.
    [[nodiscard]] bool has(Entity entity) const {
        return entity.index() - lowest_ <= spread_ && covers(entity) && lists(entity);
    }

    /// Whether any change to a type of this name can be left.
    [[nodiscard]] bool has_type(std::string_view name) const;
    /// The same for spawns and despawns, and for the order of rows and the free slots.
    [[nodiscard]] bool has_spawns() const { return filter_.only.empty(); }
    [[nodiscard]] bool has_layout() const {
        return has_spawns() && on_all() && !filter_.ignore_layout;
    }

  private:
    const DiffFilter& filter_;
    std::vector<Entity> entities_;
    /// Of their indices.
    std::uint32_t lowest_ = 0;
    std::uint32_t spread_ = UINT32_MAX;
};

/// What follows `start` in `path`, if that is made of whole steps.
std::optional<std::string_view> steps_after(std::string_view path, std::string_view start);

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
