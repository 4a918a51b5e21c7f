// Plays one day of the game as one of its releases: loads the slot, or starts anew, and saves.
// With --upgrade it brings a file to that release instead, for `stele merge --upgrade`.
#include "release.hpp"

#include <cstdio>

namespace {

constexpr const char* slot = "adventure";

int fail(const stele::Error& error) {
    std::fprintf(stderr, "%s\n", error.message().c_str());
    return 1;
}

int play_a_day(const rpg::Release& release, const char* folder, bool with_mod) {
    rpg::Rules rules;
    stele::World world(release.schema(), {.context = &rules});
    if (with_mod) {
        if (const auto added = world.extend(rpg::fishing()); !added) return fail(added.error());
    }

    stele::SaveSlots slots(folder);
    stele::LoadReport report;
    if (const auto loaded = slots.load(slot, world, {.report = &report})) {
        if (loaded->damage) std::printf("Using a backup: %s\n", loaded->damage->message().c_str());
        std::fputs(to_text(report).c_str(), stdout);
    } else if (loaded.error().code() == stele::ErrorCode::not_found) {
        release.start(world);
    } else {
        return fail(loaded.error());
    }

    release.play(world);
    if (with_mod) rpg::go_fishing(world);

    const stele::Pending<void> saving =
        slots.save_in_background(slot, world, {{"day", to_string(world.resource("Clock")["day"])}});
    std::fputs(to_text(world.snapshot()).c_str(), stdout);
    const stele::Result<void> saved = saving.wait();
    return saved ? 0 : fail(saved.error());
}

/// A world that has the mod is upgraded with it, so that the mod's migrations run too.
int upgrade(const rpg::Release& release, const char* file) {
    const stele::Result<stele::Snapshot> saved = stele::load(file);
    if (!saved) return fail(saved.error());

    rpg::Rules rules;
    stele::World world(release.schema(), {.context = &rules});
    if (saved->schema().modules().contains("fishing")) {
        if (const auto added = world.extend(rpg::fishing()); !added) return fail(added.error());
    }
    const stele::Result<stele::Snapshot> upgraded = world.evolve(*saved);
    if (!upgraded) return fail(upgraded.error());
    const stele::Result<void> written = stele::save(*upgraded, file);
    return written ? 0 : fail(written.error());
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a UsageError is a bug, and should end the game
int main(int argc, char** argv) {
    const std::string_view version = argc < 3 ? "" : argv[1];
    const rpg::Release* release = version == "1"   ? &rpg::version1
                                  : version == "2" ? &rpg::version2
                                  : version == "3" ? &rpg::version3
                                                   : nullptr;
    const bool with_mod = argc == 4 && std::string_view(argv[3]) == "--fishing";
    const bool upgrades = argc > 2 && std::string_view(argv[2]) == "--upgrade";
    if (release == nullptr || argc != (with_mod || upgrades ? 4 : 3)) {
        std::fputs("usage: rpg 1|2|3 FOLDER [--fishing]\n       rpg 1|2|3 --upgrade FILE\n",
                   stderr);
        return 2;
    }
    if (upgrades) return upgrade(*release, argv[3]);
    return play_a_day(*release, argv[2], with_mod);
}
