// Usage: dp-hybrid-parse OUTPUT FILE... -- CLANG ARGS...
// Parses one translation unit, and stores the trees of those FILEs that are part of it.
#include "model/error.h"
#include "model/files.h"
#include "patch/syntax_archive.h"

#include <clang-c/Index.h>

#include <algorithm>
#include <map>

namespace dp::patch {
namespace {

std::string textOf(CXString string) {
  const char* bytes = clang_getCString(string);
  std::string text = bytes != nullptr ? bytes : "";
  clang_disposeString(string);
  return text;
}

std::vector<CXCursor> childrenOf(CXCursor cursor) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      cursor,
      [](CXCursor child, CXCursor /*parent*/, CXClientData all) {
        static_cast<std::vector<CXCursor>*>(all)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

Category categoryOf(CXTypeKind kind) {
  if (kind >= CXType_Bool && kind <= CXType_Int128) return Category::Integer;
  if (kind >= CXType_Float && kind <= CXType_LongDouble) return Category::Real;
  switch (kind) {
  case CXType_Enum: return Category::Integer;
  case CXType_Void: return Category::Void;
  case CXType_Pointer: return Category::Pointer;
  case CXType_ConstantArray:
  case CXType_IncompleteArray:
  case CXType_VariableArray:
  case CXType_DependentSizedArray: return Category::Array;
  default: return Category::Other;
  }
}

Type typeOf(CXType spelled) {
  const CXType type = clang_getCanonicalType(spelled);
  Type facts{categoryOf(type.kind)};
  if (facts.isScalar() || type.kind == CXType_ConstantArray || type.kind == CXType_Record)
    facts.bytes = std::max(0LL, clang_Type_getSizeOf(type));
  facts.floating = facts.category == Category::Array
                       ? typeOf(clang_getArrayElementType(type)).floating
                       : facts.category == Category::Real || type.kind == CXType_Complex;
  if (facts.isScalar()) {
    const CXType plain = spelled.kind == CXType_Auto ? type : spelled;
    facts.spelling = textOf(clang_getTypeSpelling(clang_getUnqualifiedType(plain)));
  }
  return facts;
}

Syntax syntaxOf(CXCursorKind kind) {
  using enum Syntax;
  static const std::map<CXCursorKind, Syntax> kinds{// clang-format off
      {CXCursor_FunctionDecl, Function}, {CXCursor_CXXMethod, Function},
      {CXCursor_Constructor, Function}, {CXCursor_Destructor, Function},
      {CXCursor_ConversionFunction, Function}, {CXCursor_FunctionTemplate, Function},
      {CXCursor_LambdaExpr, Lambda}, {CXCursor_VarDecl, Variable}, {CXCursor_ParmDecl, Variable},
      {CXCursor_CompoundStmt, Block}, {CXCursor_DeclStmt, Declarations}, {CXCursor_ForStmt, For},
      {CXCursor_CXXForRangeStmt, RangeFor}, {CXCursor_WhileStmt, While}, {CXCursor_DoStmt, Do},
      {CXCursor_IfStmt, If}, {CXCursor_LabelStmt, Label}, {CXCursor_CaseStmt, Label},
      {CXCursor_DefaultStmt, Label}, {CXCursor_CXXTryStmt, Try}, {CXCursor_CXXThrowExpr, Throw},
      {CXCursor_ReturnStmt, Jump}, {CXCursor_GotoStmt, Jump}, {CXCursor_BreakStmt, Jump},
      {CXCursor_ContinueStmt, Jump}, {CXCursor_NullStmt, Empty}, {CXCursor_DeclRefExpr, Name},
      {CXCursor_OverloadedDeclRef, Callee}, {CXCursor_MemberRefExpr, Member},
      {CXCursor_ArraySubscriptExpr, Subscript}, {CXCursor_CallExpr, Call},
      {CXCursor_UnaryOperator, Unary}, {CXCursor_BinaryOperator, Binary},
      {CXCursor_CompoundAssignOperator, Binary}, {CXCursor_ParenExpr, Parentheses},
      {CXCursor_IntegerLiteral, Literal}, {CXCursor_FloatingLiteral, Literal},
      {CXCursor_CharacterLiteral, Literal}, {CXCursor_CXXBoolLiteralExpr, Literal},
      {CXCursor_UnaryExpr, Size}, {CXCursor_CStyleCastExpr, Cast},
      {CXCursor_CXXStaticCastExpr, Cast}, {CXCursor_CXXReinterpretCastExpr, Cast}};
  // clang-format on
  const auto found = kinds.find(kind);
  return found == kinds.end() ? Other : found->second;
}

std::int64_t constantOf(CXCursor expression) {
  CXEvalResult result = clang_Cursor_Evaluate(expression);
  if (result == nullptr) return 0;
  const bool isInteger = clang_EvalResult_getKind(result) == CXEval_Int;
  const std::int64_t value = isInteger ? clang_EvalResult_getAsLongLong(result) : 0;
  clang_EvalResult_dispose(result);
  return value;
}

bool isUnaligned(CXCursor expression, const Node& node) {
  const auto fallsShort = [](CXType holder, std::uint64_t bytes) {
    return clang_Type_getAlignOf(holder) < static_cast<long long>(bytes);
  };
  if (node.type.isNumber() && fallsShort(clang_getCursorType(expression), node.type.bytes))
    return true;
  const CXCursor field = clang_getCursorReferenced(expression);
  return field.kind == CXCursor_FieldDecl && node.type.bytes > 0 &&
         (clang_Cursor_isBitField(field) != 0 ||
          fallsShort(clang_getCursorType(clang_getCursorSemanticParent(field)),
                     std::max(0LL, clang_Type_getAlignOf(clang_getCursorType(field)))));
}

class FileReader {
public:
  FileReader(std::string path, CXFile file) : file_(file), parsed_{.path = std::move(path)} {}

  ParsedFile read(const std::vector<CXCursor>& topLevel) && {
    for (const CXCursor cursor : topLevel)
      if (cursor.kind == CXCursor_MacroExpansion && isHere(cursor))
        macros_[offsetOf(clang_getRangeStart(clang_getCursorExtent(cursor)))] =
            offsetOf(clang_getRangeEnd(clang_getCursorExtent(cursor)));
    addDefinitions(topLevel);
    return std::move(parsed_);
  }

private:
  static unsigned offsetOf(CXSourceLocation location) {
    unsigned offset = 0;
    clang_getExpansionLocation(location, nullptr, nullptr, nullptr, &offset);
    return offset;
  }

  [[nodiscard]] bool isHere(CXSourceLocation location) const {
    CXFile file = nullptr;
    clang_getExpansionLocation(location, &file, nullptr, nullptr, nullptr);
    return file != nullptr && clang_File_isEqual(file, file_) != 0;
  }
  [[nodiscard]] bool isHere(CXCursor cursor) const {
    return isHere(clang_getCursorLocation(cursor));
  }

  void addDefinitions(const std::vector<CXCursor>& cursors) {
    for (const CXCursor cursor : cursors) {
      if (clang_isDeclaration(cursor.kind) == 0) continue;
      const Syntax kind = syntaxOf(cursor.kind);
      if (kind == Syntax::Other) {
        if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) == 0)
          addDefinitions(childrenOf(cursor));
      } else if (isHere(cursor) && (kind == Syntax::Variable || clang_isCursorDefinition(cursor))) {
        noteRenumbering(clang_getRangeEnd(clang_getCursorExtent(cursor)));
        add(cursor, parsed_.root);
      }
    }
  }

