// A game that uses everything that a file can hold. The saved files of v1/ are of it, so it must go
// on playing as it does.
#pragma once

#include <stele/stele.hpp>

namespace test::museum {

enum class Wing : std::uint8_t { east, west };
STELE_ENUM(Wing, east, west);
enum class Floor : std::int32_t { cellar = -1, roof = 70000 };
STELE_ENUM(Floor, cellar, roof);
enum class Seal : std::uint64_t { royal = UINT64_MAX };
STELE_ENUM(Seal, royal);

struct Spot {
    float x = 0;
    float y = 0;
};
STELE_FIELDS(Spot, x, y);

struct Numbers {
    bool flag = false;
    std::int8_t i8 = 0;
    std::int16_t i16 = 0;
    std::int32_t i32 = 0;
    std::int64_t i64 = 0;
    std::uint8_t u8 = 0;
    std::uint16_t u16 = 0;
    std::uint32_t u32 = 0;
    std::uint64_t u64 = 0;
    char letter = 0;
    std::vector<float> singles{};
    std::vector<double> doubles{};
};
STELE_FIELDS(Numbers, flag, i8, i16, i32, i64, u8, u16, u32, u64, letter, singles, doubles);

struct Exhibit {
    std::string name{};
    Wing wing{};
    Floor floor{};
    Seal seal{};
    stele::Entity donor{};
    std::array<Spot, 2> corners{};
    std::optional<std::optional<std::int16_t>> year{};
    std::optional<stele::Entity> keeper{};
    std::variant<std::monostate, Spot, std::string> place{};
    std::map<std::string, std::vector<stele::Entity>> tours{};
    std::set<float> prices{};
    std::pair<std::uint8_t, std::string> label{};
    std::bitset<3> lights{};
    int scratch = 0;
};
STELE_FIELDS(Exhibit, name, wing, floor, seal, donor, corners, year, keeper, place, tours, prices,
             label, lights, transient(scratch));

/// Large values, one inside another too.
struct Mosaic {
    stele::Paged<std::uint16_t> tiles{};
    std::vector<std::string> notes{};
    std::array<std::uint64_t, 600> frame{};
};
STELE_FIELDS(Mosaic, tiles, notes, frame);

/// Too wide for byte planes, and for a range to stay one page.
struct Crate {
    std::array<std::uint64_t, 20> stamps{};
};
STELE_FIELDS(Crate, stamps);

struct Lit {};
struct Inside {};
struct Admires {
    float amount = 0;
};
STELE_FIELDS(Admires, amount);
struct Guards {
    std::uint8_t shift = 0;
};
STELE_FIELDS(Guards, shift);
struct Recalls {};
struct Catalogues {};

struct Day {
    std::uint32_t number = 0;
};
STELE_FIELDS(Day, number);

struct Nudge {
    float by = 0;
    stele::Entity whom{};
};
STELE_FIELDS(Nudge, by, whom);

inline constexpr stele::Entity hall{1, 0};
inline constexpr stele::Entity vase{2, 0};
inline constexpr stele::Entity mosaic{3, 0};
inline constexpr stele::Entity guard{4, 0};

/// Version 2 has one component more.
stele::Schema schema(std::uint32_t version = 1);
void start(stele::World& world);
void play(stele::World& world, stele::Step& step);

/// The files of v1/ as this build writes them.
void write_files(const std::filesystem::path& folder);

inline const std::string odd_slot = "Sp\xC3\xA4ter/1";
inline const std::string long_slot(200, 'z');

} // namespace test::museum
