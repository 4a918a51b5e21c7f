#include "serve_browser.hpp"

#include "console.hpp"
#include "native/system.hpp"
#include "temporary_folder.hpp"

#include <stele/store.hpp>

#include <fmt/format.h>

#include <thread>

namespace cli {
namespace {

constexpr const char* no_browser = "cannot start a browser; open the address in one";

void lead_browser_to(const std::string& address, const std::atomic<bool>& arrived) {
    const TemporaryFolder folder;
    const std::filesystem::path file = folder / "open.html";
    must(stele::save_text(
        fmt::format(R"(<!DOCTYPE html><meta http-equiv="refresh" content="0; url={}">)", address),
        file));
    std::thread([name = file.string()] {
        if (!open_in_browser(name)) complain(no_browser);
    }).detach();
    while (!arrived) {
        stop_if_interrupted();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}

} // namespace

void open_browser_privately(const std::string& address,
                            const std::shared_ptr<const std::atomic<bool>>& arrived) {
    std::thread([=] {
        try {
            lead_browser_to(address, *arrived);
        } catch (const Trouble& failure) {
            complain(fmt::format("{}: {}", no_browser, failure.what()));
        }
    }).detach();
}

} // namespace cli
