#include <stele/view.hpp>

#include "types/attempt.hpp"
#include "types/support.hpp"
#include "view/page.hpp"

namespace stele {

using namespace detail;

Result<std::string> to_html(const Snapshot& snapshot, const ViewOptions& options) {
    return within_memory([&]() -> Result<std::string> {
        ViewerPage page("world", options);
        if (page.start(snapshot, std::vector{hash_note(snapshot)})) return page.finish();
        return page.too_big(cat("this world of ", snapshot.size(), " entities"));
    });
}

Result<std::string> to_html(const Diff& changes, const ViewOptions& options) {
    return within_memory([&]() -> Result<std::string> {
        ViewerPage page("diff", options);
        std::vector<Value::Member> new_notes;
        if (!changes.by_key()) new_notes.push_back(hash_note(changes.after()));
        if (page.start(changes.before(), std::vector{hash_note(changes.before())}) &&
            page.add(diff(changes.before(), changes.after()), changes.changes(), new_notes)) {
            return page.finish();
        }
        return page.too_big(cat("these worlds of ", changes.before().size(), " and ",
                                changes.after().size(), " entities with their ", changes.size(),
                                " changes"));
    });
}

} // namespace stele
