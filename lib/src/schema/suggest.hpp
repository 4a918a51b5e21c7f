// The name that was probably meant.
#pragma once

#include <stele/schema.hpp>

#include <functional>

namespace stele::detail {

class NearestName {
  public:
    explicit NearestName(std::string_view given);
    void offer(std::string_view known);
    /// `; did you mean "hp"?`, or nothing when none is near.
    [[nodiscard]] std::string advice() const;
    /// Empty when none is near.
    [[nodiscard]] const std::string& name() const { return best_; }

  private:
    std::string_view given_;
    std::string best_;
    /// What the next offer has to beat.
    std::size_t distance_;
};

template <class Items, class NameOf = std::identity>
std::string suggest(std::string_view given, const Items& known, const NameOf& name_of = {}) {
    NearestName nearest(given);
    for (const auto& item : known) nearest.offer(std::invoke(name_of, item));
    return nearest.advice();
}

inline std::string suggest(std::string_view given, const Schema& schema, Role role) {
    return suggest(given, schema.declarations(role), &Declaration::name);
}

/// Which of the fields or types that a save lacks has probably replaced `old`: the nearest by name,
/// or the only one if its type is much the same. Empty when there is no telling.
std::string likely_new_name(const Field& old, std::span<const Field> added);

} // namespace stele::detail
