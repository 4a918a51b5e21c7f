// A program written for one version builds with any later one, which also opens its files.
#pragma once

/// The builds read this line.
#define STELE_VERSION "1.0.0"
/// 10000 * major + 100 * minor + patch, for `#if`.
#define STELE_VERSION_NUMBER 10000 // NOLINT(modernize-macro-to-enum)
