#pragma once

#include "support/catch.hpp"
#include "support/folder.hpp"

namespace test::tool {

/// A new git repository on the branch `main`, which none of the machine's settings reach.
struct Repository : Folder {
    Repository() { said("git init -qb main"); }

    /// Everything that it printed.
    std::string said(const std::string& command, int status = 0) const {
        const Outcome outcome =
            run("export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_EDITOR=true "
                "GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.invalid GIT_COMMITTER_NAME=t "
                "GIT_COMMITTER_EMAIL=t@example.invalid; " +
                command);
        CAPTURE(command, outcome.out, outcome.err);
        REQUIRE(outcome.status == status);
        return outcome.out + outcome.err;
    }

    [[nodiscard]] bool has(const std::string& name) const {
        return std::filesystem::exists(*this / name);
    }

    /// A world as JSON with a prop at each `x`, whose kinds count from 1. A negative `x` leaves the
    /// prop out. Their ids count from `first_id`.
    static std::string props(const std::vector<int>& xs, int version = 0,
                             std::size_t first_id = 1) {
        std::string entities;
        for (std::size_t i = 0; i < xs.size(); ++i) {
            if (xs[i] < 0) continue;
            entities += std::string(entities.empty() ? "" : ",") + R"({"id": ")" +
                        std::to_string(first_id + i) + R"(v0", "components": {"Prop": {"kind": )" +
                        std::to_string(i + 1) + R"(, "x": )" + std::to_string(xs[i]) + "}}}";
        }
        return R"({"format": "stele-world", "version": 1, "schema": {"version": )" +
               std::to_string(version) +
               R"(, "components": {"Prop": {"fields": [{"name": "kind", "type": "i32"}, )"
               R"({"name": "x", "type": "i32"}]}}}, "entities": [)" +
               entities + "]}\n";
    }

    /// Commits all files, with this world as `level`.
    void commit(const std::string& world) const {
        write("../world", world);
        said((level.ends_with(".stele") ? "stele convert ../world " : "cp ../world ") + level +
             " && git add -A && git commit -q --allow-empty -m edit");
    }

    /// Commits a base, then theirs on the branch `other`, and ours on `main`.
    void diverge(const std::string& base, const std::string& ours,
                 const std::string& theirs) const {
        commit(base);
        said("git checkout -qB other");
        commit(theirs);
        said("git checkout -q main");
        commit(ours);
    }

    /// Each branch merges the other, and commits this world whatever the merge gave.
    void cross(const std::string& ours, const std::string& theirs) const {
        said("git tag -f before && git merge -q --no-commit -s ours other");
        commit(ours);
        said("git checkout -q other && git merge -q --no-commit -s ours before");
        commit(theirs);
        said("git checkout -q main");
        REQUIRE(said("git merge-base --all main other | wc -l | tr -d ' '") == "2\n");
    }

    /// Where the props of `level` are, by kind.
    [[nodiscard]] std::string places() const {
        return said("stele sql " + level +
                    " 'SELECT x FROM Prop ORDER BY kind' --csv | tail -n +2 | tr -d '\\r' | xargs "
                    "printf '%s ' | sed 's/ $//'");
    }

    std::string level = "level.stele";
};

} // namespace test::tool
