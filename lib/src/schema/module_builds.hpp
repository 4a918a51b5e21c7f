// Taking one build of a module out of a schema, and putting another in.
#pragma once

#include <stele/schema.hpp>

namespace stele::detail {

struct NextSchema {
    Schema schema;
    /// The builds that have lost a module. It is empty if the schema has only grown.
    std::vector<Build> replaced{};
    /// Those of them that have none left, and so can be unloaded.
    std::vector<Build> retired{};
    /// False if it had all that it was offered.
    bool changed = true;
};

// `host` is a build that is never replaced or retired, or null.

/// `known` extended by `more`, without the builds of which `more` is a newer one. That is so if it
/// comes from another library, and has another version of their module or names one of their types.
Result<NextSchema> with_schema(const Schema& known, const Schema& more, Build host);

/// `known` without a module. The types that others declare too stay.
Result<NextSchema> without_module(const Schema& known, std::string_view name, Build host);

} // namespace stele::detail
