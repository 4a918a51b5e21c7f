// What a served page asks: a JSON object whose members are all text. viewer/served.js writes them.
#pragma once

#include <stele/result.hpp>
#include <stele/tick.hpp>

#include <map>

namespace stele::detail {

class Question {
  public:
    static Result<Question> parse(std::string_view json);

    /// Empty if it has no such member.
    [[nodiscard]] std::string_view text(std::string_view key) const;
    Result<std::uint64_t> number(std::string_view key) const;
    /// Null if it is empty, which stands for the resources.
    Result<Entity> entity(std::string_view key) const;
    /// From the members `first` and `end`.
    Result<TickRange> ticks() const;

  private:
    std::map<std::string, std::string, std::less<>> members_;
};

} // namespace stele::detail
