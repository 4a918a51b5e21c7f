// The bindings of the engines of <random>. docs/formats.md defines their form.
//
// An engine is one string, so that a diff and a merge take it whole: its name, and the words of its
// state in hex. The words are the same in every library, whatever its text form and its integers.
// The congruential engines and the twisters give them up without a stream, which would be slow.
#pragma once

#include <stele/detail/converted.hpp>

#include <cstring>
#include <istream>
#include <ostream>

namespace stele::detail {

using EngineWords = std::span<std::uint64_t>;

/// What the text of a state needs to know of its engine.
struct EngineKind {
    /// Of all that decides its sequence.
    std::uint64_t fingerprint = 0;
    std::size_t words = 0;
    /// No word is greater.
    std::uint64_t greatest = 0;

    /// With one more engine or adaptor around it.
    [[nodiscard]] constexpr EngineKind with(std::initializer_list<std::uint64_t> parameters,
                                            std::size_t more_words, std::uint64_t most) const {
        EngineKind kind{fingerprint, words + more_words, greatest < most ? most : greatest};
        for (const std::uint64_t parameter : parameters) {
            kind.fingerprint = (kind.fingerprint ^ parameter) * 0x9E37'79B9'7F4A'7C15;
            kind.fingerprint ^= kind.fingerprint >> 32;
        }
        return kind;
    }
};

std::string engine_text(const EngineKind& kind, EngineWords words);
/// Fills `words` and offers them to `load`, which says whether they are a state of the engine.
Result<void> read_engine_text(const EngineKind& kind, std::string_view text, EngineWords words,
                              FunctionRef<bool()> load);
bool all_within(EngineWords words, std::uint64_t least, std::uint64_t greatest);

using PrintEngine = FunctionRef<void(std::ostream&)>;
/// Fills `words` with the last numbers that an engine prints.
void last_printed(PrintEngine print, EngineWords words);
/// Fills `words` with a subtract-with-carry engine's values, the oldest first, and its carry.
void printed_lags(PrintEngine print, EngineWords words);
/// Has an engine scan what its base prints, and then `words`.
bool scan_engine(PrintEngine print_base, EngineWords words, FunctionRef<void(std::istream&)> scan);

// NOLINTBEGIN(readability-redundant-parentheses): Windows has macros of these names
template <class E> inline constexpr std::uint64_t least_output = (E::min)();
template <class E> inline constexpr std::uint64_t greatest_output = (E::max)();
// NOLINTEND(readability-redundant-parentheses)

/// Has `kind`, and `save` and `load` with that many words. `load` may change the words.
template <class E> struct EngineState;

template <class E>
concept StandardEngine = requires { EngineState<E>::kind; };

template <class E>
    requires(standard_name<E> == "linear_congruential_engine")
struct EngineState<E> {
    using Word = typename E::result_type;
    static_assert(sizeof(E) == sizeof(Word) && std::is_trivially_copyable_v<E>);
    static constexpr EngineKind kind = EngineKind().with(
        {1, E::multiplier, E::increment, greatest_output<E>}, 1, greatest_output<E>);

    static void save(const E& engine, EngineWords words) {
        Word last = 0;
        std::memcpy(&last, &engine, sizeof(Word));
        words[0] = last;
    }
    static bool load(EngineWords words, E& engine) {
        engine.seed(static_cast<Word>(words[0]));
        return all_within(words, least_output<E>, greatest_output<E>);
    }
};

/// The parameters of a Mersenne twister, under the standard's letters.
struct Twister {
    std::uint64_t w, n, m, r, a, u, d, s, b, t, c, l;

    /// Whether its outputs tell its state, as those of any twister with a full period do.
    [[nodiscard]] constexpr bool reversible() const {
        const auto shifts = [&](std::uint64_t by) { return by != 0 && by < w; };
        return a >> (w - 1) == 1 && m > 1 && m < n && r < w && shifts(u) && shifts(s) &&
               shifts(t) && shifts(l);
    }
};

/// From a twister's next outputs, after one spare word, to its saved words.
void arrange_outputs(EngineWords words);
/// From its saved words to the values that seed it. Empty if no twister has those words.
std::vector<std::uint32_t> twister_seeds(const Twister& twister, EngineWords words);

/// A seed sequence that gives the values it holds.
struct GivenSeeds {
    using result_type = std::uint32_t;
    std::vector<std::uint32_t> values;

