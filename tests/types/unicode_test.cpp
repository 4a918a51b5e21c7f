#include "types/routes.hpp"

namespace test::unicode {

using routes::Holder;
using routes::OnePart;
using stele::Value;

struct Texts {
    std::u8string eight;
    std::u16string sixteen = u"new";
    std::u32string thirty_two;
    std::wstring wide;
    std::filesystem::path file;
    std::map<std::u16string, int> counts;

    friend bool operator==(const Texts&, const Texts&) = default;
};
STELE_FIELDS(Texts, eight, sixteen, thirty_two, wide, file, counts);

TEST_CASE("strings of any width and paths are saved as UTF-8") {
    const Texts texts{u8"a\u00e9\u20ac\U0001F600",
                      u"a\u00e9\u20ac\U0001F600",
                      U"a\u00e9\u20ac\U0001F600",
                      L"a\u00e9\u20ac\U0001F600",
                      std::filesystem::path("maps") / u8"caf\u00e9.map",
                      {{u"\U0001F600", 1}, {u"\uFFFD", 2}}};
    OnePart part{Texts{}};
    routes::check_every_route(part.world, [&] { *part.world.edit<Texts>(part.entity) = texts; });
    CHECK((*part.world.get<Texts>(part.entity) == texts));
    for (const char* field : {"eight", "sixteen", "thirty_two", "wide"}) {
        CHECK(part.text(field) == "\"a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80\"");
    }
    CHECK(part.text("file") == "\"maps/caf\xC3\xA9.map\"");
    CHECK(part.text("counts") == "[[\"\xEF\xBF\xBD\", 2], [\"\xF0\x9F\x98\x80\", 1]]");
    CHECK(part.world.set_field(part.entity, "Part", "sixteen", "\xC3\xA9"));
    CHECK((part.world.get<Texts>(part.entity)->sixteen == u"\u00e9"));
#ifndef STELE_NO_SQLITE
    CHECK(routes::ask(part.world, "select length(thirty_two) from Part") == Value(4));
#endif

    stele::World old(stele::Schema().component(
        "Part", stele::Type::structure({{"file", stele::TypeKind::string}})));
    old.set(old.spawn(), "Part", Value::object({{"file", "a//b/"}}));
    part.world.restore(old.snapshot()).value();
    CHECK(part.text("file") == "\"a//b/\"");
    CHECK(part.text("sixteen") == "\"new\"");
}

TEST_CASE("a string keeps what is no character") {
    Texts texts;
    texts.eight = {0xFF, 0};
    texts.sixteen = {0xDC00, 0xD800, 0xD800, 0xDC00, 0, 0xFFFF, 0xD800};
    texts.thirty_two = {0xD800, 0xDC00, 0x110000, 0xFFFFFFFF};
    for (int bits = 1; bits < 32; ++bits) texts.thirty_two += {(1U << bits) - 1, 1U << bits};
    texts.wide = {0xD800};
    OnePart part{Texts{}};
    routes::check_every_route(part.world, [&] { *part.world.edit<Texts>(part.entity) = texts; });
    CHECK((*part.world.get<Texts>(part.entity) == texts));
    CHECK(part.text("wide") == R"("\xed\xa0\x80")");
    CHECK_THAT(
        part.text("thirty_two"),
        mentions(R"("\xed\xa0\x80\xed\xb0\x80\xf4\x90\x80\x80\xfe\x83\xbf\xbf\xbf\xbf\xbf)"));
}

TEST_CASE("bytes that a wide string could not give back are refused") {
    OnePart sixteen{Holder<std::u16string>{}};
    OnePart thirty_two{Holder<std::u32string>{}};
    for (const char* bytes :
         {"a\x80", "a\xC3", "a\xC3z", "a\xC0\x80", "a\xE0\x9F\xBF", "a\xFE\x84\x80\x80\x80\x80\x80",
          "a\xFF\x81\x80\x80\x80\x80\x80\x80"}) {
        for (OnePart* part : {&sixteen, &thirty_two}) {
            CHECK_THAT(part->load(stele::TypeKind::string, bytes),
                       mentions("Part.held of 1v0: the text is not UTF-8 at byte 1"));
        }
    }
    CHECK_THAT(sixteen.load(stele::TypeKind::string, "\xF4\x90\x80\x80"), mentions("UTF-16"));
    CHECK_THAT(sixteen.load(stele::TypeKind::string, "\xED\xA0\x80\xED\xB0\x80"),
               mentions("at byte 3"));
}

#ifdef _WIN32
TEST_CASE("a path of Windows has forward slashes in files, unless it is verbatim") {
    using Path = std::filesystem::path;
    CHECK(OnePart(Holder<Path>{LR"(C:\maps\a)"}).text("held") == R"("C:/maps/a")");
    CHECK(OnePart(Holder<Path>{LR"(\\?\C:\a)"}).text("held") == R"("\\\\?\\C:\\a")");
}
#endif

} // namespace test::unicode
