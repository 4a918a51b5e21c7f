// Random edits of a level, in the game's editor or in a text editor.
#pragma once

#include "histories/level.hpp"

#include <random>

namespace histories {

class Designer {
  public:
    explicit Designer(std::uint32_t seed) : random_(seed) {}

    /// From 0 up to, and without, `count`.
    std::size_t pick(std::size_t count) { return random_() % count; }

    /// Each of these takes and gives the contents of a file, which is JSON if it is text.
    std::string first_level(bool text);
    std::string edit_in_game(const std::string& file);
    std::string edit_by_hand(const std::string& file);

  private:
    /// No two edits give a field the same value.
    int fresh_number() { return ++numbers_; }
    Prop new_prop() { return {fresh_number(), fresh_number(), fresh_number()}; }
    void edit_once(stele::World& world);

    std::mt19937 random_;
    int numbers_ = 0;
};

stele::Snapshot world_in(const std::string& file);
/// The file with no more than stele 1 wrote, which is all but the origins.
std::string as_version_1(const std::string& file);

} // namespace histories
