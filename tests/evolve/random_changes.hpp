// Random changes of a type, each with what a load must make of a value.
#pragma once

#include "evolve/releases.hpp"

#include <functional>
#include <random>

namespace test::releases {

/// A value of the old type, and its fate.
struct Fate {
    Value stored;
    /// If the load succeeds.
    Value loaded;
    /// Some part does not fit, so no load may succeed.
    bool misfit = false;
    /// Some part has no place, and the schema does not say that it may go.
    bool lost = false;
    /// Some part has no place, and the schema says so.
    bool waived = false;

    void absorb(const Fate& part) {
        misfit = misfit || part.misfit;
        lost = lost || part.lost;
        waived = waived || part.waived;
    }
};

struct TypeChange {
    Type before;
    Type after;
    /// Makes another random value.
    std::function<Fate()> sample;
};

/// What happens to a field, an alternative, an enum value or a whole type.
enum class Naming : std::uint8_t { kept, renamed, renamed_unsaid, removed, removed_unsaid };

/// It must outlive the changes that it makes.
class RandomChanges {
  public:
    explicit RandomChanges(unsigned seed) : random_(seed) {}

    std::size_t below(std::size_t bound) { return random_() % bound; }
    Naming naming();
    TypeChange structure(int depth);
    /// A struct that also holds itself, or comes to.
    TypeChange recursive(int depth);

  private:
    TypeChange any(int depth);
    TypeChange scalar();
    TypeChange enumeration();
    TypeChange sequence(int depth);
    TypeChange map(int depth);
    TypeChange optional(int depth);
    TypeChange variant(int depth);

    std::mt19937 random_;
};

} // namespace test::releases
