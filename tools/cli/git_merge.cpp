#include "git_merge.hpp"

#include "diff_commands.hpp"
#include "git.hpp"
#include "git_ancestors.hpp"
#include "git_config.hpp"
#include "outputs.hpp"

#include <stele/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cli {
namespace {

/// The versions of one file that git wants merged.
class FileMerge {
  public:
    FileMerge(const std::string& path, const Blobs& blobs, const stele::Limits& limits)
        : path_(path), options_(git_merge_options(path, blobs, limits)),
          ours_(parse(blobs[1], " (ours)")),
          merge_(merge_from(path, blobs[0], ours_.world, parse(blobs[2], " (theirs)").world,
                            options_)),
          // A side may have moved it into Git LFS, or out.
          in_lfs_(
              is_lfs_pointer(blobs[is_lfs_pointer(blobs[1]) == is_lfs_pointer(blobs[0]) ? 2 : 1])) {
    }

    [[nodiscard]] stele::Merge merge(std::optional<stele::Side> prefer = {},
                                     stele::Decisions decisions = {}) const {
        stele::MergeOptions options = options_;
        options.prefer = prefer;
        options.decisions = std::move(decisions);
        return merge_(options);
    }

    /// As with text, a file that has conflicts gets all that merges by itself.
    [[nodiscard]] stele::Snapshot provisional() const {
        return must(merge(stele::Side::ours).world);
    }

    /// Whether the work tree has something other than what git or a driver put there.
    [[nodiscard]] bool is_edited() const {
        const std::string text = contents_of(path_);
        // Without the driver, git has left markers and no world.
        if (text.find("\n<<<<<<< ") != std::string::npos) return false;
        const std::uint64_t present = is_lfs_pointer(text)
                                          ? parse(text, "").world.hash()
                                          : read_world(path_, options_.limits).hash();
        return present != ours_.world.hash() && present != provisional().hash();
    }

    void write_to_work_tree(const stele::Snapshot& world) const {
        write_world({world, ours_.form}, path_, options_.limits);
    }

    /// Git stores a driver's file as it is, through no filter.
    void write_blob(const stele::Snapshot& world, const std::string& file) const {
        std::string blob;
        if (ours_.form == stele::FileKind::json) {
            blob = stele::to_json(world);
        } else {
            const std::vector<std::byte> bytes = must_in(path_, to_bytes(world, options_.limits));
            blob.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        }
        set_contents(stele::utf8_path(file), in_lfs_ ? lfs_pointer_to(blob, path_) : blob);
    }

  private:
    [[nodiscard]] Source parse(const std::string& blob, const char* side) const {
        return parse_source(blob_contents(blob, path_ + side), path_ + side, options_.limits);
    }

    std::string path_;
    stele::MergeOptions options_;
    Source ours_;
    MergeFunction merge_;
    bool in_lfs_;
};

std::string conflicts_file(const std::string& path) { return path + ".conflicts"; }

void ask_for_choices(const std::string& path, const stele::Merge& merged,
                     const stele::Limits& limits) {
    const std::string file = conflicts_file(path);
    // This refuses a file of that name which is not ours to replace.
    read_choices(file, limits);
    // After a rename, git has yet to make the folder.
    std::filesystem::create_directories(
        std::filesystem::absolute(stele::utf8_path(file)).parent_path());
    write_text(to_json(merged), file, limits);
    if (std::ranges::count(merged.conflicts, stele::Conflict::Kind::version,
                           &stele::Conflict::kind) != 0) {
        complain("to keep the changes of both, run `stele git-setup --upgrade COMMAND` before "
                 "git-resolve, and make no choice");
    }
    complain(fmt::format(
        R"({} has our side of these for now. Set each "choice" in {} to one that it offers, such as "ours" or "theirs", then run: stele git-resolve {}{})",
        path, file, path.starts_with('-') ? "-- " : "", shell_line({path})));
}

/// Those of a merge that was given up. Any other file of that name stays.
void remove_old_choices(const std::string& path, const stele::Limits& limits) {
    const std::string file = conflicts_file(path);
    if (stele::decisions_from_json(contents_of(file), limits)) {
        std::filesystem::remove(stele::utf8_path(file));
    }
}

/// Each line is a mode, a hash, the number of a side from 1, a tab and the path.
std::vector<std::string> unmerged_entries(const std::string& path) {
    return git_lines({"--literal-pathspecs", "ls-files", "--unmerged", "--", path});
}

/// Git does not tell a driver whether its merge is only to be looked at. But it locks the index for
/// one that is to be kept, and starts none while the file has a conflict. That lock is still empty,
/// unlike the one of a commit that waits for its message.
bool merges_into_work_tree(const std::string& path) {
    const std::vector<std::string> index = git_lines({"rev-parse", "--git-path", "index"});
    std::error_code no_lock;
    return index.size() == 1 &&
           std::filesystem::file_size(stele::utf8_path(index[0] + ".lock"), no_lock) == 0 &&
           unmerged_entries(path).empty();
}

Blobs blobs_in(std::span<const std::string> files) {
    return {contents_of(files[0]), contents_of(files[1]), contents_of(files[2])};
}

bool has_world(const Blobs& blobs, const std::string& path, const stele::Limits& limits) {
    return is_unmerged_blob(blobs[1]) || is_world(blob_contents(blobs[1], path), limits) ||
           is_world(blob_contents(blobs[2], path), limits);
}

bool merge_as_text(std::span<const std::string> words) {
    // Git before 2.44 has no labels, and passes their placeholders.
    const bool labelled = words.size() == 8 && words[5] != "%S";
    return git({"merge-file", "--marker-size", words[3], "-L", labelled ? words[6] : "ours", "-L",
                labelled ? words[5] : "base", "-L", labelled ? words[7] : "theirs", "--", words[1],
                words[0], words[2]})
        .has_value();
}

} // namespace

