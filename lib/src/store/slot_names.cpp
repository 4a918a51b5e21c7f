#include "store/slot_names.hpp"

#include "snapshot/pages/hash.hpp"

#include <stele/text.hpp>

#include <charconv>

namespace stele::detail {
namespace {

constexpr std::size_t longest_stem = 120;
constexpr std::size_t hash_digits = 16;
constexpr std::string_view save_ending = ".stele";
constexpr std::string_view empty_stem = "%";
constexpr std::string_view plain_letters = "abcdefghijklmnopqrstuvwxyz0123456789_-";

/// The number that `name` would be made from; whether it was is for the caller to check.
std::uint64_t number_after_dash(std::string_view name, int base) {
    const std::string_view digits = name.substr(name.rfind('-') + 1);
    std::uint64_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    return number;
}

/// A name that starts with a stem, such as a sync client makes, with the slot's name in its place.
std::string with_slot_name(const std::string& name) {
    const std::size_t end = std::min(name.find_first_not_of(cat(plain_letters, "+%")), name.size());
    const std::optional<std::string> slot = slot_of(std::string_view(name).substr(0, end));
    return slot ? *slot + name.substr(end) : name;
}

} // namespace

bool is_device(std::string_view name) {
    if (name.size() == 4 && name[3] >= '0' && name[3] <= '9') {
        return name.starts_with("com") || name.starts_with("lpt");
    }
    return name == "con" || name == "prn" || name == "aux" || name == "nul";
}

std::string stem_of(std::string_view slot) {
    if (slot.empty()) return std::string(empty_stem);
    // That is what a list calls a slot with a long name, once no header is left to say it.
    if (is_cut_stem(slot)) return std::string(slot);
    std::string stem;
    for (const char letter : slot.substr(0, longest_stem + 1)) {
        const bool risky = stem.empty() && (letter == '-' || is_device(slot));
        if (!risky && plain_letters.find(letter) != std::string_view::npos) {
            stem += letter;
        } else if (letter >= 'A' && letter <= 'Z') {
            stem += {'+', static_cast<char>(letter | 0x20)};
        } else {
            stem += "%" + to_hex(static_cast<unsigned char>(letter)).substr(14);
        }
    }
    if (stem.size() <= longest_stem) return stem;
    return cat(stem.substr(0, longest_stem - hash_digits - 1), "~",
               to_hex(hash_bytes(bytes_of(slot))));
}

std::optional<std::string> slot_of(std::string_view stem) {
    if (stem == empty_stem) return "";
    if (is_cut_stem(stem)) return std::string(stem);
    std::string slot;
    for (std::size_t at = 0; at < stem.size(); ++at) {
        if (stem[at] == '+' && at + 1 < stem.size()) {
            slot += static_cast<char>(stem[++at] & ~0x20);
        } else if (stem[at] == '%' && at + 2 < stem.size()) {
            slot += static_cast<char>(number_after_dash(stem.substr(at + 1, 2), 16));
            at += 2;
        } else {
            slot += stem[at];
        }
    }
    return stem_of(slot) == stem ? std::optional(slot) : std::nullopt;
}

bool is_cut_stem(std::string_view stem) {
    constexpr std::size_t tilde = longest_stem - hash_digits - 1;
    return stem.size() == longest_stem && stem.find('~') == tilde && stem.rfind('~') == tilde &&
           stem.find_first_not_of(cat(plain_letters, "+%~")) == std::string_view::npos;
}

std::string own_file_name(std::string_view stem) { return cat(stem, save_ending); }

std::string backup_file_name(std::string_view stem, std::uint64_t number) {
    return cat(stem, ".backup-", number, ".stele");
}

std::string kept_file_name(std::string_view stem, std::uint64_t checksum) {
    return cat(stem, ".kept-", to_hex(checksum), ".stele");
}

std::string damaged_file_name(std::string_view stem) { return cat(stem, ".damaged.stele"); }

std::string stem_of_file(const std::string& name) {
    const std::string stem = name.substr(0, name.find('.'));
    const std::uint64_t number = number_after_dash(name, 10);
    const bool fits = name == own_file_name(stem) || name == damaged_file_name(stem) ||
                      (name == backup_file_name(stem, number) && number <= INT64_MAX) ||
                      name == kept_file_name(stem, number_after_dash(name, 16));
    return fits && slot_of(stem) ? stem : "";
}

std::vector<std::string> files_that_may_be_called(std::string_view name) {
    std::vector<std::string> files;
    // These are the names of which `with_slot_name` makes it.
    const std::string stem_letters = cat(plain_letters, "+%");
    for (std::size_t end = 0; end < std::min(name.size(), longest_stem + 1); ++end) {
        if (stem_letters.find(name[end]) != std::string::npos) continue;
        files.push_back(cat(stem_of(name.substr(0, end)), name.substr(end), save_ending));
    }
    while (name.starts_with("./")) name.remove_prefix(2);
    files.emplace_back(name);
    files.push_back(cat(name, save_ending));
    return files;
}

FolderFiles::FolderFiles(std::span<const FileSystem::Entry> entries) {
    for (const FileSystem::Entry& entry : entries) {
        const std::string stem = stem_of_file(entry.name);
        const std::uint64_t number = number_after_dash(entry.name, 10);
        names.insert(entry.name);
        if (stem.empty()) {
            // Hidden files are temporary ones, ours or a sync client's.
            const bool hidden = entry.name.starts_with('.') && !entry.name.ends_with(save_ending);
            if (!hidden) others.emplace(entry.name, entry);
        } else if (entry.name == own_file_name(stem)) {
            slots[stem].own = entry;
        } else if (entry.name == backup_file_name(stem, number)) {
            slots[stem].backups.emplace(number, entry);
        } else if (entry.name == damaged_file_name(stem)) {
            slots[stem].damaged = true;
            others.emplace(entry.name, entry);
        } else {
            slots[stem].kept.emplace(entry.name, entry);
        }
    }
    for (const auto& [stem, found] : slots) {
        if (!found.has_save()) others.insert(found.kept.begin(), found.kept.end());
    }
    for (const auto& [file, entry] : others) {
        if (!file.ends_with(save_ending)) continue;
        std::string name = with_slot_name(file.substr(0, file.size() - save_ending.size()));
        if (!name.starts_with("./") && other_called(name) == nullptr && !has_slot(name)) {
            readable_names_.emplace(std::move(name), file);
        }
    }
}

SlotFiles FolderFiles::of_slot(std::string_view slot) const {
    const auto found = slots.find(stem_of(slot));
    return found == slots.end() ? SlotFiles() : found->second;
}

bool FolderFiles::has_slot(std::string_view slot) const { return of_slot(slot).has_save(); }

std::string FolderFiles::name_of_other(const std::string& file) const {
    if (file.ends_with(save_ending)) {
        std::string name = file.substr(0, file.size() - save_ending.size());
        const auto readable = readable_names_.find(with_slot_name(name));
        if (readable != readable_names_.end() && readable->second == file) return readable->first;
        if (!has_slot(name) && !others.contains(name)) return name;
    }
    std::string name = file;
    while (has_slot(name)) name.insert(0, "./");
    return name;
}

const FileSystem::Entry* FolderFiles::other_called(std::string_view name) const {
    if (has_slot(name)) return nullptr;
    if (const auto readable = readable_names_.find(name); readable != readable_names_.end()) {
        name = readable->second;
    }
    while (name.starts_with("./")) name.remove_prefix(2);
    auto found = others.find(std::string(name));
    if (found == others.end()) found = others.find(cat(name, save_ending));
    return found == others.end() ? nullptr : &found->second;
}

} // namespace stele::detail
