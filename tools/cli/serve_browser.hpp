#pragma once

#include <atomic>
#include <memory>
#include <string>

namespace cli {

/// Has the user's browser show a secret address, in the background. Other users can read a command
/// line, so the browser gets a file that only this user can read, and that leads to the address.
/// The file goes once `arrived` is true.
void open_browser_privately(const std::string& address,
                            const std::shared_ptr<const std::atomic<bool>>& arrived);

} // namespace cli
