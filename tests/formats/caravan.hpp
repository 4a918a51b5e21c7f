// The C++ types that stele has saved since version 2. The files of v2/types hold them, so they must
// stay as they are.
#pragma once

#include <stele/stele.hpp>

#include <complex>
#include <queue>
#include <random>
#include <unordered_map>

namespace test::caravan {

enum class Status : std::uint8_t { none = 0, burning = 1, wet = 2, frozen = 128 };
STELE_FLAGS(Status, burning, wet, frozen);

struct Joint {
    std::string label{};
    std::vector<Joint> below{};
    std::unique_ptr<const Joint> spare{};
};
STELE_FIELDS(Joint, label, below, spare);

struct Stores {
    std::multimap<std::string, std::int32_t> stock{};
    std::unordered_multimap<std::uint8_t, std::int32_t> debts{};
    std::multiset<std::int32_t> coins{};
    std::priority_queue<std::int32_t> chores{};
};
STELE_FIELDS(Stores, stock, debts, coins, chores);

struct Diary {
    std::chrono::milliseconds rest{};
    std::chrono::minutes march{};
    std::chrono::duration<std::int32_t, std::ratio<1, 60>> frames{};
    std::chrono::sys_seconds dawn{};
    std::chrono::sys_time<std::chrono::nanoseconds> noon{};
    std::chrono::time_point<std::chrono::steady_clock, std::chrono::milliseconds> alarm{};
    std::chrono::year_month_day date{};
};
STELE_FIELDS(Diary, rest, march, frames, dawn, noon, alarm, date);

struct Dice {
    std::minstd_rand congruential{};
    std::mt19937 twister{};
    std::ranlux24 discarding{};
    std::knuth_b shuffling{};
    std::independent_bits_engine<std::minstd_rand, 8, std::uint32_t> bits{};
    /// By field, what each engine draws next.
    std::map<std::string, std::vector<std::uint64_t>> draws{};

    /// Finds that out from copies of the engines.
    [[nodiscard]] std::map<std::string, std::vector<std::uint64_t>> next_draws() const;
};
STELE_FIELDS(Dice, congruential, twister, discarding, shuffling, bits, draws);

struct Task {
    virtual ~Task() = default;
};
struct Dig : Task {
    std::int32_t depth = 0;
};
STELE_FIELDS(Dig, depth);
struct Steps : Task {
    std::vector<std::unique_ptr<Task>> all{};
};
STELE_FIELDS(Steps, all);
STELE_DERIVED(Task, Dig, Steps);

struct Driver {
    std::unique_ptr<Task> plan{};
    std::unique_ptr<std::int16_t> wage{};
    std::shared_ptr<const std::string> motto{};
    std::shared_ptr<const std::string> nothing{};
    std::tuple<bool, std::uint8_t, stele::Entity> papers{};
    std::complex<float> heading{};
    std::u16string name{};
    std::filesystem::path portrait{};
};
STELE_FIELDS(Driver, plan, wage, motto, nothing, papers, heading, name, portrait);

inline constexpr stele::Entity wagon{1, 0};
inline constexpr stele::Entity driver{2, 0};

stele::Schema schema();
void write_files(const std::filesystem::path& folder);

} // namespace test::caravan
