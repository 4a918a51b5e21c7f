// Saving, loading, and comparing what was loaded.
#include "ours.hpp"
#include "peer_archive.hpp"
#include "rows.hpp"

#include <cstring>

namespace bench {

namespace {

/// Both worlds, and a file of each. stele's world has never had a snapshot taken.
struct Saves {
    explicit Saves(const Setup& setup)
        : ours(setup.entities), peer(setup.entities), our_file(setup.folder / "world.stele"),
          their_file(setup.folder / "world.zst") {
        save_ours();
        save_theirs();
    }

    double save_ours(unsigned threads = 1) const {
        return time([&] { must(stele::save(ours.world, our_file, {}, {.threads = threads})); });
    }

    double save_theirs() {
        return time([&] { archive.save(peer, their_file); });
    }

    [[nodiscard]] Sample load_ours(unsigned threads = 1) const {
        const stele::FileOptions options{.threads = threads};
        stele::World world(reference_schema());
        return {time([&] { must(world.restore(must(stele::load(our_file, options)))); }),
                digest(world)};
    }

    Sample load_theirs() {
        Peer loaded(0);
        return {time([&] { archive.load(loaded, their_file); }), digest(loaded)};
    }

    Ours ours;
    Peer peer;
    Archive archive;
    std::filesystem::path our_file;
    std::filesystem::path their_file;
};

Measured saving(const Setup& setup) {
    Saves saves(setup);
    return compare(
        setup,
        [&] {
            return Sample{saves.save_ours(), saves.load_ours().result};
        },
        [&] {
            return Sample{saves.save_theirs(), saves.load_theirs().result};
        });
}

Measured loading(const Setup& setup) {
    Saves saves(setup);
    return compare(
        setup, [&] { return saves.load_ours(); }, [&] { return saves.load_theirs(); });
}

Measured saving_on_two_threads(const Setup& setup) {
    const Saves saves(setup);
    const auto save = [&](unsigned threads) {
        return Sample{saves.save_ours(threads), saves.load_ours().result};
    };
    return compare(
        setup, [&] { return save(2); }, [&] { return save(1); });
}

Measured loading_on_two_threads(const Setup& setup) {
    const Saves saves(setup);
    return compare(
        setup, [&] { return saves.load_ours(2); }, [&] { return saves.load_ours(1); });
}

Measured file_size(const Setup& setup) {
    Saves saves(setup);
    require(saves.load_ours().result == saves.load_theirs().result, "the files differ");
    return {static_cast<double>(std::filesystem::file_size(saves.our_file)),
            static_cast<double>(std::filesystem::file_size(saves.their_file))};
}

Measured diff_loaded(const Setup& setup) {
    constexpr std::size_t changes = 100;
    Ours ours(setup.entities);
    const stele::Snapshot before = must(stele::from_bytes(must(stele::to_bytes(ours.world))));
    for (std::size_t i = 0; i < changes; ++i) {
        ours.world.edit<Position>(ours.ids[i * (setup.entities / changes)])->x += 1;
    }
    const stele::Snapshot after = must(stele::from_bytes(must(stele::to_bytes(ours.world))));
    // 33 bytes an entity. The two are equal but for their last bytes, so that all is read.
    const std::vector<char> raw(setup.entities * 33, 1);
    std::vector<char> other = raw;
    other.back() = 2;
    return compare(
        setup,
        [&] {
            std::size_t found = 0;
            return Sample{time([&] { found = stele::diff(before, after).size(); }), found};
        },
        [&] {
            int order = 0;
            return Sample{time([&] { order = std::memcmp(raw.data(), other.data(), raw.size()); }),
                          order < 0 ? changes : 0};
        });
}

} // namespace

Rows file_rows() {
    return {
        {"Save", "EnTT", 0.5, saving},
        {"Load into a live world", "EnTT", 0.5, loading},
        {"Save on two threads", "stele on one", 0.65, saving_on_two_threads},
        {"Load on two threads", "stele on one", 0.65, loading_on_two_threads},
        {"File size", "EnTT", 0.56, file_size, Unit::bytes},
        {"Diff, 100 changes", "memcmp", 0.5, diff_loaded},
    };
}

} // namespace bench