  void noteRenumbering(CXSourceLocation location) {
    unsigned actual = 0;
    unsigned presumed = 0;
    clang_getExpansionLocation(location, nullptr, &actual, nullptr, nullptr);
    clang_getPresumedLocation(location, nullptr, &presumed, nullptr);
    parsed_.renumbered |= actual != presumed;
  }

  /// What stands in another file, as a default argument may, gets no bytes.
  void place(CXCursor cursor, const Node& parent, Node& node) const {
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const CXSourceLocation end = clang_getRangeEnd(extent);
    if (!isHere(clang_getRangeStart(extent)) || !isHere(end)) {
      node.span = {parent.span.begin, parent.span.begin};
      node.traits |= kInMacro;
      return;
    }
    node.span = {offsetOf(clang_getRangeStart(extent)), offsetOf(end)};
    // An end within a macro's argument is given as the start of the macro.
    unsigned spelledEnd = 0;
    clang_getFileLocation(end, nullptr, nullptr, nullptr, &spelledEnd);
    if (const auto macro = macros_.find(node.span.end);
        macro != macros_.end() && spelledEnd != node.span.end)
      node.span.end = macro->second;
    if (const auto macro = macros_.find(node.span.begin);
        macro != macros_.end() && node.span.end <= macro->second)
      node.traits |= kInMacro;
  }

