#include "git_diff.hpp"

#include "diff_commands.hpp"
#include "git.hpp"
#include "git_options.hpp"
#include "terminal.hpp"

#include <stele/show.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

using stele::Snapshot;

/// Everything that a world has, for git to compare line by line.
void print_listing(const Snapshot& world) {
    std::string text = fmt::format("hash {}\n", stele::to_hex(world.hash()));
    for (const auto& [key, value] : world.metadata()) {
        text += fmt::format("metadata {} = {}\n", stele::printable(key),
                            to_string(stele::Value(value)));
    }
    text += fmt::format("schema version {}\n", world.schema().version());
    for (const auto& [name, version] : world.schema().modules()) {
        text += fmt::format("    module {}, version {}\n", name, version);
    }
    for (const stele::Role role : stele::roles) {
        for (const stele::Declaration* type : world.schema().declarations(role)) {
            text += fmt::format("    {} {}  {}\n", to_string(role), type->name, to_string(*type));
        }
    }
    print(text);
    stream_text(world, print);
}

/// `git diff --no-index` also compares files outside the repository, which git has no rules for.
std::vector<std::string> keys_for_diff(const std::string& path) {
    const bool outside = path.starts_with("../") || stele::utf8_path(path).has_root_directory();
    return git_keys(outside ? "any.stele" : path);
}

} // namespace

void git_text(const std::string& file, const stele::Limits& limits) {
    std::string text = contents_of(file);
    try {
        text = blob_contents(text, "this version");
    } catch (const Trouble& failure) {
        return print(text + stele::printable(failure.what()) + '\n');
    }
    const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
    const stele::Result<Snapshot> world = stele::from_bytes(bytes, limits);
    if (world) return print_listing(*world);
    const bool binary = stele::identify(bytes) == stele::FileKind::binary;
    print(binary ? stele::printable(world.error().message()) + '\n' : text);
}

void git_diff(std::span<const std::string> words, const stele::Limits& limits) {
    const std::string path = stele::printable(words[0]);
    if (words.size() < 7) {
        print(fmt::format("* Unmerged path {}\n", path));
        return;
    }
    print(fmt::format("diff --stele a/{} b/{}\n", path,
                      words.size() > 7 ? stele::printable(words[7]) : path));
    try {
        // A side that is not there has a dot for its hash. What it has for a name varies.
        const auto read = [&](std::size_t side) {
            if (words[side + 1] == ".") return Snapshot();
            const std::string contents = blob_contents(contents_of(words[side]), words[0]);
            return parse_source(contents, words[0], limits).world;
        };
        const Snapshot before = read(1);
        const Snapshot after = read(4);
        const stele::Diff changes =
            compare_worlds(before, after, {keys_for_diff(words[words.size() > 7 ? 7 : 0]), {}, {}});
        const bool color = git({"config", "--get-colorbool", "color.diff",
                                text_style({}).color ? "true" : "false"}) == "true\n";
        print(to_text(changes, {color}));
        if (before.metadata() != after.metadata()) print("~ metadata\n");
    } catch (const Trouble& failure) {
        print(fmt::format("cannot be compared: {}\n", stele::printable(failure.what())));
    }
}

} // namespace cli
