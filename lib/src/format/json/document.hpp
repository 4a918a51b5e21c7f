#pragma once

#include "base/support.hpp"
#include "schema/value_text.hpp"

#include <utility>

namespace stele::detail {

/// Writes the object at the top of a JSON file, one key after another.
class JsonDocument : public TextOut {
  public:
    JsonDocument(std::string_view format, const TextSink& sink) : TextOut(sink) {
        text = cat("{\n  \"format\": \"", format, "\",\n  \"version\": 1");
    }

    /// Gives each part of the first `levels` of containers a line. Leaves an empty object out.
    void section(std::string_view key, const Value& object, std::size_t levels);

    /// Starts a line for each item, which `write` fills.
    template <class Items, class Write>
    void list(std::string_view key, const Items& items, const Write& write) {
        text += cat(",\n  \"", key, "\": [");
        const char* separator = "\n    ";
        for (const auto& item : items) {
            text += std::exchange(separator, ",\n    ");
            write(item);
        }
        text += items.empty() ? "]" : "\n  ]";
    }

    void finish() {
        text += "\n}\n";
        flush();
    }
};

} // namespace stele::detail