  std::int32_t variableOf(CXCursor declaration) {
    const CXCursor first = clang_getCanonicalCursor(declaration);
    for (auto [at, end] = known_.equal_range(clang_hashCursor(first)); at != end; ++at)
      if (clang_equalCursors(at->second.first, first) != 0) return at->second.second;
    const CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    Variable variable{
        .name = textOf(clang_getCursorSpelling(declaration)),
        .automatic = clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1,
        .namedElsewhere = clang_getCursorLinkage(declaration) == CXLinkage_External,
        .reference = type.kind == CXType_LValueReference || type.kind == CXType_RValueReference,
        .initialised = clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration)) == 0,
        .type = typeOf(clang_getCursorType(declaration))};
    // The library gives a parameter's type as it is written.
    if (variable.type.category == Category::Array) {
      variable.pointeeBytes = typeOf(clang_getArrayElementType(type)).bytes;
      if (declaration.kind == CXCursor_ParmDecl) variable.type = {Category::Pointer, sizeof(void*)};
    } else if (type.kind == CXType_Pointer) {
      variable.pointeeBytes = typeOf(clang_getPointeeType(type)).bytes;
    }
    const auto index = static_cast<std::int32_t>(parsed_.variables.size());
    parsed_.variables.push_back(std::move(variable));
    known_.emplace(clang_hashCursor(first), std::pair(first, index));
    return index;
  }

  void describeName(CXCursor cursor, Node& node) {
    const CXCursor target = clang_getCursorReferenced(cursor);
    if (syntaxOf(target.kind) == Syntax::Variable) {
      node.variable = variableOf(target);
      const Variable& variable = parsed_.variables[node.variable];
      if (!variable.reference) node.type = variable.type;
    } else if (target.kind == CXCursor_EnumConstantDecl) {
      node.kind = Syntax::Literal;
    } else {
      node.kind = syntaxOf(target.kind) == Syntax::Function ? Syntax::Callee : Syntax::Other;
    }
  }

  void describe(CXCursor cursor, Node& node) {
    using enum Syntax;
    if (node.kind == Binary) {
      node.name =
          textOf(clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
    } else if (node.kind == Unary) {
      node.name =
          textOf(clang_getUnaryOperatorKindSpelling(clang_getCursorUnaryOperatorKind(cursor)));
    } else if (node.kind != Other && node.kind != Cast) {
      node.name = textOf(clang_getCursorSpelling(cursor));
    }
    if (node.kind == Function) {
      node.type = typeOf(clang_getCursorResultType(cursor));
      if (clang_Cursor_isVariadic(cursor) != 0 || clang_CXXMethod_isVirtual(cursor) != 0 ||
          cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor)
        node.traits |= kDynamic;
      if (clang_getCursorLinkage(cursor) == CXLinkage_External) node.traits |= kExternal;
    } else if (node.kind == Size) {
      node.constant = constantOf(cursor);
    } else if (node.kind == Variable) {
      node.variable = variableOf(cursor);
      node.type = parsed_.variables[node.variable].type;
    } else if (node.kind >= Name && node.kind <= Unary) {
      node.type = typeOf(clang_getCursorType(cursor));
      if (isUnaligned(cursor, node)) node.traits |= kUnaligned;
      if (node.kind == Name) describeName(cursor, node);
      if (clang_Location_isInSystemHeader(
              clang_getCursorLocation(clang_getCursorReferenced(cursor))) != 0)
        node.traits |= kSystem;
    }
  }

  void add(CXCursor cursor, Node& parent) {
    Node node{.kind = syntaxOf(cursor.kind)};
    if (node.kind == Syntax::Other &&
        (clang_isReference(cursor.kind) != 0 || clang_isAttribute(cursor.kind) != 0))
      return;
    const bool isTable = cursor.kind == CXCursor_InitListExpr && parent.kind == Syntax::Variable &&
                         !parsed_.variables[parent.variable].automatic;
    const std::vector<CXCursor> children = isTable ? std::vector<CXCursor>() : childrenOf(cursor);
    if (cursor.kind == CXCursor_UnexposedExpr && children.size() == 1) {
      add(children.front(), parent);
      if (children.front().kind == CXCursor_DeclRefExpr) parent.children.back().traits |= kRead;
      return;
    }
    place(cursor, parent, node);
    describe(cursor, node);
    const bool allocates = node.kind == Syntax::Call && node.name.ends_with("alloc");
    for (const CXCursor child : children) {
      add(child, node);
      if (allocates && !node.children.empty()) node.children.back().constant = constantOf(child);
    }
    parent.children.push_back(std::move(node));
  }

  CXFile file_;
  ParsedFile parsed_;
  std::map<unsigned, unsigned> macros_; ///< From the start of each use to its end.
  std::multimap<unsigned, std::pair<CXCursor, std::int32_t>> known_;
};

