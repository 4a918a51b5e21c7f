#include "store/slot_names.hpp"

#include "snapshot/hash.hpp"

#include <stele/text.hpp>

#include <charconv>

namespace stele::detail {
namespace {

constexpr std::size_t longest_stem = 120;
constexpr std::size_t hash_digits = 16;
constexpr std::string_view empty_stem = "%";
constexpr std::string_view plain_letters = "abcdefghijklmnopqrstuvwxyz0123456789_-";

/// Windows takes these for devices, whatever follows the dot.
bool is_device(std::string_view name) {
    if (name.size() == 4 && name[3] >= '0' && name[3] <= '9') {
        return name.starts_with("com") || name.starts_with("lpt");
    }
    return name == "con" || name == "prn" || name == "aux" || name == "nul";
}

/// The number that `name` would be made from; whether it was is for the caller to check.
std::uint64_t number_after_dash(std::string_view name, int base) {
    const std::string_view digits = name.substr(name.rfind('-') + 1);
    std::uint64_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    return number;
}

} // namespace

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

std::string own_file_name(std::string_view stem) { return cat(stem, ".stele"); }

std::string backup_file_name(std::string_view stem, std::uint64_t number) {
    return cat(stem, ".backup-", number, ".stele");
}

std::string kept_file_name(std::string_view stem, std::uint64_t checksum) {
    return cat(stem, ".kept-", to_hex(checksum), ".stele");
}

std::string damaged_file_name(std::string_view stem) { return cat(stem, ".damaged.stele"); }

std::map<std::string, SlotFiles> sort_into_slots(std::span<const FileSystem::Entry> entries) {
    std::map<std::string, SlotFiles> slots;
    for (const FileSystem::Entry& entry : entries) {
        const std::string stem = entry.name.substr(0, entry.name.find('.'));
        if (!slot_of(stem)) continue;
        const std::uint64_t number = number_after_dash(entry.name, 10);
        if (entry.name == own_file_name(stem)) {
            slots[stem].own = entry;
        } else if (entry.name == backup_file_name(stem, number) && number <= INT64_MAX) {
            slots[stem].backups.emplace(number, entry);
        } else if (entry.name == kept_file_name(stem, number_after_dash(entry.name, 16))) {
            slots[stem].kept.insert(entry.name);
        } else if (entry.name == damaged_file_name(stem)) {
            slots[stem].damaged = true;
        }
    }
    return slots;
}

} // namespace stele::detail
