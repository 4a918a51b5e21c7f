#pragma once

#include "support/game.hpp"

#include <random>

namespace test {

/// Does random things to a world of `game_schema`. A copy goes on to do the same things.
class RandomPlay {
  public:
    /// Every fourth seed makes a world of several pages, with long lists.
    explicit RandomPlay(unsigned seed) : random_(seed), big_(seed % 4 == 0) {}

    void populate(stele::World& world);
    void play(stele::World& world, std::size_t operations);

    std::size_t below(std::size_t bound) { return random_() % bound; }
    /// What every operation so far has answered: new ids, and whether it worked.
    [[nodiscard]] const std::vector<std::uint64_t>& answers() const { return answers_; }

  private:
    /// Any handle that was ever given out, alive or not. A few are picked often.
    stele::Entity pick();
    float number() { return static_cast<float>(below(1000)) / 8; }
    std::uint64_t spawn(stele::World& world);
    std::uint64_t change_component(stele::World& world);
    std::uint64_t change_pair(stele::World& world);

    std::mt19937 random_;
    bool big_;
    std::vector<stele::Entity> known_{stele::Entity()};
    std::vector<std::uint64_t> answers_;
};

/// All that the world tells a reader, in the order in which it does.
std::string observe(const stele::World& world);

} // namespace test
