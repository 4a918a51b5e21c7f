// Compiling one program as written for each library.
#include "rows.hpp"

namespace bench {

namespace {

Measured compile(const Setup& setup, const char* level) {
    const auto side = [&](const std::string& program, const std::string& include) {
        const std::string source = BENCH_SOURCE "/tools/bench/programs/" + program;
        return Sample{run_program({BENCH_COMPILER, "-std=c++20", level, "-I", include, "-c", source,
                                   "-o", (setup.folder / "program.o").string()})
                          .stele};
    };
    return compare(
        setup, [&] { return side("with_stele.cpp", BENCH_SOURCE "/lib/include"); },
        [&] { return side("with_entt.cpp", BENCH_ENTT); });
}

} // namespace

Rows compile_rows() {
    return {
        {"Compile a program, -O2", "EnTT", 0.5,
         [](const Setup& setup) { return compile(setup, "-O2"); }},
        {"Compile a program, -O0", "EnTT", 0,
         [](const Setup& setup) { return compile(setup, "-O0"); }},
    };
}

} // namespace bench
