#pragma once

#include <stele/entity.hpp>

#include <bit>
#include <span>
#include <vector>

namespace stele::detail {

/// From a target to its place in an array of them, by open addressing. It owns nothing.
class PairIndex {
  public:
    /// `cells` are a power of two, at least 32 and twice the array's places, and zero at first.
    PairIndex(std::span<std::uint32_t> cells, const Entity* targets)
        : cells_(cells), targets_(targets) {}

    /// One more than its place; 0 when it is not there.
    [[nodiscard]] std::uint32_t find(Entity target) const {
        std::size_t at = home(target);
        while (cells_[at] != 0 && targets_[cells_[at] - 1] != target) at = after(at);
        return cells_[at];
    }
    void add(std::uint32_t place) const { cells_[cell_with(place, 0)] = place + 1; }
    /// Before the target moves. None may be listed at `to`.
    void move(std::uint32_t from, std::uint32_t to) const {
        cells_[cell_with(from, from + 1)] = to + 1;
    }

    /// The same for a run of targets, whose old and new places may overlap.
    void move(std::uint32_t from, std::uint32_t to, std::uint32_t count) const {
        if (count < cells_.size() / stretch) {
            for (std::uint32_t done = 0; done < count; ++done) {
                const std::uint32_t i = to < from ? done : count - 1 - done;
                move(from + i, to + i);
            }
            return;
        }
        for (std::size_t first = 0; first < cells_.size(); first += stretch) {
            for (std::uint32_t& cell : cells_.subspan(first).first<stretch>()) {
                cell += cell - from - 1 < count ? to - from : 0;
            }
        }
    }
    /// The targets are about to be those at these distances from the place `first`, in this order.
    void reorder(std::uint32_t first, std::span<const std::uint32_t> order) const {
        // A list that has shrunk keeps its cells.
        if (order.size() < cells_.size() / stretch) {
            std::vector<std::size_t> found(order.size());
            for (std::size_t i = 0; i < order.size(); ++i) {
                found[i] = cell_with(first + order[i], first + order[i] + 1);
            }
            for (std::uint32_t i = 0; i < order.size(); ++i) cells_[found[i]] = first + i + 1;
            return;
        }
        std::vector<std::uint32_t> renamed(cells_.size() / 2 + 1);
        for (std::uint32_t i = 0; i < order.size(); ++i) {
            renamed[first + order[i] + 1] = first + i + 1;
        }
        for (std::uint32_t& cell : cells_) cell = renamed[cell];
    }

    /// Before the target goes. Those that had to pass its cell move back.
    void remove(std::uint32_t place) const {
        std::size_t gap = cell_with(place, place + 1);
        for (std::size_t at = after(gap); cells_[at] != 0; at = after(at)) {
            if (wrapped(at - home(targets_[cells_[at] - 1])) < wrapped(at - gap)) continue;
            cells_[gap] = cells_[at];
            gap = at;
        }
        cells_[gap] = 0;
    }

  private:
    /// A pass over this many cells costs about as much as finding one.
    static constexpr std::size_t stretch = 32;

    [[nodiscard]] std::size_t wrapped(std::size_t at) const { return at & (cells_.size() - 1); }
    [[nodiscard]] std::size_t after(std::size_t at) const { return wrapped(at + 1); }
    [[nodiscard]] std::size_t home(Entity target) const {
        std::uint64_t mixed = target.bits() * 0x9E37'79B9'7F4A'7C15;
        mixed = (mixed ^ (mixed >> 32)) * 0xBF58'476D'1CE4'E5B9;
        return static_cast<std::size_t>(mixed >> (64 - std::countr_zero(cells_.size())));
    }
    /// The first that holds `value`, from the home of the target at `place` on.
    [[nodiscard]] std::size_t cell_with(std::uint32_t place, std::uint32_t value) const {
        std::size_t at = home(targets_[place]);
        while (cells_[at] != value) at = after(at);
        return at;
    }

    std::span<std::uint32_t> cells_;
    const Entity* targets_;
};

} // namespace stele::detail
