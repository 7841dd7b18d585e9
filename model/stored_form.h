// A run as a tree of named fields. A stored one may come from anywhere, so reading it refuses what
// the rest of dp-hybrid could not take.
#pragma once

#include "model/error.h"
#include "model/profile.h"
#include "model/task_findings.h"

#include <nlohmann/json.hpp>

namespace dp {

/// The last value of each enumeration that a run holds.
constexpr DependenceKind lastValue(DependenceKind /*any*/) { return DependenceKind::Waw; }
constexpr Operator lastValue(Operator /*any*/) { return Operator::Max; }
constexpr ObstacleKind lastValue(ObstacleKind /*any*/) { return ObstacleKind::OutsideFocus; }
constexpr Hindrance lastValue(Hindrance /*any*/) { return Hindrance::Shape; }
constexpr UnitKind lastValue(UnitKind /*any*/) { return UnitKind::Control; }
constexpr Role lastValue(Role /*any*/) { return Role::LastPrivate; }

nlohmann::json storedForm(const Run& run);
Run runFromStoredForm(const nlohmann::json& stored);

/// Parses MessagePack, unless it nests so deeply that parsing would exhaust the stack, or has a
/// floating-point number: a run holds none, and reading one as an integer may be undefined.
nlohmann::json parseMessagePack(std::string_view bytes);

} // namespace dp

template <typename Enum>
  requires requires(Enum value) { dp::lastValue(value); } && std::is_enum_v<Enum>
struct nlohmann::adl_serializer<Enum> {
  // NOLINTBEGIN(readability-identifier-naming): the library chooses these names.
  static void to_json(json& stored, Enum value) { stored = static_cast<unsigned>(value); }
  static void from_json(const json& stored, Enum& value) {
    const auto number = stored.get<std::uint64_t>();
    if (number > static_cast<std::uint64_t>(dp::lastValue(value)))
      throw dp::Error("it holds a value that this dp-hybrid does not know");
    value = static_cast<Enum>(number);
  }
  // NOLINTEND(readability-identifier-naming)
};
