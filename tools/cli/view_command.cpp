#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "outputs.hpp"
#include "pages.hpp"
#include "terminal.hpp"

#include <stele/view.hpp>

#include <fmt/format.h>

namespace cli {

std::string page_title(const std::string& input) {
    if (input == "-") return "standard input";
    const std::string file = journal_before_at(input).value_or(input);
    return stele::utf8_path(file).filename().string() + input.substr(file.size());
}

stele::ViewOptions page_options(const std::optional<std::string>& max_page, std::string title) {
    stele::ViewOptions options{.title = std::move(title)};
    if (max_page) {
        const auto size = parse_number(*max_page);
        // No browser can hold a longer string.
        if (!size || *size == 0 || *size > 500) {
            throw Trouble(fmt::format("--max-page takes a number of MiB from 1 to 500, not \"{}\"",
                                      *max_page));
        }
        options.max_page_bytes = *size << 20;
    }
    return options;
}

void write_page(stele::Result<std::string> page, const std::string& output) {
    if (!page && page.error().message().starts_with("a page of at most")) {
        const std::string& message = page.error().message();
        const bool some_ticks_fit = message.find("only the first") != std::string::npos;
        throw Trouble(message + "; `stele serve` shows any size. For a page, " +
                      (some_ticks_fit ? "narrow the range with --from and --to or with --last, "
                                        "thin it with --every, choose a part with --type, --ignore "
                                        "or --entity, or raise --max-page"
                                      : "raise --max-page"));
    }
    const std::string text = must(std::move(page));
    output == "-" ? print(text) : write_text(text, output);
}

namespace {

struct ViewArguments : CommonArguments {
    std::string file;
    std::string output;
    RangeArguments range;
    std::optional<std::string> max_page;

    void declare(Command& command) {
        command.word("FILE", file, "A WORLD, or a whole journal")
            .output(output, "The page to write, or - to print it")
            .range(range)
            .option("--max-page", max_page, "MIB", max_page_help)
            .help("The page is one file and needs no network. Press ? in it for the keys. If a "
                  "journal\n"
                  "does not fit, the error says how many ticks do; choose them with --from and "
                  "--to, or --last.",
                  "view run.journal --last 100 -o run.html");
    }
};

int view(const ViewArguments& arguments) {
    const std::string& input = arguments.file;
    stele::ViewOptions options = page_options(arguments.max_page, page_title(input));
    if (is_journal(input)) {
        const stele::Journal journal = read_journal(input, arguments.limits);
        options.ticks = chosen_ticks(journal, arguments.range);
        options.progress = progress_of("reading ticks");
        write_page(to_html(journal, options), arguments.output);
        return marks_or_complaint(journal) ? success : trouble;
    }
    const stele::Snapshot world = read_world(input, arguments.limits);
    if (arguments.range.given()) {
        throw Trouble(input + ": this is one world; --from, --to and --last need a whole journal");
    }
    write_page(to_html(world, options), arguments.output);
    return success;
}

} // namespace

void declare_view_command(Grammar& grammar) {
    grammar.add("view", "Write a web page to explore a world or scrub through a journal", view);
}

} // namespace cli
