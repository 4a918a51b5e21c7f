#include "support/catch.hpp"

namespace test {

TEST_CASE("half of a surrogate pair is refused wherever JSON has a string", "[json]") {
    const auto diff_with = [](const std::string& members) {
        return stele::changes_from_json(R"({"format": "stele-diff", "version": 1, "changes": [)"
                                        R"({"op": "set", "resource": "Clock", )" +
                                        members + "}]}");
    };
    for (const char* members : {R"("field": "\udc00")", R"("field": "x", "new": {"a\udfff": 1})",
                                R"("field": "\ud800")"}) {
        CHECK_THAT(failure(diff_with(members)), mentions("surrogate pair"));
    }
    CHECK(diff_with(R"("field": "\ud83d\ude00 \ud7ff", "new": 1)"));
    CHECK_THAT(failure(stele::from_json(
                   R"({"format": "stele-world", "version": 1, "metadata": {"a": "\udc80"}})")),
               mentions("(metadata.a): not valid JSON"));
}

} // namespace test
