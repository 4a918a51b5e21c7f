#include <stele/view.hpp>

#include "types/attempt.hpp"
#include "types/support.hpp"
#include "view/page.hpp"

namespace stele {

using namespace detail;

Result<std::string> to_html(const Snapshot& snapshot, const ViewOptions& options) {
    return within_memory([&]() -> Result<std::string> {
        ViewerPage page("world", options);
        if (page.start(snapshot)) return page.finish();
        return page.too_big(cat("this world of ", snapshot.size(), " entities"));
    });
}

Result<std::string> to_html(const Diff& changes, const ViewOptions& options) {
    return within_memory([&]() -> Result<std::string> {
        ViewerPage page("diff", options);
        if (page.start(changes.before()) &&
            page.add(diff(changes.before(), changes.after()), changes.changes())) {
            return page.finish();
        }
        return page.too_big(cat("these worlds of ", changes.before().size(), " and ",
                                changes.after().size(), " entities with their ", changes.size(),
                                " changes"));
    });
}

} // namespace stele