bool git_merge(std::span<const std::string> words, const std::string& tool,
               const stele::Limits& limits) {
    const std::string& path = words[4];
    const Blobs blobs = blobs_in(words);
    const bool kept = merges_into_work_tree(path);
    if (kept) repair_merge_drivers(tool);
    if (!has_world(blobs, path, limits)) {
        const bool clean = merge_as_text(words);
        if (!clean && kept) {
            complain(path + " is not a world, so it was merged as text, without git's -X options. "
                            "`stele git-setup` leaves such files to git from then on.");
        }
        return clean;
    }
    // Any choices are from a merge that was given up, so it starts afresh.
    const FileMerge file(path, blobs, limits);
    const stele::Merge merged = file.merge();
    file.write_blob(merged.world ? *merged.world : file.provisional(), words[1]);
    if (kept) {
        print(to_text(merged));
        merged.world ? remove_old_choices(path, limits) : ask_for_choices(path, merged, limits);
    }
    return merged.world.has_value();
}

void git_merge_ancestors(std::span<const std::string> words, const stele::Limits& limits) {
    const Blobs blobs = blobs_in(words);
    const std::filesystem::path output = stele::utf8_path(words[1]);
    // Git takes the file as the base even if the driver fails. So this comes first, and what goes
    // wrong below is met again, and reported, by the merge that needs the base.
    set_contents(output, unmerged_blob(blobs));
    try {
        if (!has_world(blobs, words[4], limits)) {
            set_contents(output, blobs[1]);
            // Git cannot put markers into what it takes for binary, such as UTF-16.
            if (!merge_as_text(words) && contents_of(words[1]) == blobs[1]) {
                set_contents(output, unmerged_blob(blobs));
            }
        } else if (!is_unmerged_blob(blobs[1])) {
            const FileMerge file(words[4], blobs, limits);
            const stele::Merge merged = file.merge();
            if (merged.world) file.write_blob(*merged.world, words[1]);
        }
    } catch (const Trouble&) {
        set_contents(output, unmerged_blob(blobs));
    }
}

bool resolve_file(const std::string& path, std::optional<stele::Side> prefer,
                  const stele::Limits& limits) {
    Blobs blobs;
    for (const std::string& line : unmerged_entries(path)) {
        const std::size_t hash = line.find(' ') + 1;
        const std::size_t tab = line.find('\t');
        const std::optional<std::string> blob =
            git({"cat-file", "blob", line.substr(hash, tab - 2 - hash)});
        if (!blob) throw Trouble(path + ": git could not read its versions");
        blobs.at(static_cast<std::size_t>(line.at(tab - 1) - '1')) = *blob;
    }
    if (blobs[1].empty() || blobs[2].empty()) {
        throw Trouble(path + ": git has no unmerged versions of it from both sides");
    }
    const FileMerge file(path, blobs, limits);
    if (file.is_edited()) {
        throw Trouble(fmt::format(
            "{0}: it has been edited since the merge; keep it as it is with `git add -- "
            "{1}`, or drop the edits with `git checkout --ours -- {1}`",
            path, shell_line({path})));
    }
    const stele::Merge merged = file.merge(prefer, read_choices(conflicts_file(path), limits));
    print(to_text(merged));
    if (!merged.world) {
        ask_for_choices(path, merged, limits);
        return false;
    }
    file.write_to_work_tree(*merged.world);
    if (!git({"--literal-pathspecs", "add", "--", path})) {
        throw Trouble(path + ": it is merged, but git could not add it");
    }
    std::filesystem::remove(stele::utf8_path(conflicts_file(path)));
    print(fmt::format("{}: merged and added\n", stele::printable(path)));
    return true;
}

} // namespace cli
