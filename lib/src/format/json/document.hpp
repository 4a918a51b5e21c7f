#pragma once

#include "base/support.hpp"
#include "schema/value_text.hpp"

#include <stele/detail/function_ref.hpp>

#include <utility>

namespace stele::detail {

/// The newest that a JSON file can have.
inline constexpr std::uint32_t json_format_version = 2;

/// Writes the object at the top of a JSON file, one key after another.
class JsonDocument : public TextOut {
  public:
    JsonDocument(std::string_view format, const TextSink& sink) : TextOut(sink) {
        text = cat("{\n  \"format\": \"", format, "\",\n  \"version\": ", json_format_version);
    }

    /// Gives each part of the first `levels` of containers a line. Leaves an empty object out.
    void section(std::string_view key, const Value& object, std::size_t levels);

    /// Starts a line for each number below `count`, which `write` fills.
    void list(std::string_view key, std::size_t count, FunctionRef<void(std::size_t)> write) {
        text += cat(",\n  \"", key, "\": [");
        for (std::size_t i = 0; i < count; ++i) {
            text += i == 0 ? "\n    " : ",\n    ";
            write(i);
        }
        text += count == 0 ? "]" : "\n  ]";
    }

    /// The same for each item.
    template <class Items, class Write>
        requires(!std::is_integral_v<Items>)
    void list(std::string_view key, const Items& items, const Write& write) {
        auto next = items.begin();
        list(key, items.size(), [&](std::size_t) { write(*next++); });
    }

    void finish() {
        text += "\n}\n";
        flush();
    }
};

} // namespace stele::detail
