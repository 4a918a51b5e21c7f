// A camp that is edited on two branches and merged.
#pragma once

#include <stele/stele.hpp>

namespace test::branches {

/// Loads a world, lets `edit` change it, and gives what a save would hold.
stele::Snapshot edited(const stele::Snapshot& world,
                       const std::function<void(stele::World&)>& edit);

/// `merged.stele` joins `ours.stele` and `theirs.stele`, whose spawns have the same ids.
/// `every_form` is that world later, with every form of origin.
void write_origins(const std::filesystem::path& folder);

/// For each merge, `NAME.json` has the choices that make `NAME_merged.stele` of `NAME_base.stele`,
/// `NAME_ours.stele` and `NAME_theirs.stele`.
void write_merges(const std::filesystem::path& folder);

} // namespace test::branches
