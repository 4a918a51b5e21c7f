#include "histories/designer.hpp"

#include <algorithm>
#include <regex>
#include <sstream>

namespace histories {
namespace {

bool is_text(const std::string& file) { return file.starts_with('{'); }

std::string file_of(const stele::Snapshot& world, bool text) {
    if (text) return stele::to_json(world);
    const std::vector<std::byte> bytes = stele::to_bytes(world).value();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string file_of(const stele::World& world, bool text) {
    return file_of(stele::from_bytes(stele::to_bytes(world).value()).value(), text);
}

std::string text_of(const std::string& file) {
    return is_text(file) ? file : stele::to_json(world_in(file));
}

/// JSON as the tool writes it, which has a line for each entity.
struct LevelText {
    std::string before;
    std::vector<std::string> entities;
    std::string after;
    /// Past each slot that the text names.
    unsigned long next_slot = 1;

    explicit LevelText(const std::string& text) {
        static const std::regex id(R"((\d+)v\d+)");
        std::istringstream lines(text);
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with(R"(    {"id")")) {
                entities.push_back(line.substr(0, line.rfind('}') + 1));
            } else {
                (entities.empty() ? before : after) += line + '\n';
            }
            for (std::sregex_iterator at(line.begin(), line.end(), id), end; at != end; ++at) {
                next_slot = std::max(next_slot, std::stoul((*at)[1]) + 1);
            }
        }
    }

    /// Whether a person can take its line out, and have nothing else to put right.
    [[nodiscard]] bool stands_alone(const std::string& entity) const {
        const std::size_t start = entity.find(": ") + 2;
        const std::string id = entity.substr(start, entity.find(',') - start);
        return std::ranges::count_if(entities, [&](const std::string& line) {
                   return line.find(id) != std::string::npos;
               }) == 1;
    }

    [[nodiscard]] std::string text() const {
        std::string all = before;
        for (const std::string& line : entities) {
            all += line + (&line == &entities.back() ? "\n" : ",\n");
        }
        return all + after;
    }
};

} // namespace

stele::Snapshot world_in(const std::string& file) {
    return (is_text(file) ? stele::from_json(file)
                          : stele::from_bytes(std::as_bytes(std::span(file))))
        .value();
}

std::string as_version_1(const std::string& file) {
    std::string text = text_of(file);
    if (const std::size_t start = text.find(",\n  \"origins\""); start != std::string::npos) {
        text.erase(start, text.find(']', start) + 1 - start);
        text.replace(text.find(R"("version": 2)"), 12, R"("version": 1)");
    }
    return is_text(file) ? text : file_of(world_in(text), false);
}

std::string Designer::first_level(bool text) {
    stele::World world(level_schema());
    for (std::size_t left = 6 + pick(12); left > 0; --left) world.spawn(new_prop());
    return file_of(world, text);
}

void Designer::edit_once(stele::World& world) {
    const std::vector<stele::Entity> all = world.snapshot().entities();
    const std::size_t choice = all.size() < 4 ? 0 : pick(12);
    if (choice < 3) {
        world.spawn(new_prop());
        return;
    }
    // The newest props are the ones that merges renumber.
    const auto any = [&] { return all[all.size() - 1 - pick(pick(2) == 0 ? 3 : all.size())]; };
    const stele::Entity one = any();
    const stele::Entity other = any();
    if (choice < 8) {
        world.edit<Prop>(one)->*(choice % 2 == 0 ? &Prop::x : &Prop::y) = fresh_number();
    } else if (choice == 8) {
        world.edit<Prop>(one)->aim = other;
    } else if (choice == 9 && one != other) {
        if (!world.relation<Near>().remove(one, other)) world.relation<Near>().add(one, other);
    } else {
        for (const stele::Entity id : all) {
            if (world.get<Prop>(id)->aim == one) world.edit<Prop>(id)->aim = {};
        }
        world.despawn(one);
    }
}

std::string Designer::edit_in_game(const std::string& file) {
    stele::World world(level_schema());
    world.restore(world_in(file)).value();
    for (std::size_t left = 1 + pick(3); left > 0; --left) {
        edit_once(world);
        // The editor saves now and then, and goes on.
        if (pick(4) == 0) stele::to_bytes(world).value();
    }
    return file_of(world, is_text(file));
}

std::string Designer::edit_by_hand(const std::string& file) {
    LevelText level(text_of(file));
    if (level.entities.empty()) return edit_in_game(file);
    for (std::size_t left = 1 + pick(2); left > 0; --left) {
        const std::size_t count = level.entities.size();
        const std::size_t at =
            count - 1 - pick(pick(2) == 0 ? std::min<std::size_t>(3, count) : count);
        const std::size_t choice = pick(6);
        if (choice < 2) {
            const Prop prop = new_prop();
            std::ostringstream line;
            line << R"(    {"id": ")" << level.next_slot++
                 << R"(v0", "components": {"Prop": {"serial": )" << prop.serial << R"(, "x": )"
                 << prop.x << R"(, "y": )" << prop.y << R"(, "aim": null}}})";
            level.entities.push_back(line.str());
        } else if (choice == 2 && count > 4 && level.stands_alone(level.entities[at])) {
            level.entities.erase(level.entities.begin() + static_cast<std::ptrdiff_t>(at));
        } else {
            std::string& line = level.entities[at];
            const std::size_t start = line.find(choice % 2 == 0 ? R"("x": )" : R"("y": )") + 5;
            line.replace(start, line.find(',', start) - start, std::to_string(fresh_number()));
        }
    }
    return is_text(file) ? level.text() : file_of(world_in(level.text()), false);
}

} // namespace histories
