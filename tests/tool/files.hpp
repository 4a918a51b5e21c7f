#pragma once

#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/game.hpp"

namespace test::tool {

/// A folder with `a.stele`, `b.stele` in which the goblin is hurt, and `run`, a journal of both.
struct Files : Folder {
    std::string hash_a = stele::to_hex(small_world().hash());
    std::string hash_b;

    Files() {
        stele::World world(game_schema());
        world.restore(small_world()).value();
        stele::save(world, *this / "a.stele", {{"title", "Cave"}}).value();
        stele::Journal journal = *stele::Journal::open(*this / "run");
        journal.record(world.snapshot()).value();
        world.edit<Health>({2, 0})->hp = 22;
        stele::save(world, *this / "b.stele").value();
        journal.record(world.snapshot(), Input{1, 0}).value();
        hash_b = stele::to_hex(world.snapshot().hash());
    }

    [[nodiscard]] std::string output(const std::string& command, int status = 0) const {
        const Outcome outcome = run(command);
        CAPTURE(command);
        CHECK(outcome.err.empty());
        CHECK(outcome.status == status);
        return outcome.out;
    }

    [[nodiscard]] std::string trouble(const std::string& command) const {
        const Outcome outcome = run(command);
        CAPTURE(command);
        CHECK(outcome.out.empty());
        CHECK(outcome.status == 2);
        return outcome.err;
    }
};

} // namespace test::tool
