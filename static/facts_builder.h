#pragma once

#include "model/facts.h"
#include "static/debug_info.h"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace llvm {
class Use;
class Value;
} // namespace llvm

namespace dp {

/// How the source spells an address.
struct Spelling {
  std::string variable;
  std::string record;
  bool indirect = false;
  Index object = kNone;
  Signedness signedness{};
  bool whole = false; ///< It names what a call or a copy is given, and not the part accessed.

  auto operator<=>(const Spelling&) const = default;
};

/// Fills the tables of a module's facts, with each entry once.
class FactsBuilder {
public:
  ModuleFacts facts;

  Place placeOf(const llvm::DILocation* location);
  /// The object for an alloca, an argument passed in memory or a mutable global; else kNone.
  Index objectOf(llvm::Value& storage);
  /// Null if the object is not a global with debug information.
  [[nodiscard]] const llvm::DIVariable* declarationOf(Index object) const {
    return declarations_.lookup(object);
  }

  Index add(const SiteFacts& site) { return intern(sites_, facts.sites, site); }
  Index add(const LineFacts& line) { return intern(lines_, facts.lines, line); }
  Index add(const ObstacleFacts& obstacle) { return intern(obstacles_, facts.obstacles, obstacle); }

  /// Spellings ride on the instruction, so that they survive its being inlined.
  void spell(llvm::Use& address, const Spelling& spelling);
  [[nodiscard]] const Spelling* spellingOf(const llvm::Use& address) const;

private:
  template <typename Item>
  static Index intern(std::map<Item, Index>& known, std::vector<Item>& table, const Item& item) {
    const auto [entry, isNew] = known.try_emplace(item, static_cast<Index>(table.size()));
    if (isNew) table.push_back(item);
    return entry->second;
  }

  llvm::DenseMap<const llvm::DIFile*, Index> files_;
  llvm::DenseMap<const llvm::Value*, Index> globalsAndArguments_;
  llvm::DenseMap<Index, const llvm::DIVariable*> declarations_;
  std::map<SiteFacts, Index> sites_;
  std::map<LineFacts, Index> lines_;
  std::map<ObstacleFacts, Index> obstacles_;
  std::map<Spelling, Index> knownSpellings_;
  std::vector<Spelling> spellings_;
};

} // namespace dp
