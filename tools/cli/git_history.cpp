// Git tells a merge driver neither the commits that it merges nor why. So a version is a blob, and
// its parents are the blobs that it replaced in the first commit that had it.
#include "git_history.hpp"

#include "git.hpp"
#include "inputs.hpp"

#include <algorithm>
#include <set>

namespace cli {
namespace {

/// Git's names for the file from the current folder, and from the top for those that it had before.
std::vector<std::string> names_through_history(const std::string& path) {
    std::set<std::string> names{":(literal)" + path};
    for (const std::string& name :
         git_lines({"log", "--all", "--follow", "--name-only", "-z", "--no-relative",
                    "--no-show-signature", "--format=", "--", *names.begin()},
                   '\0')) {
        if (!name.empty()) names.insert(":(top,literal)" + name);
    }
    return {names.begin(), names.end()};
}

class BlobGraph {
  public:
    struct Version {
        std::string blob;
        /// The places of earlier versions.
        std::vector<std::size_t> parents{};
    };

    explicit BlobGraph(const std::string& path) {
        std::vector<std::string> words{"log",
                                       "--all",
                                       "--reflog",
                                       "--date-order",
                                       "--reverse",
                                       "--full-history",
                                       "--raw",
                                       "--no-abbrev",
                                       "-z",
                                       "--find-renames",
                                       "--format=%H",
                                       "--root",
                                       "--diff-merges=separate",
                                       "--no-follow",
                                       "--no-relative",
                                       "--no-show-signature",
                                       "--no-color",
                                       "--"};
        std::ranges::copy(names_through_history(path), std::back_inserter(words));
        const std::vector<std::string> fields = git_lines(words, '\0');
        std::string commit;
        std::size_t first_of_commit = 0;
        for (std::size_t at = 0; at < fields.size(); ++at) {
            // A change is two modes, two blobs and a letter, and then one or two names.
            const std::vector<std::string> change = split_at(fields[at], ' ');
            if (change.size() == 5) {
                add(change[2], change[3], first_of_commit);
                at += change[4].starts_with('R') ? 2U : 1U;
            } else if (std::exchange(commit, fields[at]) != fields[at]) {
                first_of_commit = versions_.size();
            }
        }
    }

    /// Each comes after its parents.
    [[nodiscard]] const Version& operator[](std::size_t place) const { return versions_[place]; }

    [[nodiscard]] std::optional<std::size_t> place_of(const std::string& blob) const {
        const auto found = places_.find(blob);
        return found == places_.end() ? std::nullopt : std::optional(found->second);
    }

  private:
    /// A merge commit has a change for each parent. A blob of zeros stands for no file.
    void add(const std::string& before, const std::string& after, std::size_t first_of_commit) {
        if (after.find_first_not_of('0') == std::string::npos) return;
        const std::size_t place = places_.try_emplace(after, versions_.size()).first->second;
        if (place == versions_.size()) versions_.push_back({after});
        const std::optional<std::size_t> parent = place_of(before);
        if (place >= first_of_commit && parent && *parent < place) {
            versions_[place].parents.push_back(*parent);
        }
    }

    std::vector<Version> versions_;
    std::map<std::string, std::size_t> places_;
};

class HistoryWalk {
  public:
    HistoryWalk(const std::string& path, const stele::Limits& limits, bool from_first)
        : path_(path), limits_(limits), from_first_(from_first), graph_(path) {}

    void give(const std::vector<std::string>& ids, const stele::VersionSink& sink) {
        if (!go_back_from(ids)) return;
        sink(held_.begin()->second[0], {});
        for (const std::size_t place : later_) {
            std::vector<stele::Snapshot> parents;
            for (const std::size_t parent : graph_[place].parents) {
                std::ranges::copy(held_.at(parent), std::back_inserter(parents));
                if (--children_[parent] == 0) held_.erase(parent);
            }
            if (const std::optional<stele::Snapshot> world = read(place)) {
                sink(*world, parents);
                parents = {*world};
            }
            if (children_[place] > 0) held_[place] = std::move(parents);
        }
    }

  private:
    /// Nothing for a version that is no world, such as one that was committed with a typing error.
    [[nodiscard]] std::optional<stele::Snapshot> read(std::size_t place) const {
        // One that cannot be fetched is trouble, since a merge must not depend on what a clone has.
        const std::optional<std::string> blob = git({"cat-file", "blob", graph_[place].blob});
        if (!blob) throw Trouble(path_ + ": git could not read an earlier version of it");
        const std::string contents = blob_contents(*blob, path_ + " (an earlier version)");
        try {
            return parse_source(contents, path_, limits_).world;
        } catch (const Trouble&) {
            return std::nullopt;
        }
    }

    /// Goes back to the latest or the first version that all of the blobs' lines of descent pass
    /// through.
    bool go_back_from(const std::vector<std::string>& ids) {
        std::set<std::size_t> front;
        for (const std::string& id : ids) {
            if (const std::optional<std::size_t> place = graph_.place_of(id)) front.insert(*place);
        }
        // One that no commit has is made from `HEAD`, or merged from its ancestors.
        if (!std::ranges::all_of(
                ids, [&](const std::string& id) { return graph_.place_of(id).has_value(); })) {
            for (const std::string& id :
                 git_lines({"rev-parse", "-q", "--verify", "HEAD:./" + path_})) {
                if (const std::optional<std::size_t> place = graph_.place_of(id)) {
                    front.insert(*place);
                }
            }
        }
        while (!front.empty()) {
            const std::size_t place = front.extract(std::prev(front.end())).value();
            const bool is_last = front.empty() && (!from_first_ || graph_[place].parents.empty());
            if (const auto root = is_last ? read(place) : std::nullopt) {
                held_[place] = {*root};
                return true;
            }
            if (graph_[place].parents.empty()) break;
            later_.insert(place);
            for (const std::size_t parent : graph_[place].parents) {
                front.insert(parent);
                ++children_[parent];
            }
        }
        return false;
    }

    const std::string& path_;
    const stele::Limits& limits_;
    bool from_first_;
    BlobGraph graph_;
    std::set<std::size_t> later_;
    /// For each version, how many of those that are yet to be given were made from it.
    std::map<std::size_t, std::size_t> children_;
    /// For each that has such children, its world, or those of its parents if it has none.
    std::map<std::size_t, std::vector<stele::Snapshot>> held_;
};

} // namespace

std::vector<std::string> blob_ids(const Blobs& blobs) {
    std::vector<std::string> ids;
    for (const std::string& blob : blobs) {
        const std::string line = git({"hash-object", "--no-filters", "--stdin"}, blob).value_or("");
        ids.push_back(line.substr(0, line.find('\n')));
    }
    return ids;
}

void give_git_history(const std::string& path, const std::vector<std::string>& ids,
                      const stele::Limits& limits, const stele::VersionSink& sink,
                      bool from_first) {
    HistoryWalk(path, limits, from_first).give(ids, sink);
}

} // namespace cli
