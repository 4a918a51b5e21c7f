// Standard output and error, and how a command gives up.
#pragma once

#include "limits.hpp"

#include <stele/file_system.hpp>
#include <stele/result.hpp>
#include <stele/value.hpp>

namespace cli {

/// Ends the command with exit status 2 and this message.
struct Trouble : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void must(const stele::Result<void>& result) {
    if (!result) throw Trouble(explain(result.error()));
}

template <class T> T must(stele::Result<T> result) {
    if (!result.has_value()) throw Trouble(explain(result.error()));
    return std::move(result).value();
}

/// The most that is handed to the system at once. macOS refuses 2 GiB or more, and streams pass a
/// long text on as it is.
inline constexpr std::size_t largest_write = std::size_t{1} << 24;

void print(std::string_view text);
/// For a report that cannot go to standard output, because a world does.
void print_to_error(std::string_view text);
void print_json(const stele::Value& value);
/// One line on standard error, whatever the message holds.
void complain(std::string_view message);
/// Output that was lost, to a full disk for one, is trouble.
void finish_output();

/// A JSON object with a list that is printed an item at a time.
class JsonList {
  public:
    explicit JsonList(std::string_view key, const std::vector<stele::Value::Member>& before = {});
    void add(const stele::Value& item);
    void finish(const std::vector<stele::Value::Member>& after = {}) const;

  private:
    /// What comes before the next item.
    std::string opening_;
};

} // namespace cli
