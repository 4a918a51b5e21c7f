// An EnTT game that saves, migrates and records through a bridge. docs/entt.md goes through it.
#include "saving.hpp"

#include <cstdio>
#include <span>

namespace {

constexpr const char* usage = R"(usage: bees new OUT                  make a meadow
       bees plant IN NAME OUT        add a flower and its bee
       bees play IN OUT              play 20 ticks, and save
       bees upgrade FILE             load an old save, and save it in its place
       bees record IN JOURNAL [--wobble]
                                     play 20 ticks and record them, perhaps with a bug
)";
constexpr int ticks = 20;

void tick(entt::registry& registry, stele::Step& step, bool wobble) {
    fly(registry, step.input<Wind>().value());
    step.checkpoint("fly");
    gather(registry);
    step.checkpoint("gather");
    draw(registry, wobble);
    step.checkpoint("draw");
}

stele::Result<void> load(stele::EnttBridge<>& bridge, const std::string& file) {
    const stele::Result<stele::Snapshot> saved = stele::load(file);
    if (!saved) return saved.error();
    stele::LoadReport report;
    stele::Result<void> restored = bridge.restore(*saved, {.report = &report});
    std::fputs(to_text(report).c_str(), stdout);
    return restored;
}

/// `journal` may be null.
stele::Result<void> play(stele::EnttBridge<>& bridge, stele::Journal* journal, bool wobble) {
    for (int number = 1; number <= ticks; ++number) {
        stele::Step step(bridge, journal ? stele::Checkpoints::worlds : stele::Checkpoints::off);
        step.add(Wind{number % 7 == 0 ? 1 : 0});
        tick(bridge.state(), step, wobble);
        if (journal == nullptr) continue;
        if (const auto done = journal->record(bridge.snapshot(), step); !done) return done.error();
    }
    return {};
}

stele::Result<void> record(stele::EnttBridge<>& bridge, const std::string& file, bool wobble) {
    stele::Result<stele::Journal> journal = stele::Journal::open(file);
    if (!journal) return journal.error();
    if (const auto first = journal->record(bridge.snapshot()); !first) return first.error();
    if (stele::Result<void> played = play(bridge, &*journal, wobble); !played) return played;
    return journal->close();
}

/// Nothing if the words are not a command.
std::optional<stele::Result<void>> run(std::span<const std::string> words) {
    const auto is = [&](std::string_view command, std::size_t arguments) {
        return words.size() == arguments + 1 && words[0] == command;
    };
    const bool wobble = is("record", 3) && words[3] == "--wobble";
    entt::registry registry;
    stele::EnttBridge bridge = bridge_to(registry);
    if (is("new", 1)) {
        registry.ctx().emplace<Hive>();
        plant(registry, "Clover", {6, 4});
    } else if (!is("plant", 3) && !is("play", 2) && !is("upgrade", 1) && !is("record", 2) &&
               !wobble) {
        return std::nullopt;
    } else if (stele::Result<void> loaded = load(bridge, words[1]); !loaded) {
        return loaded;
    }
    if (words[0] == "record") return record(bridge, words[2], wobble);
    if (words[0] == "plant") plant(registry, words[2], {-static_cast<int>(words[2].size()), 8});
    if (words[0] == "play") {
        if (stele::Result<void> played = play(bridge, nullptr, false); !played) return played;
    }
    return stele::save(bridge, words.back());
}

} // namespace

int main(int argc, char** argv) {
    const std::optional<stele::Result<void>> done =
        run(std::vector<std::string>(argv + 1, argv + argc));
    if (done && *done) return 0;
    std::fputs(done ? ("bees: " + done->error().message() + "\n").c_str() : usage, stderr);
    return 2;
}
