// Three small worlds, and checks of their merge.
#pragma once

#include "merge/sketch.hpp"

namespace test::merging {

using Kind = stele::Conflict::Kind;
using stele::Side;
using stele::Type;
using stele::TypeKind;

struct Case {
    stele::Snapshot base, ours, theirs;
    stele::MergeOptions options{};

    Case(const std::string& b, const std::string& o, const std::string& t)
        : base(sketch(b)), ours(sketch(o)), theirs(sketch(t)) {}
    Case(stele::Snapshot b, stele::Snapshot o, stele::Snapshot t)
        : base(std::move(b)), ours(std::move(o)), theirs(std::move(t)) {}

    [[nodiscard]] stele::Merge merged() const { return *stele::merge(base, ours, theirs, options); }
    [[nodiscard]] std::string error() const {
        return failure(stele::merge(base, ours, theirs, options));
    }

    void gives(const std::string& expected) const {
        const stele::Merge result = merged();
        INFO(expected << '\n' << to_text(result));
        REQUIRE(result.world);
        CHECK(apart(*result.world, sketch(expected, result.world->schema())).empty());
    }

    /// It has one conflict, and these are the outcomes.
    std::string conflicts(Kind kind, const std::string& if_ours, const std::string& if_theirs) {
        const stele::Merge open = merged();
        INFO(to_text(open));
        CHECK_THAT(failure(open.world), mentions("not decided"));
        REQUIRE(open.conflicts.size() == 1);
        CHECK(open.conflicts[0].kind == kind);
        options.decisions = {{open.conflicts[0].id, Side::ours}};
        gives(if_ours);
        options.decisions = {{open.conflicts[0].id, Side::theirs}};
        gives(if_theirs);
        return to_text(open);
    }

    /// Decides every conflict that is open, by way of their JSON.
    Case& choose(const stele::Decision& decision) {
        stele::Merge open = merged();
        REQUIRE(!open.world);
        for (stele::Conflict& conflict : open.conflicts) {
            if (!conflict.decision) conflict.decision = decision;
        }
        options.decisions = *stele::decisions_from_json(to_json(open));
        return *this;
    }
};

} // namespace test::merging
