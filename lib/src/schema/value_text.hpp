// Values, and the paths to their parts, in messages and diffs.
#pragma once

#include "base/text.hpp"

#include <stele/result.hpp>
#include <stele/value.hpp>

namespace stele::detail {

void append_json(std::string& out, const Value& value);

/// Text on its way to a sink, which must outlive it.
class TextOut {
  public:
    explicit TextOut(const TextSink& sink) : sink_(sink) {}

    /// What the sink has yet to get.
    std::string text;

    void json(const Value& value);
    /// Passes the text on once there is enough of it.
    void spill();
    void flush();

  private:
    const TextSink& sink_;
};

/// All that `write` gives to the sink that it is called with.
template <class Write> std::string collect_text(const Write& write) {
    std::string text;
    write([&](std::string_view piece) { text += piece; });
    return text;
}

/// `to_string(value)`, but if that has more than `width` bytes, what follows them may be left out.
std::string text_start(const Value& value, std::size_t width);
/// A readable value of at most about `width` bytes.
std::string abbreviate(const Value& value, std::size_t width = 60);

/// A step of a path: `.name`, or `["name"]` where the name would read as several steps.
std::string field_step(std::string_view name);
/// The step to an entry of a map, such as `["sword"]`.
std::string key_step(const Value& key);

/// What is wrong with a value, and the steps that lead to it from the top.
struct Fault {
    std::string problem;
    std::string path{};
    ErrorCode code = ErrorCode::invalid;

    /// `Health.hp of 12v0: ...`; a resource has no owner.
    [[nodiscard]] Error error(std::string_view type_name, Entity owner = {}) const;
};

} // namespace stele::detail