    template <class Iterator> void generate(Iterator first, Iterator last) const {
        for (std::size_t i = 0; first != last; ++first) *first = values[i++];
    }
};

template <class E>
    requires(standard_name<E> == "mersenne_twister_engine")
struct EngineState<E> {
    static constexpr Twister twister{E::word_size,   E::state_size,  E::shift_size,
                                     E::mask_bits,   E::xor_mask,    E::tempering_u,
                                     E::tempering_d, E::tempering_s, E::tempering_b,
                                     E::tempering_t, E::tempering_c, E::tempering_l};
    static_assert(twister.reversible(),
                  "stele: a twister with these parameters cannot be saved; give it a "
                  "stele::Adapter, or use std::mt19937");
    static constexpr EngineKind kind =
        EngineKind().with({2, twister.w, twister.n, twister.m, twister.r, twister.a, twister.u,
                           twister.d, twister.s, twister.b, twister.t, twister.c, twister.l},
                          E::state_size + 1, greatest_output<E> | E::state_size);

    static void save(const E& engine, EngineWords words) {
        E ahead = engine;
        for (std::uint64_t& word : words.subspan(1)) word = ahead();
        arrange_outputs(words);
    }
    static bool load(EngineWords words, E& engine) {
        GivenSeeds seeds{twister_seeds(twister, words)};
        if (!seeds.values.empty()) engine.seed(seeds);
        return !seeds.values.empty();
    }
};

template <class E>
    requires(standard_name<E> == "subtract_with_carry_engine")
struct EngineState<E> {
    static constexpr EngineKind kind = EngineKind().with(
        {3, E::word_size, E::short_lag, E::long_lag}, E::long_lag + 1, greatest_output<E>);

    static void save(const E& engine, EngineWords words) {
        printed_lags([&](std::ostream& out) { out << engine; }, words);
    }
    static bool load(EngineWords words, E& engine) {
        // With these two states it would give one number for ever.
        const EngineWords values = words.first(E::long_lag);
        const std::uint64_t stuck = words.back() == 0 ? 0 : greatest_output<E>;
        return words.back() <= 1 && all_within(values, 0, greatest_output<E>) &&
               !all_within(values, stuck, stuck) &&
               scan_engine([](std::ostream&) {}, words, [&](std::istream& in) { in >> engine; });
    }
};

template <class E> using BaseEngine = std::remove_cvref_t<decltype(std::declval<E>().base())>;

/// The words of its base, and then `Own` more from `Least` to `Greatest`.
template <class E, std::size_t Own, std::uint64_t Least, std::uint64_t Greatest>
struct AdaptorState {
    using Base = EngineState<BaseEngine<E>>;

    static void save(const E& engine, EngineWords words) {
        Base::save(engine.base(), words.first(Base::kind.words));
        if constexpr (Own != 0) {
            last_printed([&](std::ostream& out) { out << engine; }, words.last(Own));
        }
    }
    static bool load(EngineWords words, E& engine) {
        BaseEngine<E> base = engine.base();
        return Base::load(words.first(Base::kind.words), base) &&
               all_within(words.last(Own), Least, Greatest) &&
               scan_engine([&](std::ostream& out) { out << base; }, words.last(Own),
                           [&](std::istream& in) { in >> engine; });
    }
};

template <class E>
    requires(standard_name<E> == "discard_block_engine" && StandardEngine<BaseEngine<E>>)
struct EngineState<E> : AdaptorState<E, 1, 0, E::used_block> {
    static constexpr EngineKind kind =
        EngineState<BaseEngine<E>>::kind.with({4, E::block_size, E::used_block}, 1, E::used_block);
};

template <class E>
    requires(standard_name<E> == "independent_bits_engine" && StandardEngine<BaseEngine<E>>)
struct EngineState<E> : AdaptorState<E, 0, 0, 0> {
    static constexpr EngineKind kind =
        EngineState<BaseEngine<E>>::kind.with({5, greatest_output<E>}, 0, 0);
};

template <class E>
    requires(standard_name<E> == "shuffle_order_engine" && StandardEngine<BaseEngine<E>>)
struct EngineState<E> : AdaptorState<E, E::table_size + 1, least_output<E>, greatest_output<E>> {
    static constexpr EngineKind kind = EngineState<BaseEngine<E>>::kind.with(
        {6, E::table_size}, E::table_size + 1, greatest_output<E>);
};

template <class E>
    requires(standard_name<E>.ends_with("_engine") && StandardEngine<E>)
struct Bind<E> {
    using State = EngineState<E>;
    using Words = std::array<std::uint64_t, State::kind.words>;

    static std::string save(const E& engine) {
        Words words{};
        State::save(engine, words);
        return engine_text(State::kind, words);
    }
    /// An empty text is the zero of a string, which a field that is left out gets.
    static Result<void> load(const std::string& saved, E& engine) {
        if (saved.empty()) {
            engine.seed();
            return {};
        }
        Words words{};
        return read_engine_text(State::kind, saved, words,
                                [&] { return State::load(words, engine); });
    }
    static constexpr Binding make() { return bind_converted<E, std::string>("engine", true); }
};

} // namespace stele::detail
