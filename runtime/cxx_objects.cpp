// Finds the parts of libstdc++'s objects that its uninstrumented functions touch. The layouts are
// those of its stable ABI, since the runtime must not link to it.
#include "runtime/runtime.h"

#include <cstring>

namespace dp::runtime {

struct TreeNode {
  int black;
  const TreeNode* parent;
};

struct String {
  const char* data;
  std::size_t size;
  char local[16];
};

struct TypeInfo {
  const void* vtable;
  const char* name;
};

struct Ios {
  char base[216];
  const void* tied;
  char fill[8];
  const TypeInfo* const* const* buffer; ///< Points to the buffer's vtable pointer.
};

/// The header of the node's tree, which every change to the tree is taken to write.
const TreeNode* locateTree(const TreeNode* node) DP_EXPORT("locate_tree");
/// The string's heap block, or null if it is short.
const char* locateHeap(const String* text) DP_EXPORT("locate_heap");
/// The `basic_ios` of an input or output stream, which is a virtual base.
const char* locateIos(const std::ptrdiff_t* const* stream) DP_EXPORT("locate_ios");
bool isStringStream(const Ios* ios) DP_EXPORT("is_string_stream");

const TreeNode* locateTree(const TreeNode* node) {
  // The header and the root are each other's parents, and only the header is red.
  while (node->parent != nullptr && (node->black != 0 || node->parent->parent != node))
    node = node->parent;
  return node;
}

const char* locateHeap(const String* text) {
  return text->data == text->local ? nullptr : text->data;
}

const char* locateIos(const std::ptrdiff_t* const* stream) {
  constexpr int kVirtualBaseSlot = -3;
  return reinterpret_cast<const char*>(stream) + (*stream)[kVirtualBaseSlot];
}

bool isStringStream(const Ios* ios) {
  if (ios->buffer == nullptr || ios->tied != nullptr) return false;
  const TypeInfo* type = (*ios->buffer)[-1];
  return type != nullptr &&
         std::strcmp(type->name, "NSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE") == 0;
}

} // namespace dp::runtime
