// A value as one line: of JSON, or of the readable form, which has no quotes around names.
#include "schema/value_text.hpp"

#include "base/float_modes.hpp"
#include "base/support.hpp"
#include "schema/list.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#if defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__) && \
    __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__ < 130300
#error "stele needs macOS 13.3 or later, for std::to_chars of floats: raise the deployment target"
#elif defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__) && \
    __ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__ < 160300
#error "stele needs iOS 16.3 or later, for std::to_chars of floats: raise the deployment target"
#endif

namespace stele {
namespace {

using Kind = Value::Kind;

constexpr auto always = [] { return true; };

class Printer {
  public:
    /// `go_on` is asked before each element or member, and may take the text so far.
    Printer(std::string& out, bool json, detail::FunctionRef<bool()> go_on = always)
        : out_(out), json_(json), go_on_(go_on) {}

    void print(const Value& value) {
        switch (value.kind()) {
        case Kind::null: out_ += "null"; break;
        case Kind::boolean: out_ += value.as_bool() ? "true" : "false"; break;
        case Kind::integer: integer(value.as_int()); break;
        case Kind::big_integer: word(std::to_string(value.as_uint())); break;
        case Kind::f32: real<std::uint32_t>(value.as_float()); break;
        case Kind::f64: real<std::uint64_t>(value.as_double()); break;
        case Kind::string: string(value.as_string()); break;
        case Kind::name: word(value.as_string()); break;
        case Kind::entity:
            value.as_entity() ? word(to_string(value.as_entity())) : print(Value());
            break;
        case Kind::list: join('[', detail::ListView(value), ']'); break;
        case Kind::object: join('{', value.members(), '}'); break;
        }
    }

  private:
    void print(const Value::Member& member) {
        word(member.name);
        out_ += ": ";
        print(member.value);
    }

    template <class Parts> void join(char open, const Parts& parts, char close) {
        out_ += open;
        for (std::size_t i = 0; i < parts.size() && go_on_(); ++i) {
            if (i != 0) out_ += ", ";
            print(parts[i]);
        }
        out_ += close;
    }

    void word(std::string_view text) {
        if (json_) return detail::append_quoted(out_, text);
        out_ += printable(text);
    }

    void string(std::string_view text) {
        if (!json_ || detail::is_utf8(text)) return detail::append_quoted(out_, text);
        out_ += R"({"bytes": ")";
        for (const char byte : text) out_ += to_hex(static_cast<unsigned char>(byte)).substr(14);
        out_ += "\"}";
    }

    void integer(std::int64_t number) {
        constexpr std::int64_t exact_in_a_double = std::int64_t{1} << 53;
        if (number > exact_in_a_double || number < -exact_in_a_double) {
            return word(std::to_string(number));
        }
        digits(number);
    }

    template <class Bits, class Real> void real(Real number) {
        if (std::isinf(number)) return word(number < 0 ? "-inf" : "inf");
        if (std::isnan(number)) {
            const auto bits = std::bit_cast<Bits>(number);
            if (bits == std::bit_cast<Bits>(std::numeric_limits<Real>::quiet_NaN())) {
                return word("nan");
            }
            return word("nan:" + to_hex(bits).substr(16 - 2 * sizeof(Bits)));
        }
        // From here up, plain notation would spell out more digits than the bits need.
        if (std::abs(number) >=
            static_cast<Real>(std::uint64_t{1} << std::numeric_limits<Real>::digits)) {
            return digits(number, std::chars_format::scientific);
        }
        const detail::StandardFloatModes modes;
        digits(number);
        // Many readers take -0 for an integer and lose its sign.
        if (std::bit_cast<Bits>(number) == std::bit_cast<Bits>(-Real{0})) out_ += ".0";
    }

    template <class... Arguments> void digits(Arguments... number) {
        std::array<char, 32> text{};
        out_.append(text.data(),
                    std::to_chars(text.data(), text.data() + text.size(), number...).ptr);
    }

    std::string& out_;
    bool json_;
    detail::FunctionRef<bool()> go_on_;
};

} // namespace

namespace detail {

void append_json(std::string& out, const Value& value) { Printer(out, true).print(value); }

void TextOut::json(const Value& value) {
    const auto go_on = [&] {
        spill();
        return true;
    };
    Printer(text, true, go_on).print(value);
}

void TextOut::spill() {
    if (text.size() >= 65536) flush();
}

void TextOut::flush() {
    sink_(text);
    text.clear();
}

std::string text_start(const Value& value, std::size_t width) {
    std::string out;
    Printer(out, false, [&] { return out.size() <= width; }).print(value);
    return out;
}

std::string abbreviate(const Value& value, std::size_t width) {
    return cut_short(text_start(value, width), width);
}

std::string field_step(std::string_view name) {
    if (name.find_first_of(".[]\"") == std::string_view::npos) return cat(".", name);
    std::string step = "[";
    append_quoted(step, name);
    return step + ']';
}

std::string key_step(const Value& key) { return cat("[", to_json(key), "]"); }

Error Fault::error(std::string_view type_name, Entity owner) const {
    return {code, cat(type_name, path, owner ? cat(" of ", owner) : "", ": ", problem)};
}

} // namespace detail

std::string to_string(const Value& value) { return detail::text_start(value, SIZE_MAX); }

std::string to_json(const Value& value) {
    std::string out;
    detail::append_json(out, value);
    return out;
}

} // namespace stele
