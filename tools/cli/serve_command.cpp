#include "commands.hpp"
#include "diff_commands.hpp"
#include "pages.hpp"
#include "serve_browser.hpp"
#include "serve_files.hpp"
#include "serve_http.hpp"
#include "terminal.hpp"

#include <stele/viewer.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

struct ServeArguments : CommonArguments {
    std::string file;
    std::optional<std::string> other;
    RangeArguments range;
    CompareArguments compare;
    std::optional<std::string> port;
    bool no_open = false;

    void declare(Command& command) {
        command.word("FILE", file, "A WORLD, or a whole journal")
            .word("OTHER", other, "Another of the same kind, to compare it with")
            .flag("--no-open", no_open, "Only print the address, and open no browser")
            .option("--port", port, "N", "The port to listen on, in place of any that is free")
            .range(range)
            .keys(compare.keys)
            .filter(compare.filter)
            .only(compare.filter)
            .entities(compare.entities)
            .help("Prints its address, which works only on this machine, and runs until Ctrl-C. It "
                  "follows a\n"
                  "journal that is being recorded, and reloads a file that is replaced. Two "
                  "journals open at\n"
                  "their first difference.",
                  "serve host.journal guest.journal");
    }

    [[nodiscard]] std::vector<std::string> names() const {
        return other ? std::vector{file, *other} : std::vector{file};
    }
};

std::uint16_t chosen_port(const std::optional<std::string>& text) {
    if (!text) return 0;
    const std::optional<std::uint64_t> port = parse_number(*text);
    if (!port || *port == 0 || *port > UINT16_MAX) {
        throw Trouble(fmt::format("--port takes a number from 1 to 65535, not \"{}\"", *text));
    }
    return static_cast<std::uint16_t>(*port);
}

stele::ViewerOptions viewer_options(const ServeArguments& arguments,
                                    const ServedFiles::Subjects& subjects) {
    stele::ViewerOptions options{.title = page_title(arguments.file),
                                 .note =
                                     filter_note(arguments.compare, arguments.other.has_value()),
                                 .filter = arguments.compare.filter,
                                 .keys = arguments.compare.keys,
                                 .progress = progress_of("comparing ticks")};
    if (arguments.other) options.title += " -> " + page_title(*arguments.other);
    std::vector<stele::Journal> journals;
    for (const std::string& name : arguments.names()) {
        if (is_journal(name)) journals.push_back(read_journal(name, arguments.limits));
    }
    if (!options.keys.empty() && (!arguments.other || !journals.empty())) {
        throw Trouble("--key needs two worlds");
    }
    if (!journals.empty()) {
        options.ticks = chosen_ticks(journals.front(), arguments.range, !arguments.other);
        options.filter.entities =
            entities_called(arguments.compare.entities, journals, arguments.file, options.ticks);
    } else if (arguments.range.given()) {
        throw Trouble(shown_name(arguments.file) +
                      ": this is one world; --from, --to and --last need a whole journal");
    } else if (!arguments.compare.entities.empty()) {
        const auto& first = std::get<stele::Snapshot>(subjects.front());
        auto second = std::get<stele::Snapshot>(subjects.back());
        if (!options.keys.empty()) second = must(diff_by_key(first, second, options.keys)).after();
        options.filter.entities = entities_called(arguments.compare.entities, first, second);
    }
    return options;
}

int serve(const ServeArguments& arguments) {
    check_standard_input(arguments.names());
    LocalServer server(chosen_port(arguments.port));
    ServedFiles files(arguments.names(), arguments.limits);
    const auto options_for = [&](const ServedFiles::Subjects& subjects) {
        return viewer_options(arguments, subjects);
    };
    stele::Viewer viewer = [&] {
        const ServedFiles::Subjects subjects = files.read();
        return must(stele::Viewer::open(subjects, options_for(subjects)));
    }();

    print(server.address() + '\n');
    finish_output();
    const auto asked = std::make_shared<std::atomic<bool>>(false);
    if (!arguments.no_open) open_browser_privately(server.address(), asked);
    server.run(stele::Viewer::page(), [&](std::string_view question) {
        *asked = true;
        files.refresh(viewer, options_for);
        return viewer.answer(question);
    });
}

} // namespace

void declare_serve_command(Grammar& grammar) {
    grammar.add("serve",
                "Explore a world or a journal of any length in the browser, even a live one",
                serve);
}

} // namespace cli
