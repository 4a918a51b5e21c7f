// All of stele.
#pragma once

#include <stele/adapter.hpp>
#include <stele/builder.hpp>
#include <stele/codec.hpp>
#include <stele/convert.hpp>
#include <stele/diff.hpp>
#include <stele/entity.hpp>
#include <stele/fields.hpp>
#include <stele/journal.hpp>
#include <stele/paged.hpp>
#include <stele/query.hpp>
#include <stele/relation.hpp>
#include <stele/result.hpp>
#include <stele/schema.hpp>
#include <stele/show.hpp>
#include <stele/snapshot.hpp>
#include <stele/store.hpp>
#include <stele/text.hpp>
#include <stele/type.hpp>
#include <stele/value.hpp>
#include <stele/world.hpp>
