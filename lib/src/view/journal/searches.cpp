#include "view/journal/searches.hpp"

#include "base/support.hpp"
#include "base/text.hpp"

namespace stele::detail {

Result<Value> search_journals(std::span<const Journal> /*journals*/,
                              const ViewerOptions& /*options*/, const Question& question) {
    return invalid("there is no question called ", quote(question.text("ask")));
}

} // namespace stele::detail