CXTranslationUnit parse(char** arguments, char** end) {
  CXTranslationUnit unit = nullptr;
  if (clang_parseTranslationUnit2FullArgv(
          clang_createIndex(0, 0), nullptr, arguments, static_cast<int>(end - arguments), nullptr,
          0, CXTranslationUnit_DetailedPreprocessingRecord, &unit) != CXError_Success)
    throw Error("Clang does not accept the recorded command");
  for (unsigned index = 0; index < clang_getNumDiagnostics(unit); ++index)
    if (CXDiagnostic fault = clang_getDiagnostic(unit, index);
        clang_getDiagnosticSeverity(fault) >= CXDiagnostic_Error)
      throw Error("{}", textOf(clang_formatDiagnostic(fault, CXDiagnostic_DisplaySourceLocation)));
  return unit;
}

void parseFiles(char** words, char** end) {
  char** const dashes = std::find(words, end, std::string_view("--"));
  if (dashes == end || dashes == words) throw Error("this program is for `dp-hybrid patch` to run");
  CXTranslationUnit unit = parse(dashes + 1, end);
  const std::vector<CXCursor> topLevel = childrenOf(clang_getTranslationUnitCursor(unit));
  std::vector<ParsedFile> files;
  for (char** path = words + 1; path != dashes; ++path)
    if (ParsedFile file = FileReader(*path, clang_getFile(unit, *path)).read(topLevel);
        !file.root.children.empty())
      files.push_back(std::move(file));
  replaceFile(*words, archived(files));
}

} // namespace
} // namespace dp::patch

int main(int argc, char** argv) try {
  dp::patch::parseFiles(argv + 1, argv + argc);
} catch (const std::exception& fault) {
  std::fprintf(stderr, "error: %s\n", fault.what());
  return 1;
}
