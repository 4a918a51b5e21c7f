#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;

namespace fuzz {

/// A journal's file, behind the library's back. Any failure throws.
class Sqlite {
  public:
    using Argument = std::variant<std::uint64_t, std::string_view>;
    /// Each column as its bytes, which for a number are its digits.
    using Row = std::vector<std::string>;

    explicit Sqlite(const std::filesystem::path& path);

    /// Strings are bound as blobs.
    std::vector<Row> run(const char* sql, std::initializer_list<Argument> arguments = {});

  private:
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

} // namespace fuzz
